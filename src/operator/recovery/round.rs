//! One round of a follower's reads, in which every shard is asked for its log.

use std::collections::VecDeque;
use std::path::Path;

use anyhow::{Result, bail};
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;
use kidoku_model::Timestamp;
use kidoku_model::follow::{Content, Reading};

use super::reader::{Reader, Setback};
use super::series::Series;

const CALLS_AT_ONCE: usize = 16;

#[derive(Default)]
pub struct Round {
    /// Whether a shard had more log than one reply holds.
    pub is_behind: bool,
    /// Why a shard could not be read.
    pub setback: Option<String>,
    /// Why the series cannot go on.
    pub gap: Option<String>,
}

/// A shard with no leader takes seconds to fail. Those that are behind are read on meanwhile, or a
/// long outage of one would let the log of the others run away.
pub async fn read(
    reader: &Reader,
    series: &mut Series,
    folder: &Path,
    saved: Option<Timestamp>,
) -> Result<Round> {
    let mut unread: VecDeque<_> = series.cursors.all().into_iter().map(|it| (it, true)).collect();
    let (mut unanswered, mut calls) = (unread.len(), FuturesUnordered::new());
    let (clock, mut round) = (series.clock, Round::default());
    loop {
        while calls.len() < CALLS_AT_ONCE
            && let Some((cursor, is_first)) = unread.pop_front()
        {
            let read = reader.log(cursor.slots[0], cursor.position, saved);
            calls.push(async move { (cursor, is_first, read.await) });
        }
        let Some((cursor, is_first, read)) = calls.next().await else { break };
        unanswered -= usize::from(is_first);
        match read? {
            Err(Setback(detail)) => round.setback = Some(detail),
            Ok(Reading { slots: [first, last], .. })
                if first < cursor.slots[0] || last > cursor.slots[1] =>
            {
                round.gap = Some("the datacenter has fewer shards than it had".to_owned());
            }
            Ok(Reading { content: Content::Log(Err(gap)), .. }) => {
                round.gap = Some(gap.to_string())
            }
            Ok(Reading { source, slots, content: Content::Log(Ok(run)) }) => {
                series.source = source;
                series.keep(folder, slots, &run)?;
                let (moved, rest) = series.cursors.advance(cursor, slots[1], &run);
                unanswered += usize::from(rest.is_some());
                unread.extend(rest.map(|rest| (rest, true)));
                round.is_behind |= !run.is_last;
                if !run.is_last && unanswered > 0 && !series.is_draft_full() {
                    unread.push_back((moved, false));
                }
            }
            Ok(_) => bail!("the proxy sent no log"),
        }
    }
    if let Round { is_behind: false, setback: None, gap: None } = round {
        // That stamp was made before this round began.
        series.cursors.cover(clock);
    }
    Ok(round)
}
