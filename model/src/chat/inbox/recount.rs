//! Works out each heavy user's index afresh, and compares it with what is kept.

use std::collections::BTreeSet;

use super::index::{Indexed, Summary};
use super::listed::Listed;
use crate::chat::history::chats_of;
use crate::damage::Damage;
use crate::shard::{Filled, Recount, ShardState};
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::User;

pub(crate) fn recount_indexes(tables: &dyn Tables, report: &mut Recount) -> Result<(), Damage> {
    let are_own = Filled::are_summaries_own(tables, &ShardState::load(tables)?)?;
    for row in tables.decoded::<Summary>(Table::Heavy.key().all(), Order::Ascending) {
        let (key, kept) = row?;
        let user = &User(Parts::of(&key).last_name()?);
        let (mut summary, mut expected) = (Summary::default(), BTreeSet::new());
        for chat in chats_of(tables, user, None) {
            let listed = Listed::load(tables, user, chat?)?;
            let (chat, is_followed) = (&listed.chat, listed.head.heavy.contains(user));
            let Some(indexed) = tables.load::<Indexed>(&Indexed::key(user, chat))? else {
                report.compare(
                    format_args!("whether the index of {user:?} lacks {chat:?}"),
                    kept.is_built,
                    false,
                );
                continue;
            };
            if indexed != Indexed::Scanned {
                report.compare(
                    format_args!("the entry of {chat:?} in the index of {user:?}"),
                    (&indexed, is_followed),
                    (&Indexed::entry(tables, &listed)?, listed.is_in()),
                );
            }
            summary.replace(None, &indexed);
            expected.extend(indexed.index_rows(user, chat));
        }
        let sums = if are_own { &kept } else { &summary };
        let mut strays = 0;
        for table in [Table::InboxOrder, Table::InboxChange] {
            for row in tables.rows(table.key().name(user).all(), Order::Ascending) {
                strays += usize::from(!expected.remove(&row?.0));
            }
        }
        report.compare(
            format_args!("the badge, lists, and stray and missing rows in the index of {user:?}"),
            (
                sums.badge,
                sums.counts,
                strays,
                expected.len(),
                kept.changed.includes(summary.changed),
            ),
            (summary.badge, summary.counts, 0, 0, true),
        );
    }
    Ok(())
}
