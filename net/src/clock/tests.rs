//! Clusters of keepers, with clocks that the tests set and a stopwatch that they move.

use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use kidoku_model::{Span, Timestamp};

use super::Clock;
use super::keeper::{FOLLOW_JUMP_AFTER, Keeper, PRESUME_AFTER, Verdict};
use super::vote::{Finding, MaxSkew, Quorum, Vote};

const MAX_SKEW: MaxSkew = MaxSkew(Span::seconds(5));
const HOUR: i64 = 3_600;
const DAY: i64 = 24 * HOUR;

struct Process {
    datacenter: usize,
    /// How many seconds its clock is ahead of the true time; `None` while it is stopped.
    ahead: Option<i64>,
    keeper: Keeper,
}

struct Cluster {
    processes: Vec<Process>,
    stopwatch: Span,
    is_link_up: bool,
}

impl Cluster {
    /// For each datacenter, how far ahead each clock starts.
    fn start(datacenters: &[&[i64]]) -> Self {
        let processes = datacenters.iter().enumerate().flat_map(|(datacenter, clocks)| {
            let process = move |&ahead| Process {
                datacenter,
                ahead: Some(ahead),
                keeper: Keeper::new(MAX_SKEW),
            };
            clocks.iter().map(process)
        });
        Self { processes: processes.collect(), stopwatch: Span::ZERO, is_link_up: true }
    }

    /// One whose clocks are right, and have been compared.
    fn running(datacenters: &[&[i64]]) -> Self {
        let mut cluster = Self::start(datacenters);
        cluster.assert_settled_at(0);
        cluster
    }

    fn set(&mut self, processes: impl IntoIterator<Item = usize>, ahead: i64) {
        processes.into_iter().for_each(|at| self.processes[at].ahead = Some(ahead));
    }

    fn restart(&mut self, processes: impl IntoIterator<Item = usize>, ahead: i64) {
        for at in processes {
            self.set([at], ahead);
            self.processes[at].keeper = Keeper::new(MAX_SKEW);
        }
    }

    fn judge(&mut self, at: usize) -> Option<Verdict> {
        let epoch = |process: &Process| Some(Timestamp(process.ahead? * 1_000_000));
        let (own, home) = (epoch(&self.processes[at])?, self.processes[at].datacenter);
        let others = self.processes.iter().enumerate().filter_map(|(other, process)| {
            let (epoch, is_local) = (epoch(process)?, process.datacenter == home);
            let vote = Vote { epoch, standing: process.keeper.standing(epoch), is_local };
            (other != at && (is_local || self.is_link_up)).then_some(vote)
        });
        let others: Vec<_> = others.collect();
        let quorum = match self.processes.iter().all(|process| process.datacenter == home) {
            true => Quorum::MostOf(self.processes.len()),
            false => Quorum::BothDatacenters,
        };
        Some(self.processes[at].keeper.judge(self.stopwatch, own, others, quorum))
    }

    /// Each running process judges once: how far ahead it then goes, and what it found.
    fn round(&mut self) -> Vec<(i64, Finding)> {
        let verdicts = (0..self.processes.len()).filter_map(|at| self.judge(at));
        verdicts.map(|verdict| (verdict.epoch.0 / 1_000_000, verdict.finding)).collect()
    }

    fn pass(&mut self, span: Span) {
        self.round();
        self.stopwatch.0 += span.0;
    }

    /// In every one of a few rounds, so not even for a moment does a process go by another time.
    #[track_caller]
    fn assert_all(&mut self, ahead: i64, finding: Finding) {
        for _ in 0..3 {
            let round = self.round();
            assert_eq!(round, vec![(ahead, finding); round.len()]);
        }
    }

    #[track_caller]
    fn assert_settled_at(&mut self, ahead: i64) {
        self.assert_all(ahead, Finding::Settled);
    }
}

#[test]
fn clocks_within_the_skew_each_keep_their_own_time() {
    let round = Cluster::start(&[&[0, 2], &[-1, 1]]).round();
    assert_eq!(round, [0, 2, -1, 1].map(|ahead| (ahead, Finding::Settled)));
}

#[test]
fn a_clock_that_is_wrong_from_the_start_is_outvoted() {
    for wrong in [30, 40 * DAY, -HOUR] {
        Cluster::start(&[&[wrong, 0, 0]]).assert_settled_at(0);
        Cluster::start(&[&[0, 0], &[wrong, 0]]).assert_settled_at(0);
    }
}

#[test]
fn a_clock_that_jumps_or_restarts_wrong_loses_even_to_one_other() {
    for wrong in [8 * DAY, -HOUR] {
        let mut cluster = Cluster::running(&[&[0, 0]]);
        cluster.set([0], wrong);
        cluster.assert_settled_at(0);
        cluster.restart([0], wrong);
        cluster.assert_settled_at(0);
    }
}

#[test]
fn the_datacenter_that_left_the_agreed_time_goes_by_the_other() {
    let mut cluster = Cluster::running(&[&[0], &[0, 0, 0]]);
    cluster.set(1..4, 40 * DAY);
    cluster.assert_settled_at(0);
    cluster.restart(1..4, 40 * DAY);
    cluster.assert_settled_at(0);
}

#[test]
fn a_doubted_datacenter_does_not_return_to_its_clocks_when_the_link_fails() {
    let mut cluster = Cluster::running(&[&[0, 0], &[0, 0]]);
    cluster.restart(2..4, 40 * DAY);
    cluster.assert_settled_at(0);
    cluster.is_link_up = false;
    cluster.pass(PRESUME_AFTER);
    let (settled, disputed) = ((0, Finding::Settled), (0, Finding::Disputed));
    assert_eq!(cluster.round(), [settled, settled, disputed, disputed]);
}

#[test]
fn datacenters_that_never_agreed_delete_nothing_until_one_is_set_right() {
    let mut cluster = Cluster::start(&[&[0], &[2 * HOUR]]);
    cluster.pass(PRESUME_AFTER);
    assert_eq!(cluster.round(), [(0, Finding::Disputed), (2 * HOUR, Finding::Disputed)]);
    cluster.is_link_up = false;
    assert_eq!(cluster.round(), [(0, Finding::Unopposed), (2 * HOUR, Finding::Unopposed)]);
    cluster.is_link_up = true;
    cluster.set([1], 0);
    cluster.assert_settled_at(0);
}

#[test]
fn a_datacenter_that_starts_alone_deletes_after_an_hour_but_overrules_nobody() {
    let mut cluster = Cluster::start(&[&[DAY, DAY], &[0]]);
    cluster.processes[2].ahead = None;
    cluster.assert_all(DAY, Finding::Unopposed);
    cluster.pass(PRESUME_AFTER);
    cluster.assert_settled_at(DAY);
    cluster.restart([2], 0);
    assert_eq!(cluster.round(), [DAY, DAY, 0].map(|ahead| (ahead, Finding::Disputed)));
}

#[test]
fn a_confirmed_time_outlasts_the_loss_of_the_other_datacenter() {
    let mut cluster = Cluster::running(&[&[0, 0], &[0]]);
    cluster.processes[2].ahead = None;
    cluster.restart([0], 0);
    cluster.assert_settled_at(0);
}

#[test]
fn a_lone_machine_starts_after_a_month_switched_off() {
    for processes in [&[0][..], &[0, 0]] {
        let mut cluster = Cluster::running(&[processes]);
        cluster.restart(0..processes.len(), 30 * DAY);
        cluster.assert_settled_at(30 * DAY);
    }
}

#[test]
fn a_brief_jump_of_every_clock_is_ignored() {
    let mut cluster = Cluster::running(&[&[0, 0], &[0, 0]]);
    cluster.set(0..4, 8 * DAY);
    cluster.pass(Span::seconds(3));
    cluster.assert_all(0, Finding::Jumped);
    cluster.set(0..4, 0);
    cluster.assert_settled_at(0);
}

#[test]
fn a_lasting_jump_of_every_clock_is_followed_and_much_later_deleted_by() {
    let mut cluster = Cluster::running(&[&[0, 0]]);
    cluster.set(0..2, DAY);
    cluster.pass(FOLLOW_JUMP_AFTER);
    cluster.assert_all(DAY, Finding::Jumped);
    cluster.pass(PRESUME_AFTER);
    cluster.assert_settled_at(DAY);
}

#[test]
fn a_jump_does_not_show_in_the_time_before_it_is_judged() {
    static WALL: AtomicI64 = AtomicI64::new(0);
    let clock = Clock::with_wall("node", Duration::from_secs(600), || WALL.load(Relaxed));
    assert!(!clock.is_doubted() && clock.settled_now().is_none());
    for jump in [8 * DAY, -8 * DAY] {
        WALL.store(jump * 1_000_000, Relaxed);
        assert!(clock.is_doubted());
        assert!((0..HOUR).contains(&(clock.now().0 / 1_000_000)));
    }
}
