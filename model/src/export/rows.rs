//! The walk through a shard's replicated tables.

use crate::block::Block;
use crate::codec::Codec;
use crate::conflict::Dismissal;
use crate::damage::Damage;
use crate::engine::{Change, Fact, Kind, Records};
use crate::shard::{Home, ShardState};
use crate::tables::key::{Parts, Table};
use crate::tables::{Blob, Order, Tables};
use crate::value::Stamp;
use crate::{cart, chat};

const REPLICATED: [Table; 12] = [
    Table::State,
    Table::Head,
    Table::Settings,
    Table::Message,
    Table::Member,
    Table::Item,
    Table::Rush,
    Table::Request,
    Table::Restock,
    Table::Overwrite,
    Table::Block,
    Table::Dismissal,
];

/// Walks one unchanging set of tables, a chunk at a time.
#[derive(Default)]
pub struct Export {
    table: usize,
    last_key: Option<Blob>,
}

impl Export {
    /// The next facts, about `bytes` of them; `None` at the end.
    pub fn chunk(&mut self, tables: &dyn Tables, bytes: usize) -> Result<Option<Records>, Damage> {
        let mut chunk = Records::default();
        while let Some(&table) = REPLICATED.get(self.table) {
            let mut range = table.key().all();
            if let Some(last) = self.last_key.take() {
                range.start = Blob::fused(&last, &[0]);
            }
            for row in tables.rows(range, Order::Ascending) {
                let (key, value) = row?;
                for fact in facts_of(table, &key, &value)? {
                    chunk.push(Kind::Imported, fact.stamp, &fact.change);
                }
                if chunk.bytes() >= bytes {
                    self.last_key = Some(key);
                    return Ok(Some(chunk));
                }
            }
            self.table += 1;
        }
        Ok((!chunk.is_empty()).then_some(chunk))
    }
}

/// Whether the shard holds no chat, item or request.
pub fn is_empty(tables: &dyn Tables) -> Result<bool, Damage> {
    for table in [Table::Head, Table::Item, Table::Request] {
        if tables.rows(table.key().all(), Order::Ascending).next().transpose()?.is_some() {
            return Ok(false);
        }
    }
    Ok(true)
}

fn facts_of(table: Table, key: &[u8], value: &[u8]) -> Result<Vec<Fact>, Damage> {
    let mut parts = Parts::of(key);
    let change = match table {
        Table::State => return Ok(shard_facts(&ShardState::decode(value)?)),
        Table::Block => {
            Change::Block(Block { source: parts.last_name()?, until: Codec::decode(value)? })
        }
        Table::Dismissal => {
            Change::Dismissal(Dismissal { id: parts.uid()?, level: u64::decode(value)? })
        }
        Table::Head | Table::Settings | Table::Message | Table::Member => {
            let fact = |(stamp, chat, change)| Fact { stamp, change: Change::Chat(chat, change) };
            return Ok(chat::export(table, key, value)?.into_iter().map(fact).collect());
        }
        _ => {
            return Ok(cart::export(table, key, value)?
                .into_iter()
                .map(Change::Cart)
                .map(unstamped)
                .collect());
        }
    };
    Ok(vec![unstamped(change)])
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
    let reach = unstamped(Change::Reach {
        held: state.position(),
        seen_in_exports: state.link.seen_in_exports,
    });
    let watermark = (state.watermark != Stamp::ZERO).then_some(Change::Watermark(state.watermark));
    [clock, reach].into_iter().chain(homes.chain(watermark).map(unstamped)).collect()
}
