//! Joining, leaving and disbanding a group.

use crate::chat::apply::ChatChange;
use crate::chat::event::EventKind;
use crate::chat::history::History;
use crate::chat::message::MemberView;
use crate::chat::rows::{ChatName, Head, Member, Standing};
use crate::engine::{Chore, Decider, Reply};
use crate::error::{Damage, Error};
use crate::value::{Latest, User};

impl Decider<'_> {
    pub(crate) fn join(
        &mut self,
        chat: &ChatName,
        head: &Head,
        user: &User,
        history: bool,
    ) -> Result<(), Damage> {
        let since = Member::load(self.tables(), chat, head, user)?.standing.joined.value;
        let stamp = self.stamp();
        // A repeated join changes nothing here, but must outlast an earlier leave elsewhere.
        let joined = Latest::new(stamp, since.or(Some(self.now)));
        let mut piece = Standing { joined, ..Standing::default() };
        if since.is_none() {
            piece.read = head.newest;
            piece.hidden = Latest::new(stamp, None);
            if !history {
                piece.blind = head.newest;
                piece.visible_after = Latest::new(stamp, head.newest.up_to());
            }
        }
        self.change_member(chat, user, piece, since.is_none().then_some(EventKind::Joined))
    }

    pub(crate) fn leave(
        &mut self,
        chat: &ChatName,
        head: &Head,
        user: &User,
    ) -> Result<Reply, Error> {
        let joined = Member::load(self.tables(), chat, head, user)?.standing.joined;
        if joined.value.is_none() {
            self.catch_up_first()?;
        }
        // Logged for a non-member too, so that it beats an earlier join behind a cut link.
        self.remove_member(chat, user, joined.value.is_some())?;
        Ok(Reply::Done)
    }

    pub(crate) fn remove_member(
        &mut self,
        chat: &ChatName,
        user: &User,
        was_in: bool,
    ) -> Result<(), Damage> {
        let piece = Standing { joined: Latest::new(self.stamp(), None), ..Standing::default() };
        self.change_member(chat, user, piece, was_in.then_some(EventKind::Left))
    }

    pub(crate) fn disband_some(
        &mut self,
        chat: ChatName,
        after: Option<User>,
    ) -> Result<Option<Chore>, Damage> {
        let members = Member::all(self.tables(), &chat, after.as_ref()).take(self.policy.step);
        let mut members: Vec<_> = members.collect::<Result<_, _>>()?;
        for (user, _) in members.iter().filter(|(user, member)| member.is_in(&chat, user)) {
            self.remove_member(&chat, user, true)?;
        }
        if members.len() == self.policy.step {
            return Ok(Some(Chore::Disband { chat, after: members.pop().map(|(user, _)| user) }));
        }
        let mark = Head::load(self.tables(), &chat)?.newest;
        self.clear_some(chat, mark)
    }

    pub(crate) fn change_member(
        &mut self,
        chat: &ChatName,
        user: &User,
        piece: Standing,
        event: Option<EventKind>,
    ) -> Result<(), Damage> {
        self.emit_chat(chat, ChatChange::Member(user.clone(), Box::new(piece), event))
    }

    pub(crate) fn member_reply(&self, chat: &ChatName, user: &User) -> Result<Reply, Damage> {
        let head = Head::load(self.tables(), chat)?;
        let member = Member::load(self.tables(), chat, &head, user)?;
        let history = History::open(self.tables(), chat, &head)?;
        Ok(Reply::Member(MemberView::of(&history, user, &member)?))
    }
}
