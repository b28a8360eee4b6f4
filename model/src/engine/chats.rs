//! Which rule serves each command and query about a chat.

use super::chore::begin_chore;
use super::command::{Command, Step};
use super::decider::Decider;
use super::note::Chore;
use super::reply::Reply;
use crate::chat;
use crate::chat::{ChatCommand, ChatName, ChatQuery, ChatView, Head, History, MemberView, Sending};
use crate::error::Error;
use crate::shard::Context;
use crate::tables::Tables;

pub(crate) fn decide_chat(
    decider: &mut Decider<'_>,
    chat: &ChatName,
    command: &ChatCommand,
) -> Result<Step, Error> {
    command.check(chat)?;
    let head = &match command {
        ChatCommand::Put { .. } => Head::load(decider.tables(), chat)?,
        _ => Head::find(decider.tables(), chat)?,
    };
    // A rule about a member gives no view when it took one bounded step of a longer count.
    let step = |view: Option<MemberView>| match view {
        Some(view) => Step::Done(Reply::Member(view)),
        None => Step::Then(Command::Chat(chat.clone(), command.clone())),
    };
    Ok(match command {
        ChatCommand::Put { members, meta, retention } => {
            let view = chat::put(decider, chat, head, members, meta, *retention)?;
            Step::Done(Reply::Chat(Box::new(view)))
        }
        ChatCommand::Send(draft) => Step::Done(match chat::send(decider, chat, head, draft)? {
            Sending::Stored(message) => Reply::Sent(message),
            Sending::Repeated(message) => Reply::Message(message),
        }),
        ChatCommand::Edit { id, body } => {
            Step::Done(Reply::Message(chat::edit(decider, chat, head, *id, body)?))
        }
        ChatCommand::Unsend(id) => {
            chat::unsend(decider, chat, head, *id)?;
            Step::Done(Reply::Done)
        }
        ChatCommand::Join { user, history } => {
            step(chat::join(decider, chat, head, user, *history)?)
        }
        ChatCommand::Leave(user) => {
            chat::leave(decider, chat, head, user)?;
            Step::Done(Reply::Done)
        }
        ChatCommand::Read { user, up_to, receipt } => {
            step(chat::read(decider, chat, head, user, *up_to, *receipt)?)
        }
        ChatCommand::Prefer(user, preferences) => {
            step(chat::prefer(decider, chat, head, user, preferences)?)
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

pub(crate) fn answer_chat(
    tables: &dyn Tables,
    chat: &ChatName,
    query: &ChatQuery,
) -> Result<Reply, Error> {
    let head = &Head::find(tables, chat)?;
    let history = &History::open(tables, chat, head)?;
    Ok(match query {
        ChatQuery::Chat => Reply::Chat(Box::new(ChatView::of(tables, chat, head)?)),
        ChatQuery::Message(id) => Reply::Message(chat::message(history, *id)?),
        ChatQuery::Page(query) => Reply::Page(chat::page(history, query)?),
        ChatQuery::Member(user) => Reply::Member(chat::member(history, user)?),
        ChatQuery::Members { after, limit } => {
            Reply::Members(chat::members(history, after.as_ref(), *limit)?)
        }
        ChatQuery::Readers { id, after, limit } => {
            Reply::Readers(chat::readers(history, &history.find(*id)?, after.as_ref(), *limit)?)
        }
        ChatQuery::Changes { since, viewer, limit } => {
            Reply::Changes(chat::changes(history, *since, viewer.as_ref(), *limit)?)
        }
    })
}
