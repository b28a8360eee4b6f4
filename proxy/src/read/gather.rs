//! Queries that every shard has a part in. If one does not answer, the reply is an error, never a
//! short list. They are not cached, since any write to any shard might change them.

use std::cmp::Reverse;

use futures_util::future::try_join_all;
use http::StatusCode;
use kidoku_model::cart::CartQuery;
use kidoku_model::protocol::Freshness;
use kidoku_model::{Listing, Position, Query, Refusal, Reply};

use crate::Proxy;
use crate::cluster::unexpected;
use crate::http::options::{Consistency, Terms};
use crate::http::seal::Token;
use crate::http::{CacheResult, Served};

impl Proxy {
    pub(crate) async fn gather(&self, query: Query, terms: &Terms) -> Result<Served, Refusal> {
        let (reply, token) = self.ask_all(&query, terms).await?;
        let body = self.render(&reply, Some(&query), Position::default()).ok_or_else(unexpected)?;
        let cache = if terms.consistency == Consistency::Cached {
            CacheResult::Miss
        } else {
            CacheResult::Bypass
        };
        Ok(Served { token, cache: Some(cache), ..Served::json(StatusCode::OK, body) })
    }

    pub(crate) async fn ask_all(
        &self,
        query: &Query,
        terms: &Terms,
    ) -> Result<(Reply, Token), Refusal> {
        let asks = self.cluster.ids().map(|shard| {
            let freshness = match terms.consistency {
                Consistency::Cached => {
                    Freshness::Index(self.cluster.shard(shard).changes.need(None).version.index)
                }
                Consistency::Fresh => Freshness::Fresh,
                Consistency::Global => Freshness::Global,
            };
            self.ask(shard, query.clone(), terms.token.at(shard), freshness, terms.deadline)
        });
        let (mut merged, mut token) = (None, Token::default());
        for (shard, (reply, moment)) in self.cluster.ids().zip(try_join_all(asks).await?) {
            token.add(shard, moment.position);
            merged = Some(match merged {
                Some(merged) => merge(query, merged, reply)?,
                None => reply,
            });
        }
        Ok((merged.ok_or_else(unexpected)?, token))
    }
}

fn merge(query: &Query, ours: Reply, theirs: Reply) -> Result<Reply, Refusal> {
    Ok(match (query, ours, theirs) {
        (_, Reply::Badge(a), Reply::Badge(b)) => Reply::Badge(a + b),
        (_, Reply::Groups(a), Reply::Groups(b)) => Reply::Groups([a, b].concat()),
        (Query::Inbox(query), Reply::Inbox(a), Reply::Inbox(b)) => {
            Reply::Inbox(first(a, b, query.limit, |row| Reverse(row.key.clone())))
        }
        (Query::Conflicts { limit, .. }, Reply::Conflicts(a), Reply::Conflicts(b)) => {
            Reply::Conflicts(first(a, b, *limit, |conflict| conflict.id))
        }
        (Query::Cart(CartQuery::Items { limit, .. }), Reply::Items(a), Reply::Items(b)) => {
            Reply::Items(first(a, b, *limit, |item| item.item.clone()))
        }
        (
            Query::Cart(CartQuery::Requests { limit, .. }),
            Reply::Requests(a),
            Reply::Requests(b),
        ) => Reply::Requests(first(a, b, *limit, |request| (request.born, request.id))),
        (Query::Cart(CartQuery::Cart { limit, .. }), Reply::Cart(a), Reply::Cart(b)) => {
            Reply::Cart(first(a, b, *limit, |line| (line.born, line.request)))
        }
        _ => return Err(unexpected()),
    })
}

/// The first rows of two lists together.
fn first<T, K: Ord>(
    mut a: Listing<T>,
    b: Listing<T>,
    limit: u16,
    key: impl FnMut(&T) -> K,
) -> Listing<T> {
    a.rows.extend(b.rows);
    a.rows.sort_by_cached_key(key);
    Listing::cut(a.rows, a.more || b.more, limit)
}
