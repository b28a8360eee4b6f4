//! A user's changes, for which each shard gets a query of its own: its part of the device's cursor.

use std::collections::HashMap;
use std::time::Duration;

use futures_util::TryStreamExt;
use kidoku_model::chat::{UserCursor, Waking, WakingOptions};
use kidoku_model::{Query, Refusal, Reply, ShardId};
use tokio::time::{Instant, sleep};

use super::reader::Reader;
use crate::cluster::{Cluster, across_splits, unexpected_answer};
use crate::http::{HttpReply, RequestOptions, Token};

/// How long this proxy is given to hear of a split that a cursor knows of.
const SPLIT_NOTICED_WITHIN: Duration = Duration::from_secs(1);
const LOOK_EVERY: Duration = Duration::from_millis(20);

pub async fn wake(
    reader: &Reader,
    cursor: UserCursor,
    wanted: &WakingOptions,
    options: &RequestOptions,
) -> Result<HttpReply, Refusal> {
    let (mut page, mut token) =
        across_splits(|| next_page(reader, &cursor, wanted, options)).await?;
    let is_reset = page.is_none();
    if is_reset {
        let cursor = UserCursor::reset();
        (page, token) = across_splits(|| next_page(reader, &cursor, wanted, options)).await?;
    }
    let body =
        reader.renderer().waking(&wanted.user, &page.ok_or_else(unexpected_answer)?, is_reset);
    Ok(Reader::gathered(body, token, options))
}

async fn fit(cluster: &Cluster, cursor: &UserCursor) -> Option<(UserCursor, Vec<ShardId>)> {
    let began = Instant::now();
    loop {
        let shards = Vec::from_iter(cluster.ids());
        match cursor.clone().fit(&shards) {
            Some(cursor) => return Some((cursor, shards)),
            None if began.elapsed() >= SPLIT_NOTICED_WITHIN.min(cluster.timeout / 2) => {
                return None;
            }
            None => sleep(LOOK_EVERY).await,
        }
    }
}

/// No page, if the cursor saw writes that have since been lost, or splits that have not reached here.
async fn next_page(
    reader: &Reader,
    cursor: &UserCursor,
    wanted: &WakingOptions,
    options: &RequestOptions,
) -> Result<(Option<Waking>, Token), Refusal> {
    let Some((cursor, shards)) = fit(reader.cluster(), cursor).await else {
        return Ok(Default::default());
    };
    let (in_turn, queries): (Vec<_>, Vec<_>) = (cursor.queries(&shards, wanted).into_iter())
        .map(|(shard, query)| (shard, (shard, Query::UserChanges(Box::new(query)))))
        .unzip();
    let (mut asks, mut answers, mut token) =
        (reader.ask_each(queries, options), HashMap::new(), Token::default());
    while let Some((shard, reply, moment)) = asks.try_next().await? {
        let Reply::UserChanges(answer) = reply else { return Err(unexpected_answer()) };
        token.add(shard, moment.position);
        answers.insert(shard, *answer);
    }
    let answers: Option<_> = in_turn.iter().map(|shard| answers.remove(shard)).collect();
    Ok((cursor.advance(&shards, wanted.limit, answers.ok_or_else(unexpected_answer)?), token))
}
