//! What must hold once the link has carried everything.

use kidoku_model::chat::{ChatQuery, PageQuery};
use kidoku_model::conflict::ConflictKind;
use kidoku_model::{Refusal, Reply, Role};

use super::chats::{DIRECT, GROUP};
use super::device::Manner;
use super::world::World;
use crate::cart::books::assert_stock_is_conserved;
use crate::cart::deed::{BUYERS, ITEMS};
use crate::chat::calls::newest;
use crate::site::Site;

fn answers(site: &Site) -> Vec<Result<Reply, Refusal>> {
    let mut answers = site.cart_answers(&ITEMS, &BUYERS);
    for chat in [DIRECT, GROUP] {
        let page = ChatQuery::Page(PageQuery { with_unsent: true, ..newest(1_000) });
        let members = ChatQuery::Members { after: None, limit: 9 };
        answers.extend([page, members].map(|query| site.ask_chat(chat, query)));
    }
    answers
}

impl World {
    /// A write may be lost only with every disk that it had reached.
    pub fn survives(&self, turn: usize) -> bool {
        !self.has_lost || (self.disks[0].holds | self.disks[1].holds) & 1 << turn != 0
    }

    pub fn check(&mut self) {
        // A shuffled request shows its place only once the asked site's clock has passed the opening.
        let own_time = self.sites[1].now;
        self.sites[1].now = self.sites[0].now;
        self.assert_converged();
        self.sites[1].now = own_time;
        self.assert_messages_are_kept();
        self.assert_unread_is_exact();
        self.books.assert_kept(&self.sites[0], |turn| self.survives(turn));
        let oversold = assert_stock_is_conserved(&self.sites[0]);
        assert!(oversold == 0 || self.was_forced || self.has_lost, "oversold without a cause");
        self.assert_requests_ran_once();
        if self.has_conversed {
            self.assert_conversations_are_kept();
            self.assert_devices_catch_up();
        }
    }

    fn assert_devices_catch_up(&mut self) {
        let both = self.sites.each_ref().map(|site| [site]);
        for (index, device) in self.devices.iter_mut().enumerate() {
            if !device.seen.is_empty() && !self.losses.hides_one_from(&device.seen) {
                let mut turns = both.iter().cycle().skip(index + self.reseeds as usize);
                let manner = Manner { limit: 2, messages: 3, takes_stale: false };
                device.catch_up(manner, || turns.next().unwrap());
                device.assert_equals(&both[index % 2]);
            }
        }
    }

    fn assert_converged(&self) {
        let [first, second] = &self.sites;
        for (ours, theirs) in answers(first).into_iter().zip(answers(second)) {
            assert_eq!(ours, theirs, "the sites answer differently");
        }
        assert_eq!(first.digests(), second.digests(), "the sites hold different rows");
        assert_eq!(first.state().position(), second.state().position());
        let mut roles = Vec::new();
        for site in &self.sites {
            site.assert_recount_is_clean();
            site.assert_backlog_is_exact();
            assert!(site.state().serves(false), "a site never serves again");
            roles.push(site.state().role(&site.policy));
        }
        assert!(roles.contains(&Role::Decides) && roles.contains(&Role::Forwards), "{roles:?}");
    }

    fn assert_requests_ran_once(&self) {
        let conflicts = self.sites[0].conflicts();
        for [a, b] in self.books.double_starts(|turn| self.survives(turn)) {
            let is_listed = conflicts.iter().any(
                |it| matches!(it, ConflictKind::RequestRanTwice { request, .. } if *request == a.id),
            );
            let is_forgotten = a.born != b.born && self.sites[0].has_forgotten(a.born.min(b.born));
            let has_cause = self.was_forced || self.has_lost;
            assert!(is_forgotten || (is_listed && has_cause), "ran twice: {a:?} and {b:?}");
        }
    }
}
