//! Tokens and cursors as opaque text.
//!
//! Each ends in a checksum over the cluster and what it was made for, so one that is mangled, or
//! from another cluster, chat or list, is refused rather than misread. It is no secret, so what
//! is inside is held to its bounds, and a forged one can only make its own request wait or skip.

use std::collections::BTreeMap;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::{Buf, BufMut};
use kidoku_model::codec::{Stored, ToBytes};
use kidoku_model::{Bounded, Damage, Position, Refusal, ShardId, Stamp};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

/// A token's first byte. Devices keep tokens across upgrades, so every earlier version stays
/// readable; and a datacenter that is not yet upgraded refuses a later one.
const TOKEN_VERSION: u8 = 1;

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

    pub fn cursor(&self, scope: Scope<'_>, place: &(impl Stored + ToBytes)) -> String {
        self.close(scope, place.encode())
    }

    /// `parameter` is the name under which the caller sent it.
    pub fn read_cursor<T: Stored + Bounded>(
        &self,
        scope: Scope<'_>,
        parameter: &str,
        text: Option<&str>,
    ) -> Result<Option<T>, Refusal> {
        let Some(text) = text else { return Ok(None) };
        match self.open(scope, text.as_bytes()).map(|content| T::decode(&content)) {
            Some(Ok(place)) if place.is_in_bounds() => Ok(Some(place)),
            Some(Err(Damage::Version { found, reads })) => Err(too_new(parameter, found, reads)),
            _ => Err(Refusal::invalid(format!(
                "`{parameter}` is not a cursor that this list returned"
            ))),
        }
    }

    pub fn token(&self, scope: Scope<'_>, token: &Token) -> String {
        let mut content = Vec::with_capacity(1 + 18 * token.0.len() + 4);
        content.put_u8(TOKEN_VERSION);
        for (shard, position) in &token.0 {
            content.put_u16_le(shard.0);
            position.0.iter().for_each(|stamp| content.put_u64_le(stamp.0));
        }
        self.close(scope, content)
    }

    pub fn read_token(&self, scope: Scope<'_>, text: &[u8]) -> Result<Token, Refusal> {
        let content = self.open(scope, text).unwrap_or_default();
        let token = match content.split_first() {
            Some((&TOKEN_VERSION, positions)) => self.read_positions(positions),
            Some((&found, _)) if found > TOKEN_VERSION => {
                return Err(too_new(scope.0, found, TOKEN_VERSION));
            }
            _ => None,
        };
        token.ok_or_else(|| {
            Refusal::invalid(format!("`{}` is malformed, or from another cluster", scope.0))
        })
    }

    fn read_positions(&self, mut rest: &[u8]) -> Option<Token> {
        let mut token = Token::default();
        while rest.has_remaining() {
            let shard = rest.try_get_u16_le().ok().filter(|shard| *shard < self.shards)?;
            let mut stamp =
                || rest.try_get_u64_le().ok().map(Stamp).filter(|stamp| *stamp <= Stamp::MAX);
            token.add(ShardId(shard), kidoku_model::ByOrigin([stamp()?, stamp()?]));
        }
        Some(token)
    }
}

fn too_new(parameter: &str, found: u8, reads: u8) -> Refusal {
    Refusal::invalid(format!(
        "`{parameter}` is from a newer Kidoku: it has version {found}, and this one reads up to {reads}"
    ))
}

#[cfg(test)]
mod tests {
    use kidoku_model::chat::ChangesCursor;
    use kidoku_model::codec::FromBytes;
    use kidoku_model::{Name, User};

    use super::*;

    fn is_taken<T: Stored + Bounded>(content: &impl ToBytes) -> bool {
        let seal = Seal::new("cluster", 4);
        let text = seal.close(Scope::TOKEN, [vec![T::VERSION], content.to_bytes()].concat());
        seal.read_cursor::<T>(Scope::TOKEN, "cursor", Some(&text)).is_ok()
    }

    #[test]
    fn a_cursor_with_a_valid_checksum_is_held_to_the_bounds_of_its_type() {
        let name = |length| is_taken::<Name>(&"x".repeat(length));
        assert_eq!([0, 1, 255, 256, 70_000].map(name), [false, true, true, false, false]);
        assert!(!is_taken::<User>(&"a,b".to_owned()));
        let at = |stamp| is_taken::<ChangesCursor>(&ChangesCursor::at(Position::of(stamp)));
        assert_eq!([Stamp::MAX, Stamp(u64::MAX)].map(at), [true, false]);
    }

    #[test]
    fn no_bytes_decode_to_a_name_longer_than_a_direct_chats() {
        let decodes = |length| Name::from_bytes(&"x".repeat(length).to_bytes()).is_ok();
        assert_eq!([514, 515].map(decodes), [true, false]);
    }

    #[test]
    fn token_or_cursor_of_a_later_version_is_refused_naming_both() {
        let (seal, scope) = (Seal::new("cluster", 4), Scope::TOKEN);
        let text = seal.close(scope, vec![9]);
        let token = seal.read_token(scope, text.as_bytes()).unwrap_err();
        let cursor = seal.read_cursor::<Name>(scope, "cursor", Some(&text)).unwrap_err();
        for refusal in [token, cursor] {
            assert!(refusal.detail.ends_with("version 9, and this one reads up to 1"), "{refusal}");
        }
    }
}
