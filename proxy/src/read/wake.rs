//! A user's changes, for which each shard gets a query of its own: its part of the device's cursor.

use std::collections::HashMap;

use futures_util::TryStreamExt;
use kidoku_model::chat::{UserCursor, Waking, WakingOptions};
use kidoku_model::{Query, Refusal, Reply};

use super::reader::Reader;
use crate::cluster::unexpected_answer;
use crate::http::{HttpReply, RequestOptions, Token};

pub async fn wake(
    reader: &Reader,
    cursor: UserCursor,
    wanted: &WakingOptions,
    options: &RequestOptions,
) -> Result<HttpReply, Refusal> {
    if !cursor.fits(reader.shards()) {
        return Err(Refusal::invalid("`since` is from a cluster with another number of shards"));
    }
    let (mut page, mut token) = next_page(reader, cursor, wanted, options).await?;
    let is_reset = page.is_none();
    if is_reset {
        (page, token) = next_page(reader, UserCursor::reset(), wanted, options).await?;
    }
    let body =
        reader.renderer().waking(&wanted.user, &page.ok_or_else(unexpected_answer)?, is_reset);
    Ok(Reader::gathered(body, token, options))
}

/// No page, if the cursor saw writes that have since been lost.
async fn next_page(
    reader: &Reader,
    cursor: UserCursor,
    wanted: &WakingOptions,
    options: &RequestOptions,
) -> Result<(Option<Waking>, Token), Refusal> {
    let queries = cursor.queries(reader.shards(), wanted);
    let in_turn: Vec<_> = queries.iter().map(|(shard, _)| *shard).collect();
    let mut queries: HashMap<_, _> = queries.into_iter().collect();
    let query_for = |shard| queries.remove(&shard).map(|query| Query::UserChanges(Box::new(query)));
    let (mut asks, mut answers, mut token) =
        (reader.ask_each(query_for, options), HashMap::new(), Token::default());
    while let Some((shard, reply, moment)) = asks.try_next().await? {
        let Reply::UserChanges(answer) = reply else { return Err(unexpected_answer()) };
        token.add(shard, moment.position);
        answers.insert(shard, *answer);
    }
    let answers: Option<_> = in_turn.iter().map(|shard| answers.remove(shard)).collect();
    Ok((
        cursor.advance(reader.shards(), wanted.limit, answers.ok_or_else(unexpected_answer)?),
        token,
    ))
}
