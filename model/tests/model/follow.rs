//! A base and the log after it give the state at any moment, or the gap between them is noticed.

use kidoku_model::chat::{ChatCommand, Draft};
use kidoku_model::follow::{Gap, Portion, Rewind, Run, Selected, Vantage};
use kidoku_model::sites::{self, RestoreStep};
use kidoku_model::{Change, Command, Entry, Kind, Position, Records, Span, Timestamp};

use crate::chat::calls::{draft, newest};
use crate::site::Site;

fn read_from(site: &Site, log: &[Entry], after: Position) -> Result<Run, Gap> {
    let entries = log.iter().skip_while(|entry| after.includes(entry.position())).cloned().map(Ok);
    let (origin, now) = (site.policy.origin, site.now);
    let vantage = Vantage { origin, now, is_time_settled: true, is_caught_up: false };
    Run::read(&site.tables, entries, after, vantage).unwrap()
}

fn gap(site: &Site, after: Position) -> Option<Gap> {
    read_from(site, &site.log, after).err()
}

/// What a follower has saved of one shard.
pub struct Followed {
    portions: Vec<Portion>,
    position: Position,
}

impl Followed {
    pub fn from_base(site: &Site) -> Self {
        let portions = site.export().into_iter().map(|facts| Portion { slots: [0, 4_095], facts });
        Self { portions: portions.collect(), position: site.state().position() }
    }

    pub fn catch_up(&mut self, site: &Site) {
        while self.position != site.state().position() {
            let Run { facts, through, .. } = read_from(site, &site.log, self.position).unwrap();
            self.portions.push(Portion { slots: [0, 4_095], facts });
            self.position = through;
        }
    }

    /// A shard that has been sent all of a restore but its last step.
    pub fn replay(&self, until: Timestamp) -> Site {
        let (mut site, mut rewind) = (Site { now: until, ..Site::alone(2) }, Rewind::to(until));
        self.portions.iter().for_each(|portion| rewind.survey(portion).unwrap());
        step(&mut site, &RestoreStep::Begin);
        for portion in &self.portions {
            let Selected { settled, late } = rewind.select(portion).unwrap();
            step(&mut site, &RestoreStep::Replay(as_a_proxy_passes_on(&settled)));
            step(&mut site, &RestoreStep::Import(as_a_proxy_passes_on(&late)));
        }
        site
    }

    pub fn restore(&self, until: Timestamp) -> Site {
        let mut site = self.replay(until);
        step(&mut site, &RestoreStep::Finish);
        site.finish_chores();
        site
    }
}

fn step(site: &mut Site, step: &RestoreStep) {
    site.batch(|decider| sites::restore(decider, 7, step)).unwrap();
}

fn as_a_proxy_passes_on(facts: &Records) -> Records {
    let mut passed = Records::default();
    for record in facts.iter().map(Result::unwrap) {
        let change = record.fact().unwrap().change;
        if change.slot().is_some() || matches!(change, Change::Nothing | Change::Home(_)) {
            passed.copy(Kind::Imported, record);
        }
    }
    passed
}

fn send(site: &mut Site, key: &str) {
    site.now = site.now + Span::seconds(1);
    let draft = Draft { key: Some(key.parse().unwrap()), ..draft("a", None) };
    site.run(&Command::Chat("dm:a,b".parse().unwrap(), ChatCommand::Send(draft))).unwrap();
}

#[test]
fn a_twin_that_was_written_by_the_moment_but_arrived_later_shows_once() {
    let [mut here, mut there] = Site::pair(2);
    let mut followed = Followed::from_base(&here);
    send(&mut there, "retried");
    send(&mut there, "only there");
    send(&mut here, "retried");
    let moment = there.now;
    here.now = moment + Span::seconds(5);
    send(&mut here, "too late");
    here.receive(&there.log);
    followed.catch_up(&here);
    let page = followed.restore(moment).page("dm:a,b", newest(9)).unwrap();
    let keys = page.messages.iter().map(|message| message.key.as_ref().unwrap().to_string());
    assert_eq!(keys.collect::<Vec<_>>(), ["retried", "only there"]);
}

#[test]
fn a_log_that_no_longer_reaches_back_to_the_follower_is_a_gap() {
    let mut site = Site::alone(2);
    send(&mut site, "saved");
    let position = site.state().position();
    send(&mut site, "trimmed");
    send(&mut site, "kept");
    assert_eq!(read_from(&site, &site.log[1..], position).unwrap().facts.iter().count(), 2);
    assert_eq!(read_from(&site, &site.log[2..], position).err(), Some(Gap::Trimmed));
    assert_eq!(read_from(&site, &[], position).err(), Some(Gap::Trimmed));
}

#[test]
fn an_old_copy_is_a_gap_also_once_new_writes_have_passed_the_follower() {
    let (mut site, mut copy) = (Site::alone(2), Site::alone(2));
    send(&mut site, "in the copy");
    copy.replay(&site.log);
    copy.log.clone_from(&site.log);
    send(&mut site, "lost");
    let position = site.state().position();
    assert_eq!(gap(&copy, position), Some(Gap::Diverged));
    copy.now = site.now;
    send(&mut copy, "new");
    assert_eq!((gap(&copy, position), gap(&site, position)), (Some(Gap::Diverged), None));
}

#[test]
fn a_reseed_is_a_gap_and_a_move_to_the_other_datacenter_is_not() {
    let [mut here, mut there] = Site::pair(2);
    send(&mut here, "saved");
    let position = here.state().position();
    send(&mut here, "next");
    there.receive(&here.log);
    assert_eq!(read_from(&there, &there.log, position).unwrap().facts.iter().count(), 1);

    send(&mut there, "reseeded");
    here.import(&there.export());
    here.batch(|decider| sites::finish_reseed(decider, there.state().held)).unwrap();
    assert_eq!(gap(&here, position), Some(Gap::Reseeded));
}
