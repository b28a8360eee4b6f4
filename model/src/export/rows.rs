//! The walk through a shard's replicated tables.

use crate::block::Block;
use crate::cart::{CartChange, ForgottenRange, RequestVersions};
use crate::chat::{ChatChange, ChatName, Head, Member, MemberState, Message, MessageRef, Reaction};
use crate::codec::Stored;
use crate::conflict::Dismissal;
use crate::damage::Damage;
use crate::engine::{Change, Fact, Kind, Records};
use crate::shard::{Grant, Home, Lost, ShardState};
use crate::tables::key::Parts;
use crate::tables::{Blob, Class, Order, Replicated, Table, Tables};
use crate::value::{Stamp, User, is_probe};

/// Walks one unchanging set of tables, a chunk at a time.
pub struct Export {
    /// Those still to be walked, the next one last.
    tables: Vec<(Replicated, Table)>,
    last_key: Option<Blob>,
}

impl Default for Export {
    fn default() -> Self {
        let replicated = |table: &Table| match table.class() {
            Class::Replicated(rows) => Some((rows, *table)),
            Class::Derived | Class::Local | Class::Private => None,
        };
        let mut tables: Vec<_> = Table::ALL.iter().filter_map(replicated).collect();
        tables.sort_by_key(|(rows, _)| std::cmp::Reverse(*rows));
        Self { tables, last_key: None }
    }
}

impl Export {
    /// Goes on from what [`Self::last_key`] gave in an earlier walk of the same tables.
    pub fn after(last_key: &[u8]) -> Self {
        let mut tables = Self::default().tables;
        while tables.pop_if(|(_, table)| last_key.first() != Some(&(*table as u8))).is_some() {}
        Self { tables, last_key: Some(last_key.into()) }
    }

    /// The key of the row that ended the latest chunk, unless that chunk ended the export.
    pub fn last_key(&self) -> Option<&[u8]> {
        self.last_key.as_deref()
    }

    /// The next facts, about `bytes` of them; `None` at the end.
    pub fn chunk(&mut self, tables: &dyn Tables, bytes: usize) -> Result<Option<Records>, Damage> {
        let mut chunk = Records::default();
        while let Some(&(rows, table)) = self.tables.last() {
            let mut range = table.key().all();
            if let Some(last) = self.last_key.take() {
                range.start = Blob::fused(&last, &[0]);
            }
            for row in tables.rows(range, Order::Ascending) {
                let (key, value) = row?;
                for fact in facts_of(tables, rows, &key, &value)? {
                    chunk.push(Kind::Imported, fact.stamp, &fact.change);
                }
                if chunk.bytes() >= bytes {
                    self.last_key = Some(key);
                    return Ok(Some(chunk));
                }
            }
            self.tables.pop();
        }
        Ok((!chunk.is_empty()).then_some(chunk))
    }
}

/// Whether the shard holds no chat, item or request, but for a drill's probes. Nor may it have
/// forgotten any requests or blocks, or erased a user: those of a backup would go too.
pub fn is_empty(tables: &dyn Tables) -> Result<bool, Damage> {
    let removals = [Table::Forgotten, Table::Swept, Table::Erased];
    for table in
        [Table::Head, Table::Item, Table::Request, Table::Order].into_iter().chain(removals)
    {
        for row in tables.rows(table.key().all(), Order::Ascending) {
            let (key, value) = row?;
            let is_a_probe = match table {
                Table::Head => is_probe(&ChatName::of_key(&key)?),
                Table::Item => is_probe(&Parts::of(&key).last_name()?),
                Table::Request => {
                    RequestVersions::decode(&value)?.0.iter().all(|it| is_probe(&it.item))
                }
                _ => false,
            };
            if !is_a_probe {
                return Ok(false);
            }
        }
    }
    Ok(ShardState::load(tables)?.watermark == Stamp::ZERO)
}

fn facts_of(
    tables: &dyn Tables,
    rows: Replicated,
    key: &[u8],
    value: &[u8],
) -> Result<Vec<Fact>, Damage> {
    let mut parts = Parts::of(key);
    let in_chat = |change| Ok(Change::Chat(ChatName::of_key(key)?, change));
    let one = |change| Ok(vec![unstamped(change)]);
    let one_cart = |change| one(Change::Cart(change));
    match rows {
        Replicated::State => Ok(shard_facts(&ShardState::decode(value)?)),
        Replicated::Erased => one(Change::Erased(User(parts.last_name()?), Stored::decode(value)?)),
        Replicated::Head => {
            let (chat, head) = (ChatName::of_key(key)?, Head::decode(value)?);
            let mut facts = Vec::new();
            // The receiver has to know where a thread went before it clears the replies that moved.
            if let Some(root) = chat.root()
                && let Some(row) = tables.load::<Message>(&Message::key(&chat.parent(), root))?
                && row.retired().is_some()
            {
                facts = message_facts(tables, &chat.parent(), (root, row), key)?;
            }
            for (stamp, mark) in head.clears() {
                facts.push(Fact { stamp, change: in_chat(ChatChange::Cleared(mark))? });
            }
            Ok(facts)
        }
        Replicated::Settings => one(in_chat(ChatChange::Settings(Stored::decode(value)?))?),
        Replicated::Message => {
            let row = (MessageRef::ending(key)?, Stored::decode(value)?);
            message_facts(tables, &ChatName::of_key(key)?, row, key)
        }
        Replicated::Member => match Member::decode(value)?.state {
            state if state == MemberState::default() => Ok(Vec::new()),
            state => {
                one(in_chat(ChatChange::Member(Member::user_of(key)?, Box::new(state), None))?)
            }
        },
        Replicated::Reaction => match Reaction::of_row(key, value)? {
            reaction if reaction.is_void(tables, &ChatName::of_key(key)?)? => Ok(Vec::new()),
            reaction => one(in_chat(ChatChange::Reaction(reaction))?),
        },
        Replicated::Item => {
            one_cart(CartChange::Item(parts.last_name()?, Box::new(Stored::decode(value)?), false))
        }
        Replicated::Rush => one_cart(CartChange::Rush(parts.subject()?, Stored::decode(value)?)),
        Replicated::Request => {
            let id = parts.uid()?;
            let fact =
                |request| unstamped(Change::Cart(CartChange::Request(id, Box::new(request), None)));
            Ok(RequestVersions::decode(value)?.0.into_iter().map(fact).collect())
        }
        Replicated::Order => {
            one_cart(CartChange::Order(parts.subject()?, Box::new(Stored::decode(value)?)))
        }
        Replicated::Restock => one_cart(CartChange::Restock(parts.uid()?, Stored::decode(value)?)),
        Replicated::Overwrite => one_cart(CartChange::Overwrite(Box::new(Stored::decode(value)?))),
        Replicated::Disagreement => {
            one_cart(CartChange::Disagreement(Box::new(Stored::decode(value)?)))
        }
        Replicated::Forgotten => one(Change::Forgotten(ForgottenRange::of_row(key, value)?)),
        Replicated::Swept => one(Change::Swept(Stored::decode(value)?)),
        Replicated::Block => {
            one(Change::Block(Block { source: parts.last_name()?, until: Stored::decode(value)? }))
        }
        Replicated::Dismissal => {
            one(Change::Dismissal(Dismissal { id: parts.uid()?, level: u64::decode(value)? }))
        }
    }
}

/// A message, and those that it gave way to unless the walk has passed them. They share a chunk: a
/// reseed may be cut short and its sender lose the twin, which would leave neither copy shown.
fn message_facts(
    tables: &dyn Tables,
    chat: &ChatName,
    row: (MessageRef, Message),
    walked: &[u8],
) -> Result<Vec<Fact>, Damage> {
    let (mut facts, mut next) = (Vec::new(), Some(row));
    while let Some((at, message)) = next.take() {
        if let Some(into) = message.retired().map(|it| it.into).filter(|it| it.stamp > at.stamp) {
            let key = Message::key(chat, into);
            if walked.first() != key.first() || *walked < *key {
                next = tables.load(&key)?.map(|twin| (into, twin));
            }
        }
        facts.push(unstamped(Change::Chat(chat.clone(), ChatChange::Message(at, message))));
    }
    Ok(facts)
}

fn unstamped(change: Change) -> Fact {
    Fact { stamp: Stamp::ZERO, change }
}

/// Other exported facts keep their stamps inside their rows, so the clock goes first: whoever
/// imports them must make later stamps than any of those.
fn shard_facts(state: &ShardState) -> Vec<Fact> {
    let homes = [state.homes.last_forced, state.homes.current];
    let homes = homes.into_iter().filter(|home| *home != Home::default()).map(Change::Home);
    let clock = Fact { stamp: state.clock, change: Change::Nothing };
    let start = unstamped(Change::ExportStart {
        held: state.position(),
        seen_in_exports: state.link.seen_in_exports,
    });
    let watermark = (state.watermark != Stamp::ZERO).then_some(Change::Watermark(state.watermark));
    let lost = (state.lost != Lost::default()).then_some(Change::Lost(state.lost));
    let granted = state.sync.granted;
    let granted = (granted != Grant::default()).then_some(Change::Granted(granted));
    let rest = homes.chain(granted).chain(watermark).chain(lost);
    [clock, start].into_iter().chain(rest.map(unstamped)).collect()
}
