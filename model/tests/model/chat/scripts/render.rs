//! Replies, a line for each thing, leaving out what is zero or absent.

use kidoku_model::chat::{
    ChangeView, Event, Extras, MemberRole, MemberView, MessageId, MessageView,
};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Refusal, Reply, Stamp};

use crate::site::START;

/// Ids from the clock are too long to read, so a story calls them `m1`, `m2` and so on.
#[derive(Default)]
pub struct Names(Vec<MessageId>);

impl Names {
    pub fn learn(&mut self, id: MessageId) {
        self.0.extend((id.0 >= Stamp::at(START).0).then_some(id));
    }

    pub fn id(&self, text: &str) -> Result<MessageId, String> {
        self.0.iter().copied().find(|id| self.name(*id) == text).map_or_else(|| text.parse(), Ok)
    }

    fn name(&self, id: MessageId) -> String {
        match self.0.iter().position(|known| *known == id) {
            Some(index) => format!("m{}", index + 1),
            None => serde_json::from_value(serde_json::json!(id)).expect("an id is a JSON string"),
        }
    }

    pub fn outcome(&self, outcome: &Result<Reply, Refusal>) -> String {
        let reply = match outcome {
            Ok(reply) => reply,
            Err(refusal) => return format!("refused: {:?}", refusal.code),
        };
        match reply {
            Reply::Done => String::new(),
            Reply::Sent(message) => format!("sent {}", self.message(message)),
            Reply::Message(message) => self.message(message),
            Reply::Member(member) => self.member(member),
            Reply::Badge(badge) => format!("{badge:?}"),
            Reply::Readers(readers) => format!("read by {:?}", readers.users.rows),
            Reply::Reactors(users) => format!("{} reacted: {:?}", users.count, users.users.rows),
            Reply::Recipients(users) => format!("notify {:?}", users.rows),
            Reply::Members(members) => {
                list("members", members.rows.iter().map(|it| self.member(it)))
            }
            Reply::Pins(pins) => list("pins", pins.rows.iter().map(|it| self.message(it))),
            Reply::SentMessages(sent) => {
                list("sent", sent.rows.iter().map(|it| self.message(&it.1)))
            }
            Reply::Bans(bans) => {
                let rows = bans.rows.iter().map(|ban| {
                    format!("{}{}", &**ban.user, ban.until.map_or("", |_| " for a while"))
                });
                list("bans", rows)
            }
            Reply::Chat(chat) => {
                let (members, messages) = (chat.member_count, chat.message_count);
                let meta = chat.meta.as_ref().map_or("null", |meta| meta.as_str());
                let last = self.last(&chat.last_message);
                format!("members={members} messages={messages} meta={meta} {last}")
            }
            Reply::Page(page) => {
                let messages = page.messages.iter().map(|message| self.message(message));
                let older = page.has_older.then(|| "(older)".to_owned());
                let newer = page.has_newer.then(|| "(newer)".to_owned());
                list("page", older.into_iter().chain(messages).chain(newer))
            }
            Reply::Inbox(inbox) => {
                let rows = inbox.rows.iter().map(|row| {
                    let (member, last) = (self.member(&row.member), self.last(&row.last_message));
                    format!("{:?} {member} {last}", row.member.chat)
                });
                list("inbox", rows)
            }
            Reply::Changes(reply) => {
                list("changes", reply.changes.rows.iter().map(|change| self.change(change)))
            }
            Reply::Conflicts(conflicts) => {
                list("conflicts", conflicts.rows.iter().map(|it| self.conflict(&it.kind)))
            }
            other => format!("{other:?}"),
        }
    }

    fn message(&self, message: &MessageView) -> String {
        let parts = [
            Some(format!("{} {}", self.name(message.id), &**message.sender)),
            message.body.as_ref().map(|body| body.as_str().to_owned()),
            message.edited_at.map(|_| "edited".to_owned()),
            message.unsent.then(|| "unsent".to_owned()),
            message.read_by.map(|count| format!("read_by={count}")),
        ];
        let extras = message.extras.iter().flat_map(|extras| self.extras(extras));
        parts.into_iter().chain(extras).flatten().collect::<Vec<_>>().join(" ")
    }

    /// A viewer's own reactions have a star.
    fn extras(&self, extras: &Extras) -> [Option<String>; 5] {
        let reactions = extras.reactions.iter().flatten().map(|it| {
            format!(
                "{}:{}{}",
                &*it.reaction,
                it.count,
                if it.mine == Some(true) { "*" } else { "" }
            )
        });
        let reactions: Vec<_> = reactions.collect();
        let thread = extras.thread.as_ref().map(|thread| {
            let last = thread.last_id.map(|id| format!(" last={}", self.name(id)));
            let unread = thread.unread.map(|count| format!(" unread={count}"));
            format!(
                "replies={}{}{}",
                thread.count,
                last.unwrap_or_default(),
                unread.unwrap_or_default()
            )
        });
        [
            extras.root.map(|root| format!("root={}", self.name(root))),
            extras.mention_all.then(|| "mention_all".to_owned()),
            extras.expires_at.map(|_| "expiring".to_owned()),
            (!reactions.is_empty()).then(|| format!("[{}]", reactions.join(" "))),
            thread,
        ]
    }

    pub fn events(&self, events: impl Iterator<Item = Event>) -> String {
        let id = |name, id: Option<MessageId>| id.map(|id| format!("{name}={}", self.name(id)));
        let rows = events.map(|event| {
            let parts = [
                Some(format!("{:?}", event.kind)),
                id("root", event.chat.root_id()),
                id("id", event.id),
                id("into", event.into),
                id("up_to", event.up_to),
                event.user.as_ref().map(|user| user.to_string()),
                event.reaction.as_ref().map(|reaction| reaction.to_string()),
                (!event.mentions.is_empty()).then(|| format!("mentions={:?}", event.mentions)),
                event.mention_all.then(|| "mention_all".to_owned()),
                event.is_private().then(|| "private".to_owned()),
            ];
            parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
        });
        list("events", rows)
    }

    fn last(&self, message: &Option<MessageView>) -> String {
        format!("last=[{}]", message.as_ref().map(|it| self.message(it)).unwrap_or_default())
    }

    fn member(&self, member: &MemberView) -> String {
        let id = |name, id: Option<MessageId>| id.map(|id| format!("{name}={}", self.name(id)));
        let parts = [
            Some(format!("{} unread={}", &**member.user, member.unread)),
            (member.mentions > 0).then(|| format!("mentions={}", member.mentions)),
            id("read_up_to", member.read_up_to),
            id("receipt_up_to", member.receipt_up_to),
            id("visible_after", member.visible_after),
            id("root", member.root),
            (member.role != MemberRole::Member).then(|| format!("{:?}", member.role)),
            member.pinned.then(|| "pinned".to_owned()),
            member.meta.as_ref().map(|meta| format!("meta={}", meta.as_str())),
            member.muted.then(|| "muted".to_owned()),
            member.hidden.then(|| "hidden".to_owned()),
            member.marked_unread.then(|| "marked_unread".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(" ")
    }

    fn change(&self, change: &ChangeView) -> String {
        match change {
            ChangeView::Message { message, .. } => self.message(message),
            ChangeView::Unsent { id } => format!("{} unsent", self.name(*id)),
            ChangeView::Merged { id, into } => {
                format!("{} merged into {}", self.name(*id), self.name(*into))
            }
            ChangeView::Cleared { up_to: None } => "cleared".to_owned(),
            ChangeView::Cleared { up_to: Some(id) } => format!("cleared up to {}", self.name(*id)),
        }
    }

    #[allow(
        unreachable_patterns,
        reason = "only conflicts between messages belong in a chat's story"
    )]
    fn conflict(&self, kind: &ConflictKind) -> String {
        match kind {
            ConflictKind::MessageId { message, kept } => {
                format!("{} gave way to {}", self.message(message), self.name(*kept))
            }
            other => format!("{other:?}"),
        }
    }
}

fn list(title: &str, rows: impl Iterator<Item = String>) -> String {
    let rows: String = rows.map(|row| format!("\n  {row}")).collect();
    format!("{title}:{}", if rows.is_empty() { " empty" } else { &rows })
}
