//! Closing a thread whose root has gone.
//!
//! If the root was cleared, the replies are cleared too. If it gave way to a twin, they are first
//! copied, with their followers and reactions, to the thread of the message that stays. Copies keep
//! their ids and stamps, so both datacenters can do this at once, and again for whatever arrives late.
//! What the other datacenter did meanwhile to a reply that has moved is forwarded to its copy.

use crate::chat::decider::ChatDecider;
use crate::chat::message::reconcile;
use crate::chat::reaction::copy_reaction;
use crate::chat::removal::{clear_step_as, erase_arrival};
use crate::chat::rows::{
    ChatChange, ChatName, Closing, Head, Mark, Member, MemberAction, MemberState, Message,
    MessageRef, Reaction, Settings,
};
use crate::codec::Stored;
use crate::damage::Damage;
use crate::tables::{Order, Row, Table, Tables};
use crate::value::Position;

/// In the order of their keys.
const COPIED: [Table; 3] = [Table::Message, Table::Member, Table::Reaction];

/// The thread that takes this one's place, if its root gave way to a message that is still there.
fn successor(tables: &dyn Tables, thread: &ChatName) -> Result<Option<ChatName>, Damage> {
    let (parent, Some(root)) = (thread.parent(), thread.root()) else { return Ok(None) };
    let message: Message = tables.load_or_default(&Message::key(&parent, root))?;
    let Some(retired) = message.retired() else { return Ok(None) };
    Ok((!Head::load(tables, &parent)?.is_cleared(retired.into))
        .then(|| parent.thread(retired.into)))
}

/// Takes one step, and returns what is left.
pub(crate) fn close_thread(
    decider: &mut dyn ChatDecider,
    thread: &ChatName,
    closing: Closing,
) -> Result<Option<Closing>, Damage> {
    let successor = successor(decider.tables(), thread)?;
    if let (Closing::Copying(last_key), Some(into)) = (closing, &successor)
        && let Some(next) = copy_step(decider, thread, into, last_key.as_deref())?
    {
        return Ok(Some(Closing::Copying(Some(next))));
    }
    let head = Head::load(decider.tables(), thread)?;
    if !head.is_closed {
        decider.emit(
            thread,
            ChatChange::Settings(Settings { is_closed: true, ..Settings::default() }),
        )?;
    }
    let fact = if successor.is_some() { ChatChange::Moved } else { ChatChange::Cleared };
    Ok(clear_step_as(decider, thread, head.newest, fact)?.then_some(Closing::Clearing))
}

fn copy_step(
    decider: &mut dyn ChatDecider,
    from: &ChatName,
    into: &ChatName,
    last_key: Option<&[u8]>,
) -> Result<Option<Vec<u8>>, Damage> {
    let (mut next, mut is_refilled) = (None, false);
    for table in COPIED {
        let stretch =
            decider.tables().stretch(table.about(from).all(), last_key, decider.policy().step)?;
        for row @ (key, value) in &stretch.rows {
            match table {
                Table::Message => {
                    is_refilled |= merge_reply(
                        decider,
                        into,
                        MessageRef::ending(key)?,
                        Message::decode(value)?,
                    )?
                }
                Table::Member => copy_follower(decider, into, row)?,
                _ => {
                    let reaction = Reaction::of_row(key, value)?;
                    if !reaction.is_void(decider.tables(), from)? {
                        copy_reaction(decider, into, reaction)?;
                    }
                }
            }
        }
        next = stretch.next;
        if next.is_some() {
            break;
        }
    }
    if is_refilled {
        note_refill(decider, into)?;
    }
    Ok(next)
}

fn note_refill(decider: &mut dyn ChatDecider, thread: &ChatName) -> Result<(), Damage> {
    let refilled_at = Position::of(decider.stamp());
    decider.emit(thread, ChatChange::Settings(Settings { refilled_at, ..Settings::default() }))
}

/// Returns whether the piece was news.
fn merge_reply(
    decider: &mut dyn ChatDecider,
    into: &ChatName,
    at: MessageRef,
    piece: Message,
) -> Result<bool, Damage> {
    let held: Message = decider.tables().load_or_default(&Message::key(into, at))?;
    let mut merged = held.clone();
    merged.merge(piece.clone());
    if merged == held || Head::load(decider.tables(), into)?.is_cleared(at) {
        return Ok(false);
    }
    decider.emit(into, ChatChange::Message(at, piece))?;
    // An erasure that is under way may have passed this thread already.
    if let Some(sent) = merged.sent {
        erase_arrival(decider, into, at, &sent.sender)?;
    }
    reconcile(decider, into, at)?;
    Ok(true)
}

fn copy_follower(
    decider: &mut dyn ChatDecider,
    into: &ChatName,
    (key, value): &Row,
) -> Result<(), Damage> {
    let (user, mut piece) = (Member::user_of(key)?, Member::decode(value)?.state);
    let held = decider.tables().load_or_default::<Member>(&Member::key(into, &user))?.state;
    let mut merged = held.clone();
    merged.merge(piece.clone());
    let action = match (held.joined.value, merged.joined.value) {
        _ if merged == held => return Ok(()),
        (None, Some(_)) => Some(MemberAction::Joined),
        (Some(_), None) => Some(MemberAction::Left),
        _ => None,
    };
    // What it hides was set under old stamps, which a device's cursor may have passed.
    let sight = |it: &MemberState| (it.visible_after.value, it.hidden_through());
    if sight(&merged) != sight(&held) {
        piece.reset_at = piece.reset_at.join(Position::of(decider.stamp()));
    }
    decider.emit(into, ChatChange::Member(user, Box::new(piece), action))
}

/// For a fact from a datacenter that did not know that the thread had moved: the copies get the
/// change. An export, which is not `is_logged`, does not tell a caller's clear from a move.
pub(crate) fn forward_to_successor(
    decider: &mut dyn ChatDecider,
    thread: &ChatName,
    change: &ChatChange,
    is_logged: bool,
) -> Result<(), Damage> {
    match change {
        ChatChange::Message(at, Message { amended: Some(amendments), .. }) => {
            if let Some(into) = moved_to(decider.tables(), thread, *at)?
                && merge_reply(decider, &into, *at, Message::amendment(*amendments.clone()))?
            {
                note_refill(decider, &into)?;
            }
        }
        ChatChange::Reaction(reaction) => {
            if let Some(into) = moved_to(decider.tables(), thread, reaction.at)? {
                copy_reaction(decider, &into, reaction.clone())?;
            }
        }
        ChatChange::Cleared(_) if is_logged => {
            let mut from = thread.clone();
            while let Some(into) = successor(decider.tables(), &from)? {
                decider.emit(&into, change.clone())?;
                from = into;
            }
        }
        ChatChange::Cleared(mark) => rescue_changes(decider, thread, mark)?,
        _ => {}
    }
    Ok(())
}

/// An export clears the replies that have moved, and then brings their copies. What was done to them
/// here meanwhile may be in no log any more, so it goes ahead to where the copies will be.
fn rescue_changes(
    decider: &mut dyn ChatDecider,
    thread: &ChatName,
    mark: &Mark,
) -> Result<(), Damage> {
    let Some(into) = successor(decider.tables(), thread)? else { return Ok(()) };
    let rows = |table: Table| {
        let rows = decider.tables().rows(table.about(thread).all(), Order::Ascending);
        rows.collect::<Result<Vec<Row>, Damage>>()
    };
    let (replies, reactions) = (rows(Table::Message)?, rows(Table::Reaction)?);
    for (key, value) in replies {
        let (at, reply) = (MessageRef::ending(&key)?, Message::decode(&value)?);
        if let Some(amendments) = reply.amended.filter(|_| mark.covers(at))
            && merge_reply(decider, &into, at, Message::amendment(*amendments))?
        {
            note_refill(decider, &into)?;
        }
    }
    for (key, value) in reactions {
        let reaction = Reaction::of_row(&key, &value)?;
        if mark.covers(reaction.at) && !reaction.is_void(decider.tables(), thread)? {
            copy_reaction(decider, &into, reaction)?;
        }
    }
    Ok(())
}

/// Where a reply is now, if it has left `thread` for another. One that a caller cleared is nowhere.
fn moved_to(
    tables: &dyn Tables,
    thread: &ChatName,
    at: MessageRef,
) -> Result<Option<ChatName>, Damage> {
    let mut into = thread.clone();
    while Head::load(tables, &into)?.is_cleared(at) {
        let Some(next) = successor(tables, &into)? else { return Ok(None) };
        into = next;
    }
    Ok((into != *thread && tables.get(&Message::key(&into, at))?.is_some()).then_some(into))
}
