//! Every setting, with its default. Relative paths start at the folder of the cluster's file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    #[serde(skip)]
    pub folder: PathBuf,
    pub cluster: Cluster,
    pub nodes: Vec<Node>,
    pub proxies: Vec<Proxy>,
    #[serde(default)]
    pub tls: Tls,
    #[serde(default)]
    pub auth: Auth,
    #[serde(default)]
    pub proxy: Front,
    #[serde(default)]
    pub cache: Cache,
    #[serde(default)]
    pub wal: Wal,
    #[serde(default)]
    pub storage: Storage,
    #[serde(default)]
    pub link: Link,
    #[serde(default)]
    pub cart: Cart,
    #[serde(default)]
    pub insights: Insights,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    pub id: String,
    pub datacenters: Vec<String>,
    pub shards: u16,
    pub replicas: usize,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Node {
    pub name: String,
    pub datacenter: String,
    pub address: String,
    /// Where to listen, if not on `address`.
    pub bind: Option<String>,
    /// By default `data/NAME`.
    pub data: Option<PathBuf>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proxy {
    pub name: String,
    pub datacenter: String,
    pub address: String,
    pub bind: Option<String>,
    pub http: String,
}

/// One value, or a list of them.
#[derive(Clone, Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
pub enum OneOrMore {
    One(String),
    More(Vec<String>),
}

impl OneOrMore {
    pub fn to_vec(&self) -> Vec<String> {
        match self {
            Self::One(one) => vec![one.clone()],
            Self::More(more) => more.clone(),
        }
    }
}

/// Declares a section whose settings each have a default.
macro_rules! section {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $kind:ty = $default:expr),* $(,)? }) => {
        #[derive(Deserialize)]
        #[serde(default, deny_unknown_fields)]
        pub struct $name {
            $($(#[$attribute])* pub $field: $kind,)*
        }

        impl Default for $name {
            fn default() -> Self {
                Self { $($field: $default,)* }
            }
        }
    };
}

section!(Tls {
    /// Holds `NAME.pem` and `NAME.key` for each process.
    certs: PathBuf = "certs".into(),
    /// By default `ca.pem` in that folder. A file may hold several authorities.
    ca: Option<OneOrMore> = None,
});

section!(Auth {
    app_key: Option<OneOrMore> = None,
    admin_key: Option<OneOrMore> = None,
});

section!(Front {
    #[serde(with = "humantime_serde")]
    deadline: Duration = Duration::from_secs(5),
    hedge: bool = true,
    max_connections: usize = 16_384,
    capture: Option<PathBuf> = None,
    capture_size: ByteSize = ByteSize::gib(1),
    tls: Https = Https::default(),
});

section!(Https {
    cert: Option<PathBuf> = None,
    key: Option<PathBuf> = None,
});

section!(Cache {
    #[serde(with = "humantime_serde")]
    ttl: Duration = Duration::from_secs(60),
    size: ByteSize = ByteSize::mib(256),
});

section!(Wal { keep: ByteSize = ByteSize::gib(8), segment: ByteSize = ByteSize::mib(16) });

section!(Storage {
    memtables: ByteSize = ByteSize::mib(192),
    block_cache: ByteSize = ByteSize::mib(128),
});

section!(Link {
    #[serde(with = "humantime_serde")]
    delay: Duration = Duration::ZERO,
});

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum UnknownItems {
    Refuse,
    External,
}

section!(Cart {
    unknown_items: UnknownItems = UnknownItems::Refuse,
    #[serde(with = "humantime_serde")]
    keep: Duration = Duration::from_secs(7 * 86_400),
    hot_per_second: u32 = 50,
    backend: Backend = Backend::default(),
    lanes: Lanes = Lanes::default(),
});

section!(Backend {
    url: Option<String> = None,
    #[serde(with = "humantime_serde")]
    timeout: Duration = Duration::from_secs(10),
    headers: BTreeMap<String, String> = BTreeMap::new(),
    ca: Option<PathBuf> = None,
});

section!(Lanes { normal: Lane = Lane::default(), hot: Lane = Lane::default() });

section!(Lane { rate: Option<f64> = None, concurrency: usize = 32 });

section!(Insights { bot_per_minute: u64 = 100 });
