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
            Reply::Inbox(first(a, b, query.limit, |row| Reverse(row.key.clone())).lighten())
        }
        (Query::Chats { limit, .. }, Reply::Chats(a), Reply::Chats(b)) => {
            Reply::Chats(first(a, b, *limit, |row| row.chat.place()).lighten())
        }
        (Query::Sent(query), Reply::SentMessages(a), Reply::SentMessages(b)) => {
            Reply::SentMessages(a.merge(b, query.limit))
        }
        (Query::Conflicts { limit, .. }, Reply::Conflicts(a), Reply::Conflicts(b)) => {
            Reply::Conflicts(first(a, b, *limit, |conflict| conflict.id).lighten())
        }
        (Query::Cart(CartQuery::Items { limit, .. }), Reply::Items(a), Reply::Items(b)) => {
            Reply::Items(first(a, b, *limit, |item| item.item.clone()).lighten())
        }
        (
            Query::Cart(CartQuery::Requests { limit, .. } | CartQuery::UserRequests { limit, .. }),
            Reply::Requests(a),
            Reply::Requests(b),
        ) => Reply::Requests(first(a, b, *limit, |request| (request.born, request.id)).lighten()),
        (Query::Cart(CartQuery::Cart { limit, .. }), Reply::Cart(a), Reply::Cart(b)) => {
            Reply::Cart(first(a, b, *limit, |line| (line.born, line.request)))
        }
        _ => return Err(unexpected_answer()),
    })
}

/// The first `limit` rows of two lists together, in the order of `key`. A list that has more may
/// have stopped short of `limit`, so nothing past its last row can be vouched for.
fn first<T, K: Ord>(
    mut a: Listing<T>,
    b: Listing<T>,
    limit: u16,
    key: impl Fn(&T) -> K,
) -> Listing<T> {
    let ends = [&a, &b].into_iter().filter_map(|list| list.rows.last().filter(|_| list.more));
    let end = ends.map(&key).min();
    a.rows.extend(b.rows);
    a.rows.sort_by_cached_key(&key);
    a.rows.truncate(a.rows.partition_point(|row| end.as_ref().is_none_or(|end| key(row) <= *end)));
    Listing::cut(a.rows, a.more || b.more, limit)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_merged_list_skips_nothing_that_a_short_part_left_out() {
        let short = Listing { rows: vec![1, 3], more: true };
        let whole = Listing { rows: vec![2, 9], more: false };
        assert_eq!(first(short, whole, 10, |n| *n), Listing { rows: vec![1, 2, 3], more: true });
    }
}
