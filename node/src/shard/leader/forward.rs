//! Only one datacenter, the home, decides about carts. The other forwards cart commands to it.

use std::collections::VecDeque;
use std::time::Duration;

use kidoku_model::protocol::{Answer, Call, Durability, Failure, Moment, Outcome};
use kidoku_model::{Code, Command, Position, Query, Refusal, Reply, Role, Timestamp};
use tokio::time::{sleep, timeout_at};

use super::admission::Admission;
use super::peer::PeerLink;
use crate::shard::caller::Caller;
use crate::shard::data::ShardData;
use crate::store::View;

fn unreachable(detail: &str) -> Failure {
    Refusal::new(Code::HomeUnreachable, detail).into()
}

pub struct Forwarder {
    pub data: ShardData,
    pub admission: Admission,
    pub peer: PeerLink,
}

impl Forwarder {
    /// Has the home run the cart commands at the front, and waits until their facts have come
    /// back over the link, so that the caller's next read here sees them.
    pub async fn forward(
        &self,
        commands: &mut VecDeque<Command>,
        caller: Caller,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Moment, Failure> {
        let link = self.peer.link().ok_or_else(|| unreachable("there is no other datacenter"))?;
        let carts = commands.iter().take_while(|command| matches!(command, Command::Cart(_)));
        // A new home has to hold the fact that made it one, or it would send the call back.
        let before = *self.data.state();
        let after = Position::of(before.homes.current.stamp);
        let call = Call::Write {
            commands: carts.cloned().collect(),
            after,
            durability: Durability::Usual,
        };
        let (theirs, moment) =
            match timeout_at(caller.deadline, link.call(call, caller.time_left())).await {
                Ok(Ok(Answer::Written(outcomes, moment))) => (outcomes, moment),
                Ok(Err(Failure::Refused(refusal))) => {
                    return Err(unreachable(&format!("at the cart home: {refusal}")));
                }
                Ok(Err(Failure::Elsewhere(_))) => return self.await_link(caller).await,
                _ => return Err(unreachable("the cart home did not answer")),
            };
        let arrived = self.peer.wait(caller, link.reach(moment.position)).await;
        arrived.map_err(|_| {
            unreachable("the link to the cart home failed before the write came back")
        })?;

        let (view, now) = (self.data.view(), self.data.host.clock.now());
        // The home answered without waiting for us, since we wait for its facts ourselves.
        if view.state().sync.granted != before.sync.granted {
            return Err(Failure::Lost("the cart home was taken over during the write".to_owned()));
        }
        commands.drain(..theirs.len().min(commands.len()));
        outcomes.extend(theirs.into_iter().map(|Outcome { result, shown, .. }| {
            let is_exact = result.as_ref().is_ok_and(|reply| is_current(reply, &view, now));
            Outcome { result, exact_at: is_exact.then_some(view.index()), shown }
        }));
        Ok(view.moment())
    }

    /// The home did not take the call. That is brief when it is only changing its leader, so
    /// this waits a little, unless the link is lost.
    async fn await_link(&self, caller: Caller) -> Result<Moment, Failure> {
        let pause = Duration::from_millis(20);
        if caller.time_left() < pause
            || !self.peer.link().is_some_and(|link| link.is_worth_waiting_for())
        {
            return Err(unreachable(&self.peer.explain("the link to the cart home is down")));
        }
        sleep(pause).await;
        Ok(self.data.view().moment())
    }

    /// Waits until this shard knows whether it is the home.
    pub async fn await_role(&self, caller: Caller) -> Result<(), Failure> {
        let is_sure = |view: &View| view.state().role(self.data.policy()) != Role::Unsure;
        let sure = self.admission.during_term(self.data.view_when(caller.deadline, is_sure)).await;
        let sure = sure.ok_or(Failure::Elsewhere(None))?;
        sure.map(drop).map_err(|_| unreachable(&self.peer.why_unsure(&self.data.state())))
    }
}

/// Whether reading here now would give just what the home replied.
fn is_current(reply: &Reply, view: &View, now: Timestamp) -> bool {
    match (
        reply,
        Query::answered_by(reply)
            .and_then(|query| query.answer(view, view.state(), now).ok().map(|(reply, _)| reply)),
    ) {
        (Reply::Registered(request), Some(Reply::Request(here))) => *request == here,
        (_, here) => here.as_ref() == Some(reply),
    }
}
