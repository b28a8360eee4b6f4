//! What the routes below a chat share. Most also serve a thread, whose path adds `{root}`.

use kidoku_model::chat::{ChatCommand, ChatName, ChatQuery, Include};
use kidoku_model::codec::Stored;
use kidoku_model::{Bounded, Command, Query, Refusal, User};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::api::action::Action;
use crate::api::input::{Call, included};
use crate::http::Scope;

/// The query of a write whose right can be checked.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct By {
    /// The user who asks for this. Kidoku then checks their right to it; otherwise the caller is trusted.
    by: Option<User>,
}

impl<Q, B> Call<'_, Q, B> {
    /// The chat or thread that the path names.
    pub(super) fn chat(&self) -> Result<ChatName, Refusal> {
        let chat: ChatName = self.path_param("chat")?;
        match self.path.get("root") {
            Some(_) => Ok(chat.thread_of(self.path_param("root")?)),
            None => Ok(chat),
        }
    }

    pub(super) fn write_chat(&self, command: ChatCommand) -> Result<Action, Refusal> {
        let (chat, only_if) = (self.chat()?, &self.options.only_if);
        Ok(Action::Write(match only_if.is_set() {
            true => Command::ChatIf(chat, command, Box::new(only_if.clone())),
            false => Command::Chat(chat, command),
        }))
    }

    pub(super) fn read_chat(&self, query: ChatQuery) -> Result<Action, Refusal> {
        Ok(Action::Read(Query::Chat(self.chat()?, query)))
    }

    /// A cursor of one of this chat's lists.
    pub(super) fn chat_cursor<T: Stored + Bounded>(
        &self,
        list: &'static str,
        cursor: &Option<String>,
    ) -> Result<Option<T>, Refusal> {
        self.cursor(Scope(list, &self.chat()?.label()), cursor)
    }
}

impl<B> Call<'_, By, B> {
    pub(super) fn write_chat_by(&self, command: ChatCommand) -> Result<Action, Refusal> {
        match self.query.by.clone() {
            Some(by) => Ok(Action::Write(Command::ChatBy(self.chat()?, command, by))),
            None => self.write_chat(command),
        }
    }
}

/// An `include` that may name `reactions` and `thread`.
pub(super) fn attachments(include: &Option<String>) -> Result<Include, Refusal> {
    let [reactions, thread] = included(include, ["reactions", "thread"])?;
    Ok(Include { reactions, thread })
}
