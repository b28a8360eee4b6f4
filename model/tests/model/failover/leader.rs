//! A leader's mirror, a step at a time, as the node's `leader/sync.rs` drives it.

use kidoku_model::sites::sync::{
    Action, Ask, Contact, Mirror, SyncStep, WitnessCall, WitnessReply,
};
use kidoku_model::{Origin, Policy, Role, ShardState, Tally, Timestamp, sites};

use super::split::shard_of;
use super::world::{PATIENCE, World};

/// What lasts for one term.
pub struct Leader {
    mirror: Mirror,
    doing: Doing,
    /// The peer's last word on how much of our origin it holds.
    pub confirmed: Tally,
    home_heard_at: Timestamp,
}

#[derive(Clone, Copy)]
enum Doing {
    Nothing,
    Committing(SyncStep),
    Calling(Ask),
    Hearing(Ask, WitnessReply),
}

impl Leader {
    pub fn new(policy: &Policy, state: &ShardState, now: Timestamp) -> Self {
        let (mirror, confirmed) = (Mirror::new(shard_of(state), policy, now), state.link.confirmed);
        Self { mirror, doing: Doing::Nothing, confirmed, home_heard_at: now }
    }

    pub fn time_out(&mut self) {
        if let Doing::Calling(ask) | Doing::Hearing(ask, _) = self.doing {
            self.mirror.heard(&ask, None);
            self.doing = Doing::Nothing;
        }
    }
}

impl World {
    fn contact(&self, at: usize, is_deposed: bool) -> Contact {
        let leader = &self.datacenters[at].leader;
        // A deposed leader may not have noticed that its sessions are gone.
        let is_up = is_deposed || self.is_link_up(at);
        let confirmed = is_up.then_some(leader.confirmed.stamp);
        Contact { confirmed, is_cut: false, home_heard_at: leader.home_heard_at }
    }

    /// What status would say.
    pub fn is_in_sync(&self, at: usize) -> bool {
        let mirror = &self.datacenters[at].leader.mirror;
        self.role(at) == Role::Decides
            && mirror.is_in_sync(self.state(at), &self.contact(at, false))
    }

    pub fn ask_after_home(&mut self, at: usize, is_linked: bool) {
        let answers = is_linked && self.is_link_up(at) && self.role(1 - at) == Role::Decides;
        if answers || self.role(at) != Role::Forwards {
            self.datacenters[at].leader.home_heard_at = self.datacenters[at].uptime;
        }
    }

    /// Returns whether there was a step to take.
    pub fn step_mirror(&mut self, at: usize, reaches_witness: bool) -> bool {
        self.step_leader(at, reaches_witness, false)
    }

    fn step_leader(&mut self, at: usize, reaches_witness: bool, is_deposed: bool) -> bool {
        let (origin, contact) = (Origin::BOTH[at], self.contact(at, is_deposed));
        let datacenter = &mut self.datacenters[at];
        let leader = &mut datacenter.leader;
        self.datacenters[at].leader.doing = match leader.doing {
            Doing::Nothing => {
                match leader.mirror.next(&datacenter.state, &contact, datacenter.uptime) {
                    None => return false,
                    Some(Action::Commit(step)) => Doing::Committing(step),
                    Some(Action::Call(ask)) => {
                        self.writes_sent.extend(ask.call.write.map(|_| (origin, ask.call)));
                        Doing::Calling(ask)
                    }
                }
            }
            Doing::Committing(step) => {
                let stamp = (!is_deposed).then(|| self.commit(at, |it| step.commit(it)).unwrap());
                let leader = &mut self.datacenters[at].leader;
                leader.mirror.committed(&step, stamp.flatten());
                leader.doing = Doing::Nothing;
                // The node sleeps after a step that was not taken.
                return stamp.flatten().is_some();
            }
            Doing::Calling(_) | Doing::Hearing(..) if !reaches_witness => {
                leader.time_out();
                return false;
            }
            Doing::Calling(ask) => Doing::Hearing(ask, self.call_witness(origin, &ask.call)),
            Doing::Hearing(ask, reply) => {
                leader.mirror.heard(&ask, Some(reply));
                Doing::Nothing
            }
        };
        true
    }

    pub fn call_witness(&mut self, from: Origin, call: &WitnessCall) -> WitnessReply {
        let reply = self.witness.answer(from, call, self.witness_clock).unwrap();
        if reply.was_written {
            self.assert_safe();
        }
        reply
    }

    pub fn press(&mut self, at: usize, steps: u8) {
        self.press_leader(at, steps, false);
    }

    fn press_leader(&mut self, at: usize, steps: u8, is_deposed: bool) {
        for step in 0..16 {
            let datacenter = &mut self.datacenters[at];
            if matches!(datacenter.leader.doing, Doing::Calling(ask) if ask.call.write.is_some()) {
                return (0..steps).for_each(|_| _ = self.step_leader(at, true, is_deposed));
            }
            // Not at once, so that a peer that keeps up is seen to.
            if step > 3 {
                datacenter.uptime = datacenter.uptime + PATIENCE;
                self.witness_clock = self.witness_clock + PATIENCE;
            }
            self.step_leader(at, true, is_deposed);
        }
    }

    /// It sees the shard's state as a follower does, and can commit nothing.
    pub fn haunt(&mut self, at: usize) {
        let Some(deposed) = self.datacenters[at].deposed.take() else { return };
        let leader = std::mem::replace(&mut self.datacenters[at].leader, deposed);
        self.press_leader(at, 4, true);
        let datacenter = &mut self.datacenters[at];
        datacenter.deposed = Some(std::mem::replace(&mut datacenter.leader, leader));
    }

    pub fn stray(&mut self, back: usize) {
        if let Some(&(from, call)) = self.writes_sent.iter().rev().take(back + 1).next_back() {
            self.call_witness(from, &call);
        }
    }

    pub fn record_confirmation(&mut self, at: usize) {
        let confirmed = self.datacenters[at].leader.confirmed;
        if confirmed > self.state(at).link.confirmed {
            self.commit(at, |decider| sites::confirm(decider, confirmed)).unwrap();
        }
    }
}
