//! Answers one call's reads of many shards, each just as if it had come alone.

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kidoku_model::codec::ToBytes;
use kidoku_model::protocol::{Answer, Call, Failure, Moment, ShardAnswer, ShardRead};

use super::caller::Caller;
use super::replicas::Replicas;

/// Room for an inbox's default page from each of 256 shards. Once the answers hold this much, the
/// other reads are dropped, and the caller makes them one by one.
const ANSWER_BYTES: usize = 8 << 20;

pub async fn read_each(replicas: &Replicas, reads: Vec<ShardRead>, caller: Caller) -> Answer {
    let (mut answers, mut bytes) = (vec![None; reads.len()], 0);
    // All at once, so that their waits for a token or for the other datacenter overlap.
    let mut reads: FuturesUnordered<_> = (reads.into_iter().enumerate())
        .map(|(place, read)| async move { (place, read_one(replicas, read, caller).await) })
        .collect();
    while bytes < ANSWER_BYTES
        && let Some((place, answer)) = reads.next().await
    {
        bytes += answer.as_ref().map_or(0, |(result, _)| result.to_bytes().len());
        answers[place] = answer;
    }
    Answer::Each(answers)
}

async fn read_one(replicas: &Replicas, read: ShardRead, caller: Caller) -> Option<ShardAnswer> {
    let ShardRead { shard, query, after, freshness } = read;
    match replicas.get(shard)?.call(Call::Read { query, after, freshness }, caller).await {
        Ok(Answer::Read(result, moment)) => Some((result, moment)),
        Err(Failure::Refused(refusal)) => Some((Err(refusal), Moment::default())),
        _ => None,
    }
}
