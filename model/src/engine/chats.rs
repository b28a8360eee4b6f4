//! Which rule serves each command and query about a chat.

use super::chore::begin_chore;
use super::command::{Command, Step};
use super::decider::Decider;
use super::note::Chore;
use super::reply::Reply;
use crate::chat;
use crate::chat::{
    ChangeFeed, ChatCommand, ChatName, ChatQuery, ChatView, Draft, Head, History, MemberView,
    Rights, Sending,
};
use crate::damage::Damage;
use crate::error::{Error, Refusal};
use crate::precondition::Precondition;
use crate::shard::{Context, ShardState};
use crate::tables::Tables;
use crate::value::{Position, Timestamp, User};

pub(crate) fn decide_chat_if(
    decider: &mut Decider<'_>,
    chat: &ChatName,
    command: &ChatCommand,
    only_if: &Precondition,
) -> Result<Step, Error> {
    command.check(chat)?;
    // The caller may have read the tag in the other datacenter, or a rival have written there.
    decider.catch_up_first()?;
    let tag = match Error::split(Head::find(decider.tables(), chat))? {
        Ok(head) => Some(ChatView::of(decider.tables(), chat, &head)?.tag()),
        Err(_) if matches!(command, ChatCommand::Put(_)) => None,
        Err(missing) => return Err(missing.into()),
    };
    // If the link was down, the caller is told that the other datacenter may know better.
    only_if.check(tag).map_err(|refusal| Refusal { stale: true, ..refusal })?;
    decide_chat(decider, chat, command, None)
}

/// With `by`, that user must have the right to it.
pub(crate) fn decide_chat(
    decider: &mut Decider<'_>,
    named: &ChatName,
    command: &ChatCommand,
    by: Option<&User>,
) -> Result<Step, Error> {
    command.check(named)?;
    let chat = &*chat::resolve(decider.tables(), named)?;
    let head = &match command {
        ChatCommand::Put(_) => Head::load(decider.tables(), chat)?,
        _ => Head::find(decider.tables(), chat)?,
    };
    let rights =
        |decider: &Decider<'_>, user| Rights::of(decider.tables(), chat, head, user, decider.now());
    if let Some(by) = by {
        rights(decider, by)?.may_run(&History::open(decider.tables(), chat, head)?, command)?;
    }
    // A rule about a member gives no view when it took one bounded step of a longer count.
    let step = |view: Option<MemberView>| match view {
        Some(view) => Step::Done(Reply::Member(view)),
        None => Step::Then(Command::Chat(named.clone(), command.clone())),
    };
    let done = |()| Step::Done(Reply::Done);
    Ok(match command {
        ChatCommand::Put(put) => {
            Step::Done(Reply::Chat(Box::new(chat::put(decider, chat, head, put)?)))
        }
        ChatCommand::Patch(meta) => {
            Step::Done(Reply::Chat(Box::new(chat::patch(decider, chat, meta.as_ref())?)))
        }
        ChatCommand::Send(draft) => Step::Done(send(decider, chat, head, draft)?),
        ChatCommand::Edit(id, revision) => {
            let (message, mentioned) = chat::edit(decider, chat, head, *id, revision)?;
            chat::follow_mentioned(decider, chat, head, &mentioned)?;
            Step::Done(Reply::Message(message))
        }
        ChatCommand::Unsend(id) => done(chat::unsend(decider, chat, head, *id)?),
        ChatCommand::Join { user, history } => {
            rights(decider, user)?.may_join()?;
            if chat.is_thread() {
                History::open(decider.tables(), chat, head)?.viewer(Some(user))?;
            }
            step(chat::join(decider, chat, head, user, *history)?)
        }
        ChatCommand::Leave(user) => done(chat::leave(decider, chat, head, user)?),
        ChatCommand::Read { user, up_to, receipt } => {
            step(chat::read(decider, chat, head, user, *up_to, *receipt)?)
        }
        ChatCommand::Prefer(user, preferences) => {
            step(chat::prefer(decider, chat, head, user, preferences)?)
        }
        ChatCommand::React { id, user, reaction, is_on } => {
            rights(decider, user)?.may_react()?;
            done(chat::react(decider, chat, head, *id, (user, reaction), *is_on)?)
        }
        ChatCommand::Pin(id, is_pinned) => done(chat::pin(decider, chat, head, *id, *is_pinned)?),
        ChatCommand::Ban(user, lasts) => done(chat::ban(decider, chat, head, user, *lasts)?),
        ChatCommand::Unban(user) => {
            let stamp = decider.stamp();
            done(chat::lift_ban(decider, chat, user, stamp)?)
        }
        ChatCommand::Clear { up_to } => {
            let mark = head.newest.clipped(*up_to);
            begin_chore(decider, Chore::Clear { chat: chat.clone(), mark })?
        }
        ChatCommand::Disband => {
            chat::note_disbanding(decider, chat)?;
            begin_chore(decider, Chore::Disband { chat: chat.clone(), after: None })?
        }
    })
}

fn send(
    decider: &mut Decider<'_>,
    chat: &ChatName,
    head: &Head,
    draft: &Draft,
) -> Result<Reply, Error> {
    let new = match chat::prepare_send(decider, chat, head, draft)? {
        Sending::Repeated(message) => return Ok(Reply::Message(message)),
        Sending::New(new) => new,
    };
    if !draft.imported {
        Rights::of(decider.tables(), chat, head, &draft.sender, decider.now())?.may_send()?;
    }
    if let Some(root) = chat.root() {
        chat::before_reply(decider, chat, head, root, draft)?;
    }
    Ok(Reply::Sent(chat::send(decider, chat, head, new)?))
}

/// The position that any answer about a chat draws on. A parent's covers its threads.
pub(crate) fn shown_of(
    tables: &dyn Tables,
    state: &ShardState,
    chat: &ChatName,
) -> Result<Position, Damage> {
    Ok(Head::load(tables, &chat.parent())?.shown(state))
}

/// With the position that the answer draws on.
pub(crate) fn answer_chat(
    tables: &dyn Tables,
    state: &ShardState,
    (chat, query): (&ChatName, &ChatQuery),
    now: Timestamp,
) -> Result<(Reply, Position), Error> {
    let chat = &*chat::resolve(tables, chat)?;
    let head = &Head::find(tables, chat)?;
    let history = &History::open(tables, chat, head)?;
    let reply = match query {
        ChatQuery::Chat => Reply::Chat(Box::new(ChatView::of(tables, chat, head)?)),
        ChatQuery::Message { id, viewer, include } => {
            Reply::Message(chat::message(history, *id, viewer.as_ref(), *include)?)
        }
        ChatQuery::Page(query) => Reply::Page(chat::page(history, query)?),
        ChatQuery::Member(user) => Reply::Member(chat::member(history, user)?),
        ChatQuery::Members { after, limit } => {
            Reply::Members(chat::members(history, after.as_ref(), *limit)?)
        }
        ChatQuery::Readers { id, after, limit } => {
            Reply::Readers(chat::readers(history, &history.find(*id)?, after.as_ref(), *limit)?)
        }
        ChatQuery::Recipients { id, after, limit } => Reply::Recipients(chat::recipients(
            history,
            &history.find(*id)?,
            after.as_ref(),
            *limit,
        )?),
        ChatQuery::Reactors { id, reaction, after, limit } => {
            Reply::Reactors(chat::reactors(history, *id, reaction, after.as_ref(), *limit)?)
        }
        ChatQuery::Changes { since, viewer, include, limit } => {
            let viewer = history.viewer(viewer.as_ref())?;
            Reply::Changes(
                ChangeFeed::open(history, state, &viewer, *include)?.since(*since, *limit)?,
            )
        }
        ChatQuery::Pins { after, viewer, include, limit } => {
            Reply::Pins(chat::pins(history, *after, viewer.as_ref(), *include, *limit)?)
        }
        ChatQuery::Bans { after, limit } => {
            Reply::Bans(chat::bans(history, after.as_ref(), *limit, now)?)
        }
    };
    let shown = if chat.is_thread() { shown_of(tables, state, chat)? } else { head.shown(state) };
    Ok((reply, shown))
}
