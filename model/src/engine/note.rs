//! What a datacenter replicates among its own nodes, and never ships to the other.

use crate::chat::{ChatName, Erasure, Mark};
use crate::codec::{Archive, Decode, Encode, ToBytes};
use crate::shard::{LinkState, ReseedProgress, Restore};
use crate::value::{Origin, Slot, Stamp, Tally, Uid, User};

/// Notes have one writer, so unlike facts they apply in order, and the last one stands.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum Note {
    /// The shard now holds this much of an origin.
    Holds(Origin, Tally),
    Link(LinkState),
    /// What is left of a chore; `None` once it is finished.
    Chore(Uid, Option<Chore>),
    /// Later stamps must pass this one.
    Clock(Stamp),
    /// An erasure that is on its way to every shard; `None` once it has reached them all.
    Erasing(User, Option<Stamp>),
    /// Forget the cleared messages that were sent after the first stamp, up to the second.
    ForgetSends(Stamp, Stamp),
    /// Fill the derived table with this number from this many more rows.
    Backfill {
        table: u8,
        rows: u32,
    },
    Restore(Restore),
    /// `None` once the reseed is complete.
    Reseed(Option<ReseedProgress>),
}

/// Work too large for one batch, with how far it has come.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) enum Chore {
    /// Removes the messages that `mark` covers.
    Clear {
        chat: ChatName,
        mark: Mark,
    },
    /// Takes the members past `after` out of a group, then clears it.
    Disband {
        chat: ChatName,
        after: Option<User>,
    },
    Erase(Erasure),
}

impl Chore {
    /// Of a chore that has not begun. It is the same for the same work, so that a caller's repeat
    /// joins the chore under way, also across an upgrade: the bytes hashed must stay format 1's.
    pub fn id(&self) -> Uid {
        let mut bytes = vec![1];
        self.append_to(&mut bytes);
        Uid::derive(Slot::FIRST, &[&bytes])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chores_keep_the_ids_that_format_1_gave_them() {
        let chat: ChatName = "room".parse().unwrap();
        let chores = [
            Chore::Clear { chat: chat.clone(), mark: Mark::default() },
            Chore::Disband { chat, after: None },
            Chore::Erase(Erasure::new("ann".parse().unwrap())),
        ];
        assert_eq!(
            chores.map(|chore| chore.id().to_string()),
            [
                "00015f6a7a207783702aabc036e8b9e0",
                "000996a37fa148c25dcc409d78f9a570",
                "000a6ab2c439b7e906ad47d8e382647c"
            ]
        );
    }
}
