//! Who may do and see what.

use kidoku_model::chat::{ChatCommand, ChatName, MemberRole};
use kidoku_model::{Code, Timestamp, User};

use super::{Chat, Member};

/// Whether this kind of chat has such a command at all.
pub fn makes_sense(chat: &ChatName, command: &ChatCommand) -> bool {
    use ChatCommand::*;
    let may_be_named =
        |user: &User| !chat.is_direct() || chat.direct_members().any(|it| it == *user);
    match command {
        Join { .. } | Leave(_) => !chat.is_direct(),
        Disband => chat.is_group(),
        Put(put) => !chat.is_thread() && put.members.iter().all(may_be_named),
        Ban(user, _) => !chat.is_thread() && may_be_named(user),
        Patch(_) | Pin(..) | Unban(_) => !chat.is_thread(),
        Prefer(_, wishes) => !chat.is_thread() || wishes.role.is_none(),
        _ => true,
    }
}

impl Chat {
    /// The chat whose roles, bans and `meta` hold here.
    pub(super) fn ruling(&self) -> &Chat {
        self.above.as_ref().map_or(self, |(parent, _)| parent)
    }

    /// `None` for a stranger.
    pub(super) fn role(&self, user: &User) -> Option<MemberRole> {
        Some(self.ruling().member(user)?.role.unwrap_or(self.ruling().default_role))
    }

    pub(super) fn banned_until(&self, user: &User, now: Timestamp) -> Option<Timestamp> {
        let (number, until) = self.ruling().members.get(user)?.ban?;
        (number > self.ruling().disbanded && until > now).then_some(until)
    }

    pub(super) fn may_join(&self, user: &User, now: Timestamp) -> Result<(), Code> {
        self.banned_until(user, now).map_or(Ok(()), |_| Err(Code::Banned))
    }

    pub(super) fn may_react(&self, user: &User, now: Timestamp) -> Result<MemberRole, Code> {
        self.may_join(user, now)?;
        self.role(user).ok_or(Code::NotAMember)
    }

    pub(super) fn may_run(
        &self,
        by: &User,
        command: &ChatCommand,
        now: Timestamp,
    ) -> Result<(), Code> {
        use ChatCommand::*;
        let (role, is_direct) = (self.role(by), self.name.is_direct());
        let is_admin = role == Some(MemberRole::Admin);
        let is_anothers = |id| self.named(id).is_ok_and(|(_, it)| it.view.sender != *by);
        if matches!(command, Edit(..) | Pin(..)) {
            self.may_join(by, now)?;
        }
        let is_allowed = match command {
            Edit(id, _) => role.is_some_and(|it| it != MemberRole::Reader) && !is_anothers(*id),
            Unsend(id) => is_admin || !is_anothers(*id),
            Pin(..) => is_admin || (is_direct && role.is_some()),
            Ban(user, _) | Unban(user) if is_direct => role.is_some() && user != by,
            Leave(user) => is_admin || user == by,
            Prefer(user, wishes) => is_admin || (user == by && wishes.role.is_none()),
            _ => is_admin,
        };
        if is_allowed { Ok(()) } else { Err(Code::Forbidden) }
    }

    /// Whether this is a thread under a message that the user's pages of its parent could show.
    pub(super) fn shows_root_to(&self, user: &User) -> bool {
        self.above.as_ref().is_some_and(|(parent, root)| {
            parent.member(user).is_some_and(|member| !member.hides(*root, &parent.messages[root]))
        })
    }

    /// The row that says what is hidden from whoever a call is made for.
    pub(super) fn viewer(&self, user: Option<&User>) -> Result<Member, Code> {
        let Some(user) = user else { return Ok(Member::default()) };
        self.role(user).ok_or(Code::NotAMember)?;
        if self.member(user).is_none() && !self.shows_root_to(user) {
            return Err(Code::MessageNotFound);
        }
        Ok(self.row(user))
    }
}
