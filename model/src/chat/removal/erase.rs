//! Erasing a user: their messages are unsent and their reactions removed, they leave every group, and whoever is given
//! the name next sees nothing from before. [`Erased`] says what counts as before.

use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, chats_of, interleave};
use crate::chat::member::change_member;
use crate::chat::message::unsend_row;
use crate::chat::reaction::erase_reactions;
use crate::chat::rows::{
    ChatName, Erased, Head, Member, MemberAction, MemberState, Message, MessageId, MessageRef,
};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::Order;
use crate::value::{Latest, Origin, Position, User};

/// How far an erasure has come in one shard.
#[derive(Clone, Debug, Archive, Encode, Decode)]
pub(crate) struct Erasure {
    pub user: User,
    /// The last chat that is finished.
    after: Option<ChatName>,
    /// The chat under way.
    within: Option<(ChatName, Stage)>,
}

#[derive(Clone, Debug, Archive, Encode, Decode)]
enum Stage {
    /// From the first row that has not been looked at.
    Messages(MessageRef),
    /// After the last key that has been.
    Reactions(Option<Vec<u8>>),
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
    let (mut budget, erased) =
        (decider.policy().step, Erased::load(decider.tables(), &erasure.user)?);
    erasure.within.take_if(|(chat, _)| !decider.state().lineage.keeps(Some(chat.slot())));
    while budget > 0 {
        let (chat, stage) = match erasure.within.take() {
            Some(within) => within,
            None => {
                match chats_of(decider.tables(), &erasure.user, erasure.after.as_ref()).next() {
                    Some(chat) => (chat?, Stage::Messages(MessageRef::before(MessageId::NONE))),
                    None => return Ok(None),
                }
            }
        };
        let next = match stage {
            Stage::Messages(from) => {
                erase_in(decider, &chat, &erasure.user, &erased, from, &mut budget)?
            }
            Stage::Reactions(last_key) => {
                let (next, rows) = erase_reactions(decider, &chat, &erasure.user, last_key)?;
                budget = budget.saturating_sub(rows);
                next.map(|key| Stage::Reactions(Some(key)))
            }
        };
        match next {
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
    erased: &Erased,
    from: MessageRef,
    budget: &mut usize,
) -> Result<Option<Stage>, Damage> {
    let head = Head::load(decider.tables(), chat)?;
    let member = Member::load(decider.tables(), chat, &head, user)?;
    if !member.state.erased.includes(erased.cutoff()) {
        erase_member(decider, chat, &head, user, erased, &member.state)?;
    }
    let mut rows = Vec::new();
    if member.authored > 0 {
        let history = History::open(decider.tables(), chat, &head)?;
        let walks = Origin::BOTH
            .map(|origin| history.rows(origin, from..history.extent(origin).end, Order::Ascending));
        rows = interleave(walks, Order::Ascending).take(*budget).collect::<Result<_, _>>()?;
    }
    for (at, message) in &rows {
        if erased.covers(at.stamp)
            && !message.is_unsent()
            && message.sent.as_ref().is_some_and(|sent| sent.sender == *user)
        {
            unsend_row(decider, chat, *at)?;
        }
    }
    let next = rows.last().filter(|_| rows.len() == *budget).map(|(at, _)| at.successor());
    *budget -= rows.len().max(1);
    Ok(next.map(Stage::Messages).or(head.has_attached.then_some(Stage::Reactions(None))))
}

fn erase_member(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    user: &User,
    erased: &Erased,
    held: &MemberState,
) -> Result<(), Damage> {
    let (stamp, cutoff, everything) = (decider.stamp(), erased.cutoff(), head.everything());
    let mut piece =
        MemberState { erased: cutoff, reset_at: Position::of(stamp), ..MemberState::default() };
    // The cutoff alone hides what came before. The rest spares the next holder's pages and counts a
    // walk through it, and is safe only while neither datacenter has taken anything for them.
    let is_first = !erased.is_heard_by(stamp.origin().other());
    if is_first && cutoff.includes(head.newest.seen()) {
        (piece.generation, piece.read, piece.before_joining) = (stamp, everything, everything);
        piece.visible_after = Latest::new(stamp, head.last_id());
    }
    let leaves = held.joined.value.is_some() && cutoff.holds(held.joined.stamp);
    change_member(decider, chat, user, piece, leaves.then_some(MemberAction::Left))
}

/// Deals with a message that has just arrived from a datacenter which may not have known of an
/// erasure: it is unsent if that was its sender's, and hidden if it was its one recipient's.
pub(crate) fn erase_arrival(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    at: MessageRef,
    sender: &User,
) -> Result<(), Damage> {
    if Erased::load(decider.tables(), sender)?.covers(at.stamp) {
        let message: Option<Message> = decider.tables().load(&Message::key(chat, at))?;
        if message.is_some_and(|message| !message.is_unsent()) {
            unsend_row(decider, chat, at)?;
        }
    }
    for recipient in chat.direct_members().filter(|user| user != sender) {
        let erased = Erased::load(decider.tables(), &recipient)?;
        if !erased.is_heard_by(at.origin()) {
            let key = Member::key(chat, &recipient);
            if !decider.tables().load_or_default::<Member>(&key)?.state.erased.holds(at.stamp) {
                let erased = erased.cutoff().join(Position::of(at.stamp));
                let piece = MemberState { erased, ..MemberState::default() };
                change_member(decider, chat, &recipient, piece, None)?;
            }
        }
    }
    Ok(())
}
