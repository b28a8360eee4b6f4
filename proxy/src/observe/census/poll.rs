//! Puts questions to all proxies at once, and keeps track of those that do not answer.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::time::Duration;

use futures_util::future::join_all;
use kidoku_model::codec::{FromBytes, ToBytes};
use kidoku_net::Role;
use tokio::time::timeout;

use super::{Census, Counted, Question};

const TIMEOUT: Duration = Duration::from_secs(1);

pub struct Poll<'a> {
    census: &'a Census,
    /// Those that have answered every question so far.
    others: Vec<String>,
    silent: Vec<String>,
}

impl<'a> Poll<'a> {
    /// A proxy to which there is no connection is silent from the start, so that one that is down
    /// costs no wait.
    pub fn new(census: &'a Census) -> Self {
        let (others, silent) = census.network.as_ref().map_or_else(Default::default, |(_, net)| {
            let all = [0, 1].into_iter().flat_map(|site| net.directory().names(Role::Proxy, site));
            all.filter(|name| *name != census.name).partition(|name| net.keep_connected(name))
        });
        Self { census, others, silent }
    }

    /// How many will be asked, this one among them.
    pub fn proxies(&self) -> usize {
        self.others.len() + 1
    }

    /// The answers, by proxy. One that gives none is not asked again.
    pub async fn ask<T: FromBytes>(&mut self, question: &Question) -> BTreeMap<String, T> {
        let (census, bytes) = (self.census, question.to_bytes());
        let calls = self.others.iter().map(async |name| {
            let caller = census.network.as_ref()?.0.to(name);
            let answer = timeout(TIMEOUT, caller.call(&bytes)).await.ok()?.ok()?;
            Some((name.clone(), T::from_bytes(&answer).ok()?))
        });
        let mut answers: BTreeMap<_, _> = join_all(calls).await.into_iter().flatten().collect();
        self.silent.extend(self.others.extract_if(.., |name| !answers.contains_key(name)));
        let ours = T::from_bytes(&census.answer(question));
        answers.extend(ours.map(|ours| (census.name.clone(), ours)));
        answers
    }

    /// For a question that is answered with counts: each key's total, highest first.
    pub async fn add_up<K: Hash + Ord>(&mut self, question: &Question) -> Vec<(K, u64)>
    where
        Vec<(K, u64)>: FromBytes,
    {
        let mut totals = HashMap::<K, u64>::new();
        for (key, count) in self.ask::<Vec<(K, u64)>>(question).await.into_values().flatten() {
            *totals.entry(key).or_default() += count;
        }
        let mut totals = Vec::from_iter(totals);
        totals.sort_unstable_by(|a, b| (b.1, &a.0).cmp(&(a.1, &b.0)));
        totals
    }

    pub fn finish<T>(mut self, sum: T) -> Counted<T> {
        self.silent.sort_unstable();
        Counted { sum, silent: self.silent }
    }
}
