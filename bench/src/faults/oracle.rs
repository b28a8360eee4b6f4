//! What a chat must hold, worked out from its acknowledged calls alone.

use std::ops::RangeInclusive;

use super::client::Route;

pub const MEMBERS: [&str; 3] = ["ann", "bob", "cho"];

/// A read covers what its site holds. For a message taken by the other site, or by both, that
/// depends on the link, and the history cannot tell.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
enum Covered {
    #[default]
    No,
    Perhaps,
    Surely,
}

/// Its place in the chat's list is its serial number, which is also in its body and its key.
#[derive(Clone)]
pub struct Message {
    pub id: u64,
    pub sender: usize,
    /// The site that acknowledged it.
    pub site: usize,
    pub tried_both: bool,
    pub is_unsent: bool,
    covered: [Covered; MEMBERS.len()],
}

#[derive(Clone)]
pub struct Chat {
    pub path: String,
    pub route: Route,
    pub messages: Vec<Message>,
}

impl Chat {
    pub fn sent(&mut self, id: u64, sender: usize, site: usize, tried_both: bool) {
        let covered = Default::default();
        self.messages.push(Message { id, sender, site, tried_both, is_unsent: false, covered });
    }

    pub fn newest(&self) -> Option<u64> {
        self.messages.iter().map(|message| message.id).max()
    }

    /// Records a read up to the newest message.
    pub fn read(&mut self, member: usize, site: usize) {
        for message in &mut self.messages {
            let covered = &mut message.covered[member];
            if message.site == site && !message.tried_both {
                *covered = Covered::Surely;
            } else if *covered == Covered::No {
                *covered = Covered::Perhaps;
            }
        }
    }

    /// A single number for a chat that is used in one site only.
    pub fn unread(&self, member: usize) -> RangeInclusive<usize> {
        let counted = || self.messages.iter().filter(|m| !m.is_unsent && m.sender != member);
        let count = |most| counted().filter(|message| message.covered[member] <= most).count();
        count(Covered::No)..=count(Covered::Perhaps)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_surely_covers_only_what_its_own_site_alone_took() {
        let mut chat = Chat { path: String::new(), route: Route::Roaming, messages: Vec::new() };
        for (id, site, tried_both) in [(1, 0, false), (2, 1, false), (3, 0, true)] {
            chat.sent(id, 0, site, tried_both);
        }
        assert_eq!((chat.unread(0), chat.unread(1)), (0..=0, 3..=3));
        chat.read(1, 0);
        chat.sent(4, 0, 0, false);
        assert_eq!(chat.unread(1), 1..=3);
        chat.messages[3].is_unsent = true;
        chat.read(1, 1);
        assert_eq!(chat.unread(1), 0..=1);
    }
}
