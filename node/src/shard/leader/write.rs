//! Runs a call's commands in order, doing outside the proposer whatever has to wait.

use std::collections::VecDeque;
use std::time::Duration;

use kidoku_model::protocol::{Answer, Durability, Failure, Moment, Outcome, Response};
use kidoku_model::{
    Command, Decider, Error, Origin, Position, Refusal, Role, Step, Topic, Unconfirmed, Weight,
};
use tokio::time::{sleep, timeout};
use tokio_util::task::TaskTracker;

use super::admission::Admission;
use super::forward::Forwarder;
use super::peer::PeerLink;
use super::proposal::Commit;
use super::proposer::{BATCH_BYTES, Proposals};
use super::sync::Standby;
use crate::shard::caller::{Caller, Via};
use crate::shard::data::ShardData;

/// Before a handover: the least time for the peer to be told.
const ANNOUNCE_TIME: Duration = Duration::from_millis(10);

/// A call is answered once its outcomes weigh this much, as repeats of large writes can make them.
/// The caller sends the commands that are left again.
const ANSWER_BYTES: usize = 1 << 20;

/// How far a call has come.
struct WriteProgress {
    commands: VecDeque<Command>,
    /// The results of the current batch, each with what it describes and how many facts preceded it.
    decided: Vec<(Outcome, Option<Topic>, u32)>,
    /// The weight of all the results so far.
    answer_bytes: usize,
    /// `None` until a command has needed the other datacenter; then whether it was heard from.
    caught_up: Option<bool>,
    pause: Option<Pause>,
    /// The caller, with the part of their time that may be spent on the cart home.
    home_caller: Option<Caller>,
    /// Why the cart home was not reached, which then answers each further command for it.
    home_failure: Option<Refusal>,
    /// The places in `decided` of the results about carts, and what the last of them rests on.
    about_carts: Vec<usize>,
    unconfirmed: Option<Unconfirmed>,
}

/// Why the next command cannot be decided yet.
#[derive(Clone, Copy)]
enum Pause {
    CatchUp,
    /// It is for the cart home, which this shard is not, or is not sure to be.
    Home(Role),
}

fn is_for_home(command: &Command) -> bool {
    matches!(command, Command::Cart(_))
}

impl WriteProgress {
    /// Decides commands until the batch is full, or one of them has to wait.
    fn advance(&mut self, decider: &mut Decider<'_>) -> Result<(), Error> {
        let start = decider.bytes();
        while decider.bytes() - start < BATCH_BYTES
            && self.answer_bytes < ANSWER_BYTES
            && let Some(command) = self.commands.front_mut()
        {
            if is_for_home(command)
                && (decider.role() != Role::Decides || self.home_failure.is_some())
            {
                let Some(refusal) = self.home_failure.clone() else {
                    self.pause = Some(Pause::Home(decider.role()));
                    break;
                };
                self.decided.push((
                    Outcome { result: Err(refusal), exact_at: None, shown: None },
                    None,
                    0,
                ));
                self.commands.pop_front();
                continue;
            }
            let facts = decider.facts();
            let result = match Error::split(kidoku_model::decide(
                decider,
                command,
                self.caught_up.is_some(),
            ))? {
                Ok(Step::Done(reply)) => Ok(reply),
                Ok(Step::Then(next)) => {
                    *command = next;
                    break;
                }
                Err(refusal) if refusal.stale && self.caught_up.is_none() => {
                    self.pause = Some(Pause::CatchUp);
                    break;
                }
                Err(mut refusal) => {
                    refusal.stale &= self.caught_up == Some(false);
                    Err(refusal)
                }
            };
            let is_unchanged = result.is_ok() && decider.facts() == facts;
            let shown = match &*command {
                Command::Cart(_) => Some(decider.state().carts_shown()),
                _ if is_unchanged => kidoku_model::shown_by(decider, command)?,
                _ => None,
            };
            let outcome = Outcome { result, exact_at: None, shown };
            self.answer_bytes += outcome.weight();
            if is_for_home(command) {
                self.about_carts.push(self.decided.len());
                self.unconfirmed = decider.state().unconfirmed();
            }
            self.decided.push((outcome, command.topic(), decider.facts()));
            self.commands.pop_front();
        }
        Ok(())
    }

    /// The outcomes of the batch just committed. One is *exact*, and so may be cached, if no later
    /// fact of that batch touched what it describes.
    fn take_outcomes(&mut self, commit: &Commit) -> impl Iterator<Item = Outcome> {
        self.decided.drain(..).map(|(outcome, topic, facts)| {
            let touched = &commit.touched;
            let is_last = |topic| touched.topics.get(&topic).is_none_or(|last| *last <= facts);
            let is_exact = !touched.everything && topic.is_some_and(is_last);
            Outcome { exact_at: is_exact.then_some(commit.moment.index), ..outcome }
        })
    }
}

pub struct Writer {
    origin: Origin,
    has_witness: bool,
    admission: Admission,
    proposals: Proposals,
    peer: PeerLink,
    forwarder: Forwarder,
    standby: Standby,
    /// The writes under way; closed to new ones when a handover or a split begins.
    in_flight: TaskTracker,
}

impl Writer {
    pub(super) fn new(
        data: ShardData,
        admission: Admission,
        proposals: Proposals,
        peer: PeerLink,
        standby: Standby,
    ) -> Self {
        let (origin, has_witness) = (data.policy().origin, data.policy().failover_after.is_some());
        let forwarder = Forwarder { data, admission: admission.clone(), peer: peer.clone() };
        Self {
            origin,
            has_witness,
            admission,
            proposals,
            peer,
            forwarder,
            standby,
            in_flight: TaskTracker::new(),
        }
    }

    /// Takes no more writes, and lets those that wait for the other datacenter finish: no successor
    /// could answer them.
    pub(super) async fn drain(&self, limit: Duration) {
        self.in_flight.close();
        if let Some(link) = self.peer.link() {
            link.announce_leaving();
            sleep(ANNOUNCE_TIME).await;
        }
        timeout(limit, self.in_flight.wait()).await.ok();
    }

    pub async fn write(
        &self,
        commands: Vec<Command>,
        after: Position,
        durability: Durability,
        caller: Caller,
    ) -> Response {
        self.admission.admit(after, caller).await?;
        let _writing = self.in_flight.token();
        if self.in_flight.is_closed() {
            return Err(Failure::Elsewhere(None));
        }
        let remote = durability == Durability::Remote;
        if remote && self.peer.link().is_some_and(|link| !link.is_worth_waiting_for()) {
            return Err(self.peer.down().into());
        }
        let (mut outcomes, mut moment) = (Vec::with_capacity(commands.len()), Moment::default());
        match self.run(commands, durability, caller, &mut outcomes, &mut moment).await {
            // What was done is answered. The caller sends the commands that are left again.
            Err(Failure::Elsewhere(_) | Failure::Refused(_)) if !outcomes.is_empty() => {}
            ran => ran?,
        }
        if let Some(link) = self.peer.link().filter(|_| remote) {
            let own = moment.position[self.origin];
            Box::pin(self.peer.wait(caller, link.delivered(own))).await?;
        }
        Ok(Answer::Written(outcomes, moment))
    }

    async fn run(
        &self,
        commands: Vec<Command>,
        durability: Durability,
        caller: Caller,
        outcomes: &mut Vec<Outcome>,
        moment: &mut Moment,
    ) -> Result<(), Failure> {
        let caught_up = self.peer.link().is_none().then_some(true);
        let mut run = WriteProgress {
            decided: Vec::with_capacity(commands.len()),
            commands: commands.into(),
            answer_bytes: 0,
            caught_up,
            pause: None,
            home_caller: None,
            home_failure: None,
            about_carts: Vec::new(),
            unconfirmed: None,
        };
        while !run.commands.is_empty() && run.answer_bytes < ANSWER_BYTES {
            let commit;
            (run, commit) =
                self.proposals.try_propose(|decider| run.advance(decider).map(|()| run)).await?;
            let first = outcomes.len();
            outcomes.extend(run.take_outcomes(&commit));
            if run.unconfirmed.is_some() && self.peer.link().is_some() {
                self.confirm(&mut run, durability, caller, &mut outcomes[first..]).await?;
            }
            run.about_carts.clear();
            *moment = commit.moment;
            match run.pause.take() {
                Some(Pause::CatchUp) => {
                    run.caught_up = Some(self.peer.try_to_catch_up(caller).await)
                }
                // One hop at most: the sender finds out from our position that it is home now.
                Some(Pause::Home(Role::Forwards)) if caller.via == Via::Link => break,
                // The home may be waiting for this term to end.
                Some(Pause::Home(_)) if self.in_flight.is_closed() => {
                    return Err(Failure::Elsewhere(None));
                }
                Some(Pause::Home(role)) => {
                    Box::pin(self.reach_home(role, &mut run, caller, outcomes, moment)).await?;
                }
                None => continue,
            }
            // Some outcomes may have come from the cart home.
            run.answer_bytes = outcomes.weight();
        }
        Ok(())
    }

    /// Holds back a batch's results about carts until the standby has them. If that takes too
    /// long they are refused, and the call's other commands are spared.
    async fn confirm(
        &self,
        run: &mut WriteProgress,
        durability: Durability,
        caller: Caller,
        outcomes: &mut [Outcome],
    ) -> Result<(), Failure> {
        let unconfirmed = run.unconfirmed.take();
        // A standby that forwarded the call waits for the facts itself.
        if caller.via == Via::Link || (durability == Durability::Local && !self.has_witness) {
            // Other callers must not see them through a cache.
            run.about_carts.iter().for_each(|place| outcomes[*place].exact_at = None);
            return Ok(());
        }
        match self.standby.confirm(unconfirmed, caller).await {
            Err(Failure::Refused(refusal)) => {
                let refused = Outcome { result: Err(refusal.clone()), exact_at: None, shown: None };
                run.about_carts.iter().for_each(|place| outcomes[*place] = refused.clone());
                run.home_failure = Some(refusal);
                Ok(())
            }
            confirmed => confirmed,
        }
    }

    /// Forwards the cart commands at the front, or waits to learn where the home is. If that
    /// fails, the call's other commands are spared, and left time to run.
    async fn reach_home(
        &self,
        role: Role,
        run: &mut WriteProgress,
        caller: Caller,
        outcomes: &mut Vec<Outcome>,
        moment: &mut Moment,
    ) -> Result<(), Failure> {
        let has_others = !outcomes.is_empty() || !run.commands.iter().all(is_for_home);
        let caller = match has_others {
            true => {
                *run.home_caller.get_or_insert_with(|| caller.within(caller.time_left() * 3 / 4))
            }
            false => caller,
        };
        let reached = if role == Role::Forwards {
            self.forwarder.forward(&mut run.commands, caller, outcomes).await.map(|at| *moment = at)
        } else {
            self.forwarder.await_role(caller).await
        };
        match reached {
            Err(Failure::Refused(refusal)) if has_others => run.home_failure = Some(refusal),
            reached => reached?,
        }
        Ok(())
    }
}
