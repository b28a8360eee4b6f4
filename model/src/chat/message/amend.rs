//! Editing and unsending.

use super::view::MessageView;
use crate::chat::apply::ChatChange;
use crate::chat::history::{History, not_found};
use crate::chat::rows::{Amendments, ChatName, Edit, Head, Message, MessageId, MessageRef};
use crate::engine::{Decider, Reply};
use crate::error::{Damage, Error};
use crate::value::Json;

impl Decider<'_> {
    pub(crate) fn edit(
        &mut self,
        chat: &ChatName,
        head: &Head,
        id: MessageId,
        body: &Json,
    ) -> Result<Reply, Error> {
        let (at, mut message) = History::open(self.tables(), chat, head)?.find(id)?;
        let stamp = self.stamp();
        let edit = Some(Edit { version: stamp, logged: stamp, body: Some(body.clone()) });
        let amendments = Amendments { edit, ..Amendments::default() };
        message.merge(Message::amendment(amendments.clone()));
        self.amend(chat, at, amendments)?;
        let view = MessageView::of(chat, (at, message)).ok_or(Damage::Malformed("live message"))?;
        Ok(Reply::Message(view))
    }

    /// Reaches every row under the id, so that no text is left in a conflict either.
    pub(crate) fn unsend(
        &mut self,
        chat: &ChatName,
        head: &Head,
        id: MessageId,
    ) -> Result<Reply, Error> {
        let rows = History::open(self.tables(), chat, head)?.with_id(id)?;
        if rows.is_empty() {
            return Err(not_found(chat, id).into());
        }
        for (at, message) in rows {
            if !message.is_unsent() {
                self.unsend_row(chat, at)?;
                self.reconcile(chat, at)?;
            }
        }
        Ok(Reply::Done)
    }

    pub(crate) fn unsend_row(&mut self, chat: &ChatName, at: MessageRef) -> Result<(), Damage> {
        self.amend(chat, at, Amendments { unsent: Some(self.stamp()), ..Amendments::default() })
    }

    pub(crate) fn amend(
        &mut self,
        chat: &ChatName,
        at: MessageRef,
        amendments: Amendments,
    ) -> Result<(), Damage> {
        self.emit_chat(chat, ChatChange::Message(at, Message::amendment(amendments)))
    }
}
