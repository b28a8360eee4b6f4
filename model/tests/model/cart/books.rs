//! The shop's own record of every reply, to hold the store to.

use std::collections::BTreeMap;

use kidoku_model::cart::{CartEventKind, Hold, RequestView, Status};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Reply, Uid};

use super::deed::ITEMS;
use crate::site::Site;

#[derive(Default)]
pub struct Books {
    /// Each request as a reply showed it, with the number of that turn.
    pub told: Vec<(usize, RequestView)>,
}

impl Books {
    pub fn record(&mut self, turn: usize, reply: &Reply) {
        self.told.extend(reply.requests().iter().map(|request| (turn, request.clone())));
    }

    fn newest_first(&self) -> impl Iterator<Item = &RequestView> {
        self.told.iter().rev().map(|(_, request)| request)
    }

    pub fn recent(&self, item: &str, back: usize) -> Option<Uid> {
        let of_item = self.newest_first().filter(|request| *request.item == *item);
        of_item.take(back + 1).last().map(|request| request.id)
    }

    pub fn recent_sale(&self, back: usize) -> Option<Uid> {
        let sold = self.newest_first().filter(|request| request.hold == Some(Hold::Sold));
        sold.take(back + 1).last().map(|request| request.id)
    }

    pub fn claim_of(&self, id: Uid) -> Option<String> {
        self.newest_first().filter(|request| request.id == id).find_map(|it| it.claim.clone())
    }

    /// Each pair of times that workers were given one id under different claims, among the turns
    /// that `count`.
    pub fn double_starts(&self, counts: impl Fn(usize) -> bool) -> Vec<[&RequestView; 2]> {
        let starts = self.told.iter().filter(|(turn, it)| it.claim.is_some() && counts(*turn));
        let starts: Vec<_> = starts.map(|(_, request)| request).collect();
        let pairs = starts.iter().flat_map(|a| starts.iter().map(move |b| [*a, *b]));
        pairs.filter(|[a, b]| a.id == b.id && a.claim < b.claim).collect()
    }

    /// Every request is at least as far on as a caller was told, unless it is old enough to be
    /// forgotten. A sale never is.
    pub fn assert_kept(&self, site: &Site, counts: impl Fn(usize) -> bool) {
        let held = ITEMS.map(|item| site.requests(item));
        for (_, told) in self.told.iter().filter(|(turn, _)| counts(*turn)) {
            // Doubt gives way to the truth.
            let status =
                if told.status == Status::InDoubt { Status::IsQueuing } else { told.status };
            let now = held.iter().flatten().find(|request| request.id == told.id);
            let is_kept = now
                .is_some_and(|now| progress(now.status, now.hold) >= progress(status, told.hold));
            let is_forgotten = site.has_forgotten(told.born)
                && !matches!(told.hold, Some(Hold::Sold | Hold::Returned));
            assert!(is_kept || is_forgotten, "{told:?} became {now:?}");
            if let Some(now) = now.filter(|now| now.born == told.born && !is_forgotten) {
                let have_risen = now.shipped >= told.shipped && now.returned >= told.returned;
                assert!(have_risen, "{told:?} became {now:?}");
            }
        }
    }
}

/// Each unit is available, held or sold, and any beyond the stock are reported. Returns those.
pub fn assert_stock_is_conserved(site: &Site) -> u64 {
    let Some(item) = site.item(ITEMS[0]) else { return 0 };
    let requests = site.requests(ITEMS[0]);
    let units = |hold| -> u64 {
        let left = |it: &RequestView| it.quantity.saturating_sub(it.returned.unwrap_or(0));
        requests.iter().filter(|it| it.hold == Some(hold)).map(left).sum()
    };
    assert_eq!((item.held, item.sold), (units(Hold::Held), units(Hold::Sold)));
    assert_eq!(item.available + item.held + item.sold, item.stock + item.oversold);
    assert!(item.shipped <= item.sold);
    assert_eq!(item.on_hand, item.stock.saturating_sub(item.shipped));
    let reported = site.conflicts().into_iter().find_map(|conflict| match conflict {
        ConflictKind::Oversold { oversold, .. } => Some(oversold),
        _ => None,
    });
    assert_eq!(reported.unwrap_or(0), item.oversold);
    item.oversold
}

/// Those who are queued have the places from zero on, each their own. Returns how many are told theirs.
pub fn assert_places_are_exact(site: &Site, item: &str) -> usize {
    let queued = site.requests(item).into_iter().filter(|it| it.status == Status::IsQueuing);
    let mut places: Vec<_> = queued.map(|it| site.request(it.id).ahead).collect();
    places.sort();
    // Those who await a shuffle are told none, and come first.
    assert!(
        places.iter().zip(0..).all(|(told, place)| told.is_none_or(|it| it == place)),
        "{places:?}"
    );
    places.iter().flatten().count()
}

/// A shop's other system, which knows the first item only from events.
#[derive(Default)]
pub struct Follower {
    entries: usize,
    stock: u64,
    /// What last became of each request, and its quantity, shipped and returned units.
    requests: BTreeMap<Uid, (CartEventKind, [u64; 3])>,
}

impl Follower {
    pub fn assert_knows(&mut self, site: &Site) {
        use CartEventKind::*;
        for event in site.cart_events(std::mem::replace(&mut self.entries, site.log.len())) {
            let (Some(id), Some(units)) = (event.request, event.quantity) else {
                assert_ne!(event.stock, Some(self.stock), "it was told nothing new");
                self.stock = event.stock.unwrap();
                continue;
            };
            let (kind, [quantity, shipped, returned]) =
                self.requests.entry(id).or_insert((event.kind, [0; 3]));
            match event.kind {
                Shipped => *shipped += units,
                Returned => *returned += units,
                Changed => *quantity = units,
                _ => (*kind, *quantity) = (event.kind, units),
            }
        }
        assert!(site.item(ITEMS[0]).is_none_or(|item| item.stock == self.stock));
        let requests = site.requests(ITEMS[0]).into_iter().map(|it| {
            let kind = match (it.status, it.hold) {
                (_, Some(Hold::Held)) => Held,
                (_, Some(Hold::Expired)) => Expired,
                (_, Some(Hold::Released)) => Released,
                (_, Some(Hold::Sold | Hold::Returned)) => Sold,
                (Status::IsQueuing, _) => Queued,
                (Status::TimedOut, _) => TimedOut,
                _ => Failed,
            };
            (it.id, (kind, [it.quantity, it.shipped.unwrap_or(0), it.returned.unwrap_or(0)]))
        });
        assert_eq!(self.requests, requests.collect());
    }
}

/// How far a request has come: statuses and holds are declared in that order.
fn progress(status: Status, hold: Option<Hold>) -> (u8, Option<u8>) {
    (status as u8, hold.map(|hold| hold as u8))
}
