//! Who may call what.

use std::fmt;
use std::net::IpAddr;
use std::sync::Arc;

use arc_swap::ArcSwap;
use http::HeaderMap;
use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::request::Parts;
use http::uri::Authority;
use kidoku_model::{Code, Refusal};
use subtle::ConstantTimeEq;
use tokio::sync::watch;

/// What a route needs, and what a caller has. Each may do all that those before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Anyone,
    Metrics,
    Read,
    App,
    Admin,
}

impl Access {
    pub fn admit(self, needed: Self) -> Result<(), Refusal> {
        match self {
            held if held >= needed => Ok(()),
            Self::Anyone => {
                Err(Refusal::new(Code::Unauthorized, "send a valid `Authorization: Bearer KEY`"))
            }
            _ => Err(Refusal::new(Code::Forbidden, format!("this route needs {}", needed.keys()))),
        }
    }

    /// The keys that give this much.
    pub fn keys(self) -> &'static str {
        match self {
            Self::Anyone => "no key",
            Self::Metrics => "the metrics, read, app or admin key",
            Self::Read => "the read, app or admin key",
            Self::App => "the app or admin key",
            Self::Admin => "the admin key",
        }
    }

    /// Whether a route that needs this is for an application, rather than for its operator.
    pub fn is_for_apps(self) -> bool {
        matches!(self, Self::Read | Self::App)
    }
}

/// Each key, and what it gives. Several of a kind are valid at once while one is being replaced.
#[derive(Clone, Default)]
pub struct Keys(pub Vec<(Access, String)>);

impl fmt::Debug for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "<{} keys>", self.0.len())
    }
}

impl Keys {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn access(&self, head: &Parts) -> Result<Access, Refusal> {
        if self.is_empty() {
            let host = head.headers.get(HOST).map(|host| host.as_bytes());
            let host = host.or_else(|| Some(head.uri.authority()?.as_str().as_bytes()));
            return refuse_other_sites(host, &head.headers).map(|()| Access::Admin);
        }
        let header = head.headers.get(AUTHORIZATION).and_then(|value| value.to_str().ok());
        let bearer = header.and_then(|value| value.split_once(' '));
        let Some((_, offered)) = bearer.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        else {
            return Ok(Access::Anyone);
        };
        let offered = offered.trim().as_bytes();
        let matching = self.0.iter().filter(|(_, key)| key.as_bytes().ct_eq(offered).into());
        Ok(matching.map(|(access, _)| *access).max().unwrap_or(Access::Anyone))
    }
}

/// The keys in force, which a reload replaces.
pub struct Gate {
    keys: ArcSwap<Keys>,
    replaced: watch::Sender<()>,
}

impl Gate {
    pub fn new(keys: Keys) -> Arc<Self> {
        Arc::new(Self { keys: ArcSwap::from_pointee(keys), replaced: watch::Sender::default() })
    }

    pub fn has_keys(&self) -> bool {
        !self.keys.load().is_empty()
    }

    pub fn replace(&self, keys: Keys) {
        self.keys.store(Arc::new(keys));
        self.replaced.send_replace(());
    }

    /// What the caller has, if that is enough.
    pub fn admit(&self, head: &Parts, needed: Access) -> Result<Access, Refusal> {
        let held = if needed == Access::Anyone { needed } else { self.keys.load().access(head)? };
        held.admit(needed).map(|()| held)
    }

    /// Returns once this request would no longer be admitted.
    pub async fn revoked(self: Arc<Self>, head: Parts, needed: Access) {
        self.replaced.subscribe().wait_for(|()| self.admit(&head, needed).is_err()).await.ok();
    }
}

/// Without keys the proxy listens on loopback only, but a web page from elsewhere could still
/// reach it through the browser: directly, which `Origin` shows, or by DNS rebinding, which `Host` does.
fn refuse_other_sites(host: Option<&[u8]>, headers: &HeaderMap) -> Result<(), Refusal> {
    let forbidden = |header| {
        let detail = format!("this proxy has no keys, so it refuses a foreign `{header}`");
        Err(Refusal::new(Code::Forbidden, detail))
    };
    if host.is_some_and(|host| !is_loopback(host)) {
        return forbidden("Host");
    }
    let site = |origin: &[u8]| {
        origin.strip_prefix(b"http://").or(origin.strip_prefix(b"https://")) == host
    };
    match headers.get(ORIGIN) {
        Some(origin) if host.is_none() || !site(origin.as_bytes()) => forbidden("Origin"),
        _ => Ok(()),
    }
}

fn is_loopback(host: &[u8]) -> bool {
    Authority::try_from(host).is_ok_and(|authority| {
        let name = authority.host().trim_matches(['[', ']']);
        name.parse::<IpAddr>().map_or(name.eq_ignore_ascii_case("localhost"), |ip| ip.is_loopback())
    })
}
