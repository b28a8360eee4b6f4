//! How a request is to be served, as its headers say: consistency, durability, token and so on.

use std::time::Duration;

use http::{HeaderMap, HeaderName};
use kidoku_model::protocol::Durability;
use kidoku_model::{Name, Precondition, Refusal};
use tokio::time::Instant;

use super::access::Access;
use super::etag::add_tags;
use super::seal::{Scope, Seal};
use super::socket::SocketWatch;
use super::stale::Stale;
use super::token::Token;

pub const TOKEN: HeaderName = HeaderName::from_static("kidoku-token");
pub const LONGEST_WAIT: Duration = Duration::from_secs(30);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Consistency {
    #[default]
    Cached,
    Fresh,
    Global,
}

#[derive(Clone, Debug)]
pub struct RequestOptions {
    pub access: Access,
    pub deadline: Instant,
    pub token: Token,
    pub consistency: Consistency,
    /// A write is acknowledged only once the other datacenter has it.
    pub durability: Durability,
    /// `Idempotency-Key`.
    pub key: Option<Name>,
    /// `Kidoku-Source`: who is behind the call.
    pub source: Option<Name>,
    /// `Kidoku-Monitor`: the caller watches the cluster, and does not want to see itself in the figures.
    pub is_monitor: bool,
    /// Until when `Prefer: wait` allows the reply to be held back.
    pub wait_until: Option<Instant>,
    pub stale: Stale,
    pub only_if: Precondition,
    /// Tells a call that waits when its client has hung up.
    pub socket: SocketWatch,
    /// Unread, since what it may name depends on the stream.
    pub last_event_id: Option<Vec<u8>>,
}

impl RequestOptions {
    pub fn new(access: Access, deadline: Instant) -> Self {
        Self {
            access,
            deadline,
            token: Token::default(),
            consistency: Consistency::default(),
            durability: Durability::Usual,
            key: None,
            source: None,
            is_monitor: false,
            wait_until: None,
            stale: Stale::default(),
            only_if: Precondition::default(),
            socket: SocketWatch::default(),
            last_event_id: None,
        }
    }

    /// For a call that the proxy makes on its own behalf.
    pub fn internal(deadline: Instant) -> Self {
        Self::new(Access::App, deadline)
    }

    pub fn with_headers(mut self, headers: &HeaderMap, seal: &Seal) -> Result<Self, Refusal> {
        for (name, value) in headers {
            self.set(name.as_str(), value.as_bytes(), seal)?;
        }
        Ok(self)
    }

    /// `name` is in lower case. Headers that are not Kidoku's are ignored.
    pub fn set(&mut self, name: &str, value: &[u8], seal: &Seal) -> Result<(), Refusal> {
        use Consistency::*;
        match name {
            "kidoku-token" => {
                // Calls that ran at once each bring back a token that lacks the others' writes.
                for text in value.split(|byte| *byte == b',').map(<[u8]>::trim_ascii) {
                    self.token.merge(&seal.read_token(Scope::TOKEN, "Kidoku-Token", text)?);
                }
            }
            "last-event-id" => self.last_event_id = Some(value.to_vec()),
            "kidoku-consistency" => {
                let levels = [("cached", Cached), ("fresh", Fresh), ("global", Global)];
                self.consistency = one_of("Kidoku-Consistency", value, &levels)?;
            }
            "kidoku-durability" => {
                self.durability = one_of(
                    "Kidoku-Durability",
                    value,
                    &[("local", Durability::Local), ("remote", Durability::Remote)],
                )?;
            }
            "kidoku-source" => self.source = Some(name_in("Kidoku-Source", value)?),
            "kidoku-monitor" => self.is_monitor = true,
            "idempotency-key" => self.key = Some(name_in("Idempotency-Key", &unquoted(value))?),
            "if-match" => add_tags(&mut self.only_if.if_match, "If-Match", value)?,
            "if-none-match" => add_tags(&mut self.only_if.if_none_match, "If-None-Match", value)?,
            "prefer" => {
                self.wait_until =
                    preferred_wait(value)?.map(|wait| Instant::now() + wait).or(self.wait_until);
                if prefers_stale(value) {
                    self.stale = Stale::preferred();
                }
            }
            _ => {}
        }
        Ok(())
    }
}

fn one_of<T: Copy>(header: &str, value: &[u8], choices: &[(&str, T)]) -> Result<T, Refusal> {
    let found = choices.iter().find(|(word, _)| word.as_bytes().eq_ignore_ascii_case(value));
    found.map(|(_, choice)| *choice).ok_or_else(|| {
        let words: Vec<_> = choices.iter().map(|(word, _)| *word).collect();
        Refusal::invalid(format!("`{header}` must be one of {}", words.join(", ")))
    })
}

fn name_in(header: &str, value: &[u8]) -> Result<Name, Refusal> {
    let text = str::from_utf8(value).map_err(|_| "must be UTF-8".to_owned());
    text.and_then(str::parse).map_err(|why| Refusal::invalid(format!("`{header}` {why}")))
}

/// The content of an RFC 8941 string; anything else as it is.
fn unquoted(value: &[u8]) -> Vec<u8> {
    let [b'"', inner @ .., b'"'] = value else { return value.to_vec() };
    let mut bytes = inner.iter().copied();
    std::iter::from_fn(|| {
        bytes.next().and_then(|byte| if byte == b'\\' { bytes.next() } else { Some(byte) })
    })
    .collect()
}

/// RFC 7240: a list of preferences, of which those we do not know are ignored. A server may
/// wait for less than it is asked to.
fn preferred_wait(value: &[u8]) -> Result<Option<Duration>, Refusal> {
    let text = String::from_utf8_lossy(value);
    let mut pairs = text.split([',', ';']).filter_map(|preference| preference.split_once('='));
    let Some((_, seconds)) = pairs.find(|(name, _)| name.trim().eq_ignore_ascii_case("wait"))
    else {
        return Ok(None);
    };
    match seconds.trim().trim_matches('"').parse::<f64>() {
        Ok(seconds) if seconds >= 0.0 => {
            Ok(Some(Duration::from_secs_f64(seconds.min(LONGEST_WAIT.as_secs_f64()))))
        }
        _ => Err(Refusal::invalid("`Prefer: wait` must be a number of seconds, from 0 up")),
    }
}

fn prefers_stale(value: &[u8]) -> bool {
    let mut words = value.split(|byte| matches!(byte, b',' | b';'));
    words.any(|word| word.trim_ascii().eq_ignore_ascii_case(b"stale"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stale_is_found_among_other_preferences() {
        let prefers = |header: &str| prefers_stale(header.as_bytes());
        assert!(["stale", "wait=1, Stale", "stale; x=y"].into_iter().all(prefers));
        assert!(!["", "staler", "return=stale"].into_iter().any(prefers));
    }

    #[test]
    fn a_long_wait_is_shortened() {
        let wait = |header: &str| preferred_wait(header.as_bytes());
        for header in ["wait=30", "wait=60", "respond-async, wait=99999999999999999999999"] {
            assert_eq!(wait(header), Ok(Some(LONGEST_WAIT)));
        }
        assert_eq!(wait("wait=0.5"), Ok(Some(Duration::from_millis(500))));
        assert!(["wait=-1", "wait=NaN", "wait=soon"].map(wait).iter().all(Result::is_err));
    }
}
