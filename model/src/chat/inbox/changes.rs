//! Which of a user's chats in one shard have changed since a position.
//!
//! A device's position in a shard is the last change to any of its chats there. One answer may not
//! hold all that has changed, so until the last page that position stays, and [`Progress`] moves.

use std::collections::HashSet;

use super::chats::UserChats;
use super::listed::{InboxRow, Listed};
use crate::chat::history::{History, Viewer, Walk, chats_of};
use crate::chat::message::{ChangeFeed, Changes, ChangesCursor, Include};
use crate::chat::rows::ChatName;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::shard::ShardState;
use crate::tables::Tables;
use crate::value::{Bounded, Origin, Position, Stamp, User, Weight};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct UserChangesQuery {
    pub user: User,
    pub(super) since: Since,
    pub(super) progress: Option<Progress>,
    /// What the device had seen, in any shard, before a stale answer moved its cursor back.
    pub(super) lacked: Position,
    pub(super) limit: u16,
    /// No further chat is taken once the answer weighs this much.
    pub(super) bytes: u32,
    /// How many of each chat's own changes come along.
    pub(super) messages: u16,
    pub(super) include: Include,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub(super) enum Since {
    /// The device holds nothing yet.
    Start,
    /// It has to drop all that it holds.
    Reset,
    Position(Position),
}

/// How far a listing of several pages has come.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub(super) struct Progress {
    /// What the chats in it have changed since. It takes the place of the query's own.
    since: Since,
    /// What its pages drew on. A datacenter with less can give only a stale answer.
    shown: Position,
    place: Place,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
enum Place {
    /// Every chat is being listed, by name. Those that change after `began` are listed again later.
    Named { after: ChatName, began: Position },
    /// The changed chats are being listed, by stamp.
    Stamped(Position),
}

impl Since {
    fn position(self) -> Option<Position> {
        if let Self::Position(since) = self { Some(since) } else { None }
    }

    fn within(self, held: Position) -> Self {
        self.position().map_or(self, |since| Self::Position(since.meet(held)))
    }
}

impl Bounded for Progress {
    fn is_in_bounds(&self) -> bool {
        self.shown.is_in_bounds()
            && self.shown.includes(self.since.position().unwrap_or_default())
            && match &self.place {
                Place::Named { after, began } => {
                    after.is_in_bounds() && self.shown.includes(*began)
                }
                Place::Stamped(through) => self.shown.includes(*through),
            }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum UserChange {
    Chat(Box<InboxRow>, Option<Changes>),
    Left(ChatName),
}

impl Weight for UserChange {
    fn weight(&self) -> usize {
        let Self::Chat(row, changes) = self else { return 0 };
        row.weight() + changes.as_ref().map_or(0, |it| it.changes.rows.weight())
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct UserChanges {
    /// Each with where to go on from, should it be the last one that is delivered.
    pub(super) rows: Vec<(UserChange, Progress)>,
    /// Where to go on from, if there is more.
    pub(super) rest: Option<Progress>,
    /// The device's position once it has had everything.
    pub(super) end: Position,
    /// What the query named, if the shard lacked part of it.
    pub(super) lacked: Position,
    pub(super) saw_lost_writes: bool,
}

impl UserChangesQuery {
    /// The most chats, and changes within them, that an answer can hold.
    pub fn most_rows(&self) -> u16 {
        self.limit.saturating_mul(self.messages.saturating_add(1))
    }

    fn since(&self) -> Since {
        self.progress.as_ref().map_or(self.since, |progress| progress.since)
    }

    /// What a shard must hold to continue from here.
    pub(crate) fn needs(&self) -> Position {
        let shown = self.progress.as_ref().map(|progress| progress.shown);
        shown.or(self.since.position()).unwrap_or_default()
    }

    /// With the position that it draws on.
    pub(crate) fn answer(
        &self,
        tables: &dyn Tables,
        state: &ShardState,
    ) -> Result<(UserChanges, Position), Damage> {
        let chats = UserChats::open(tables, state, &self.user)?;
        let (held, lost) = (state.position(), state.known_losses());
        if lost.was_seen_by(self.needs(), self.lacked) {
            return Ok((
                UserChanges { saw_lost_writes: true, ..UserChanges::default() },
                Position::default(),
            ));
        }
        // A stale answer goes back to what is here, so that the rest is listed again once it arrives.
        let since = self.since().within(held);
        let is_tracked = since.position().is_some_and(|since| since.includes(state.untracked()));
        let place = self.progress.as_ref().map(|progress| &progress.place);
        let through = match place {
            Some(Place::Named { .. }) => None,
            _ if !is_tracked => None,
            // A chat that the earlier pages left for later may have its last change here before
            // `through`, so an origin that is behind them starts again.
            Some(Place::Stamped(through)) => since.position().map(|since| {
                Position::from_fn(|origin| {
                    if held[origin] < self.needs()[origin] {
                        since[origin]
                    } else {
                        through[origin]
                    }
                })
            }),
            None => since.position(),
        };

        let mut changed = Vec::new();
        let shown = chats.scan(|listed| {
            changed.extend(through.iter().flat_map(|through| self.changes_past(*through, &listed)));
            Ok(())
        })?;
        let shown = shown.join(self.needs().meet(held));
        let (end, candidates) = match (through, place) {
            (Some(through), _) => (shown, self.by_stamp(&chats, through, changed)?),
            (None, Some(Place::Named { after, began })) => {
                let began = began.meet(held);
                (began, self.by_name(tables, Some(after), began))
            }
            (None, _) => (shown, self.by_name(tables, None, shown)),
        };
        let lacked = if held.includes(self.needs()) { Position::default() } else { self.needs() };
        // What changed while the chats were listed by name comes next.
        let rest = (end != shown).then_some(Progress {
            since: Since::Position(end),
            shown,
            place: Place::Stamped(end),
        });
        let mut page = UserChanges { rest, end, lacked, ..UserChanges::default() };
        let (mut told, mut bytes, mut reached) = (HashSet::new(), 0, None);
        for (visited, candidate) in candidates.enumerate() {
            if visited == usize::from(self.limit) || bytes >= self.bytes as usize {
                page.rest = reached;
                break;
            }
            let (chat, place) = candidate?;
            let progress = reached.insert(Progress { since, shown, place });
            if told.insert(chat.clone())
                && let Some(change) = self.change(&chats, chat, since)?
            {
                bytes += change.weight();
                page.rows.push((change, progress.clone()));
            }
        }
        Ok((page, shown))
    }

    /// The places in [`Listed::changed`] that this query is about.
    fn kinds(&self) -> impl Iterator<Item = usize> {
        std::iter::once(0).chain(self.include.attachments().map(|kind| 1 + kind as usize))
    }

    fn changes_past(&self, through: Position, listed: &Listed<'_>) -> Vec<(Stamp, ChatName)> {
        let changed = listed.changed();
        let stamps =
            self.kinds().filter(|_| !listed.chat.is_thread()).flat_map(|kind| changed[kind].0);
        stamps
            .filter(|stamp| !through.holds(*stamp))
            .map(|stamp| (stamp, listed.chat.clone()))
            .collect()
    }

    /// The scanned chats that have `changed`, and the first of the indexed ones.
    fn by_stamp(
        &self,
        chats: &UserChats<'_>,
        mut through: Position,
        mut changed: Vec<(Stamp, ChatName)>,
    ) -> Result<Walk<'static, (ChatName, Place)>, Damage> {
        for (kind, origin) in
            self.kinds().flat_map(|kind| Origin::BOTH.map(|origin| (kind, origin)))
        {
            for row in chats
                .indexed_changes(kind, origin, through[origin])
                .take(usize::from(self.limit) + 1)
            {
                changed.push(row?);
            }
        }
        changed.sort();
        Ok(Box::new(changed.into_iter().map(move |(stamp, chat)| {
            through[stamp.origin()] = stamp;
            Ok((chat, Place::Stamped(through)))
        })))
    }

    fn by_name<'a>(
        &self,
        tables: &'a dyn Tables,
        after: Option<&ChatName>,
        began: Position,
    ) -> Walk<'a, (ChatName, Place)> {
        let chats = chats_of(tables, &self.user, after)
            .filter(|chat| !chat.as_ref().is_ok_and(ChatName::is_thread));
        Box::new(
            chats.map(move |chat| {
                chat.map(|chat| (chat.clone(), Place::Named { after: chat, began }))
            }),
        )
    }

    fn change(
        &self,
        chats: &UserChats<'_>,
        chat: ChatName,
        since: Since,
    ) -> Result<Option<UserChange>, Damage> {
        let (is_reset, since) = (since == Since::Reset, since.position());
        let listed = chats.load(chat)?;
        let own = &listed.member.state;
        let is_news = |position| since.is_some_and(|since| !since.includes(position));
        // A direct chat always exists, but is the user's only once something in it is theirs to see.
        let is_empty = own.erased.includes(listed.head.newest.seen()) && !own.has_preferences();
        if !listed.is_in() || (listed.chat.is_direct() && is_empty) {
            let was_in = own.hidden.stamp != Stamp::ZERO || own.erased != Position::default();
            let has_left = was_in && is_news(Position::of(own.joined.stamp).join(own.reset_at));
            return Ok(has_left.then_some(UserChange::Left(listed.chat)));
        }
        let row = Box::new(listed.row(chats.tables, chats.state)?);
        if self.messages == 0 {
            return Ok(Some(UserChange::Chat(row, None)));
        }
        let history = History::open(chats.tables, &listed.chat, &listed.head)?;
        let viewer = Viewer { user: Some(&self.user), state: own.clone() };
        let feed = ChangeFeed::open(&history, chats.state, &viewer, self.include)?;
        // A chat's own changes and pages go further than this cursor, so it cannot tell whether
        // they showed a write that was then lost.
        let begins = Position::of(own.joined.stamp).join(chats.state.known_losses().end());
        let changes = if is_reset || is_news(begins) {
            feed.start_over()
        } else {
            feed.since(since.map(ChangesCursor::at), self.messages)?
        };
        Ok(Some(UserChange::Chat(row, Some(changes))))
    }
}
