//! Queries at the leader, as fresh as the caller asks.

use std::time::Duration;

use kidoku_model::protocol::{Answer, Failure, Freshness, Response, ShardAnswer};
use kidoku_model::{Position, Query, Refusal, Topic};

use super::admission::Admission;
use super::peer::PeerLink;
use super::sync::Standby;
use crate::shard::caller::Caller;
use crate::shard::data::ShardData;
use crate::shard::group::Lease;
use crate::store::View;

const FRESH_VIEW_TIMEOUT: Duration = Duration::from_secs(5);

pub struct Reader {
    pub(super) data: ShardData,
    pub(super) lease: Lease,
    pub(super) admission: Admission,
    pub(super) peer: PeerLink,
    pub(super) standby: Standby,
}

impl Reader {
    /// A view that holds every write which this datacenter has acknowledged.
    pub async fn fresh_view(&self, caller: Caller) -> Result<View, Failure> {
        self.admission.admit(Position::default(), caller.within(FRESH_VIEW_TIMEOUT)).await?;
        self.lease.check_lease().await?;
        Ok(self.data.view())
    }

    pub async fn read(
        &self,
        query: Query,
        after: Position,
        freshness: Freshness,
        caller: Caller,
    ) -> Response {
        self.admission.admit(after, caller).await?;
        let mut caught_up = self.peer.link().is_none();
        if freshness == Freshness::Global {
            self.admission.unless_ended(self.peer.catch_up(caller).await)?;
            caught_up = true;
        }
        if !matches!(freshness, Freshness::Index(index) if index <= self.data.view().index()) {
            self.lease.check_lease().await?;
        }
        let (mut result, mut moment) = self.answer(&query, caller).await?;
        // A stale refusal names something that the other datacenter may have just made.
        if !caught_up && result.as_ref().is_err_and(|refusal| refusal.stale) {
            caught_up = self.admission.unless_ended(Ok(self.peer.try_to_catch_up(caller).await))?;
            (result, moment) = self.answer(&query, caller).await?;
        }
        let result =
            result.map_err(|refusal| Refusal { stale: refusal.stale && !caught_up, ..refusal });
        Ok(Answer::Read(result, moment))
    }

    /// Whether an answer about `topic` from the log index `since` is what a fresh read would give.
    pub async fn is_unchanged(&self, topic: Topic, since: u64, caller: Caller) -> Response {
        let view = self.fresh_view(caller).await?;
        view.check_whole()?;
        let is_spared = self.data.applier.feed.lock().spares(topic, since);
        Ok(Answer::IsUnchanged(since <= view.index() && is_spared))
    }

    async fn answer(&self, query: &Query, caller: Caller) -> Result<ShardAnswer, Failure> {
        let view = self.data.view();
        let answer = self.data.answer(query, &view, caller).await?;
        if query.shows_carts() {
            self.standby.confirm_read(view.state().unconfirmed(), caller).await?;
        }
        Ok(answer)
    }
}
