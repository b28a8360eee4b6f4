//! Who and what is busiest. Calls are counted before the cache, so that hits count too.

mod sketch;

use std::collections::{BTreeMap, HashMap};

use http::StatusCode;
use kidoku_model::cart::{CartCommand, CartQuery};
use kidoku_model::chat::{Audience, ChatCommand, ChatQuery, InboxQuery, PageQuery};
use kidoku_model::codec::{Archive, Decode, Encode};
use kidoku_model::{Code, Command, Name, Query, Refusal, User};
use parking_lot::Mutex;
use schemars::JsonSchema;
use serde::Deserialize;

use sketch::Sketch;

use crate::Proxy;
use crate::http::Served;
use crate::http::options::Terms;
use crate::write::Action;

/// The most keys that one proxy reports for one question.
const REPORTED: usize = 2_000;

#[derive(Clone, Copy, Archive, Encode, Decode, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Dimension {
    Chat,
    Item,
    User,
    Source,
}

#[derive(Clone, Copy, Default, Archive, Encode, Decode, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Metric {
    #[default]
    Requests,
    Throttled,
}

#[derive(Clone, Copy, Archive, Encode, Decode)]
pub enum Question {
    Top(Dimension, Metric, u64),
    /// New cart requests in the last minute, by source.
    Orders,
    /// The same, by source and item.
    OrderedItems,
}

/// A key, the item if the question pairs it with one, and its count in each minute since the epoch.
pub type Counted = ((Name, Option<Name>), Vec<(u64, u64)>);

/// What one call is about, by [`Dimension`].
#[derive(Default)]
pub struct Subjects {
    names: [Option<Name>; 4],
    is_order: bool,
}

impl Subjects {
    fn of(action: &Action, terms: &Terms) -> Self {
        let (chat, item, user) = match action {
            Action::Write(command) | Action::Refuse(command, _) => of_command(command),
            Action::Read(query) => of_query(query),
            Action::Run(_) => (None, None, None),
        };
        let user = user.map(|user| &**user);
        let is_order = matches!(
            action,
            Action::Write(Command::Cart(CartCommand::Order(_))) | Action::Refuse(..)
        );
        Self {
            names: [chat, item, user, terms.source.as_ref().or(user)].map(Option::<&Name>::cloned),
            is_order,
        }
    }
}

type About<'a> = (Option<&'a Name>, Option<&'a Name>, Option<&'a User>);

fn of_command(command: &Command) -> About<'_> {
    match command {
        Command::Chat(chat, command) => {
            let user = match command {
                ChatCommand::Send(draft) => Some(&draft.sender),
                ChatCommand::Read { user, .. } | ChatCommand::Join { user, .. } => Some(user),
                ChatCommand::Leave(user) | ChatCommand::Prefer(user, _) => Some(user),
                _ => None,
            };
            (Some(chat), None, user)
        }
        Command::Cart(CartCommand::Order(order)) => (None, Some(&order.item), Some(&order.user)),
        Command::Cart(CartCommand::PutItem(item, _) | CartCommand::Restock { item, .. }) => {
            (None, Some(item), None)
        }
        Command::Erase(user) => (None, None, Some(user)),
        _ => (None, None, None),
    }
}

fn of_query(query: &Query) -> About<'_> {
    match query {
        Query::Chat(chat, query) => {
            let user = match query {
                ChatQuery::Member(user) | ChatQuery::Changes { viewer: Some(user), .. } => {
                    Some(user)
                }
                ChatQuery::Page(PageQuery {
                    audience: Audience::Member(user) | Audience::UnreadOf(user),
                    ..
                }) => Some(user),
                _ => None,
            };
            (Some(chat), None, user)
        }
        Query::Cart(CartQuery::Item(item) | CartQuery::Requests { item: Some(item), .. }) => {
            (None, Some(item), None)
        }
        Query::Cart(CartQuery::Cart { user, .. })
        | Query::Inbox(InboxQuery { user, .. })
        | Query::Badge(user) => (None, None, Some(user)),
        _ => (None, None, None),
    }
}

#[derive(Default)]
pub struct Insights {
    /// By metric, then by dimension.
    top: [[Mutex<Sketch<Name>>; 4]; 2],
    orders: Mutex<Sketch<Name>>,
    ordered_items: Mutex<Sketch<(Name, Name)>>,
}

pub fn this_second() -> u64 {
    (kidoku_net::clock::micros() / 1_000_000) as u64
}

impl Insights {
    pub fn count_request(&self, action: &Action, terms: &Terms) -> Subjects {
        let subjects = Subjects::of(action, terms);
        self.count(Metric::Requests, &subjects);
        subjects
    }

    pub fn count_reply(&self, subjects: Subjects, reply: &Result<Served, Refusal>) {
        let is_throttled = reply.as_ref().is_err_and(|refusal| refusal.code == Code::Throttled);
        if is_throttled {
            self.count(Metric::Throttled, &subjects);
        }
        // A repeat under a key is a retry, not a new attempt; one that is turned away is.
        if let [_, Some(item), _, Some(source)] = subjects.names
            && subjects.is_order
            && (is_throttled
                || reply.as_ref().is_ok_and(|served| served.status == StatusCode::CREATED))
        {
            let second = this_second();
            self.orders.lock().add(&source, second);
            self.ordered_items.lock().add(&(source, item), second);
        }
    }

    fn count(&self, metric: Metric, subjects: &Subjects) {
        let second = this_second();
        for (sketch, name) in self.top[metric as usize].iter().zip(&subjects.names) {
            name.as_ref().inspect(|name| sketch.lock().add(name, second));
        }
    }

    pub fn counted(&self, question: Question) -> Vec<Counted> {
        let alone = |sketch: &Mutex<Sketch<Name>>, seconds| -> Vec<_> {
            sketch
                .lock()
                .last(seconds, this_second())
                .into_iter()
                .map(|(key, series)| ((key, None), series))
                .collect()
        };
        let found = match question {
            Question::Top(by, metric, seconds) => {
                alone(&self.top[metric as usize][by as usize], seconds)
            }
            Question::Orders => alone(&self.orders, 60),
            Question::OrderedItems => {
                let pairs = self.ordered_items.lock().last(60, this_second()).into_iter();
                pairs.map(|((source, item), series)| ((source, Some(item)), series)).collect()
            }
        };
        let ranked = ranked(found.into_iter()).into_iter().take(REPORTED);
        ranked.map(|ranked| (ranked.key, ranked.minutes.into_iter().collect())).collect()
    }
}

pub struct Ranked {
    pub key: (Name, Option<Name>),
    pub count: u64,
    pub minutes: BTreeMap<u64, u64>,
}

fn ranked(series: impl Iterator<Item = ((Name, Option<Name>), BTreeMap<u64, u64>)>) -> Vec<Ranked> {
    let mut ranked: Vec<_> = series
        .map(|(key, minutes)| Ranked { key, count: minutes.values().sum(), minutes })
        .collect();
    ranked.sort_unstable_by(|a, b| (b.count, &a.key).cmp(&(a.count, &b.key)));
    ranked
}

impl Proxy {
    /// The answer of all the datacenter's proxies together, busiest first.
    pub(crate) async fn busiest(&self, question: Question) -> Vec<Ranked> {
        let mut series = HashMap::<_, BTreeMap<u64, u64>>::new();
        for (key, minutes) in
            self.siblings.counted(question).await.chain(self.insights.counted(question))
        {
            let sum = series.entry(key).or_default();
            minutes
                .into_iter()
                .for_each(|(minute, count)| *sum.entry(minute).or_default() += count);
        }
        ranked(series.into_iter())
    }
}
