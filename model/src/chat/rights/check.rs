//! What one user may do in a chat.

use crate::chat::command::ChatCommand;
use crate::chat::history::History;
use crate::chat::rows::{ChatName, Head, Member, MemberRole, MessageId};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::tables::Tables;
use crate::value::{Timestamp, User};

pub(crate) struct Rights<'a> {
    chat: &'a ChatName,
    user: &'a User,
    /// `None` for someone who is not a member.
    role: Option<MemberRole>,
    is_banned: bool,
}

impl<'a> Rights<'a> {
    pub fn of(
        tables: &dyn Tables,
        chat: &'a ChatName,
        head: &Head,
        user: &'a User,
        now: Timestamp,
    ) -> Result<Self, Damage> {
        let within = |ruling: &ChatName, head: &Head| {
            let member = Member::load(tables, ruling, head, user)?;
            let role = member.is_in(ruling, user).then(|| member.state.role(head));
            Ok(Self { chat, user, role, is_banned: member.state.banned_until(head, now).is_some() })
        };
        if !chat.is_thread() {
            return within(chat, head);
        }
        let parent = chat.parent();
        within(&parent, &Head::load(tables, &parent)?)
    }

    pub fn may_join(&self) -> Result<(), Refusal> {
        if self.is_banned {
            let detail = format!("{:?} is banned from {:?}", self.user, self.chat.parent());
            // The other datacenter may have just lifted it.
            return Err(Refusal::missing(Code::Banned, detail));
        }
        Ok(())
    }

    pub fn may_react(&self) -> Result<(), Refusal> {
        self.may_join()?;
        self.role.map(drop).ok_or_else(|| Member::not_in(&self.chat.parent(), self.user))
    }

    pub fn may_send(&self) -> Result<(), Refusal> {
        self.may_react()?;
        self.allow(self.role != Some(MemberRole::Reader), "is a reader, who cannot send or edit")
    }

    /// For a command that names this user as `by`.
    pub fn may_run(&self, history: &History<'_>, command: &ChatCommand) -> Result<(), Error> {
        let is_admin = self.role == Some(MemberRole::Admin);
        let in_direct = self.chat.names(self.user);
        Ok(match command {
            ChatCommand::Edit(id, _) => {
                self.may_join()?;
                self.allow(self.role.is_some(), "is not a member")?;
                self.may_send()?;
                self.allow(self.wrote(history, *id)?, "can edit only their own messages")
            }
            ChatCommand::Unsend(id) => self
                .allow(is_admin || self.wrote(history, *id)?, "can unsend only their own messages"),
            ChatCommand::Pin(..) => {
                self.may_join()?;
                self.allow(is_admin || in_direct, "is no admin, so cannot pin")
            }
            ChatCommand::Ban(user, _) | ChatCommand::Unban(user) if self.chat.is_direct() => {
                self.allow(in_direct && user != self.user, "can block only the other member")
            }
            ChatCommand::Leave(user) => self
                .allow(is_admin || user == self.user, "is no admin, so can remove only themselves"),
            ChatCommand::Prefer(user, wishes) if wishes.role.is_none() => {
                self.allow(is_admin || user == self.user, "can change only their own settings")
            }
            _ => self.allow(is_admin, "is no admin"),
        }?)
    }

    /// True also if there is no such message, which the rule itself then says.
    fn wrote(&self, history: &History<'_>, id: MessageId) -> Result<bool, Damage> {
        let named = history.named(id)?;
        // With no message that stands, what lies under the id is unsent all the same.
        let rows = named.map_or_else(|| history.with_id(id), |row| Ok(vec![row]))?;
        Ok(rows.iter().flat_map(|(_, message)| &message.sent).all(|sent| sent.sender == *self.user))
    }

    fn allow(&self, is_allowed: bool, why_not: &str) -> Result<(), Refusal> {
        if is_allowed {
            return Ok(());
        }
        // The other datacenter may have just changed their role.
        let detail = format!("in {:?}, {:?} {why_not}", self.chat.parent(), self.user);
        Err(Refusal::missing(Code::Forbidden, detail))
    }
}
