//! The two long polls: the feed, which keeps proxies' caches right, and events.

use std::time::Duration;

use kidoku_model::protocol::{Answer, Feed, Response};
use kidoku_model::{Code, Position, Refusal, Role};

use super::admission::Admission;
use super::sync::Standby;
use crate::shard::caller::Caller;
use crate::shard::data::ShardData;
use crate::shard::group::Lease;

/// How long a poll waits before it answers that nothing happened.
const HEARTBEAT: Duration = Duration::from_millis(300);

pub struct Polls {
    pub(super) data: ShardData,
    pub(super) lease: Lease,
    pub(super) admission: Admission,
    pub(super) standby: Standby,
}

impl Polls {
    /// What has changed past the log index `after`.
    pub async fn feed(&self, after: Option<u64>, caller: Caller) -> Response {
        let heartbeat = caller.within(HEARTBEAT).deadline;
        self.admission.admit(Position::default(), caller.within(HEARTBEAT)).await?;
        let news = self.data.view_when(heartbeat, |view| after != Some(view.index()));
        self.admission.during_term(news).await.ok_or_else(|| self.lease.group().redirect())?.ok();
        // Under a lease, so that silence from a deposed leader is never taken for "no change".
        self.lease.check_lease().await?;
        let view = self.data.view();
        let members = view.applied().membership.membership();
        let voters = members.voter_ids().filter_map(|id| members.get_node(&id));
        Ok(Answer::Feed(Feed {
            moment: view.moment(),
            changed: after
                .and_then(|after| self.data.applier.feed.lock().between(after, view.index())),
            everywhere: view.state().held_everywhere(self.data.policy()),
            replicas: voters.map(|voter| voter.node.clone()).collect(),
            decides_carts: view.state().role(self.data.policy()) == Role::Decides,
            shards_wanted: view.state().lineage.wanted,
        }))
    }

    /// The events past the position `after`; without one, only the position to start from.
    pub async fn events(&self, after: Option<Position>, carts: bool, caller: Caller) -> Response {
        self.admission.admit(after.unwrap_or_default(), caller).await?;
        if let Some(after) = after {
            let heartbeat = caller.within(HEARTBEAT).deadline;
            self.data
                .view_when(heartbeat, |view| !after.includes(view.state().position()))
                .await
                .ok();
        }
        self.lease.check_lease().await?;
        let view = self.data.view();
        view.check_whole()?;
        if carts {
            let facts = view.state().unconfirmed_position(self.data.policy());
            self.standby.confirm_read(facts, caller).await?;
        }
        let position = view.state().position();
        let Some(after) = after.filter(|after| !after.includes(position)) else {
            return Ok(Answer::Events(Vec::new(), position));
        };
        let events = self.data.read_log(view, move |log| log.events_after(after, carts)).await?;
        let expired = || {
            Refusal::new(Code::CursorExpired, "the log no longer holds the events past this cursor")
        };
        let (events, through) = events.ok_or_else(expired)?;
        Ok(Answer::Events(events, through))
    }
}
