//! Compares the copies of a shard while it is being written.
//!
//! Each copy pins a view at or past the leader's. The views then differ only by facts that the
//! leader's log holds from its own view on, so the slots of those facts are set aside and all
//! others must agree.

use std::collections::BTreeSet;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::audit::{Digests, Recount};
use kidoku_model::entry::Kind;
use kidoku_model::export::Export;
use kidoku_model::protocol::{Admin, Answer, Call, Failure, Moment, Request, Response, Verified};
use kidoku_model::{Change, Damage, Position, Refusal, Slot};
use tokio::time::timeout;

use super::sessions::Session;
use crate::shard::{Caller, Recent, Replica, Term};
use crate::store::View;

const PIN_PATIENCE: Duration = Duration::from_secs(10);

/// Another copy of the shard.
enum Copy {
    Replica(String),
    Peer,
}

impl std::fmt::Display for Copy {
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
    fn since(recent: Recent<'_>, index: u64) -> Result<Self, Damage> {
        let mut written =
            Self { slots: BTreeSet::new(), anywhere: recent.log.held().start > index + 1 };
        for batch in recent.batches_from(index + 1) {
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

impl Replica {
    pub(crate) async fn pin(&self, index: u64, after: Position, caller: Caller) -> Response {
        let reached =
            |view: &View| view.index() >= index && view.state().position().includes(after);
        let view = self.view_when(caller.deadline, reached).await;
        let view = view.map_err(|_| Refusal::unavailable("it is too far behind"))?;
        let moment = view.moment();
        Ok(Answer::Pinned {
            session: self.sessions.keep(Session { view, export: Export::default() })?,
            moment,
        })
    }

    pub(crate) async fn inspect(&self, session: u64) -> Response {
        let (digests, recount) = self.audit(self.sessions.take(session)?.view).await?;
        Ok(Answer::Inspected(digests, recount))
    }

    async fn audit(&self, view: View) -> Result<(Digests, Recount), Failure> {
        self.host.read(move || Ok((Digests::of(&view)?, Recount::of(&view)?))).await
    }

    async fn ask(
        &self,
        term: &Term,
        copy: &Copy,
        admin: Admin,
        patience: Duration,
    ) -> Option<Answer> {
        let call = Call::Admin(admin);
        let ask = async {
            match copy {
                Copy::Peer => term.link.as_ref()?.call(call, patience).await.ok(),
                Copy::Replica(node) => {
                    let request = Request { shard: self.shard, patience: patience.into(), call };
                    self.host.node_callers.to(node).call_node(&request).await.ok()
                }
            }
        };
        timeout(patience, ask).await.ok()?
    }

    /// Pins a view of `copy` that is no older than `ours`, and waits until our log includes it.
    async fn pin_copy(
        &self,
        term: &Term,
        copy: &Copy,
        ours: Moment,
        caller: Caller,
    ) -> Option<u64> {
        let index = if matches!(copy, Copy::Peer) { 0 } else { ours.index };
        let pinned =
            self.ask(term, copy, Admin::Pin { index, after: ours.position }, PIN_PATIENCE).await;
        let Some(Answer::Pinned { session, moment }) = pinned else { return None };
        let includes = |view: &View| view.state().position().includes(moment.position);
        self.view_when(caller.within(PIN_PATIENCE).deadline, includes).await.ok().map(|_| session)
    }

    pub(crate) async fn verify(&self, caller: Caller) -> Result<Verified, Failure> {
        let (term, ours) = (self.term()?, self.fresh_view(caller).await?);
        let (term, moment) = (&*term, ours.moment());
        let others =
            self.members().into_iter().filter(|member| member.is_voter && member.id != self.id);
        let copies = others.map(|member| Copy::Replica(member.seat.node));
        let copies: Vec<_> = copies.chain(term.link.as_ref().map(|_| Copy::Peer)).collect();

        let sessions =
            join_all(copies.iter().map(|copy| self.pin_copy(term, copy, moment, caller))).await;
        let (view, log) = (self.applier.store.view(), self.log.clone());
        let written = self
            .host
            .read(move || Written::since(Recent { view: &view, log: &log }, moment.index))
            .await?;
        let theirs = copies.iter().zip(sessions).map(async |(copy, session)| {
            self.ask(term, copy, Admin::Inspect { session: session? }, caller.patience()).await
        });
        let (theirs, ours) = tokio::join!(join_all(theirs), self.audit(ours));

        let ((digests, recount), shard, leader) = (ours?, self.shard, &self.host.settings.name);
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
