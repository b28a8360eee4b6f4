//! Erasing a user: every message of theirs is unsent, and they leave every group.

use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, interleave};
use crate::chat::member::{chats_of, remove_member};
use crate::chat::message::unsend_row;
use crate::chat::rows::{ChatName, Head, Member, MessageId, MessageRef};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Order;
use crate::value::{Origin, User};

/// How far an erasure has come in one shard.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) struct Erasure {
    pub user: User,
    /// The last chat that is finished.
    after: Option<ChatName>,
    /// The chat under way, and its first row that has not been looked at.
    within: Option<(ChatName, MessageRef)>,
}

impl Erasure {
    pub fn new(user: User) -> Self {
        Self { user, after: None, within: None }
    }
}

pub(crate) fn erase_step(
    decider: &mut dyn ChatDecider,
    mut erasure: Erasure,
) -> Result<Option<Erasure>, Damage> {
    let mut budget = decider.policy().step;
    while budget > 0 {
        let (chat, from) = match erasure.within.take() {
            Some(within) => within,
            None => {
                match chats_of(decider.tables(), &erasure.user, erasure.after.as_ref()).next() {
                    Some(chat) => (chat?, MessageRef::before(MessageId::NONE)),
                    None => return Ok(None),
                }
            }
        };
        match erase_in(decider, &chat, &erasure.user, from, &mut budget)? {
            Some(next) => erasure.within = Some((chat, next)),
            None => erasure.after = Some(chat),
        }
    }
    Ok(Some(erasure))
}

/// Returns where to go on, unless the chat is finished.
fn erase_in(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    user: &User,
    from: MessageRef,
    budget: &mut usize,
) -> Result<Option<MessageRef>, Damage> {
    let head = Head::load(decider.tables(), chat)?;
    let member = Member::load(decider.tables(), chat, &head, user)?;
    if member.state.joined.value.is_some() {
        remove_member(decider, chat, user, true)?;
    }
    let mut rows = Vec::new();
    if member.authored > 0 {
        let history = History::open(decider.tables(), chat, &head)?;
        let walks = Origin::BOTH
            .map(|origin| history.rows(origin, from..history.extent(origin).end, Order::Ascending));
        rows = interleave(walks, Order::Ascending).take(*budget).collect::<Result<_, _>>()?;
    }
    for (at, message) in &rows {
        if !message.is_unsent() && message.sent.as_ref().is_some_and(|sent| sent.sender == *user) {
            unsend_row(decider, chat, *at)?;
        }
    }
    let next = rows.last().filter(|_| rows.len() == *budget).map(|(at, _)| at.successor());
    *budget -= rows.len().max(1);
    Ok(next)
}
