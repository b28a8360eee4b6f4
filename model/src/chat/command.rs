//! What a caller can ask of a chat.

use super::apply::ChatChange;
use super::member::Preferences;
use super::message::{ChatView, Draft};
use super::rows::{ChatName, Head, Member, MessageId, Settings};
use crate::codec::{Archive, Decode, Encode};
use crate::engine::{Change, Chore, Command, Decider, Reply, Step};
use crate::error::{Damage, Error, Refusal};
use crate::value::{Json, Latest, Span, User};

#[derive(Clone, Debug, Archive, Encode, Decode)]
pub enum ChatCommand {
    /// Creates the chat if need be, and changes what is given.
    Put {
        members: Vec<User>,
        meta: Option<Json>,
        retention: Option<Span>,
    },
    Disband,
    Send(Draft),
    Edit {
        id: MessageId,
        body: Json,
    },
    Unsend(MessageId),
    Clear {
        up_to: MessageId,
    },
    Read {
        user: User,
        up_to: Option<MessageId>,
        receipt: bool,
    },
    Join {
        user: User,
        history: bool,
    },
    Leave(User),
    Prefer(User, Preferences),
}

impl Decider<'_> {
    pub(crate) fn decide_chat(
        &mut self,
        chat: &ChatName,
        command: &ChatCommand,
    ) -> Result<Step, Error> {
        use ChatCommand::*;
        let changes_members = match command {
            Disband | Join { .. } | Leave(_) => true,
            Put { members, .. } => members.iter().any(|user| !chat.names(user)),
            _ => false,
        };
        if changes_members && chat.is_direct() {
            let detail = "a direct chat's members are fixed: nobody joins, leaves or deletes it";
            return Err(Refusal::invalid(detail).into());
        }
        let head = match command {
            Put { .. } => Head::load(self.tables(), chat)?,
            _ => Head::find(self.tables(), chat)?,
        };
        let reply = match command {
            Put { members, meta, retention } => self.put(chat, &head, members, meta, *retention)?,
            Send(draft) => self.send(chat, &head, draft)?,
            Edit { id, body } => self.edit(chat, &head, *id, body)?,
            Unsend(id) => self.unsend(chat, &head, *id)?,
            Join { user, history } => {
                let member = Member::load(self.tables(), chat, &head, user)?;
                if member.is_in(chat, user)
                    && self.catch_up_on_corrections(chat, &head, user, &member)?
                {
                    return Ok(Step::Then(Command::Chat(chat.clone(), command.clone())));
                }
                self.join(chat, &head, user, *history)?;
                self.member_reply(chat, user)?
            }
            Leave(user) => self.leave(chat, &head, user)?,
            Read { user, up_to, receipt } => {
                return self.read(chat, &head, command, user, *up_to, *receipt);
            }
            Prefer(user, wishes) => return self.prefer(chat, &head, command, user, wishes),
            Clear { up_to } => {
                let mark = head.newest.clipped(*up_to);
                return Ok(self.begin(Chore::Clear { chat: chat.clone(), mark })?);
            }
            Disband => return Ok(self.begin(Chore::Disband { chat: chat.clone(), after: None })?),
        };
        Ok(Step::Done(reply))
    }

    fn put(
        &mut self,
        chat: &ChatName,
        head: &Head,
        members: &[User],
        meta: &Option<Json>,
        retention: Option<Span>,
    ) -> Result<Reply, Damage> {
        let is_new = !chat.is_direct() && self.tables().get(&Settings::key(chat))?.is_none();
        if is_new || meta.is_some() || retention.is_some() {
            let stamp = self.stamp();
            let meta = Latest::maybe(stamp, meta.clone().map(Some));
            let retention = Latest::maybe(stamp, retention);
            self.emit_chat(chat, ChatChange::Settings(Settings { meta, retention }))?;
        }
        for user in members.iter().filter(|_| !chat.is_direct()) {
            self.join(chat, head, user, true)?;
        }
        let head = Head::load(self.tables(), chat)?;
        Ok(Reply::Chat(Box::new(ChatView::of(self.tables(), chat, &head)?)))
    }

    pub(crate) fn emit_chat(&mut self, chat: &ChatName, change: ChatChange) -> Result<(), Damage> {
        self.emit(Change::Chat(chat.clone(), change))
    }
}
