//! Adds up the requests afresh, and compares with the totals that are kept.

use std::collections::BTreeMap;

use super::rows::{Item, Lane, OrderRow, Owned, RequestVersions, Totals, queue};
use crate::damage::Damage;
use crate::shard::{Filled, Recount, ShardState};
use crate::tables::key::Parts;
use crate::tables::{Blob, Order, Table, Tables};
use crate::value::{Name, User};

pub(crate) fn recount(tables: &dyn Tables, report: &mut Recount) -> Result<(), Damage> {
    let (mut totals, mut taken) =
        (BTreeMap::<Name, Totals>::new(), BTreeMap::<(Name, User), u64>::new());
    let (mut requests, mut held, mut unfinished, mut queued, mut owned) = (0, 0, 0, 0, 0);
    let state = ShardState::load(tables)?;
    let has_queues = Filled::is_whole(tables, &state, Table::Queue)?;
    let mut counts = BTreeMap::<Blob, u64>::new();
    for row in tables.decoded::<RequestVersions>(Table::Request.key().all(), Order::Ascending) {
        let (key, versions) = row?;
        let Some(request) = versions.current() else { continue };
        request.count_in(totals.entry(request.item.clone()).or_default(), 1);
        if request.taken() > 0 {
            *taken.entry((request.item.clone(), request.user.clone())).or_default() +=
                request.taken();
        }
        let id = Parts::of(&key).uid()?;
        if let Some((row, keys)) = queue::rows(id, request)
            && (has_queues || !queue::may_be_unlisted(request) || tables.get(&row)?.is_some())
        {
            queued += 1;
            for key in keys {
                *counts.entry(key).or_default() += 1;
            }
        }
        owned += Owned::rows(id, request).count();
        requests += 1;
        held += usize::from(request.is_held());
        unfinished += usize::from(!request.status.is_finished());
    }

    for row in tables.decoded::<Totals>(Table::Totals.key().all(), Order::Ascending) {
        let (key, kept) = row?;
        let item = Parts::of(&key).subject()?;
        report.compare(
            format_args!("the totals of {item:?}"),
            kept,
            totals.remove(&item).unwrap_or_default(),
        );
    }
    for (item, counted) in totals {
        report.compare(format_args!("the totals of {item:?}"), Totals::default(), counted);
    }
    for row in tables.decoded::<u64>(Table::Taken.key().all(), Order::Ascending) {
        let (key, kept) = row?;
        let mut parts = Parts::of(&key);
        let pair = (parts.subject()?, User(parts.last_name()?));
        report.compare(
            format_args!("what {:?} has of {:?}", pair.1, pair.0),
            kept,
            taken.remove(&pair).unwrap_or(0),
        );
    }
    for ((item, user), counted) in taken {
        report.compare(format_args!("what {user:?} has of {item:?}"), 0, counted);
    }
    for table in [Table::QueueCount, Table::Waiting] {
        for row in tables.decoded::<u64>(table.key().all(), Order::Ascending) {
            let (key, kept) = row?;
            report.compare(
                format_args!("a count in {table:?}"),
                kept,
                counts.remove(&key).unwrap_or(0),
            );
        }
    }
    report.compare(format_args!("the number of missing counts of queues"), 0, counts.len());
    let mut open = 0;
    for row in tables.decoded::<OrderRow>(Table::Order.key().all(), Order::Ascending) {
        let order = row?.1;
        open += usize::from(order.is_open());
        owned += usize::from(!order.user.is_empty());
    }
    let mut sizes =
        vec![(Table::ItemRequest, requests), (Table::Held, held), (Table::Unfinished, unfinished)];
    sizes.extend([(Table::Queue, queued), (Table::OpenOrder, open)]);
    if Filled::is_whole(tables, &state, Table::Owned)? {
        sizes.push((Table::Owned, owned));
    }
    for (table, counted) in sizes {
        let kept = tables
            .rows(table.key().all(), Order::Ascending)
            .try_fold(0, |count, row| row.map(|_| count + 1))?;
        report.compare(format_args!("the size of the {table:?} index"), kept, counted);
    }
    recount_hot_items(tables, report)
}

fn recount_hot_items(tables: &dyn Tables, report: &mut Recount) -> Result<(), Damage> {
    if Filled::load(tables, Table::HotItem)? != Filled::All {
        return Ok(());
    }
    let mut counted = Vec::new();
    for row in tables.decoded::<Item>(Table::Item.key().all(), Order::Ascending) {
        let (key, item) = row?;
        let name = Parts::of(&key).last_name()?;
        if !item.settings.is_deleted && item.settings.lane(tables, &name)? == Lane::Hot {
            counted.push(name);
        }
    }
    let listed = tables.rows(Table::HotItem.key().all(), Order::Ascending);
    let kept = listed.map(|row| Parts::of(&row?.0).last_name()).collect::<Result<_, _>>()?;
    report.compare(format_args!("the list of hot items"), kept, counted);
    Ok(())
}
