//! CPU time to the nanosecond, from Linux's scheduler. A process's own total counts in hundredths of
//! a second, which is too coarse for short work.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, ensure};

/// For how many nanoseconds each thread of some processes has run.
pub struct ThreadTimes(BTreeMap<PathBuf, u64>);

impl ThreadTimes {
    pub fn of(processes: impl IntoIterator<Item = u32>) -> Result<Self> {
        let mut times = BTreeMap::new();
        for process in processes {
            let folder = format!("/proc/{process}/task");
            for thread in fs::read_dir(&folder).with_context(|| format!("cannot read {folder}"))? {
                let file = thread?.path().join("schedstat");
                // The thread may just have ended.
                let text = fs::read_to_string(&file).unwrap_or_default();
                if let Some(Ok(nanos)) = text.split(' ').next().map(str::parse) {
                    times.insert(file, nanos);
                }
            }
        }
        let is_counted = times.values().any(|nanos| *nanos > 0);
        ensure!(is_counted, "this kernel gives no CPU time in /proc/PID/task/TID/schedstat");
        Ok(Self(times))
    }

    /// Leaves out threads that have ended in between; a server's end only after seconds of idling.
    pub fn since(&self, earlier: &Self) -> Duration {
        let then = |thread| earlier.0.get(thread).copied().unwrap_or(0);
        let spent = self.0.iter().map(|(thread, now)| now.saturating_sub(then(thread)));
        Duration::from_nanos(spent.sum())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_thread_counts_in_full_and_one_that_ended_takes_nothing_away() {
        let times = |threads: [(&str, u64); 2]| {
            ThreadTimes(threads.map(|(thread, nanos)| (thread.into(), nanos)).into())
        };
        let (then, now) = (times([("ended", 900), ("old", 5)]), times([("old", 7), ("new", 40)]));
        assert_eq!(now.since(&then), Duration::from_nanos(42));
    }
}
