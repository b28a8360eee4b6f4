//! Where a proxy listens and which key it wants, checked once before any load starts.

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use tokio::time::{Instant, sleep};

use super::{Call, Connection};

const READY_WITHIN: Duration = Duration::from_secs(30);

/// One proxy. Cheap to clone.
#[derive(Clone)]
pub struct Target {
    /// `host:port`.
    address: Arc<str>,
    /// The header lines that every call carries.
    headers: Arc<str>,
}

impl Target {
    pub fn new(url: &str, key: Option<&str>) -> Result<Self> {
        let hint = || format!("{url:?} is not a URL like http://127.0.0.1:7700");
        let uri: http::Uri = url.parse().with_context(hint)?;
        match uri.scheme_str() {
            None | Some("http") => {}
            Some(scheme) => bail!("{url}: kidoku-bench speaks plain http, not {scheme}"),
        }
        ensure!(matches!(uri.path(), "" | "/"), "{url}: give the proxy's address without a path");
        let authority = uri.authority().with_context(hint)?;
        let (host, port) = (authority.host(), authority.port_u16());
        ensure!(port.is_some() || authority.as_str() == host, hint());
        let address = format!("{host}:{}", port.unwrap_or(80));
        let mut headers = format!("host: {address}\r\n");
        if let Some(key) = key {
            ensure!(!key.contains(char::is_control), "the key holds a control character");
            headers += &format!("authorization: Bearer {key}\r\n");
        }
        Ok(Self { address: address.into(), headers: headers.into() })
    }

    /// A connection that opens at its first call.
    pub fn connection(&self) -> Connection {
        Connection::new(self.address.clone(), self.headers.clone())
    }

    pub fn connections(&self, count: usize) -> Vec<Connection> {
        (0..count).map(|_| self.connection()).collect()
    }

    /// Waits for a server that is starting, but fails at once if nothing listens.
    pub async fn ready(&self) -> Result<()> {
        let mut connection = self.connection();
        let deadline = Instant::now() + READY_WITHIN;
        loop {
            let reply = connection.call(Call::get("/readyz")).await;
            let reply =
                reply.with_context(|| format!("cannot reach {self}; is Kidoku running there?"))?;
            if reply.status != 503 || Instant::now() >= deadline {
                return reply.success().map(drop).with_context(|| format!("{self} is not ready"));
            }
            sleep(Duration::from_millis(100)).await;
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "http://{}", self.address)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_url_may_lack_its_scheme_or_end_in_a_slash() {
        for url in ["127.0.0.1:7700", "http://127.0.0.1:7700/"] {
            assert_eq!(Target::new(url, None).unwrap().to_string(), "http://127.0.0.1:7700");
        }
    }

    #[test]
    fn a_url_that_cannot_be_served_is_refused() {
        for url in
            ["https://127.0.0.1:7700", "http://127.0.0.1:7700/v1", "http://127.0.0.1:99999", ""]
        {
            assert!(Target::new(url, None).is_err(), "{url}");
        }
    }
}
