//! Carts across the link: forwarding writes to the home, and the home's forgetting.

use std::collections::VecDeque;
use std::time::Duration;

use kidoku_model::cart::forgettable;
use kidoku_model::home::Role;
use kidoku_model::protocol::{Answer, Call, Failure, Moment, Outcome};
use kidoku_model::{Code, Command, Position, Refusal, Reply, Span};
use tokio::time::{sleep, timeout_at};

use crate::now;
use crate::shard::{Caller, Replica, Term, Via};
use crate::store::View;

const FORGET_EVERY: Duration = Duration::from_millis(500);

fn unreachable(detail: &str) -> Failure {
    Refusal::new(Code::HomeUnreachable, detail).into()
}

impl Replica {
    /// Has the home run the cart commands at the front, and waits until their facts have come
    /// back over the link, so that the caller's next read here sees them.
    pub(crate) async fn forward(
        &self,
        term: &Term,
        commands: &mut VecDeque<Command>,
        caller: Caller,
        outcomes: &mut Vec<Outcome>,
    ) -> Result<Moment, Failure> {
        let link = term.link.as_ref().ok_or_else(|| unreachable("there is no other datacenter"))?;
        let carts = commands.iter().take_while(|command| matches!(command, Command::Cart(_)));
        // A new home has to hold the fact that made it one, or it would send the call back.
        let after = Position::of(self.applier.progress.borrow().homes.current.stamp);
        let call = Call::Write { commands: carts.cloned().collect(), after, remote: false };
        let (theirs, moment) =
            match timeout_at(caller.deadline, link.call(call, caller.patience())).await {
                Ok(Ok(Answer::Written(outcomes, moment))) => (outcomes, moment),
                Ok(Err(Failure::Refused(refusal))) => {
                    return Err(unreachable(&format!("at the cart home: {refusal}")));
                }
                Ok(Err(Failure::Elsewhere(_))) => return self.await_link(term, caller).await,
                _ => return Err(unreachable("the cart home did not answer")),
            };
        let arrived = term.across_link(caller, link.reach(moment.position)).await;
        arrived.map_err(|_| {
            unreachable("the link to the cart home failed before the write came back")
        })?;

        let view = self.applier.store.view();
        commands.drain(..theirs.len().min(commands.len()));
        outcomes.extend(theirs.into_iter().map(|Outcome { result, .. }| {
            let is_exact = result.as_ref().is_ok_and(|reply| is_current(reply, &view));
            Outcome { result, exact_at: is_exact.then_some(view.index()) }
        }));
        Ok(view.moment())
    }

    /// The home did not take the call. That is brief when it is only changing its leader, so
    /// this waits a little, unless the link is lost.
    async fn await_link(&self, term: &Term, caller: Caller) -> Result<Moment, Failure> {
        let pause = Duration::from_millis(20);
        if caller.patience() < pause
            || !term.link.as_ref().is_some_and(|link| link.is_worth_waiting_for())
        {
            return Err(unreachable("the link to the cart home is down"));
        }
        sleep(pause).await;
        Ok(self.applier.store.view().moment())
    }

    pub(crate) async fn await_role(&self, term: &Term, caller: Caller) -> Result<(), Failure> {
        let is_sure = |view: &View| view.state().role(&self.host.settings.policy) != Role::Unsure;
        let sure = term.ended.run_until_cancelled(self.view_when(caller.deadline, is_sure)).await;
        sure.ok_or(Failure::Elsewhere(None))?.map(drop).map_err(|_| {
            unreachable(
                "this datacenter was the cart home when it stopped, but may have been replaced; it \
                 waits to hear from the other, or for a forced failover",
            )
        })
    }

    pub(crate) async fn keep_forgetting(&self, term: &Term) {
        loop {
            sleep(FORGET_EVERY).await;
            while self.forget_some(term).await.is_some() {}
        }
    }

    async fn forget_some(&self, term: &Term) -> Option<()> {
        let (view, host) = (self.applier.store.view(), self.host.clone());
        let own = view.state().position()[host.settings.policy.origin];
        self.host.read(move || forgettable(&view, &host.settings.policy, now())).await.ok()??;
        if let Some(link) = &term.link {
            let caller = Caller::new(Via::Direct, Span::seconds(10));
            term.catch_up(caller)
                .await
                .and(term.across_link(caller, link.delivered(own)).await)
                .ok()?;
        }
        term.proposals.insist(|decider| Ok(decider.forget()?)).await.ok().map(drop)
    }
}

/// Whether reading here now would give just what the home replied.
fn is_current(reply: &Reply, view: &View) -> bool {
    match (reply, reply.echo().and_then(|query| query.answer(view, now()).ok())) {
        (Reply::Ordered(request), Some(Reply::Request(here))) => *request == here,
        (_, here) => here.as_ref() == Some(reply),
    }
}
