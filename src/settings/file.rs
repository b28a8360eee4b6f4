//! Every setting, with its default. Relative paths start at the folder of the cluster's file.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use bytesize::ByteSize;
use serde::Deserialize;
use smart_default::SmartDefault;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Settings {
    /// The folder that holds the cluster's file.
    #[serde(skip)]
    pub folder: PathBuf,
    pub cluster: Cluster,
    pub nodes: Vec<Node>,
    pub proxies: Vec<Proxy>,
    #[serde(default)]
    pub witnesses: Vec<Witness>,
    #[serde(default)]
    pub failover: Failover,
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
    pub events: Events,
    #[serde(default)]
    pub storage: Storage,
    #[serde(default)]
    pub link: Link,
    #[serde(default)]
    pub clock: Clock,
    #[serde(default)]
    pub cart: Cart,
    #[serde(default)]
    pub insights: Insights,
    #[serde(default)]
    #[expect(dead_code, reason = "it is only checked here; see `Source::log_format`")]
    log: Log,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Cluster {
    pub id: String,
    pub datacenters: Vec<String>,
    pub shards: u16,
    /// Of a new cluster. From then on the shards themselves know.
    pub replicas: usize,
    #[serde(with = "humantime_serde", default = "Cluster::default_replace_after")]
    pub replace_after: Duration,
}

impl Cluster {
    fn default_replace_after() -> Duration {
        Duration::from_secs(600)
    }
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
    /// Where to serve its own health and metrics.
    pub http: Option<String>,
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

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Witness {
    pub name: String,
    pub address: String,
    pub bind: Option<String>,
    /// By default `data/NAME`.
    pub data: Option<PathBuf>,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Failover {
    pub automatic: bool,
    #[serde(with = "humantime_serde")]
    #[default(Duration::from_secs(5))]
    pub after: Duration,
}

/// One value, or a list of them. A variable or `--set` is always text, so text may spell a list.
#[derive(Default, Deserialize)]
#[serde(try_from = "RawStrings")]
pub struct OneOrMore(pub Vec<String>);

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected a string or a list of strings")]
enum RawStrings {
    One(String),
    More(Vec<String>),
}

impl TryFrom<RawStrings> for OneOrMore {
    type Error = &'static str;

    fn try_from(raw: RawStrings) -> Result<Self, Self::Error> {
        Ok(Self(match raw {
            RawStrings::One(text) if text.starts_with('[') => {
                serde_json::from_str(&text).map_err(|_| r#"write a list as ["ONE", "TWO"]"#)?
            }
            RawStrings::One(one) => vec![one],
            RawStrings::More(more) => more,
        }))
    }
}

/// `[tls]`: the certificates that processes show each other.
#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Tls {
    /// Holds `NAME.pem` and `NAME.key` for each process.
    #[default(PathBuf::from("certs"))]
    pub certs: PathBuf,
    /// By default `ca.pem` in that folder. A file may hold several authorities.
    pub ca: Option<OneOrMore>,
}

/// `[auth]`: the keys that callers of a proxy must show.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Auth {
    pub admin_key: OneOrMore,
    pub admin_key_file: Option<PathBuf>,
    pub app_key: OneOrMore,
    pub app_key_file: Option<PathBuf>,
    pub read_key: OneOrMore,
    pub read_key_file: Option<PathBuf>,
    pub metrics_key: OneOrMore,
    pub metrics_key_file: Option<PathBuf>,
}

/// `[proxy]`: how every proxy serves HTTP. Each one's addresses are in [`Proxy`].
#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Front {
    #[serde(with = "humantime_serde")]
    #[default(Duration::from_secs(5))]
    pub deadline: Duration,
    #[default(true)]
    pub hedge: bool,
    #[default(16_384)]
    pub max_connections: usize,
    pub capture: Option<PathBuf>,
    #[default(ByteSize::gib(1))]
    pub capture_size: ByteSize,
    pub tls: Https,
}

/// `[proxy.tls]`: the certificate that a proxy shows its callers.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Https {
    pub cert: Option<PathBuf>,
    pub key: Option<PathBuf>,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cache {
    #[serde(with = "humantime_serde")]
    #[default(Duration::from_secs(60))]
    pub ttl: Duration,
    #[default(ByteSize::mib(256))]
    pub size: ByteSize,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Wal {
    #[default(ByteSize::gib(8))]
    pub keep: ByteSize,
    #[default(ByteSize::mib(16))]
    pub segment: ByteSize,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Events {
    #[serde(with = "humantime_serde")]
    #[default(Duration::from_secs(3_600))]
    pub keep: Duration,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Storage {
    #[default(ByteSize::mib(192))]
    pub memtables: ByteSize,
    #[default(ByteSize::mib(128))]
    pub block_cache: ByteSize,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Link {
    #[serde(with = "humantime_serde")]
    pub delay: Duration,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Clock {
    #[serde(with = "humantime_serde")]
    #[default(Duration::from_secs(5))]
    pub max_skew: Duration,
}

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

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Cart {
    #[default(UnknownItems::Refuse)]
    pub unknown_items: UnknownItems,
    #[serde(with = "humantime_serde")]
    #[default(Duration::from_secs(7 * 86_400))]
    pub keep: Duration,
    #[default(50)]
    pub hot_per_second: u32,
    pub backend: Backend,
    pub lanes: Lanes,
}

/// `[cart.backend]`: the service that the built-in worker calls for external items.
#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Backend {
    pub url: Option<String>,
    #[serde(with = "humantime_serde")]
    #[default(Duration::from_secs(10))]
    pub timeout: Duration,
    pub idempotent: bool,
    pub headers: BTreeMap<String, String>,
    pub ca: Option<PathBuf>,
}

/// `[cart.lanes]`: limits on calls to the backend, for ordinary items and for hot ones.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lanes {
    pub normal: Lane,
    pub hot: Lane,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Lane {
    pub rate: Option<f64>,
    #[default(32)]
    pub concurrency: usize,
}

#[derive(SmartDefault, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Insights {
    #[default(100)]
    pub bot_per_minute: u64,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Log {
    format: LogFormat,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(try_from = "String")]
pub enum LogFormat {
    #[default]
    Text,
    Json,
}

impl TryFrom<String> for LogFormat {
    type Error = &'static str;

    fn try_from(word: String) -> Result<Self, Self::Error> {
        match &*word.to_lowercase() {
            "text" => Ok(Self::Text),
            "json" => Ok(Self::Json),
            _ => Err("expected `text` or `json`"),
        }
    }
}
