//! What a chat should answer, worked out the slow way: a list of deeds that each name the very
//! messages they touch, replayed from the start for every question. It knows nothing of twins.

mod answers;
mod deeds;
mod rights;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use kidoku_model::chat::{ChatName, MemberRole, MessageId, MessageView};
use kidoku_model::{Code, Json, Origin, Span, Timestamp, User};

pub use answers::Showing;
pub use deeds::Oracle;

/// Messages, each by its place in the list of deeds.
type Set = BTreeSet<usize>;

#[derive(Clone)]
struct Message {
    view: MessageView,
    /// As it was sent.
    original: MessageView,
    origin: Origin,
    taken: Timestamp,
    imported: bool,
    is_id_chosen: bool,
    /// Each with who has it on.
    reactions: BTreeSet<(&'static str, User)>,
    is_pinned: bool,
    /// What the site calls the thread under it.
    thread: Option<ChatName>,
}

#[derive(Clone)]
struct Read {
    held: Set,
    up_to: MessageId,
}

#[derive(Clone, Default)]
struct Member {
    joined: Option<Timestamp>,
    /// Whether they have ever joined or left.
    has_chosen: bool,
    /// The last ban that whoever set `joined` knew of.
    joined_after: usize,
    /// The deed that banned them, and until when.
    ban: Option<(usize, Timestamp)>,
    role: Option<MemberRole>,
    pinned: bool,
    meta: Option<Json>,
    reads: Vec<Read>,
    receipts: Vec<Read>,
    blind: Set,
    visible_after: MessageId,
    muted: bool,
    marked_unread: bool,
    /// The messages that there had been when they hid the chat.
    hidden: Option<Set>,
    /// They joined without history after the deeds below this number.
    visible_from: usize,
    /// The deed after which all of the above but their membership and ban began afresh.
    generation: usize,
    /// Their name was erased after the deeds below this number.
    erased: usize,
}

impl Member {
    fn hides(&self, number: usize, message: &Message) -> bool {
        message.view.id <= self.visible_after || number < self.visible_from.max(self.erased)
    }
}

/// One chat or thread, as one site should hold it.
pub struct Chat {
    pub name: ChatName,
    /// Of a thread, its parent and its root.
    above: Option<(Rc<Chat>, usize)>,
    meta: Option<Json>,
    default_role: MemberRole,
    /// Cleared ones too.
    messages: BTreeMap<usize, Message>,
    cleared: Set,
    members: BTreeMap<User, Member>,
    retention: Span,
    /// The deed that last deleted it.
    disbanded: usize,
    /// Whether reads may have crossed on the link.
    paired: bool,
}

impl Chat {
    fn held(&self) -> impl Iterator<Item = (usize, &Message)> {
        let all = self.messages.iter().map(|(number, message)| (*number, message));
        all.filter(|(number, _)| !self.cleared.contains(number))
    }

    fn held_where(&self, wanted: impl Fn(&Message) -> bool) -> Set {
        self.held().filter(|(_, message)| wanted(message)).map(|(number, _)| number).collect()
    }

    fn named(&self, id: MessageId) -> Result<(usize, &Message), Code> {
        self.held().find(|(_, message)| message.view.id == id).ok_or(Code::MessageNotFound)
    }

    /// The message that an id names, unless it is unsent or hidden from `viewer`.
    fn live(&self, id: MessageId, viewer: &Member) -> Result<(usize, &Message), Code> {
        match self.named(id)? {
            (number, message) if viewer.hides(number, message) => Err(Code::MessageNotFound),
            (_, message) if message.view.unsent => Err(Code::MessageUnsent),
            found => Ok(found),
        }
    }

    /// A join or leave that had not seen a ban gives way to it.
    fn set_joined(&mut self, user: &User, joined: Option<Timestamp>, after: usize) {
        let member = self.members.entry(user.clone()).or_default();
        if after >= member.joined_after {
            (member.joined, member.joined_after, member.has_chosen) = (joined, after, true);
        }
    }

    /// A user's row, whether or not they are in the chat.
    fn row(&self, user: &User) -> Member {
        self.members.get(user).cloned().unwrap_or_default()
    }

    fn ever(&self) -> Set {
        self.messages.keys().copied().collect()
    }

    fn newest_id(&self) -> MessageId {
        self.messages.values().map(|message| message.view.id).max().unwrap_or_default()
    }

    /// A group that was deleted has only the ids that it shows.
    fn readable_id(&self) -> MessageId {
        if self.disbanded == 0 { self.newest_id() } else { self.last_id() }
    }

    fn last_id(&self) -> MessageId {
        let shown = self.held().filter(|(_, it)| !it.view.unsent).map(|(_, it)| it.view.id);
        shown.max().unwrap_or_default()
    }

    /// The row to change, for a deed that was done in `generation`.
    fn member_in(&mut self, user: &User, generation: usize) -> Option<&mut Member> {
        let member = self.members.entry(user.clone()).or_default();
        if generation > member.generation {
            let Member { joined, has_chosen, joined_after, ban, erased, .. } = *member;
            *member = Member {
                joined,
                has_chosen,
                joined_after,
                ban,
                erased,
                generation,
                ..Member::default()
            };
        }
        (generation == member.generation).then_some(member)
    }

    fn member(&self, user: &User) -> Option<Member> {
        let member = self.row(user);
        let is_in = member.joined.is_some() || self.name.direct_members().any(|own| own == *user);
        is_in.then_some(member)
    }

    fn covers(&self, reads: &[Read], number: usize) -> bool {
        let Message { view, origin, .. } = &self.messages[&number];
        let held = |read: &Read| read.held.contains(&number);
        if reads.iter().any(|read| held(read) && view.id <= read.up_to) {
            return true;
        }
        // Reads that crossed count as if the higher came first, if it had seen so high an id from
        // the message's datacenter.
        let passed = |read: &Read| {
            let mut seen = read.held.iter().map(|number| &self.messages[number]);
            view.id <= read.up_to && seen.any(|it| it.origin == *origin && it.view.id >= view.id)
        };
        self.paired && reads.iter().any(held) && reads.iter().any(passed)
    }
}

fn reach(reads: &[Read]) -> Option<MessageId> {
    reads.iter().map(|read| read.up_to).max().filter(|id| *id != MessageId::NONE)
}

fn apply_patch(meta: &mut Option<Json>, patch: Option<&Json>) {
    let fields = |json: &Json| {
        serde_json::from_str::<BTreeMap<String, Option<u8>>>(json.as_str()).unwrap_or_default()
    };
    let Some(patch) = patch else { return };
    let mut patched = meta.as_ref().map(fields).unwrap_or_default();
    patched.extend(fields(patch));
    patched.retain(|_, value| value.is_some());
    *meta = Some(super::calls::parsed(&serde_json::to_string(&patched).unwrap()));
}
