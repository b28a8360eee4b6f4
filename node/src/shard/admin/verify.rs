//! Compares the copies of a shard while it is being written.
//!
//! Each copy pins a view at or past the leader's. The views then differ only by facts that the
//! leader's log holds from its own view on, so the slots of those facts are set aside and all
//! others must agree.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::export::Digests;
use kidoku_model::protocol::{Admin, Answer, Call, Failure, Moment, Request, Response, Verified};
use kidoku_model::{Change, Damage, Kind, Recount, Slot};
use tokio::time::{Instant, sleep, timeout_at};

use crate::raft::applied_log::AppliedLog;
use crate::shard::caller::Caller;
use crate::shard::data::ShardData;
use crate::shard::leader::Leader;
use crate::store::View;

const PIN_TIMEOUT: Duration = Duration::from_secs(10);
/// Enough to dial a copy that has just come back. One that is gone costs every shard this long.
const KEEP_ASKING_FOR: Duration = Duration::from_secs(1);
const ASK_AGAIN_AFTER: Duration = Duration::from_millis(50);

/// Another copy of the shard.
enum OtherCopy {
    Replica(String),
    Peer,
}

impl std::fmt::Display for OtherCopy {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(match self {
            Self::Replica(node) => node,
            Self::Peer => "the other datacenter",
        })
    }
}

/// The slots written since a log index. `None` stands for the shard's own rows.
struct Written {
    slots: BTreeSet<Option<Slot>>,
    /// Something may have changed any slot.
    anywhere: bool,
}

impl Written {
    fn since(applied: AppliedLog<'_>, index: u64) -> Result<Self, Damage> {
        let mut written =
            Self { slots: BTreeSet::new(), anywhere: applied.log.start() > index + 1 };
        for batch in applied.batches_from(index + 1) {
            for record in
                batch?.records().filter(|record| !matches!(record, Ok(r) if r.kind == Kind::Note))
            {
                let change = record?.fact()?.change;
                written.anywhere |=
                    change.slot().is_none() && !matches!(change, Change::Nothing | Change::Home(_));
                written.slots.insert(change.slot());
            }
        }
        Ok(written)
    }
}

/// The digests of a view's rows, and a recount of what is derived from them.
pub async fn audit(data: &ShardData, view: View) -> Result<(Digests, Recount), Failure> {
    data.host
        .read_blocking(move || Ok((Digests::of(&view)?, kidoku_model::export::recount(&view)?)))
        .await
}

pub struct Verifier<'a> {
    pub data: &'a ShardData,
    pub leader: &'a Leader,
}

impl Verifier<'_> {
    async fn ask(&self, copy: &OtherCopy, admin: Admin, patience: Duration) -> Option<Answer> {
        let began = Instant::now();
        let ask = async {
            loop {
                match self.call(copy, Call::Admin(admin.clone()), began + patience).await {
                    Err(Failure::Elsewhere(_) | Failure::Lost(_))
                        if began.elapsed() < KEEP_ASKING_FOR => {}
                    response => return response.ok(),
                }
                sleep(ASK_AGAIN_AFTER).await;
            }
        };
        timeout_at(began + patience, ask).await.ok()?
    }

    async fn call(&self, copy: &OtherCopy, call: Call, deadline: Instant) -> Response {
        match copy {
            OtherCopy::Peer => {
                let link = self.leader.peer.link().ok_or_else(|| self.leader.peer.down())?;
                link.call_when_up(call, deadline).await
            }
            OtherCopy::Replica(node) => {
                let (shard, patience) = (self.leader.shard, deadline - Instant::now());
                let request = Request { shard, patience: patience.into(), call };
                self.data.host.node_callers.to(node).call_node(&request).await
            }
        }
    }

    /// Pins a view of `copy` that is no older than `ours`, and waits until our log includes it.
    async fn pin_copy(&self, copy: &OtherCopy, ours: Moment, caller: Caller) -> Option<u64> {
        let index = if matches!(copy, OtherCopy::Peer) { 0 } else { ours.index };
        let pinned = self.ask(copy, Admin::Pin { index, after: ours.position }, PIN_TIMEOUT).await;
        let Some(Answer::Pinned { session, moment }) = pinned else { return None };
        let includes = |view: &View| view.state().position().includes(moment.position);
        self.data
            .view_when(caller.within(PIN_TIMEOUT).deadline, includes)
            .await
            .ok()
            .map(|_| session)
    }

    pub async fn verify(&self, caller: Caller) -> Result<Verified, Failure> {
        let ours = self.leader.reader.fresh_view(caller).await?;
        let (group, moment) = (self.leader.lease.group(), ours.moment());
        let others = self
            .leader
            .membership
            .members()
            .into_iter()
            .filter(|member| member.is_voter && member.id != group.id);
        let copies = others.map(|member| OtherCopy::Replica(member.node));
        let copies: Vec<_> =
            copies.chain(self.leader.peer.link().map(|_| OtherCopy::Peer)).collect();

        let sessions =
            join_all(copies.iter().map(|copy| self.pin_copy(copy, moment, caller))).await;
        let written = self
            .data
            .read_log(self.data.view(), move |log| Written::since(log, moment.index))
            .await?;
        let theirs = copies.iter().zip(sessions).map(async |(copy, session)| {
            self.ask(copy, Admin::Inspect { session: session? }, caller.time_left()).await
        });
        let (theirs, ours) = tokio::join!(join_all(theirs), audit(self.data, ours));

        let ((digests, recount), shard, leader) =
            (ours?, self.leader.shard, &self.data.host.settings.name);
        let (mut verified, mut skipped) = (Verified::default(), BTreeSet::new());
        let mut recounts = vec![(leader.clone(), recount)];
        for (copy, answer) in copies.iter().zip(theirs) {
            let Some(Answer::Inspected(their_digests, recount)) = answer else {
                verified.findings.push(format!(
                    "shard {shard}: {copy} is unreachable or far behind, and was not compared"
                ));
                continue;
            };
            let (busy, differing): (Vec<_>, Vec<_>) =
                (digests.differences(&their_digests).into_iter())
                    .partition(|slot| written.anywhere || written.slots.contains(slot));
            if !differing.is_empty() {
                let slots = differing.len();
                verified
                    .findings
                    .push(format!("shard {shard}: {copy} differs from {leader} in {slots} slots"));
            }
            skipped.extend(busy);
            recounts.push((copy.to_string(), recount));
        }
        for (copy, recount) in recounts {
            verified.copies += 1;
            verified.counters += recount.checked;
            verified.findings.extend(
                recount
                    .findings
                    .iter()
                    .map(|finding| format!("shard {shard} on {copy}: {finding}")),
            );
        }
        Ok(Verified { skipped_slots: skipped.len() as u64, ..verified })
    }
}
