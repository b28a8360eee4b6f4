//! Merging the shards' answers to a query that all of them have a part in.

use std::cmp::Reverse;

use kidoku_model::cart::CartQuery;
use kidoku_model::{Listing, Query, Refusal, Reply};

use crate::cluster::unexpected_answer;

/// Combines two shards' parts of the answer to `query`.
pub fn merge(query: &Query, ours: Reply, theirs: Reply) -> Result<Reply, Refusal> {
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
        _ => return Err(unexpected_answer()),
    })
}

/// The first `limit` rows of two lists together, in the order of `key`.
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
