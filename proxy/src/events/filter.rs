//! Which events a listener wants.

use std::collections::{HashMap, HashSet};

use kidoku_model::chat::{ChatName, Event, EventKind};
use kidoku_model::{Refusal, Slot, User};

#[derive(Clone)]
pub enum Filter {
    User(User),
    Chat(ChatName),
    Partition { index: u64, of: u64 },
}

impl Filter {
    pub fn partition(text: &str) -> Result<Self, Refusal> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, of)| Some((index.parse().ok()?, of.parse().ok()?)));
        match numbers {
            Some((index, of)) if index < of && of <= Slot::COUNT.into() => {
                Ok(Self::Partition { index, of })
            }
            _ => Err(Refusal::invalid(format!(
                "`partition` must be I/N, with I below N and N at most {}",
                Slot::COUNT
            ))),
        }
    }

    /// `groups` are the groups and threads that the user is in, and follow their joins and leaves.
    pub fn passes(&self, event: &Event, groups: &mut HashSet<ChatName>) -> bool {
        match self {
            Self::Chat(chat) => *event.chat == **chat,
            Self::Partition { index, of } => event.chat.topic().0 % of == *index,
            Self::User(user) if event.is_private() && event.user.as_ref() != Some(user) => false,
            Self::User(user) => match membership(event, user) {
                Some(true) => groups.insert(event.chat.clone()) | true,
                Some(false) => groups.remove(&event.chat) | true,
                None => {
                    groups.contains(&event.chat)
                        || event.chat.direct_members().any(|member| member == *user)
                }
            },
        }
    }
}

/// Whether `user` is in the event's chat after it, if it is their join or leave.
pub fn membership(event: &Event, user: &User) -> Option<bool> {
    let is_in = match event.kind {
        EventKind::Joined => true,
        EventKind::Left => false,
        _ => return None,
    };
    (event.user.as_ref() == Some(user)).then_some(is_in)
}

/// Finds the listeners that an event may concern, without asking each of them.
#[derive(Default)]
pub struct Index {
    by_user: HashMap<User, HashSet<u64>>,
    by_chat: HashMap<ChatName, HashSet<u64>>,
    by_partition: HashSet<u64>,
}

fn set<K: std::hash::Hash + Eq + Clone>(
    index: &mut HashMap<K, HashSet<u64>>,
    key: &K,
    listener: u64,
    listens: bool,
) {
    if listens {
        index.entry(key.clone()).or_default().insert(listener);
    } else if index
        .get_mut(key)
        .is_some_and(|listeners| listeners.remove(&listener) && listeners.is_empty())
    {
        index.remove(key);
    }
}

impl Index {
    pub fn set(
        &mut self,
        listener: u64,
        filter: &Filter,
        groups: &HashSet<ChatName>,
        listens: bool,
    ) {
        match filter {
            Filter::User(user) => set(&mut self.by_user, user, listener, listens),
            Filter::Chat(chat) => set(&mut self.by_chat, chat, listener, listens),
            Filter::Partition { .. } if listens => drop(self.by_partition.insert(listener)),
            Filter::Partition { .. } => drop(self.by_partition.remove(&listener)),
        }
        groups.iter().for_each(|group| self.set_group(listener, group, listens));
    }

    pub fn set_group(&mut self, listener: u64, group: &ChatName, listens: bool) {
        set(&mut self.by_chat, group, listener, listens);
    }

    pub fn candidates(&self, event: &Event) -> Vec<u64> {
        let joiner = event.user.clone().filter(|user| membership(event, user).is_some());
        let by_user =
            event.chat.direct_members().chain(joiner).filter_map(|user| self.by_user.get(&user));
        let of_parent = event.chat.is_thread().then(|| self.by_chat.get(&event.chat.parent()));
        let by_chat = self.by_chat.get(&event.chat).into_iter().chain(of_parent.flatten());
        let sets = by_user.chain(by_chat).chain([&self.by_partition]);
        let mut listeners: Vec<u64> = sets.flatten().copied().collect();
        listeners.sort_unstable();
        listeners.dedup();
        listeners
    }
}
