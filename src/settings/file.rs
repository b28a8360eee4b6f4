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

/// One value, or a list of them. A variable or `--set` is always text, so text may spell a list.
#[derive(Default, Deserialize)]
#[serde(try_from = "Written")]
pub struct OneOrMore(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum Written {
    One(String),
    More(Vec<String>),
}

impl TryFrom<Written> for OneOrMore {
    type Error = &'static str;

    fn try_from(written: Written) -> Result<Self, Self::Error> {
        Ok(Self(match written {
            Written::One(text) if text.starts_with('[') => {
                serde_json::from_str(&text).map_err(|_| r#"write a list as ["ONE", "TWO"]"#)?
            }
            Written::One(one) => vec![one],
            Written::More(more) => more,
        }))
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
    app_key: OneOrMore = OneOrMore::default(),
    admin_key: OneOrMore = OneOrMore::default(),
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
#[serde(try_from = "String")]
pub enum UnknownItems {
    Refuse,
    External,
}

impl TryFrom<String> for UnknownItems {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        match &*word.to_lowercase() {
            "refuse" => Ok(Self::Refuse),
            "external" => Ok(Self::External),
            _ => Err("expected `refuse` or `external`"),
        }
    }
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
