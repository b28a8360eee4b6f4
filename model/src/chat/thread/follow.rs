//! Finding a thread by its root's id, and who follows it.

use std::borrow::Cow;

use crate::chat::decider::ChatDecider;
use crate::chat::history::{History, not_found};
use crate::chat::member::{add_member, remove_member};
use crate::chat::message::Draft;
use crate::chat::rows::{ChatName, Head, Member, Message, MessageRef, user_and_chat};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::tables::{Stretch, Table, Tables};
use crate::value::{Stamp, User};

/// The chat that a caller means. A thread is under the row that its root's id now stands for, be
/// that unsent or a twin.
pub(crate) fn resolve<'a>(
    tables: &dyn Tables,
    chat: &'a ChatName,
) -> Result<Cow<'a, ChatName>, Error> {
    let Some(id) = chat.root_id() else { return Ok(Cow::Borrowed(chat)) };
    let parent = chat.parent();
    let head = Head::find(tables, &parent)?;
    let named = History::open(tables, &parent, &head)?.named(id)?;
    Ok(Cow::Owned(parent.thread(named.ok_or_else(|| not_found(&parent, id))?.0)))
}

/// Refuses a reply that cannot be made, or else adds the followers that it brings. They come first,
/// so that the reply is their first unread, and their streams hear of it.
pub(crate) fn before_reply(
    decider: &mut dyn ChatDecider,
    thread: &ChatName,
    head: &Head,
    root: MessageRef,
    draft: &Draft,
) -> Result<(), Error> {
    if !draft.imported {
        History::open(decider.tables(), thread, head)?.viewer(Some(&draft.sender))?;
    }
    let message: Message =
        decider.tables().load_or_default(&Message::key(&thread.parent(), root))?;
    if message.is_unsent() && head.live + head.dead == 0 {
        let detail = format!("message {} was unsent before it had a reply", root.id);
        return Err(Refusal::new(Code::MessageUnsent, detail).into());
    }
    if let Some(author) = message.sent.map(|sent| sent.sender)
        && Member::load(decider.tables(), thread, head, &author)?.state.joined.stamp == Stamp::ZERO
    {
        follow(decider, thread, head, root, &author)?;
    }
    for user in std::iter::once(&draft.sender).chain(&draft.mentions) {
        follow(decider, thread, head, root, user)?;
    }
    Ok(())
}

/// After an edit. Those whom it newly mentions follow from here on.
pub(crate) fn follow_mentioned(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    users: &[User],
) -> Result<(), Damage> {
    let Some(root) = chat.root() else { return Ok(()) };
    users.iter().try_for_each(|user| follow(decider, chat, head, root, user))
}

/// Passes over those who are not in the parent, or cannot see the root.
fn follow(
    decider: &mut dyn ChatDecider,
    thread: &ChatName,
    head: &Head,
    root: MessageRef,
    user: &User,
) -> Result<(), Damage> {
    if Member::load(decider.tables(), thread, head, user)?.is_in(thread, user) {
        return Ok(());
    }
    let parent = thread.parent();
    let above: Member = decider.tables().load_or_default(&Member::key(&parent, user))?;
    if above.is_in(&parent, user) && !above.state.hides(root) {
        add_member(decider, thread, head, user, true)?;
    }
    Ok(())
}

/// Takes a user who has left `parent` out of its next threads. Returns the key to go on from.
pub(crate) fn unfollow_step(
    decider: &mut dyn ChatDecider,
    parent: &ChatName,
    user: &User,
    last_key: Option<Vec<u8>>,
) -> Result<Option<Vec<u8>>, Damage> {
    let row = |tables: &dyn Tables, chat: &ChatName| {
        tables.load_or_default::<Member>(&Member::key(chat, user))
    };
    if row(decider.tables(), parent)?.is_in(parent, user) {
        return Ok(None);
    }
    let threads = Table::UserChat.key().name(user).threads_of(parent).all();
    let Stretch { rows, next } =
        decider.tables().stretch(threads, last_key.as_deref(), decider.policy().step)?;
    for (key, _) in rows {
        let (_, thread) = user_and_chat(&key)?;
        let member = row(decider.tables(), &thread)?;
        if member.is_in(&thread, user) {
            remove_member(decider, &thread, user, &member.state)?;
        }
    }
    Ok(next)
}
