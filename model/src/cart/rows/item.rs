//! The row of an item, and how two homes' versions of it merge.
//!
//! Each field is won by the later home, and within one home by the later write. Stock is such a field
//! too, but restocks are kept apart from it, in a running total for each datacenter, so that they add up.

use strum::VariantArray;

use super::terms::{Executor, ItemSettings};
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::error::{Code, Error, Refusal};
use crate::shard::Home;
use crate::tables::{Blob, Table, Tables};
use crate::value::{ByOrigin, Json, Name, Origin, Position, Stamp};

/// The numbers are bits in stored rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub(crate) enum Field {
    /// `stock`, as set rather than as restocked.
    Count = 0,
    Executor = 1,
    Popular = 2,
    Rate = 3,
    MaxQueue = 4,
    LimitPerUser = 5,
    Hold = 6,
    Meta = 7,
    OpensAt = 8,
    Early = 9,
    MaxQueuePerUser = 10,
    WhenSoldOut = 11,
    Deleted = 12,
}

impl Field {
    pub const ALL: &[Self] = Self::VARIANTS;

    fn bit(self) -> u16 {
        1 << self as u8
    }
}

/// Who wrote something, when, and what they held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub(crate) struct Version {
    pub home: Home,
    pub stamp: Stamp,
    pub seen: Position,
}

impl Version {
    pub fn rank(self) -> (Home, Stamp) {
        (self.home, self.stamp)
    }

    /// Whether two homes wrote these, and neither knew of the other's.
    pub fn crosses(self, other: Self) -> bool {
        self.home != other.home && !self.seen.holds(other.stamp) && !other.seen.holds(self.stamp)
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Item {
    /// Its `stock` is `count` and all restocks.
    pub(crate) settings: ItemSettings,
    pub(crate) meta: Option<Json>,
    /// The stock that was last set, less the restocks that had been made by then.
    count: i64,
    /// Each write that still holds a field, with the bits of those; the earliest first.
    writes: Vec<(Version, u16)>,
    /// The sum of each datacenter's restocks, and the last of them.
    restocked: ByOrigin<Option<(Version, i64)>>,
    /// The restocks that both homes made under one key, and so count once; by the earlier's stamp.
    doubled: Vec<(Stamp, i64)>,
}

impl Item {
    /// By name rather than by slot, so that a list of items comes in order.
    pub(crate) fn key(item: &Name) -> Blob {
        Table::Item.key().last_name(item).done()
    }

    /// Also one that is deleted.
    pub(crate) fn load(tables: &dyn Tables, item: &Name) -> Result<Option<Self>, Damage> {
        tables.load(&Self::key(item))
    }

    pub(crate) fn find(tables: &dyn Tables, item: &Name) -> Result<Self, Error> {
        let found = Self::load(tables, item)?.filter(|item| !item.settings.is_deleted);
        Ok(found.ok_or_else(|| Self::not_found(item))?)
    }

    pub(crate) fn not_found(item: &Name) -> Refusal {
        Refusal::missing(Code::ItemNotFound, format!("there is no item {item:?}; a PUT creates it"))
    }

    /// The settings that an item's requests run under, whether or not it has a row.
    pub(crate) fn settings(tables: &dyn Tables, item: &Name) -> Result<ItemSettings, Damage> {
        let unknown = ItemSettings { executor: Executor::External, ..ItemSettings::default() };
        Ok(Self::load(tables, item)?.map_or(unknown, |item| item.settings))
    }

    /// This row with other settings, of which `fields` are then written by `version`.
    pub(crate) fn with(
        &self,
        settings: ItemSettings,
        meta: Option<Json>,
        fields: &[Field],
        version: Version,
    ) -> Self {
        let count = (settings.stock as i64).wrapping_sub(self.restocks());
        let writes = vec![(version, fields.iter().map(|field| field.bit()).sum())];
        let mut item = self.clone();
        item.merge(&Self { settings, meta, count, writes, ..Self::default() });
        item
    }

    pub(crate) fn restock(&mut self, quantity: i64, version: Version) {
        // Two homes together may have taken away more than there was. That is not owed.
        let quantity = quantity.wrapping_sub(self.sum().min(0));
        let own = &mut self.restocked[version.stamp.origin()];
        *own = Some((version, own.map_or(0, |(_, sum)| sum).wrapping_add(quantity)));
        self.add_up();
    }

    /// Takes back one of two restocks that were one call.
    pub(crate) fn count_once(&mut self, earlier: Stamp, quantity: i64) {
        self.merge(&Self { doubled: vec![(earlier, quantity)], ..Self::default() });
    }

    /// Sums wrap, so that a running total never ends; the stock that they add up to is in range.
    fn restocks(&self) -> i64 {
        let sums = self.restocked.0.iter().flatten().map(|(_, sum)| *sum);
        sums.chain(self.doubled.iter().map(|(_, quantity)| -quantity)).fold(0, i64::wrapping_add)
    }

    fn sum(&self) -> i64 {
        self.count.wrapping_add(self.restocks())
    }

    fn add_up(&mut self) {
        self.settings.stock = self.sum().max(0) as u64;
    }

    pub(crate) fn written(&self, field: Field) -> Option<Version> {
        self.writes
            .iter()
            .find(|(_, fields)| fields & field.bit() != 0)
            .map(|(version, _)| *version)
    }

    /// Each datacenter's last restock.
    pub(crate) fn last_restocks(&self) -> impl Iterator<Item = Version> {
        self.restocked.0.into_iter().flatten().map(|(version, _)| version)
    }

    pub(crate) fn versions(&self) -> impl Iterator<Item = Version> {
        self.writes.iter().map(|(version, _)| *version).chain(self.last_restocks())
    }

    pub(crate) fn doubled_at(&self) -> impl Iterator<Item = Stamp> {
        self.doubled.iter().map(|(stamp, _)| *stamp)
    }

    pub(crate) fn differs_in(&self, other: &Self, field: Field) -> bool {
        let mut changed = self.clone();
        changed.copy(other, field);
        changed != *self
    }

    fn copy(&mut self, other: &Self, field: Field) {
        let (ours, theirs) = (&mut self.settings, &other.settings);
        match field {
            Field::Count => self.count = other.count,
            Field::Executor => ours.executor = theirs.executor,
            Field::Popular => ours.popular = theirs.popular,
            Field::Rate => ours.rate = theirs.rate,
            Field::MaxQueue => ours.max_queue = theirs.max_queue,
            Field::LimitPerUser => ours.limit_per_user = theirs.limit_per_user,
            Field::Hold => ours.hold = theirs.hold,
            Field::Meta => self.meta.clone_from(&other.meta),
            Field::OpensAt => (ours.opens_at, ours.starts_at) = (theirs.opens_at, theirs.starts_at),
            Field::Early => ours.early = theirs.early,
            Field::MaxQueuePerUser => ours.max_queue_per_user = theirs.max_queue_per_user,
            Field::WhenSoldOut => ours.when_sold_out = theirs.when_sold_out,
            Field::Deleted => ours.is_deleted = theirs.is_deleted,
        }
    }

    pub(crate) fn merge(&mut self, other: &Self) {
        let mut writes: Vec<(Version, u16)> = Vec::new();
        for &field in Field::ALL {
            let (mut last, theirs) = (self.written(field), other.written(field));
            if theirs.map(Version::rank) > last.map(Version::rank) {
                self.copy(other, field);
                last = theirs;
            }
            let Some(last) = last else { continue };
            match writes.binary_search_by_key(&last.rank(), |(version, _)| version.rank()) {
                Ok(place) => writes[place].1 |= field.bit(),
                Err(place) => writes.insert(place, (last, field.bit())),
            }
        }
        self.writes = writes;
        for origin in Origin::BOTH {
            let both = self.restocked[origin].into_iter().chain(other.restocked[origin]);
            self.restocked[origin] = both.max_by_key(|(version, _)| version.stamp);
        }
        self.doubled.extend(&other.doubled);
        self.doubled.sort();
        self.doubled.dedup();
        self.add_up();
    }
}
