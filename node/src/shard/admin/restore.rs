//! One step of a restore, in this datacenter and, where it bears on it, in the other.

use std::time::Duration;

use kidoku_model::protocol::{Admin, Answer, Call, Failure, Response};
use kidoku_model::sites::{self, RestoreStep};
use kidoku_model::{Code, Position};

use crate::shard::caller::Caller;
use crate::shard::leader::Leader;

const PATIENCE: Duration = Duration::from_secs(5);

pub async fn restore(leader: &Leader, backup: u64, step: RestoreStep, caller: Caller) -> Response {
    let (for_peer, briefly) = (step.for_peer(), caller.within(PATIENCE));
    if matches!(step, RestoreStep::Check) {
        // A shard that has lost its data only looks empty.
        leader.admission.admit(Position::default(), briefly).await?;
    }
    let proposals = &leader.proposals;
    let (had_finished, _) = proposals
        .propose_with_priority(move |decider| sites::restore(decider, backup, &step))
        .await?;
    // A peer that is out of reach cannot hold a restore up: it may be the site that was lost.
    if let Some(step) = for_peer.filter(|_| !had_finished)
        && let Err(Failure::Refused(refusal)) =
            leader.peer.call(Call::Admin(Admin::Restore { backup, step }), briefly).await
        && refusal.code == Code::Conflict
    {
        return Err(refusal.into());
    }
    Ok(Answer::Restored { had_finished })
}
