//! What a caller sets on a chat.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::name::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::tables::{Blob, Table, Tables};
use crate::value::{Latest, Meta, Position, Span, Stamp};

/// A reader cannot send or edit. The rest matters only in calls that name `by`.
/// What a member may do: a `reader` reads and reacts, a `member` also sends, and an `admin` also
/// pins, bans and acts on others.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    Archive,
    Encode,
    Decode,
    Serialize,
    Deserialize,
    JsonSchema,
)]
#[serde(rename_all = "snake_case")]
#[schemars(rename = "Role")]
pub enum MemberRole {
    Admin,
    #[default]
    Member,
    Reader,
}

/// A group exists once it has this row.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Settings {
    pub(crate) meta: Meta,
    /// Zero keeps messages forever.
    pub(crate) retention: Latest<Span>,
    pub(crate) default_role: Latest<MemberRole>,
    /// When the group was last deleted.
    pub(crate) disbanded: Stamp,
    /// This thread's root was cleared or gave way to a twin, so it is in nobody's list.
    pub(crate) is_closed: bool,
    /// When this thread took in another's replies. Their stamps are old, so devices must page again.
    pub(crate) refilled_at: Position,
}

impl Settings {
    pub(crate) fn key(chat: &ChatName) -> Blob {
        Table::Settings.about(chat).done()
    }

    pub(crate) fn load(tables: &dyn Tables, chat: &ChatName) -> Result<Self, Damage> {
        tables.load_or_default(&Self::key(chat))
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.meta.merge(other.meta);
        self.retention.merge(other.retention);
        self.default_role.merge(other.default_role);
        self.disbanded = self.disbanded.max(other.disbanded);
        self.is_closed |= other.is_closed;
        self.refilled_at = self.refilled_at.join(other.refilled_at);
    }

    /// When a caller last set anything here.
    pub(crate) fn set_at(&self) -> Stamp {
        self.meta.stamp().max(self.retention.stamp).max(self.default_role.stamp)
    }
}
