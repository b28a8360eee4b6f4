//! Facts from a file must leave room for those that follow them.
//!
//! Every later stamp has to pass theirs, and every later home their epochs. A checksum shows only
//! that a frame is as its writer meant it, so each of those numbers is checked.

use crate::cart::CartChange;
use crate::chat::{ChatChange, Mark, MemberState, Message};
use crate::damage::Damage;
use crate::engine::{Change, Records};
use crate::shard::Home;
use crate::value::{Position, Stamp};

/// Seven weeks before stamps end, in 2248. That leaves 10^15 for each origin.
const LAST_STAMP: Stamp = Stamp(Stamp::MAX.0 - (1 << 52));
const LAST_EPOCH: u32 = u32::MAX / 2;

#[derive(Debug, thiserror::Error)]
pub enum NoHeadroom {
    #[error("it holds the stamp {}, which leaves no room for later writes", .0.0)]
    Stamp(Stamp),
    #[error("it holds a cart home of epoch {0}, which leaves no room for later failovers")]
    Epoch(u32),
    #[error(transparent)]
    Unreadable(#[from] Damage),
}

/// Returns the highest stamp anywhere in the facts.
pub fn check_headroom(facts: &Records) -> Result<Stamp, NoHeadroom> {
    let mut highest = Highest::default();
    for record in facts.iter() {
        let fact = record?.fact()?;
        highest.stamps([fact.stamp]);
        highest.change(&fact.change);
    }
    match highest {
        Highest { stamp, .. } if stamp > LAST_STAMP => Err(NoHeadroom::Stamp(stamp)),
        Highest { epoch, .. } if epoch > LAST_EPOCH => Err(NoHeadroom::Epoch(epoch)),
        Highest { stamp, .. } => Ok(stamp),
    }
}

#[derive(Default)]
struct Highest {
    stamp: Stamp,
    epoch: u32,
}

impl Highest {
    fn stamps(&mut self, stamps: impl IntoIterator<Item = Stamp>) {
        self.stamp = stamps.into_iter().fold(self.stamp, Stamp::max);
    }

    fn position(&mut self, position: Position) {
        self.stamps(position.0);
    }

    fn mark(&mut self, mark: &Mark) {
        self.position(mark.seen());
    }

    /// A home, and the stamp at which it wrote something.
    fn written(&mut self, (home, stamp): (Home, Stamp)) {
        self.epoch = self.epoch.max(home.epoch);
        self.stamps([home.stamp, stamp]);
    }

    fn change(&mut self, change: &Change) {
        match change {
            Change::Nothing | Change::Dismissal(_) => {}
            Change::Chat(_, change) => self.chat(change),
            Change::Cart(change) => self.cart(change),
            Change::Home(home) => self.written((*home, home.stamp)),
            Change::Block(block) => self.stamps([block.until.stamp]),
            Change::Watermark(stamp) => self.stamps([*stamp]),
            Change::Forgotten(range) => self.stamps([range.after, range.through]),
            Change::Swept(swept) => self.stamps([swept.through]),
            Change::Lost(lost) => self.position(lost.end()),
            Change::Granted(grant) => self.written((grant.home, grant.cut)),
            Change::Erased(_, erased) => {
                self.position(erased.calls());
                self.stamps(erased.0.0.each_ref().map(|heard| heard.stamp));
            }
            Change::ExportStart { held, seen_in_exports } => {
                self.position(held.join(*seen_in_exports));
            }
        }
    }

    fn chat(&mut self, change: &ChatChange) {
        match change {
            ChatChange::Message(at, message) => {
                self.stamps(message.journal(*at).into_iter().flatten());
                self.amendments(message);
            }
            ChatChange::Member(_, member, _) => self.member(member),
            ChatChange::Settings(settings) => {
                self.stamps([settings.set_at(), settings.disbanded]);
                self.position(settings.refilled_at);
            }
            ChatChange::Cleared(mark) | ChatChange::Moved(mark) => self.mark(mark),
            ChatChange::Reaction(it) => self.stamps([it.at.stamp, it.is_on.stamp]),
        }
    }

    fn amendments(&mut self, message: &Message) {
        self.stamps(message.edit().map(|edit| edit.version));
        self.stamps([message.pinned().stamp]);
        self.stamps(message.retired().map(|retired| retired.into.stamp));
    }

    fn member(&mut self, member: &MemberState) {
        self.stamps([member.joined.stamp, member.visible_after.stamp, member.muted.stamp]);
        self.stamps([member.marked_unread.stamp, member.hidden.stamp, member.joined_after]);
        self.stamps([
            member.ban.stamp,
            member.role.stamp,
            member.pinned.stamp,
            member.meta.stamp(),
        ]);
        self.position(member.hidden.value.unwrap_or_default());
        self.stamps([member.visible_from.stamp, member.visible_from.value, member.generation]);
        self.position(member.erased.join(member.reset_at));
        for mark in [&member.read, &member.receipt, &member.before_joining] {
            self.mark(mark);
        }
    }

    fn cart(&mut self, change: &CartChange) {
        match change {
            CartChange::Item(_, item, _) => {
                self.stamps(item.doubled_at());
                for version in item.versions() {
                    self.written(version.rank());
                    self.position(version.seen);
                }
            }
            CartChange::Order(_, order) => {
                self.written((order.home, order.stamp));
                self.stamps([order.attempt]);
                order.lines_at.iter().for_each(|(_, position)| self.position(*position));
            }
            CartChange::Rush(_, rush) => self.stamps([rush.stamp]),
            CartChange::Request(_, request, _) => {
                self.written((request.home, request.stamp));
                self.stamps([request.born, Stamp(request.details().lot.unwrap_or(0))]);
                self.stamps(request.details().order.as_ref().map(|pin| pin.attempt));
            }
            CartChange::Restock(_, restock) => self.stamps([restock.born]),
            CartChange::Disagreement(disagreement) => self.stamps([disagreement.born]),
            CartChange::Overwrite(overwrite) => {
                self.written(overwrite.loser);
                self.written(overwrite.winner);
            }
        }
    }
}
