//! Answers the datacenters' calls, and lets no reply leave before all that it shows is on disk.
//!
//! Changes that arrive during one save share the next.

use kidoku_model::sites::sync::{Records, Witness, WitnessCall, WitnessReply};
use kidoku_model::{Origin, Span, Timestamp};
use parking_lot::Mutex;
use tokio::sync::watch;
use tokio::time::Instant;

pub(super) struct Keeper {
    /// The witness's time counts from here.
    began: Instant,
    witness: Mutex<Witness>,
    /// How many writes have been accepted. It changes only while `witness` is locked.
    accepted: watch::Sender<u64>,
    /// How many of them are on disk.
    saved: watch::Sender<u64>,
}

impl Keeper {
    /// `records` are on disk.
    pub fn new(records: Records) -> Self {
        Self {
            began: Instant::now(),
            witness: Mutex::new(Witness::new(records, Timestamp::default())),
            accepted: watch::Sender::new(0),
            saved: watch::Sender::new(0),
        }
    }

    /// It waits for other shards' writes too, so that a witness whose disk hangs is seen to be down.
    pub async fn answer(&self, from: Origin, call: &WitnessCall) -> Option<WitnessReply> {
        let (reply, accepted) = {
            let mut witness = self.witness.lock();
            let now = Timestamp::default() + Span::from(self.began.elapsed());
            let reply = witness.answer(from, call, now)?;
            if reply.was_written {
                self.accepted.send_modify(|accepted| *accepted += 1);
            }
            (reply, *self.accepted.borrow())
        };
        self.saved.subscribe().wait_for(|saved| *saved >= accepted).await.ok()?;
        Some(reply)
    }

    /// Returns only if a save fails. No reply leaves after that.
    pub async fn keep_saving<E, F>(&self, save: impl Fn(Records) -> F) -> E
    where
        F: Future<Output = Result<(), E>>,
    {
        let mut changes = self.accepted.subscribe();
        loop {
            let saved = *self.saved.borrow();
            changes.wait_for(|accepted| *accepted > saved).await.ok();
            let (records, accepted) = {
                let witness = self.witness.lock();
                (witness.records(), *self.accepted.borrow())
            };
            if let Err(error) = save(records).await {
                return error;
            }
            self.saved.send_replace(accepted);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;
    use std::pin::pin;

    use futures_util::FutureExt;
    use futures_util::future::join_all;
    use kidoku_model::ShardId;
    use kidoku_model::sites::sync::{Holders, Record};
    use tokio::sync::Semaphore;

    use super::*;

    fn keeper() -> Keeper {
        Keeper::new(ShardId::all_initial(256).map(|shard| (shard, Record::default())).collect())
    }

    fn call(shard: u16, holders: Option<Holders>) -> WitnessCall {
        WitnessCall {
            shard: ShardId::initial(shard, 256),
            claim: Some(Default::default()),
            write: holders.map(|holders| Record { holders, ..Record::default() }),
            patience: Span::seconds(5),
        }
    }

    #[tokio::test]
    async fn writes_that_arrive_during_a_save_share_the_next_and_wait_for_it() {
        let keeper = keeper();
        let (disk, saves) = (Semaphore::new(0), RefCell::new(Vec::new()));
        let mut saving = pin!(keeper.keep_saving(async |records| {
            disk.acquire().await.unwrap().forget();
            saves.borrow_mut().push(records.iter().filter(|it| it.1.version > 0).count());
            Ok::<_, ()>(())
        }));
        let keeper = &keeper;
        let ask = |shard, holders| async move {
            keeper.answer(Origin::First, &call(shard, holders)).await.unwrap()
        };
        let mut first = pin!(ask(0, Some(Holders::Both)));
        assert!((&mut first).now_or_never().is_none() && (&mut saving).now_or_never().is_none());
        let mut rest = pin!(
            async {
                // A plain read and a refused write would show shard 1's new record too.
                let writes = (1..256).map(|shard| ask(shard, Some(Holders::Both)));
                let others = [ask(1, None), ask(1, Some(Holders::Unknown))];
                let mut asks: Vec<_> = writes.chain(others).map(Box::pin).collect();
                assert!(asks.iter_mut().all(|ask| ask.now_or_never().is_none()));
                disk.add_permits(1);
                assert!(first.await.was_written);
                assert!(asks.iter_mut().all(|ask| ask.now_or_never().is_none()));
                disk.add_permits(1);
                join_all(asks).await
            }
            .map(|replies| replies.iter().filter(|reply| reply.was_written).count())
        );
        let written = tokio::select! {
            written = tokio::task::unconstrained(&mut rest) => written,
            () = saving => panic!("a save failed"),
        };
        assert_eq!((written, saves.take()), (255, vec![1, 256]));
    }

    #[tokio::test]
    async fn after_a_failed_save_nothing_is_answered() {
        let keeper = keeper();
        let (write, read) = (call(0, Some(Holders::Both)), call(1, None));
        let mut written = pin!(keeper.answer(Origin::First, &write));
        assert!((&mut written).now_or_never().is_none());
        assert_eq!(keeper.keep_saving(async |_| Err("no space")).await, "no space");
        assert!(written.now_or_never().is_none());
        assert!(keeper.answer(Origin::Second, &read).now_or_never().is_none());
    }
}
