//! Works through a fixed list of jobs on several connections, for setting up and for checking.

use std::cell::RefCell;

use anyhow::Result;
use futures_util::future::try_join_all;

use super::progress;

/// Gives each job to the next free client, and stops at the first error. Results come in no
/// particular order. `title` names the progress bar; an empty one shows none.
pub async fn each<C, J, T>(
    title: &str,
    clients: &mut [C],
    jobs: impl ExactSizeIterator<Item = J>,
    work: impl AsyncFn(&mut C, J) -> Result<T>,
) -> Result<Vec<T>> {
    let bar = progress::bar(title, jobs.len() as u64);
    let jobs = RefCell::new(jobs);
    let next = || jobs.borrow_mut().next();
    let results = try_join_all(clients.iter_mut().map(async |client| {
        let mut results = Vec::new();
        while let Some(job) = next() {
            results.push(work(client, job).await?);
            bar.inc(1);
        }
        anyhow::Ok(results)
    }));
    Ok(results.await?.into_iter().flatten().collect())
}
