//! Runs a call's commands in order, doing outside the proposer whatever has to wait.

use std::collections::VecDeque;

use kidoku_model::home::Role;
use kidoku_model::protocol::{Answer, Failure, Moment, Outcome, Response};
use kidoku_model::{Command, Decider, Error, Position, Step, Topic};

use super::proposer::{BATCH_BYTES, Commit};
use super::term::link_down;
use crate::shard::{Caller, Replica, Term, Via};

/// How far a call has come.
struct Run {
    commands: VecDeque<Command>,
    /// The results of the current batch, each with what it describes and how many facts preceded it.
    decided: Vec<(Outcome, Option<Topic>, u32)>,
    /// `None` until a command has needed the other datacenter; then whether it was heard from.
    caught_up: Option<bool>,
    pause: Option<Pause>,
}

/// Why the next command cannot be decided yet.
#[derive(Clone, Copy)]
enum Pause {
    CatchUp,
    /// It is for the cart home, which this shard is not, or is not sure to be.
    Home(Role),
}

impl Run {
    fn advance(&mut self, decider: &mut Decider<'_>) -> Result<(), Error> {
        let start = decider.bytes();
        while decider.bytes() - start < BATCH_BYTES
            && let Some(command) = self.commands.front_mut()
        {
            if matches!(command, Command::Cart(_)) && decider.role() != Role::Decides {
                self.pause = Some(Pause::Home(decider.role()));
                break;
            }
            let result = match Error::split(decider.decide(command, self.caught_up.is_some()))? {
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
            self.decided.push((
                Outcome { result, exact_at: None },
                command.topic(),
                decider.facts(),
            ));
            self.commands.pop_front();
        }
        Ok(())
    }

    fn settle(&mut self, commit: &Commit) -> impl Iterator<Item = Outcome> {
        self.decided.drain(..).map(|(outcome, topic, facts)| {
            let touched = &commit.touched;
            let is_last = |topic| touched.topics.get(&topic).is_none_or(|last| *last <= facts);
            let is_exact = !touched.everything && topic.is_some_and(is_last);
            Outcome { exact_at: is_exact.then_some(commit.moment.index), ..outcome }
        })
    }
}

impl Replica {
    pub(crate) async fn write(
        &self,
        commands: Vec<Command>,
        after: Position,
        remote: bool,
        caller: Caller,
    ) -> Response {
        let term = self.term()?;
        term.admit(after, caller).await?;
        let _writing = term.begin_write()?;
        if remote && term.link.as_ref().is_some_and(|link| !link.is_worth_waiting_for()) {
            return Err(link_down().into());
        }
        let (mut outcomes, mut moment) = (Vec::with_capacity(commands.len()), Moment::default());
        match self.run(&term, commands, caller, &mut outcomes, &mut moment).await {
            // The caller takes the commands that are left to the new leader.
            Err(Failure::Elsewhere(_)) if !outcomes.is_empty() => {}
            ran => ran?,
        }
        if let Some(link) = term.link.as_ref().filter(|_| remote) {
            let own = moment.position[self.host.settings.policy.origin];
            Box::pin(term.across_link(caller, link.delivered(own))).await?;
        }
        Ok(Answer::Written(outcomes, moment))
    }

    async fn run(
        &self,
        term: &Term,
        commands: Vec<Command>,
        caller: Caller,
        outcomes: &mut Vec<Outcome>,
        moment: &mut Moment,
    ) -> Result<(), Failure> {
        let caught_up = term.link.is_none().then_some(true);
        let mut run =
            Run { commands: commands.into(), decided: Vec::new(), caught_up, pause: None };
        while !run.commands.is_empty() {
            let commit;
            (run, commit) =
                term.proposals.offer(|decider| run.advance(decider).map(|()| run)).await?;
            outcomes.extend(run.settle(&commit));
            *moment = commit.moment;
            match run.pause.take() {
                Some(Pause::CatchUp) => run.caught_up = Some(term.try_to_catch_up(caller).await),
                // One hop at most: the sender finds out from our position that it is home now.
                Some(Pause::Home(Role::Forwards)) if caller.via == Via::Link => break,
                Some(Pause::Home(Role::Forwards)) => {
                    *moment =
                        Box::pin(self.forward(term, &mut run.commands, caller, outcomes)).await?;
                }
                Some(Pause::Home(_)) => Box::pin(self.await_role(term, caller)).await?,
                None => {}
            }
        }
        Ok(())
    }
}
