//! One item's sale as the interface describes it, in plain lists, and random histories held to that.

use fastrand::Rng;
use kidoku_model::cart::{
    CartCommand, Early, Hold, HoldMove, ItemPatch, NewRequest, Rate, SaleMove, Status, Way,
    WhenSoldOut,
};
use kidoku_model::{Code, Name, Policy, Span, Timestamp, Uid};
use proptest::collection::vec;
use proptest::prelude::*;

use super::books::{Books, Follower};
use super::deed::{Deed, ITEMS, opening};
use crate::property::check;
use crate::site::Site;

struct Entry {
    asked: NewRequest,
    came_at: Timestamp,
    status: Status,
    hold: Option<Hold>,
    reason: Option<&'static str>,
    held_until: Timestamp,
    /// Of a hold, these are all in the building.
    inside: u64,
    outside: u64,
    shipped: u64,
    returned: u64,
}

impl Entry {
    fn units(&self, hold: Hold) -> u64 {
        if self.hold == Some(hold) { self.inside + self.outside } else { 0 }
    }

    fn taken(&self) -> u64 {
        self.units(Hold::Held) + self.units(Hold::Sold)
    }

    fn is_queued(&self) -> bool {
        self.status == Status::IsQueuing
    }

    fn fail(&mut self, reason: &'static str) {
        (self.status, self.reason) = (Status::Failed, Some(reason));
    }
}

#[derive(Default)]
struct Oracle {
    now: Timestamp,
    stock: u64,
    limit: Option<u64>,
    hold: Span,
    is_paused: bool,
    is_deleted: bool,
    opens_at: Timestamp,
    early: Early,
    when_sold_out: WhenSoldOut,
    max_queue_per_user: Option<u64>,
    entries: Vec<Entry>,
    /// Each key that was used, with what its call asked for.
    keys: Vec<(String, String)>,
}

type Outcome = Result<(), Code>;

fn require(holds: bool, code: Code) -> Outcome {
    if holds { Ok(()) } else { Err(code) }
}

impl Oracle {
    fn sum(&self, of: impl Fn(&Entry) -> u64) -> u64 {
        self.entries.iter().map(of).sum()
    }

    fn queued(&self) -> u64 {
        self.sum(|it| it.is_queued().into())
    }

    fn find(&self, id: Uid) -> Option<usize> {
        self.entries.iter().position(|it| it.asked.id == id)
    }

    fn run(&mut self, command: &CartCommand) -> Outcome {
        match command {
            CartCommand::PutItem(_, patch) => self.put(patch),
            CartCommand::DeleteItem(_) => {
                require(
                    self.sum(|it| it.units(Hold::Held)) + self.queued() == 0,
                    Code::StockInUse,
                )?;
                self.is_deleted = true;
                Ok(())
            }
            CartCommand::Restock { quantity, key, .. } => {
                require(!self.is_deleted, Code::ItemNotFound)?;
                self.once("restock", key, quantity.to_string(), |it| {
                    it.set_stock(it.stock.checked_add_signed(*quantity).ok_or(Code::StockInUse)?)
                })
            }
            CartCommand::Register(new) => self.register(new),
            CartCommand::Hold(id, change) => self.move_hold(self.find(*id).unwrap(), *change),
            CartCommand::Sale(id, change, key) => {
                let (at, call) = (self.find(*id).unwrap(), (id, change.way == Way::Ship));
                self.once(&format!("{call:?}"), key, format!("{change:?}"), |it| {
                    it.move_sale(at, *change)
                })
            }
            CartCommand::Cancel(id) => {
                let at = self.find(*id).unwrap();
                let entry = &mut self.entries[at];
                let may = entry.is_queued() || entry.reason == Some("cancelled");
                require(may, Code::InvalidTransition)?;
                entry.fail("cancelled");
                Ok(())
            }
            CartCommand::TakeBack(source, _) => {
                for entry in self.entries.iter_mut().filter(|it| **it.asked.user == **source) {
                    if entry.is_queued() {
                        entry.fail("blocked");
                    } else if entry.hold == Some(Hold::Held) {
                        entry.hold = Some(Hold::Released);
                    }
                }
                Ok(())
            }
            other => panic!("{other:?} is not about stock"),
        }
    }

    /// A call that was refused leaves its key free.
    fn once(
        &mut self,
        call: &str,
        key: &Option<Name>,
        asked: String,
        work: impl FnOnce(&mut Self) -> Outcome,
    ) -> Outcome {
        let key = key.as_ref().map(|key| format!("{call} {key:?}"));
        if let Some((_, first)) = self.keys.iter().find(|(used, _)| Some(used) == key.as_ref()) {
            return require(*first == asked, Code::IdempotencyKeyReused);
        }
        work(self)?;
        self.keys.extend(key.map(|key| (key, asked)));
        Ok(())
    }

    fn set_stock(&mut self, stock: u64) -> Outcome {
        require(stock >= self.stock || stock >= self.sum(Entry::taken), Code::StockInUse)?;
        self.stock = stock;
        Ok(())
    }

    fn put(&mut self, patch: &ItemPatch) -> Outcome {
        self.set_stock(patch.stock.unwrap_or(self.stock))?;
        if let Some(count) = patch.on_hand {
            self.stock = count + self.sum(|it| it.outside);
        }
        match patch.opens_at {
            Some(Some(opening)) if opening > self.now => self.opens_at = opening,
            Some(_) if self.opens_at > self.now => self.opens_at = self.now,
            _ => {}
        }
        self.is_deleted = false;
        self.limit = patch.limit_per_user.unwrap_or(self.limit);
        self.hold = patch.hold.unwrap_or(self.hold);
        self.is_paused = patch.rate.map_or(self.is_paused, |rate| rate == Some(Rate(0)));
        self.early = patch.early.unwrap_or(self.early);
        self.when_sold_out = patch.when_sold_out.unwrap_or(self.when_sold_out);
        self.max_queue_per_user = patch.max_queue_per_user.unwrap_or(self.max_queue_per_user);
        Ok(())
    }

    fn register(&mut self, new: &NewRequest) -> Outcome {
        if self.find(new.id).is_some() {
            return Ok(());
        }
        require(!self.is_deleted, Code::ItemNotFound)?;
        require(self.now >= self.opens_at || self.early != Early::Refuse, Code::NotOpen)?;
        let waiting = self.sum(|it| (it.is_queued() && it.asked.user == new.user).into());
        self.entries.push(Entry {
            asked: new.clone(),
            came_at: self.now,
            status: Status::IsQueuing,
            hold: None,
            reason: None,
            held_until: Timestamp::NEVER,
            inside: new.quantity,
            outside: 0,
            shipped: 0,
            returned: 0,
        });
        self.serve();
        let is_too_many = self.max_queue_per_user.is_some_and(|most| waiting >= most);
        let refused = self.entries.pop_if(|last| last.is_queued() && is_too_many);
        require(refused.is_none(), Code::Throttled)
    }

    fn supply(&self, at: usize, more: u64) -> Outcome {
        let user = &self.entries[at].asked.user;
        let theirs = self.sum(|it| if it.asked.user == *user { it.taken() } else { 0 });
        require(self.limit.is_none_or(|limit| theirs + more <= limit), Code::LimitReached)?;
        require(self.sum(Entry::taken) + more <= self.stock, Code::OutOfStock)
    }

    fn move_hold(&mut self, at: usize, change: HoldMove) -> Outcome {
        let Entry { hold, inside, .. } = self.entries[at];
        match (change, hold) {
            (HoldMove::Checkout, Some(Hold::Held | Hold::Sold)) => {
                self.entries[at].hold = Some(Hold::Sold)
            }
            (HoldMove::Release, Some(Hold::Held | Hold::Released)) => {
                self.entries[at].hold = Some(Hold::Released)
            }
            (HoldMove::Extend(_), Some(Hold::Held)) => {
                self.entries[at].held_until = self.now + self.hold
            }
            (HoldMove::Change(quantity), Some(Hold::Held)) => {
                if quantity > inside {
                    self.supply(at, quantity - inside)?;
                    require(self.queued() == 0, Code::OutOfStock)?;
                }
                self.entries[at].inside = quantity;
            }
            _ => return Err(Code::InvalidTransition),
        }
        Ok(())
    }

    fn move_sale(&mut self, at: usize, change: SaleMove) -> Outcome {
        let entry = &mut self.entries[at];
        let is_repeat = entry.hold == Some(Hold::Returned) && change.way != Way::Ship;
        require(entry.hold == Some(Hold::Sold) || is_repeat, Code::InvalidTransition)?;
        let (inside, outside) = match change.way {
            Way::Ship => (entry.inside, 0),
            Way::Return { had_shipped: true, .. } => (0, entry.outside),
            Way::Return { .. } => (entry.inside, entry.outside),
        };
        let has_left = matches!(change.way, Way::Return { had_shipped: true, .. });
        require(!has_left || entry.shipped > 0, Code::InvalidTransition)?;
        let units = change.quantity.unwrap_or(inside + outside);
        require(units <= inside + outside, Code::InvalidTransition)?;
        entry.inside -= units.min(inside);
        entry.outside -= units.saturating_sub(inside);
        match change.way {
            Way::Ship => {
                entry.outside += units;
                entry.shipped += units;
            }
            Way::Return { restocked, .. } => {
                entry.returned += units;
                if entry.inside + entry.outside == 0 {
                    entry.hold = Some(Hold::Returned);
                }
                self.stock = self.stock.saturating_sub(if restocked { 0 } else { units });
            }
        }
        Ok(())
    }

    /// Ends what is due, then gives each who waits their turn.
    fn serve(&mut self) {
        for entry in &mut self.entries {
            let deadline = entry.came_at.max(self.opens_at) + entry.asked.timeout;
            if entry.is_queued() && deadline <= self.now {
                entry.status = Status::TimedOut;
            } else if entry.hold == Some(Hold::Held) && entry.held_until <= self.now {
                entry.hold = Some(Hold::Expired);
            }
        }
        while self.now >= self.opens_at
            && let Some(at) = self.entries.iter().position(Entry::is_queued)
        {
            let wanted = self.entries[at].inside;
            let (supply, is_short) =
                (self.supply(at, wanted), self.sum(Entry::taken) + wanted > self.stock);
            let waits = match self.when_sold_out {
                WhenSoldOut::Fail if is_short => false,
                WhenSoldOut::Wait if supply == Err(Code::OutOfStock) => true,
                _ => self.is_paused,
            };
            let entry = &mut self.entries[at];
            match supply {
                _ if waits => return,
                Ok(()) => {
                    (entry.status, entry.hold) = (Status::Succeeded, Some(Hold::Held));
                    entry.held_until = self.now + self.hold;
                }
                Err(Code::LimitReached) => entry.fail("limit_reached"),
                Err(_) => entry.fail("out_of_stock"),
            }
        }
    }

    fn assert_matches(&self, site: &Site) {
        let item =
            site.item(ITEMS[0]).map(|it| [it.stock, it.held, it.sold, it.shipped, it.queued]);
        let [held, sold] = [Hold::Held, Hold::Sold].map(|hold| self.sum(|it| it.units(hold)));
        let expected = [self.stock, held, sold, self.sum(|it| it.outside), self.queued()];
        assert_eq!(item, (!self.is_deleted).then_some(expected));
        let (requests, mut ahead) = (site.requests(ITEMS[0]), 0..);
        assert_eq!(requests.len(), self.entries.len());
        for (it, entry) in requests.iter().zip(&self.entries) {
            assert_eq!(
                (it.id, it.status, it.hold, it.reason.as_deref()),
                (entry.asked.id, entry.status, entry.hold, entry.reason)
            );
            assert_eq!(
                [it.quantity, it.shipped.unwrap_or(0), it.returned.unwrap_or(0)],
                [entry.inside + entry.outside + entry.returned, entry.shipped, entry.returned]
            );
            if entry.is_queued() {
                assert_eq!(site.request(it.id).ahead, ahead.next());
            }
        }
    }
}

/// The oracle has no workers, no pace and no dice.
fn is_known(deed: &Deed) -> bool {
    !matches!(
        deed,
        Deed::Claim { .. }
            | Deed::Move { .. }
            | Deed::Pace { per_second: Some(1), .. }
            | Deed::Early { early: Early::Shuffle, .. }
    ) && deed.item() == 0
}

#[test]
fn a_sale_goes_as_the_interface_says_and_its_events_tell_all_of_it() {
    let deed = any::<u64>().no_shrink().prop_map(|seed| {
        let mut rng = Rng::with_seed(seed);
        std::iter::repeat_with(|| Deed::random_or_count(&mut rng)).find(is_known).unwrap()
    });
    let pause = prop_oneof![16 => Just(0), 3 => 1..5_u64, 1 => 5..25_u64];
    check(100, vec((deed, pause, prop::bool::weighted(0.05)), 0..70), |turns| {
        let (mut site, mut oracle) = (Site::alone(Policy::STEP), Oracle::default());
        let (mut books, mut follower) = (Books::default(), Follower::default());
        let [shoe, _] = opening();
        assert_eq!(oracle.run(&shoe), site.cart(shoe).map(drop).map_err(|it| it.code));
        for (number, (deed, seconds, restarts)) in turns.into_iter().enumerate() {
            site.now = site.now + Span::seconds(seconds) + Span::millis(1);
            oracle.now = site.now;
            if restarts {
                site.restart();
            }
            site.tick();
            oracle.serve();
            let Some(command) = deed.command(&books, number as u64) else { continue };
            let (expected, reply) = (oracle.run(&command), site.cart(command));
            reply.iter().for_each(|reply| books.record(number, reply));
            assert_eq!(reply.map(drop).map_err(|it| it.code), expected, "{deed:?}");
            site.tick();
            oracle.serve();
            oracle.assert_matches(&site);
            follower.assert_knows(&site);
        }
        site.assert_recount_is_clean();
    });
}
