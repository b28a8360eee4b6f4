//! Tokens and cursors as opaque text.
//!
//! Each ends in a checksum over the cluster and what it was made for, so one that is mangled, or
//! from another cluster, chat or list, is refused rather than misread. It is no secret: a forged
//! one can only make its own request wait or skip.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::{Buf, BufMut};
use kidoku_model::codec::{Codec, VERSION};
use kidoku_model::{Position, Refusal, ShardId, Stamp};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A position in each shard that a client has dealt with.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Token(BTreeMap<ShardId, Position>);

impl Token {
    pub fn at(&self, shard: ShardId) -> Position {
        self.0.get(&shard).copied().unwrap_or_default()
    }

    pub fn add(&mut self, shard: ShardId, position: Position) {
        let held = self.0.entry(shard).or_default();
        *held = held.join(position);
    }

    pub fn merge(&mut self, other: &Self) {
        other.0.iter().for_each(|(shard, position)| self.add(*shard, *position));
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }
}

/// What a token or cursor is for: its kind, and the chat or user that it belongs to, if any.
#[derive(Clone, Copy)]
pub struct Scope<'a>(pub &'static str, pub &'a str);

impl Scope<'_> {
    pub const TOKEN: Self = Self("Kidoku-Token", "");
    pub const EVENTS: Self = Self("Last-Event-ID", "");
}

/// Turns tokens and cursors into text, and back.
#[derive(Clone, Copy)]
pub struct Seal {
    cluster: u64,
    shards: u16,
}

impl Seal {
    pub fn new(cluster: &str, shards: u16) -> Self {
        Self { cluster: xxh3_64(cluster.as_bytes()), shards }
    }

    fn checksum(&self, scope: Scope<'_>, content: &[u8]) -> [u8; 4] {
        let parts = [scope.0.as_bytes(), scope.1.as_bytes(), content];
        (parts.iter().fold(self.cluster, |seed, part| xxh3_64_with_seed(part, seed)) as u32)
            .to_le_bytes()
    }

    fn close(&self, scope: Scope<'_>, mut content: Vec<u8>) -> String {
        content.extend(self.checksum(scope, &content));
        URL_SAFE_NO_PAD.encode(content)
    }

    fn open(&self, scope: Scope<'_>, text: &[u8]) -> Option<Vec<u8>> {
        let mut content = URL_SAFE_NO_PAD.decode(text).ok()?;
        let checksum = content.split_off(content.len().checked_sub(4)?);
        (checksum == self.checksum(scope, &content)).then_some(content)
    }

    pub fn cursor(&self, scope: Scope<'_>, place: &impl Codec) -> String {
        self.close(scope, place.encode())
    }

    /// `parameter` is the name under which the caller sent it.
    pub fn read_cursor<T: Codec>(
        &self,
        scope: Scope<'_>,
        parameter: &str,
        text: Option<&str>,
    ) -> Result<Option<T>, Refusal> {
        let read = |text: &str| T::decode(&self.open(scope, text.as_bytes())?).ok();
        let foreign =
            || Refusal::invalid(format!("`{parameter}` is not a cursor that this list returned"));
        text.map(|text| read(text).ok_or_else(foreign)).transpose()
    }

    pub fn token(&self, scope: Scope<'_>, token: &Token) -> String {
        let mut content = Vec::with_capacity(1 + 18 * token.0.len() + 4);
        content.put_u8(VERSION);
        for (shard, position) in &token.0 {
            content.put_u16_le(shard.0);
            position.0.iter().for_each(|stamp| content.put_u64_le(stamp.0));
        }
        self.close(scope, content)
    }

    pub fn read_token(&self, scope: Scope<'_>, text: &[u8]) -> Result<Token, Refusal> {
        let read = || {
            let content = self.open(scope, text)?;
            let (mut rest, mut token) = (content.strip_prefix(&[VERSION])?, Token::default());
            while rest.has_remaining() {
                let shard = rest.try_get_u16_le().ok().filter(|shard| *shard < self.shards)?;
                let mut stamp =
                    || rest.try_get_u64_le().ok().map(Stamp).filter(|stamp| *stamp <= Stamp::MAX);
                token.add(ShardId(shard), kidoku_model::ByOrigin([stamp()?, stamp()?]));
            }
            Some(token)
        };
        read().ok_or_else(|| {
            Refusal::invalid(format!("`{}` is malformed, or from another cluster", scope.0))
        })
    }
}
