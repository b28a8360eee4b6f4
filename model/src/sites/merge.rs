//! Applying facts that were decided elsewhere.

use super::link::change_link;
use super::void::yield_to;
use crate::cart;
use crate::chat::Arrival;
use crate::damage::Damage;
use crate::engine::{Change, Decider, Kind, Records, begin_follow_ups, hear_of_erasure};
use crate::error::{Error, Refusal};

/// Applies facts decided elsewhere, and emits our own where they collide with what is here.
pub(crate) fn apply_remote(
    decider: &mut Decider<'_>,
    kind: Kind,
    records: &Records,
) -> Result<(), Error> {
    let facts: Vec<_> = records
        .iter()
        .map(|record| record.and_then(|record| Ok((record, record.fact()?))))
        .collect::<Result<_, Damage>>()
        .map_err(|damage| Refusal::invalid(damage.to_string()))?;
    let mut stock_news = cart::StockNews::default();
    for (record, fact) in facts {
        let (mut arrival, mut erased) = (None, None);
        match &fact.change {
            Change::Chat(chat, change) => {
                arrival = Arrival::of(decider, chat, change, kind != Kind::Imported)?
            }
            Change::Erased(user, _) => erased = Some(user.clone()),
            Change::Cart(change) => {
                stock_news.hear(decider, change)?;
                cart::detect_conflict(decider, change)?;
            }
            Change::Granted(grant) => yield_to(decider, *grant)?,
            Change::ExportStart { held, seen_in_exports } => change_link(decider, |link| {
                link.seen_in_exports = link.seen_in_exports.join(*held);
                // What the peer saw in exports came from here, so it is news only after a loss.
                if link.wants_reseed {
                    link.seen_in_exports = link.seen_in_exports.join(*seen_in_exports);
                }
            })?,
            _ => {}
        }
        decider.adopt(kind, record, fact)?;
        if let Some(user) = erased {
            hear_of_erasure(decider, &user, None)?;
        }
        if let Some(arrival) = arrival {
            arrival.settle(decider)?;
        }
    }
    stock_news.correct(decider)?;
    Ok(begin_follow_ups(decider)?)
}
