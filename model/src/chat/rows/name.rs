//! A chat's name: `dm:A,B` for a direct chat, and anything else for a group.

use std::fmt;
use std::ops::Deref;
use std::str::FromStr;

use compact_str::CompactString;
use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use crate::codec::{Archive, Decode, Encode};
use crate::value::{Name, Slot, Topic, User, parse_text_or_integer};

/// A direct chat's two names are sorted, so that either spelling is the same chat.
#[derive(
    Clone, PartialEq, Eq, PartialOrd, Ord, Hash, Archive, Encode, Decode, Serialize, JsonSchema,
)]
#[serde(transparent)]
pub struct ChatName(#[schemars(with = "String")] pub(crate) Name);

impl ChatName {
    pub fn slot(&self) -> Slot {
        Slot::of(self)
    }

    pub fn topic(&self) -> Topic {
        Topic::of(self)
    }

    pub fn is_direct(&self) -> bool {
        pair(self).is_some()
    }

    /// The members of a direct chat: two, or one for a note to self. None for a group.
    pub fn direct_members(&self) -> impl Iterator<Item = User> {
        pair(self)
            .into_iter()
            .flat_map(|(a, b)| std::iter::once(a).chain((a != b).then_some(b)))
            .map(|name| User(Name::unchecked(name)))
    }

    pub(crate) fn names(&self, user: &User) -> bool {
        pair(self).is_some_and(|(a, b)| [a, b].contains(&&***user))
    }
}

fn pair(name: &str) -> Option<(&str, &str)> {
    let (a, b) = name.strip_prefix("dm:")?.split_once(',')?;
    let is_user = |name: &str| (1..=Name::MAX_BYTES).contains(&name.len());
    (is_user(a) && is_user(b) && !b.contains(',')).then_some((a, b))
}

impl FromStr for ChatName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let Some((a, b)) = pair(text) else { return text.parse().map(Self) };
        let sorted: CompactString = ["dm:", a.min(b), ",", a.max(b)].into_iter().collect();
        Ok(Self(Name::unchecked(sorted)))
    }
}

impl Deref for ChatName {
    type Target = Name;

    fn deref(&self) -> &Name {
        &self.0
    }
}

impl fmt::Debug for ChatName {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

impl<'de> Deserialize<'de> for ChatName {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        parse_text_or_integer(deserializer)
    }
}
