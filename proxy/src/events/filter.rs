//! Which events a listener wants.

use std::collections::{HashMap, HashSet};

use kidoku_model::cart::CartEvent;
use kidoku_model::chat::{ChatName, Event, EventKind};
use kidoku_model::{AnyEvent, Name, Refusal, Slot, Topic, User};

#[derive(Clone)]
pub enum Filter {
    User(User),
    Chat(ChatName),
    Chats(Partition),
    Buyer(User),
    Item(Name),
    Items(Partition),
}

/// One of several equal shares of all chats, or of all items.
#[derive(Clone, Copy)]
pub struct Partition {
    index: u64,
    of: u64,
}

impl Partition {
    pub const WHOLE: Self = Self { index: 0, of: 1 };

    pub fn parse(text: &str) -> Result<Self, Refusal> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, of)| Some((index.parse().ok()?, of.parse().ok()?)));
        match numbers {
            Some((index, of)) if index < of && of <= Slot::COUNT.into() => Ok(Self { index, of }),
            _ => Err(Refusal::invalid(format!(
                "`partition` must be I/N, with I below N and N at most {}",
                Slot::COUNT
            ))),
        }
    }

    fn holds(self, topic: Topic) -> bool {
        topic.0 % self.of == self.index
    }
}

impl Filter {
    /// The slot of its one chat or item, if it has one.
    pub fn slot(&self) -> Option<Slot> {
        match self {
            Self::Chat(chat) => Some(chat.slot()),
            Self::Item(item) => Some(Slot::of(item)),
            _ => None,
        }
    }

    pub fn is_for_carts(&self) -> bool {
        matches!(self, Self::Buyer(_) | Self::Item(_) | Self::Items(_))
    }

    /// `groups` are the groups and threads that the user is in, and follow their joins and leaves.
    pub fn passes(&self, event: &AnyEvent, groups: &mut HashSet<ChatName>) -> bool {
        match event {
            AnyEvent::Chat(event) => self.passes_chat(event, groups),
            AnyEvent::Cart(event) => self.passes_cart(event),
        }
    }

    fn passes_cart(&self, event: &CartEvent) -> bool {
        match self {
            Self::Buyer(user) => event.user.as_ref() == Some(user),
            Self::Item(item) => event.item == *item,
            Self::Items(partition) => partition.holds(Topic::of(&event.item)),
            Self::User(_) | Self::Chat(_) | Self::Chats(_) => false,
        }
    }

    fn passes_chat(&self, event: &Event, groups: &mut HashSet<ChatName>) -> bool {
        match self {
            Self::Buyer(_) | Self::Item(_) | Self::Items(_) => false,
            Self::Chat(chat) => *event.chat == **chat,
            Self::Chats(partition) => partition.holds(event.chat.topic()),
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
    by_buyer: HashMap<User, HashSet<u64>>,
    by_item: HashMap<Name, HashSet<u64>>,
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
            Filter::Buyer(user) => set(&mut self.by_buyer, user, listener, listens),
            Filter::Item(item) => set(&mut self.by_item, item, listener, listens),
            Filter::Chats(_) | Filter::Items(_) => match listens {
                true => drop(self.by_partition.insert(listener)),
                false => drop(self.by_partition.remove(&listener)),
            },
        }
        groups.iter().for_each(|group| self.set_group(listener, group, listens));
    }

    pub fn set_group(&mut self, listener: u64, group: &ChatName, listens: bool) {
        set(&mut self.by_chat, group, listener, listens);
    }

    pub fn candidates(&self, event: &AnyEvent) -> Vec<u64> {
        match event {
            AnyEvent::Chat(event) => self.of_chat(event),
            AnyEvent::Cart(event) => {
                let by_buyer = event.user.as_ref().and_then(|user| self.by_buyer.get(user));
                let sets = [by_buyer, self.by_item.get(&event.item), Some(&self.by_partition)];
                sets.into_iter().flatten().flatten().copied().collect()
            }
        }
    }

    fn of_chat(&self, event: &Event) -> Vec<u64> {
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
