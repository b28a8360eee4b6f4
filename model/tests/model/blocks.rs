//! Blocks that have ended go for good, and a change to one costs the same however many there are.

use std::collections::BTreeMap;

use fastrand::Rng;
use kidoku_model::block::BlockChanges;
use kidoku_model::tables::Table;
use kidoku_model::{Command, Policy, Query, Reply, Span, Timestamp};
use proptest::prelude::*;

use crate::cart::calls::name;
use crate::property::check;
use crate::site::{Site, converge};

fn block(site: &mut Site, source: &str, lasts: Option<Span>) {
    site.run(&Command::Block { source: name(source), lasts }).unwrap();
}

fn blocked(site: &Site) -> Vec<String> {
    let Ok(Reply::Blocks(list)) = site.ask(&Query::Blocks { after: None, limit: 99 }) else {
        panic!()
    };
    list.rows.iter().map(|block| block.source.to_string()).collect()
}

fn changes(site: &Site, since: u64) -> BlockChanges {
    let Ok(Reply::BlockChanges(changes)) = site.ask(&Query::BlockChanges(Some(since))) else {
        panic!()
    };
    changes
}

#[test]
fn ended_blocks_go_in_both_datacenters_and_no_older_one_comes_back() {
    check(100, any::<u64>().no_shrink(), |seed| {
        let (mut sites, mut rng, mut until) =
            (Site::pair(3), Rng::with_seed(seed), BTreeMap::new());
        for _ in 0..6 {
            for _ in 0..rng.usize(..12) {
                let now = sites[0].now + Span::seconds(1);
                sites.iter_mut().for_each(|site| site.now = now);
                let (site, source) = (&mut sites[rng.usize(..2)], rng.u8(..12).to_string());
                match rng.choice([None, Some(0), Some(2), Some(9)]).unwrap().map(Span::seconds) {
                    Some(Span::ZERO) => {
                        site.run(&Command::Unblock { source: name(&source) }).unwrap();
                        until.remove(&source);
                    }
                    lasts => {
                        block(site, &source, lasts);
                        until.insert(source, lasts.map_or(Timestamp::NEVER, |lasts| now + lasts));
                    }
                }
            }
            converge(&mut sites);
            sites[0].forget();
            converge(&mut sites);
            until.retain(|_, until| *until > sites[0].now);

            let mut facts: Vec<_> = sites.iter().chain(&sites).flat_map(Site::own_facts).collect();
            rng.shuffle(&mut facts);
            let [mut shuffled, mut imported] = [3; 2].map(Site::alone);
            imported.import(&sites[0].export());
            imported.apply(facts.clone());
            shuffled.apply(facts);
            (shuffled.now, imported.now) = (sites[0].now, sites[0].now);
            for site in sites.iter().chain([&shuffled, &imported]) {
                assert_eq!(blocked(site), Vec::from_iter(until.keys().cloned()));
                assert_eq!(site.count(Table::Block), until.len());
                assert_eq!(site.digests(), sites[0].digests());
            }
        }
    });
}

#[test]
fn thousands_of_ended_blocks_leave_one_row_and_a_change_reads_only_itself() {
    let mut site = Site::alone(Policy::STEP);
    (0..4_200).for_each(|n| block(&mut site, &n.to_string(), Some(Span::seconds(1))));
    assert_eq!(changes(&site, 0), BlockChanges { through: 4_200, until: None });
    assert_eq!(site.cost(|site| changes(site, 4_199)), 4);

    site.now = site.now + Span::seconds(2);
    site.forget();
    assert_eq!([site.count(Table::Block), site.count(Table::Swept)], [0, 1]);
    block(&mut site, "7", None);
    assert_eq!(changes(&site, 4_200).until, Some(vec![(name("7"), Timestamp::NEVER)]));
}
