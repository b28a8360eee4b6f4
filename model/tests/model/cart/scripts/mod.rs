//! Runs the stories in `tests/scripts/cart`. A command goes to Tokyo, the first home, unless its
//! prefix is `osaka:`, and nothing crosses between the two until `sync`. A request is named by its
//! user and key, as in `ann.1`.

mod parse;
mod render;

use std::collections::HashMap;
use std::error::Error;

use goldenscript::Context;
use kidoku_model::sites::Greeting;
use kidoku_model::{Command, Policy, Query, Refusal, Reply, Span, Uid, sites};

use self::parse::{Call, Line};
use crate::site::{Site, converge};

#[derive(Default)]
struct Names {
    ids: HashMap<String, Uid>,
    /// What each datacenter's worker was given.
    claims: HashMap<(usize, Uid), String>,
}

struct Story {
    sites: [Site; 2],
    names: Names,
    /// How much of each site's log has been shown as events.
    told: [usize; 2],
}

impl goldenscript::Runner for Story {
    type Command = Line;

    fn run(&mut self, line: &Line, context: &Context) -> Result<String, Box<dyn Error>> {
        self.pass(Span::millis(1));
        let at = usize::from(context.prefix.as_deref() == Some("osaka"));
        let call = line.call(at, self.sites[at].now, &mut self.names)?;
        if let Call::Events = call {
            let from = std::mem::replace(&mut self.told[at], self.sites[at].log.len());
            return Ok(self.names.events(&self.sites[at].cart_events(from)));
        }
        let outcome = self.perform(at, call);
        for request in outcome.iter().flat_map(Reply::requests) {
            self.names.claims.extend(request.claim.clone().map(|claim| ((at, request.id), claim)));
        }
        match outcome {
            Err(refusal) if context.silent => Err(refusal.into()),
            outcome => Ok(self.names.outcome(&outcome)),
        }
    }

    fn end_script(&mut self) -> Result<(), Box<dyn Error>> {
        self.sites.iter().for_each(Site::assert_recount_is_clean);
        Ok(())
    }
}

impl Story {
    fn perform(&mut self, at: usize, call: Call) -> Result<Reply, Refusal> {
        let site = &mut self.sites[at];
        let peer = site.policy.origin.other();
        let split = |result| kidoku_model::Error::split(result).unwrap();
        match call {
            Call::Command(command) => return site.cart(command),
            Call::Query(query) => return site.ask(&query),
            Call::Crowd(orders) => orders.into_iter().for_each(|order| drop(site.cart(order))),
            Call::Erase(user) => return site.run(&Command::Erase(user)),
            Call::Reserve(order, buyer, lines) => return site.reserve(&order, &buyer, lines),
            Call::Finish(order, confirms) => return site.finish_order(&order, confirms),
            Call::Events => unreachable!("events are no reply"),
            Call::Dismiss => {
                let listed = site.ask(&Query::Conflicts { after: None, limit: 1 })?;
                let Reply::Conflicts(listed) = listed else { unreachable!() };
                return site.run(&Command::Dismiss(listed.rows[0].id));
            }
            Call::HandOver => split(site.batch(|decider| sites::hand_over(decider, peer)))?,
            Call::TakeOver => split(site.batch(sites::take_over))?,
            Call::Forget => site.forget(),
            Call::Restart => site.restart(),
            Call::StartCold => site.batch(sites::start_cold).unwrap(),
            Call::Wait(span) => self.pass(span),
            Call::Sync => {
                for at in 0..2 {
                    let greeting = Greeting::of(&self.sites[1 - at].state());
                    self.sites[at].batch(|decider| sites::greet(decider, &greeting)).unwrap();
                }
                converge(&mut self.sites);
                assert_eq!(self.sites[0].digests(), self.sites[1].digests());
            }
        }
        Ok(Reply::Done)
    }

    fn pass(&mut self, span: Span) {
        for site in &mut self.sites {
            site.now = site.now + span;
            site.tick();
        }
    }
}

#[test]
fn stories_come_out_as_written() {
    for script in std::fs::read_dir("tests/scripts/cart").unwrap() {
        let path = script.unwrap().path();
        let mut story =
            Story { sites: Site::pair(Policy::STEP), names: Names::default(), told: [0; 2] };
        goldenscript::run(&mut story, &path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    }
}
