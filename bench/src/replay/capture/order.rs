//! Keeps cause before effect at any speed.
//!
//! A call waits for the calls about the same subject that had been answered when it began in the
//! capture. Calls that overlapped there may overlap again.

use std::collections::HashMap;

use percent_encoding::percent_decode_str;
use tokio::sync::watch;

use super::file::Captured;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Subject {
    Chat(String),
    /// One subject, since a claim may take a request for any item.
    Carts,
    /// Every call is one of these, and an erasure waits for them.
    Calls,
    /// Every call waits for these, since an erasure may touch any chat.
    Erasures,
}

impl Subject {
    pub fn of(path: &str) -> Option<Self> {
        let mut segments = path.split('?').next()?.split('/').skip(2);
        match segments.next()? {
            "chats" => {
                let name = percent_decode_str(segments.next()?).decode_utf8_lossy();
                Some(Self::Chat(
                    match name.strip_prefix("dm:").and_then(|two| two.split_once(',')) {
                        Some((one, other)) if other < one => format!("dm:{other},{one}"),
                        _ => name.into_owned(),
                    },
                ))
            }
            "items" | "cart" | "orders" => Some(Self::Carts),
            _ => None,
        }
    }
}

/// The subjects that a call belongs to, and those that it waits for.
fn subjects(call: &Captured) -> [Vec<Subject>; 2] {
    let mut own: Vec<_> = call.parts().filter_map(|(path, _)| Subject::of(path)).collect();
    own.sort();
    own.dedup();
    let erases =
        call.parts().any(|(path, method)| method == "DELETE" && path.starts_with("/v1/users/"));
    let [mut joins, mut awaits] = [own.clone(), own];
    joins.push(Subject::Calls);
    awaits.push(Subject::Erasures);
    if erases {
        joins.push(Subject::Erasures);
        awaits.push(Subject::Calls);
    }
    [joins, awaits]
}

/// One subject's calls, by when they ended in the capture.
struct Queue {
    /// Each is its end and its line.
    calls: Vec<(u64, usize)>,
    progress: watch::Sender<Progress>,
}

struct Progress {
    is_done: Vec<bool>,
    /// All before this one are done.
    next: usize,
}

pub struct Order(HashMap<Subject, Queue>);

impl Order {
    pub fn new(calls: &[Captured]) -> Self {
        let mut by_subject = HashMap::<_, Vec<_>>::new();
        for call in calls {
            let [joins, _] = subjects(call);
            for subject in joins {
                by_subject.entry(subject).or_default().push((call.end(), call.line));
            }
        }
        let queues = by_subject.into_iter().map(|(subject, mut calls)| {
            calls.sort_unstable();
            let progress = Progress { is_done: vec![false; calls.len()], next: 0 };
            (subject, Queue { calls, progress: watch::Sender::new(progress) })
        });
        Self(queues.collect())
    }

    /// Runs `work` when it is this call's turn. What it waits for began earlier, so calls that are
    /// started in order cannot wait for each other.
    pub async fn in_turn<T>(&self, call: &Captured, work: impl Future<Output = T>) -> T {
        let [joins, awaits] = subjects(call);
        for queue in awaits.iter().filter_map(|subject| self.0.get(subject)) {
            let earlier = queue.calls.partition_point(|(end, _)| *end <= call.at);
            queue.progress.subscribe().wait_for(|progress| progress.next >= earlier).await.ok();
        }
        let result = work.await;
        for queue in joins.iter().filter_map(|subject| self.0.get(subject)) {
            let place = queue.calls.partition_point(|other| *other < (call.end(), call.line));
            queue.progress.send_if_modified(|Progress { is_done, next }| {
                is_done[place] = true;
                let newly = is_done[*next..].iter().take_while(|is_done| **is_done).count();
                *next += newly;
                newly > 0
            });
        }
        result
    }
}
