//! Adds up the requests afresh, and compares with the totals that are kept.

use std::collections::BTreeMap;

use super::rows::{Item, Lane, RequestVersions, Totals};
use crate::damage::Damage;
use crate::shard::{Filled, Recount};
use crate::tables::key::Parts;
use crate::tables::{Order, Table, Tables};
use crate::value::{Name, User};

pub(crate) fn recount(tables: &dyn Tables, report: &mut Recount) -> Result<(), Damage> {
    let (mut totals, mut taken) =
        (BTreeMap::<Name, Totals>::new(), BTreeMap::<(Name, User), u64>::new());
    let (mut requests, mut held, mut unfinished) = (0, 0, 0);
    for row in tables.decoded::<RequestVersions>(Table::Request.key().all(), Order::Ascending) {
        let versions = row?.1;
        let Some(request) = versions.current() else { continue };
        request.count_in(totals.entry(request.item.clone()).or_default(), 1);
        if request.taken() > 0 {
            *taken.entry((request.item.clone(), request.user.clone())).or_default() +=
                request.taken();
        }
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
    for (table, counted) in
        [(Table::ItemRequest, requests), (Table::Held, held), (Table::Unfinished, unfinished)]
    {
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
        if item.settings.lane(tables, &name)? == Lane::Hot {
            counted.push(name);
        }
    }
    let listed = tables.rows(Table::HotItem.key().all(), Order::Ascending);
    let kept = listed.map(|row| Parts::of(&row?.0).last_name()).collect::<Result<_, _>>()?;
    report.compare(format_args!("the list of hot items"), kept, counted);
    Ok(())
}
