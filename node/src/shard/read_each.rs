//! Answers one call's reads of many shards.
//!
//! Each is answered just as if it had come alone, but for an inbox. Of that, a shard gives only as
//! many rows as can reach the page once this node's shards are merged.

use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kidoku_model::chat::{InboxQuery, InboxRow};
use kidoku_model::codec::ToBytes;
use kidoku_model::protocol::{Answer, Call, Failure, Moment, ShardAnswer, ShardRead};
use kidoku_model::{Listing, Query, Reply, share_of};

use super::caller::Caller;
use super::replicas::Replicas;

/// Room for an inbox's default page from each of 256 shards. Once the answers hold this much, the
/// other reads are dropped, and the caller makes them one by one.
const ANSWER_BYTES: usize = 8 << 20;

/// In the order of the reads.
type Answers = Vec<Option<ShardAnswer>>;

pub async fn read_each(replicas: &Replicas, reads: Vec<ShardRead>, caller: Caller) -> Answer {
    let mut answers = vec![None; reads.len()];
    let Some(inbox) = inbox_to_share(&reads) else {
        fill(&mut answers, replicas, reads.into_iter().enumerate(), caller).await;
        return Answer::Each(answers);
    };
    let share = InboxQuery { limit: share_of(inbox.limit, reads.len() as u16), ..inbox.clone() };
    let shares = reads.iter().map(|read| ShardRead { query: Query::Inbox(share.clone()), ..*read });
    fill(&mut answers, replicas, shares.enumerate(), caller).await;

    let short = short_of_the_page(&answers, inbox.limit);
    short.iter().for_each(|place| answers[*place] = None);
    let again = short.into_iter().map(|place| (place, reads[place].clone()));
    fill(&mut answers, replicas, again, caller).await;
    Answer::Each(answers)
}

/// The inbox that all of `reads` are for, if asking each shard for a share would halve the work.
fn inbox_to_share(reads: &[ShardRead]) -> Option<&InboxQuery> {
    let query = &reads.first()?.query;
    let Query::Inbox(inbox) = query else { return None };
    let is_worth_it = share_of(inbox.limit, reads.len().try_into().ok()?) <= inbox.limit / 2;
    (is_worth_it && reads.iter().all(|read| read.query == *query)).then_some(inbox)
}

/// The places of the shards whose next rows may be among the newest `limit` of all.
fn short_of_the_page(answers: &Answers, limit: u16) -> Vec<usize> {
    let pages = || answers.iter().enumerate().filter_map(|(at, answer)| Some((at, inbox(answer)?)));
    let mut keys = Vec::from_iter(pages().flat_map(|(_, page)| &page.rows).map(|row| &row.key));
    keys.sort_unstable_by(|a, b| b.cmp(a));
    let end = keys.get(usize::from(limit).saturating_sub(1));
    let falls_short = |page: &Listing<InboxRow>| {
        page.more && page.rows.last().zip(end).is_none_or(|(last, end)| last.key > **end)
    };
    pages().filter(|(_, page)| falls_short(page)).map(|(place, _)| place).collect()
}

fn inbox(answer: &Option<ShardAnswer>) -> Option<&Listing<InboxRow>> {
    match answer {
        Some((Ok(Reply::Inbox(page)), _)) => Some(page),
        _ => None,
    }
}

/// Makes `reads` all at once, so that their waits for a token or for the other datacenter overlap,
/// and puts each answer in its place.
async fn fill(
    answers: &mut Answers,
    replicas: &Replicas,
    reads: impl Iterator<Item = (usize, ShardRead)>,
    caller: Caller,
) {
    let mut reads: FuturesUnordered<_> = reads
        .map(|(place, read)| async move { (place, read_one(replicas, read, caller).await) })
        .collect();
    if reads.is_empty() {
        return;
    }
    let mut bytes: usize = answers.iter().map(size).sum();
    while bytes < ANSWER_BYTES
        && let Some((place, answer)) = reads.next().await
    {
        bytes += size(&answer);
        answers[place] = answer;
    }
}

fn size(answer: &Option<ShardAnswer>) -> usize {
    answer.as_ref().map_or(0, |(result, _)| result.to_bytes().len())
}

async fn read_one(replicas: &Replicas, read: ShardRead, caller: Caller) -> Option<ShardAnswer> {
    let ShardRead { shard, query, after, freshness } = read;
    match replicas.get(shard)?.call(shard, Call::Read { query, after, freshness }, caller).await {
        Ok(Answer::Read(result, moment)) => Some((result, moment)),
        Err(Failure::Refused(refusal)) => Some((Err(refusal), Moment::default())),
        _ => None,
    }
}
