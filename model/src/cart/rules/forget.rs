//! Finding the finished requests to forget. They are voided by birth, also when they arrive later,
//! so no tombstone has to outlive them. One that is still in use is stepped over.

use crate::cart::rows::{ForgottenRange, Place, Request, RequestVersions, born_within};
use crate::damage::Damage;
use crate::shard::{Policy, ShardState};
use crate::tables::{Order, Tables};
use crate::value::{Span, Stamp, Timestamp};

/// A request that ended within this part of `cart.keep` is waited for rather than stepped over.
/// Most do, and each would otherwise leave a hole for a while.
const SHORT_LIFE: u64 = 16;

#[derive(PartialEq, Eq)]
enum Verdict {
    Forget,
    StepOver,
    WaitFor,
}

/// A restock has no versions.
fn judge(versions: &RequestVersions, born: Stamp, cutoff: Stamp, keep: Span) -> Verdict {
    let changed = versions.0.iter().map(|request| request.stamp).fold(born, Stamp::max);
    if versions.current().is_some_and(Request::is_open) {
        Verdict::StepOver
    } else if changed <= cutoff {
        Verdict::Forget
    } else if changed.time() - born.time() <= Span(keep.0 / SHORT_LIFE) {
        Verdict::WaitFor
    } else {
        Verdict::StepOver
    }
}

/// Looks at a step of the requests born after `from`. Returns the ranges of those that ended more
/// than `cart.keep` ago and by `latest`, and where to go on, unless that was all.
pub(crate) fn forgettable(
    tables: &dyn Tables,
    policy: &Policy,
    now: Timestamp,
    from: Stamp,
    latest: Stamp,
) -> Result<(Vec<ForgottenRange>, Option<Stamp>), Damage> {
    let (keep, state) = (policy.carts.keep, ShardState::load(tables)?);
    let cutoff = Stamp::at(now - keep).min(latest);
    let from = from.max(state.watermark);
    let mut reached = ForgottenRange::around(tables, from)?.map_or(from, |range| range.through);
    let (mut found, mut looked_at) = (Vec::new(), 0);
    let mut ranges = ForgottenRange::above(tables, reached);
    // Each turn takes the stretch up to the next forgotten range, and so crosses no dead rows.
    let rest = 'stretches: loop {
        let next = ranges.next().transpose()?.filter(|range| range.after <= cutoff);
        let stretch = born_within(reached, next.map_or(cutoff, |range| range.after));
        let mut run = ForgottenRange { after: reached, through: reached };
        for row in tables.rows(stretch, Order::Ascending) {
            let Place { born, id } = Place::ending(&row?.0)?;
            if looked_at >= policy.step && born > reached {
                found.push(run);
                break 'stretches Some(reached);
            }
            (looked_at, reached) = (looked_at + 1, born);
            let versions = RequestVersions::load(tables, id)?;
            let verdict = judge(&versions, born, cutoff, keep);
            if verdict == Verdict::Forget {
                run.through = born;
                // Both versions of one id go together, or the one that lost would come back.
                let others =
                    versions.0.iter().filter(|it| it.born != born && it.can_be_forgotten());
                found.extend(others.map(|other| ForgottenRange::only(other.born)));
                continue;
            }
            // A restore into fewer shards can give two requests one birth.
            run.through = run.through.min(ForgottenRange::only(born).after);
            found.push(run);
            if verdict == Verdict::WaitFor {
                break 'stretches None;
            }
            run = ForgottenRange { after: born, through: born };
        }
        run.through = next.map_or(run.through, |range| range.after);
        found.push(run);
        let Some(next) = next else { break None };
        (looked_at, reached) = (looked_at + 1, next.through);
        if looked_at >= policy.step {
            break Some(reached);
        }
    };
    found.retain(|range| !range.is_empty());
    Ok((found, rest))
}
