//! Runs the stories in `tests/scripts/chat`. A command goes to Tokyo unless its prefix is `osaka:`,
//! and nothing crosses between the two until `sync`.

mod parse;
mod render;

use std::collections::HashMap;
use std::error::Error;

use goldenscript::Context;
use kidoku_model::chat::{ChangesCursor, ChatName};
use kidoku_model::{Entry, Kind, Reply, Span};

use self::parse::{Call, Line};
use self::render::Names;
use super::calls::come_to_rest;
use crate::site::Site;

struct Story {
    sites: [Site; 2],
    /// The one that commands are about.
    chat: ChatName,
    names: Names,
    cursors: HashMap<ChatName, ChangesCursor>,
    /// How much of each site's log has been listed as events.
    told: [usize; 2],
}

impl goldenscript::Runner for Story {
    type Command = Line;

    fn run(&mut self, line: &Line, context: &Context) -> Result<String, Box<dyn Error>> {
        self.pass(Span::millis(1));
        let site = match context.prefix.as_deref() {
            None | Some("tokyo") => &mut self.sites[0],
            Some("osaka") => &mut self.sites[1],
            Some(other) => return Err(format!("there is no datacenter {other}").into()),
        };
        let since = self.cursors.get(&self.chat).copied();
        let outcome = match line.call(&self.chat, &self.names, since)? {
            Call::Command(command) => site.run(&command),
            Call::Commands(commands) => {
                commands.iter().try_fold(Reply::Done, |_, command| site.run(command))
            }
            Call::Stored(text) => return Ok(format!("{text} is stored: {}", site.stores(&text))),
            Call::Events => {
                let told =
                    std::mem::replace(&mut self.told[site.policy.origin as usize], site.log.len());
                let records =
                    site.log.iter().skip(told).flat_map(Entry::records).map(Result::unwrap);
                let facts =
                    records.filter(|record| !matches!(record.kind, Kind::Note | Kind::Imported));
                let events = facts.filter_map(|it| it.fact().unwrap().event(&site.tables).unwrap());
                return Ok(self.names.events(events));
            }
            Call::Query(query) => site.ask(&query),
            Call::Reseed => {
                let mut empty = Site { now: site.now, ..Site::new(site.policy.clone()) };
                empty.import(&site.export());
                *site = empty;
                Ok(Reply::Done)
            }
            Call::Use(chat) => {
                self.chat = chat;
                Ok(Reply::Done)
            }
            Call::Wait(span) => {
                self.pass(span);
                self.sites.iter_mut().for_each(Site::tick);
                Ok(Reply::Done)
            }
            Call::Receive => {
                let other = site.policy.origin.other() as usize;
                let log = self.sites[other].log.clone();
                self.sites[1 - other].receive(&log);
                self.sites[1 - other].finish_chores();
                Ok(Reply::Done)
            }
            Call::Import => {
                let other = site.policy.origin.other() as usize;
                let export = self.sites[other].export();
                self.sites[1 - other].import(&export);
                self.sites[1 - other].finish_chores();
                Ok(Reply::Done)
            }
            Call::Sync => {
                come_to_rest(&mut self.sites);
                assert_eq!(self.sites[0].digests(), self.sites[1].digests());
                Ok(Reply::Done)
            }
        };
        match &outcome {
            Ok(Reply::Sent(message)) => self.names.learn(message.id),
            Ok(Reply::Changes(reply)) => drop(self.cursors.insert(self.chat.clone(), reply.cursor)),
            Err(refusal) if context.silent => return Err(refusal.clone().into()),
            _ => {}
        }
        Ok(self.names.outcome(&outcome))
    }

    fn end_script(&mut self) -> Result<(), Box<dyn Error>> {
        self.sites.iter().for_each(Site::assert_recount_is_clean);
        Ok(())
    }
}

impl Story {
    fn pass(&mut self, span: Span) {
        for site in &mut self.sites {
            site.now = site.now + span;
        }
    }
}

#[test]
fn stories_come_out_as_written() {
    for script in std::fs::read_dir("tests/scripts/chat").unwrap() {
        let (path, chat) = (script.unwrap().path(), "dm:ann,bob".parse().unwrap());
        let (names, cursors, told) = Default::default();
        let mut story = Story { sites: Site::pair(2), chat, names, cursors, told };
        goldenscript::run(&mut story, &path).unwrap_or_else(|error| panic!("{path:?}: {error}"));
    }
}
