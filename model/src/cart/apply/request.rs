//! Merges cart facts into their rows, and keeps totals, indexes and conflicts in step.

use crate::cart::rows::{Births, Executor, Item, Request, Status, Totals, taken_row};
use crate::cart::rules::{Overwrite, Restock};
use crate::cart::view::Line;
use crate::codec::{Archive, Decode, Encode};
use crate::conflict::ConflictKind;
use crate::engine::Ledger;
use crate::error::Damage;
use crate::tables::Blob;
use crate::tables::key::{Key, Table};
use crate::value::{Latest, Name, Slot, Stamp, Topic, Uid};

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum CartChange {
    Item(Name, Box<Item>),
    /// Whether an item's traffic makes it popular.
    Rush(Name, Latest<bool>),
    Request(Uid, Box<Request>),
    Restock(Uid, Restock),
    Overwrite(Box<Overwrite>),
}

impl CartChange {
    pub(crate) fn slot(&self) -> Slot {
        match self {
            Self::Item(item, _) | Self::Rush(item, _) => Slot::of(item),
            Self::Request(id, _) | Self::Restock(id, _) => id.slot(),
            Self::Overwrite(overwrite) => overwrite.id().slot(),
        }
    }
}

impl Key {
    /// A request's place in a list, oldest first.
    pub(crate) fn place(self, born: Stamp, id: Uid) -> Self {
        self.number(born.0).uid(id)
    }
}

pub(crate) fn age_row(born: Stamp, id: Uid) -> Blob {
    Table::Age.key().place(born, id).done()
}

pub(crate) fn apply(ledger: &mut Ledger<'_>, change: CartChange) -> Result<(), Damage> {
    match change {
        CartChange::Item(name, item) => ledger.merge_item(&name, &item),
        CartChange::Rush(item, rush) => {
            let key = Table::Rush.about(&item).done();
            let mut held: Latest<bool> = ledger.tables().load_or_default(&key)?;
            held.merge(rush);
            ledger.overlay.put(key, &held);
            ledger.touch(Topic::of(&item));
            if let Some(agenda) = &mut ledger.agenda {
                agenda.carts.track_rush(&item, &held);
            }
            Ok(())
        }
        CartChange::Request(id, request) => {
            if request.born <= ledger.state.watermark && request.can_be_forgotten() {
                return Ok(());
            }
            ledger.change_request(id, |births| births.merge(*request))
        }
        CartChange::Restock(id, restock) => ledger.merge_restock(id, restock),
        CartChange::Overwrite(overwrite) => ledger.merge_overwrite(*overwrite),
    }
}

impl Ledger<'_> {
    fn merge_item(&mut self, name: &Name, item: &Item) -> Result<(), Damage> {
        let old = Item::load(self.tables(), name)?;
        if old.as_ref().is_some_and(|old| old.rank() >= item.rank()) {
            return Ok(());
        }
        self.overlay.put(Item::key(name), item);
        self.touch(Topic::of(name));
        if old.as_ref().map(|old| old.terms.rate) != Some(item.terms.rate) {
            self.touch(Topic::WORK);
            if let Some(agenda) = &mut self.agenda {
                agenda.carts.repace(name);
            }
        }
        let taken = Totals::load(self.tables(), name)?.taken();
        self.keep_oversold(
            name,
            (old.map_or(0, |old| old.terms.stock), taken),
            (item.terms.stock, taken),
        );
        Ok(())
    }

    /// Each pair is the item's stock and what is taken of it.
    fn keep_oversold(&mut self, item: &Name, old: (u64, u64), (stock, taken): (u64, u64)) {
        if old.1 > old.0 || taken > stock {
            let id = Uid::derive(Slot::of(item), &[b"oversold", item.as_bytes()]);
            let kind =
                || ConflictKind::Oversold { item: item.clone(), stock, oversold: taken - stock };
            self.set_conflict(id, (taken > stock).then(|| (taken, kind())));
        }
    }

    /// The one place where a request's row changes.
    pub(crate) fn change_request(
        &mut self,
        id: Uid,
        change: impl FnOnce(&mut Births),
    ) -> Result<(), Damage> {
        let old = Births::load(self.tables(), id)?;
        let mut new = old.clone();
        change(&mut new);
        if new == old {
            return Ok(());
        }
        self.overlay.set(Births::key(id), Some(&new).filter(|new| !new.0.is_empty()));
        self.touch(id.topic());
        self.keep_index([&old, &new].map(|births| index_rows(id, births)));
        self.keep_ran_twice(id, &old, &new);

        let (old, new) = (old.standing(), new.standing());
        self.keep_line(id, old, new);
        self.keep_totals(old, new)?;
        if new.is_some_and(|new| {
            new.executor == Executor::External && new.status == Status::IsQueuing
        }) {
            self.touch(Topic::WORK);
        }
        if let Some(agenda) = &mut self.agenda {
            old.inspect(|old| agenda.carts.remove(id, old));
            new.inspect(|new| agenda.carts.insert(id, new));
        }
        Ok(())
    }

    fn keep_index(&mut self, [old, new]: [Vec<Blob>; 2]) {
        old.iter()
            .filter(|key| !new.contains(key))
            .for_each(|key| self.overlay.delete(key.clone()));
        new.into_iter().filter(|key| !old.contains(key)).for_each(|key| self.overlay.put(key, &()));
    }

    fn keep_line(&mut self, id: Uid, old: Option<&Request>, new: Option<&Request>) {
        let key = |request: &Request| {
            Table::Held.key().name(&request.user).place(request.born, id).done()
        };
        if let Some(old) = old.filter(|old| old.is_held()) {
            self.overlay.delete(key(old));
        }
        if let Some(new) = new.filter(|new| new.is_held()) {
            let (born, item, quantity, expires_at) =
                (new.born, new.item.clone(), new.quantity, new.due);
            self.overlay.put(key(new), &Line { request: id, born, item, quantity, expires_at });
        }
    }

    fn keep_totals(&mut self, old: Option<&Request>, new: Option<&Request>) -> Result<(), Damage> {
        let Some(Request { item, user, .. }) = new.or(old) else { return Ok(()) };
        let before = Totals::load(self.tables(), item)?;
        let mut totals = before.clone();
        old.inspect(|old| old.count_in(&mut totals, -1));
        new.inspect(|new| new.count_in(&mut totals, 1));
        if totals == before {
            return Ok(());
        }
        self.overlay
            .set(Totals::key(item), Some(&totals).filter(|totals| **totals != Totals::default()));
        self.touch(Topic::of(item));
        if totals.taken() != before.taken() {
            let key = taken_row(item, user);
            let theirs =
                self.tables().load_or_default::<u64>(&key)? + new.map_or(0, Request::taken);
            let theirs = theirs.saturating_sub(old.map_or(0, Request::taken));
            self.overlay.set(key, Some(&theirs).filter(|theirs| **theirs > 0));
            let stock = Item::terms(self.tables(), item)?.stock;
            self.keep_oversold(item, (stock, before.taken()), (stock, totals.taken()));
        }
        Ok(())
    }

    fn keep_ran_twice(&mut self, id: Uid, old: &Births, new: &Births) {
        let conflict = |births: &Births| {
            let runs = births.0.iter().filter(|request| request.ticket.is_some());
            let outcomes: Vec<_> = runs.map(|request| request.status).collect();
            let Request { item, user, .. } = births.standing().filter(|_| outcomes.len() > 1)?;
            Some((
                0,
                ConflictKind::RequestRanTwice {
                    request: id,
                    item: item.clone(),
                    user: user.clone(),
                    outcomes,
                },
            ))
        };
        let new = conflict(new);
        if conflict(old) != new {
            self.set_conflict(Uid::derive(id.slot(), &[b"ran twice", &Births::key(id)]), new);
        }
    }
}

/// The keys of the index rows that a request has, which hold nothing else.
fn index_rows(id: Uid, births: &Births) -> Vec<Blob> {
    let ages = births
        .0
        .iter()
        .filter(|request| request.can_be_forgotten())
        .map(|request| age_row(request.born, id));
    let mut keys: Vec<_> = ages.collect();
    if let Some(request) = births.standing() {
        keys.push(Table::ItemRequest.about(&request.item).place(request.born, id).done());
        if !request.status.is_finished() {
            keys.push(Table::Unfinished.key().place(request.born, id).done());
        }
        if let Some(key) = request.ticket.as_ref().and_then(|ticket| ticket.key.as_ref()) {
            keys.push(Table::ClaimKey.key().name(key).place(request.born, id).done());
        }
    }
    keys
}
