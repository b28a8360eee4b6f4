//! Tokens and cursors as opaque text.
//!
//! Each ends in a checksum over the cluster and what it was made for, so one that is mangled, or
//! from another cluster, chat or list, is refused rather than misread. It is no secret, so what
//! is inside is held to its bounds, and a forged one can only make its own request wait or skip.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use bytes::{Buf, BufMut};
use kidoku_model::codec::{Stored, ToBytes};
use kidoku_model::{Bounded, Damage, Refusal, ShardId, Stamp};
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use super::token::Token;

/// A token's first byte. Devices keep tokens across upgrades, so every earlier version stays
/// readable; and a datacenter that is not yet upgraded refuses a later one.
const TOKEN_VERSION: u8 = 1;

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
    /// How many the cluster started with.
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

    /// 24 characters for each shard that it names, and so 6,151 at most.
    pub fn token(&self, scope: Scope<'_>, token: &Token) -> String {
        let mut content = Vec::with_capacity(1 + 18 * token.positions().len() + 4);
        content.put_u8(TOKEN_VERSION);
        for (shard, position) in token.positions() {
            content.put_u16_le(shard.code());
            position.0.iter().for_each(|stamp| content.put_u64_le(stamp.0));
        }
        self.close(scope, content)
    }

    pub fn read_token(
        &self,
        scope: Scope<'_>,
        parameter: &str,
        text: &[u8],
    ) -> Result<Token, Refusal> {
        let content = self.open(scope, text).unwrap_or_default();
        let token = match content.split_first() {
            Some((&TOKEN_VERSION, positions)) => self.read_positions(positions),
            Some((&found, _)) if found > TOKEN_VERSION => {
                return Err(too_new(parameter, found, TOKEN_VERSION));
            }
            _ => None,
        };
        token.ok_or_else(|| Refusal::invalid(format!("`{parameter}` {}", why_unreadable(text))))
    }

    fn read_positions(&self, mut rest: &[u8]) -> Option<Token> {
        let mut token = Token::present();
        while rest.has_remaining() {
            let shard = ShardId::of_code(rest.try_get_u16_le().ok()?, self.shards)?;
            let mut stamp =
                || rest.try_get_u64_le().ok().map(Stamp).filter(|stamp| *stamp <= Stamp::MAX);
            token.add(shard, kidoku_model::ByOrigin([stamp()?, stamp()?]));
        }
        Some(token)
    }
}

/// A checksum cannot tell another cluster's token from an altered one, but the shape tells most damage.
fn why_unreadable(token: &[u8]) -> &'static str {
    match URL_SAFE_NO_PAD.decode(token).as_deref() {
        Ok([TOKEN_VERSION, rest @ ..]) if rest.len() % 18 == 4 => {
            "is from another cluster, is for another header or stream, or has been altered"
        }
        _ => "is malformed: it was cut short or damaged, or did not come from Kidoku",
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
    use kidoku_model::{Name, Position, User};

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
    fn a_token_names_only_the_shards_that_it_needs() {
        let (seal, at) = (Seal::new("cluster", 256), |stamp| Position::of(Stamp(stamp)));
        let length = |token: &Token| seal.token(Scope::TOKEN, token).len();
        let mut token = Token::default();
        (0..256).for_each(|shard| token.add(ShardId::initial(shard, 256), Position::default()));
        assert_eq!(length(&token), 7);
        (0..256).for_each(|shard| token.add(ShardId::initial(shard, 256), at(10).join(at(11))));
        assert_eq!(length(&token), 6_151);

        token.shed(
            |shard| if shard == ShardId::initial(3, 256) { at(12) } else { at(10).join(at(13)) },
        );
        assert_eq!((length(&token), token.at(ShardId::initial(3, 256))), (31, at(10).join(at(11))));
        token.shed(|_| at(10).join(at(11)));
        let text = seal.token(Scope::TOKEN, &token);
        assert!(seal.read_token(Scope::TOKEN, "token", text.as_bytes()).unwrap().is_present());
    }

    #[test]
    fn a_foreign_token_is_told_from_a_damaged_one() {
        let mut token = Token::default();
        token.add(ShardId::initial(1, 4), Position::of(Stamp(7)));
        let [ours, theirs] = ["ours", "theirs"].map(|cluster| Seal::new(cluster, 4));
        let why = |text: &str| {
            ours.read_token(Scope::TOKEN, "token", text.as_bytes()).unwrap_err().detail
        };
        assert!(why(&theirs.token(Scope::TOKEN, &token)).contains("from another cluster"));
        for damaged in [&ours.token(Scope::TOKEN, &token)[..28], "", "undefined", "a b"] {
            assert!(why(damaged).contains("malformed"), "{damaged}");
        }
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
        let token = seal.read_token(scope, "token", text.as_bytes()).unwrap_err();
        let cursor = seal.read_cursor::<Name>(scope, "cursor", Some(&text)).unwrap_err();
        for refusal in [token, cursor] {
            assert!(refusal.detail.ends_with("version 9, and this one reads up to 1"), "{refusal}");
        }
    }
}
