//! Counts a chat's rows afresh, using none of its indexes, and compares with what is kept.

use std::collections::{BTreeMap, HashMap};

use super::history::{History, ids};
use super::inbox::recount_indexes;
use super::rows::{
    Attached, ChatName, Head, Member, Message, MessageId, MessageRef, Reach, Reaction,
};
use crate::damage::Damage;
use crate::shard::Recount;
use crate::tables::{Order, Table, Tables};
use crate::value::{ByOrigin, Origin, Stamp, User};

pub(crate) fn recount(tables: &dyn Tables, report: &mut Recount) -> Result<(), Damage> {
    for row in tables.decoded::<Head>(Table::Head.key().all(), Order::Ascending) {
        let (key, head) = row?;
        let chat = ChatName::of_key(&key)?;
        let history = History::open(tables, &chat, &head)?;
        recount_chat(&history, report)?;
        recount_reactions(&history, report)?;
    }
    recount_indexes(tables, report)
}

/// How many messages of one origin each of many reaches covers. Messages come in id order, and a
/// Fenwick tree over the reaches' stamps counts those so far, so members times messages is avoided.
struct Coverage {
    /// Each with its member's index; the lowest id last.
    open: Vec<(Reach, usize)>,
    stamps: Vec<Stamp>,
    tree: Vec<u64>,
}

impl Coverage {
    fn new(reaches: impl Iterator<Item = Reach>) -> Self {
        let mut open: Vec<_> = reaches.zip(0..).collect();
        open.sort_by(|a, b| b.cmp(a));
        let mut stamps: Vec<_> = open.iter().map(|(reach, _)| reach.seen).collect();
        stamps.sort();
        Self { open, tree: vec![0; stamps.len() + 1], stamps }
    }

    fn add(&mut self, at: MessageRef, covered: &mut [u64]) {
        self.close_below(at.id, covered);
        let mut node = self.stamps.partition_point(|seen| *seen < at.stamp) + 1;
        while node < self.tree.len() {
            self.tree[node] += 1;
            node += node & node.wrapping_neg();
        }
    }

    fn close_below(&mut self, id: MessageId, covered: &mut [u64]) {
        while let Some((reach, member)) = self.open.pop_if(|(reach, _)| reach.up_to < id) {
            let mut node = self.stamps.partition_point(|seen| *seen <= reach.seen);
            while node > 0 {
                covered[member] += self.tree[node];
                node &= node - 1;
            }
        }
    }
}

fn recount_chat(history: &History<'_>, report: &mut Recount) -> Result<(), Damage> {
    let (tables, chat, head) = (history.tables, history.chat, history.head);
    let members: Vec<(User, Member)> = Member::all(tables, chat, None).collect::<Result<_, _>>()?;
    let index: HashMap<&User, usize> = members.iter().map(|(user, _)| user).zip(0..).collect();
    let reads = |origin| Coverage::new(members.iter().map(|(_, member)| member.state.read[origin]));
    // Of all counted messages, and of those that mention everyone.
    let [mut coverage, mut coverage_of_all] = [(); 2].map(|()| ByOrigin::from_fn(reads));
    let [mut accounted, mut accounted_of_all, mut mentions] =
        [(); 3].map(|()| vec![0; members.len()]);
    let (mut live, mut counted, mut mentioning_all, mut dead, mut last) = (0, 0, 0, 0, None);
    let mut pinned = Vec::new();

    for row in tables.decoded::<Message>(Table::Message.about(chat).all(), Order::Ascending) {
        let (key, message) = row?;
        let at = MessageRef::ending(&key)?;
        match message.live() {
            Some(sent) => (live, last) = (live + 1, last.max(Some((at, sent.sent_at)))),
            None => dead += 1,
        }
        pinned.extend((message.live().is_some() && message.pinned().value).then_some(at));
        let Some(sent) = message.counted() else { continue };
        counted += 1;
        coverage[at.origin()].add(at, &mut accounted);
        let uncovered = |user| index.get(user).filter(|&&i| !members[i].1.state.read.covers(at));
        if let Some(&sender) = uncovered(&sent.sender) {
            accounted[sender] += 1;
            accounted_of_all[sender] += u64::from(sent.mention_all);
        }
        if sent.mention_all {
            mentioning_all += 1;
            coverage_of_all[at.origin()].add(at, &mut accounted_of_all);
            continue;
        }
        for &named in
            message.mentions().iter().filter(|user| **user != sent.sender).filter_map(uncovered)
        {
            mentions[named] += 1;
        }
    }
    for origin in Origin::BOTH {
        coverage[origin].close_below(MessageId::MAX.next(), &mut accounted);
        coverage_of_all[origin].close_below(MessageId::MAX.next(), &mut accounted_of_all);
    }

    pinned.sort();
    let pins = tables.rows(Table::Pinned.about(chat).all(), Order::Ascending);
    let pins: Vec<_> = pins.map(|row| MessageRef::ending(&row?.0)).collect::<Result<_, _>>()?;
    report.compare(format_args!("the pins of {chat:?}"), pins, pinned);
    let joined = members.iter().filter(|(_, member)| member.state.joined.value.is_some());
    report.compare(
        format_args!("the head of {chat:?}"),
        (head.live, head.counted, head.dead, head.members, head.last),
        (live, counted, dead, joined.count() as u64, last),
    );
    let mut paged = history.live(ids(MessageId::NONE, MessageId::MAX), Order::Ascending);
    let paged = paged.try_fold(0, |count, row| row.map(|_| count + 1))?;
    report.compare(format_args!("the number of messages on the pages of {chat:?}"), paged, live);
    for (i, (user, member)) in members.iter().enumerate() {
        report.compare(
            format_args!("the unread and mentions of {user:?} in {chat:?}"),
            (
                history.uncovered_count(user, member)?,
                history.uncovered_mentions(user, &member.state.read, &|_| Ok(true))?,
            ),
            (counted - accounted[i], mentions[i] + mentioning_all - accounted_of_all[i]),
        );
    }
    Ok(())
}

fn recount_reactions(history: &History<'_>, report: &mut Recount) -> Result<(), Damage> {
    let (tables, chat) = (history.tables, history.chat);
    let mut counts = BTreeMap::<MessageRef, Attached>::new();
    if history.head.has_attached {
        for row in tables.rows(Table::Attached.about(chat).all(), Order::Ascending) {
            counts.entry(MessageRef::ending(&row?.0)?).or_default();
        }
        for row in tables.rows(Table::Reaction.about(chat).all(), Order::Ascending) {
            let reaction = row.and_then(|(key, value)| Reaction::of_row(&key, &value))?;
            if !reaction.is_void(tables, chat)? {
                counts
                    .entry(reaction.at)
                    .or_default()
                    .add_to_count(&reaction.name, reaction.is_on.value.into());
            }
        }
    }
    for (at, counted) in counts {
        let kept = history.attached(at)?.reactions;
        report.compare(
            format_args!("the reactions to {} in {chat:?}", at.id),
            kept,
            counted.reactions,
        );
    }
    Ok(())
}
