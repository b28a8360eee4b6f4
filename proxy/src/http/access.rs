//! Who may call what.

use std::fmt;
use std::net::IpAddr;

use http::HeaderMap;
use http::header::{AUTHORIZATION, HOST, ORIGIN};
use http::uri::Authority;
use kidoku_model::{Code, Refusal};
use subtle::ConstantTimeEq;

/// What a route needs, and what a caller has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Access {
    Anyone,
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
            _ => Err(Refusal::new(Code::Forbidden, "this route needs the admin key")),
        }
    }
}

/// Several of a kind are valid at once while one is being replaced.
#[derive(Clone, Default)]
pub struct Keys {
    pub app: Vec<String>,
    pub admin: Vec<String>,
}

impl fmt::Debug for Keys {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "<{} keys>", self.app.len() + self.admin.len())
    }
}

impl Keys {
    pub fn is_empty(&self) -> bool {
        self.app.is_empty() && self.admin.is_empty()
    }

    pub(crate) fn access(&self, head: &http::request::Parts) -> Result<Access, Refusal> {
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
        let is_among = |keys: &[String]| {
            keys.iter().fold(false, |found, key| found | bool::from(key.as_bytes().ct_eq(offered)))
        };
        Ok(match (is_among(&self.admin), is_among(&self.app)) {
            (true, _) => Access::Admin,
            (_, true) => Access::App,
            _ => Access::Anyone,
        })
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
