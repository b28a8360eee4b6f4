//! Adding and removing a reaction, and listing who has one.

use std::str::FromStr;

use crate::chat::decider::ChatDecider;
use crate::chat::history::History;
use crate::chat::message::CountedUsers;
use crate::chat::rows::{ChatChange, ChatName, Head, MessageId, Reaction};
use crate::codec::{Archive, Decode, Encode};
use crate::error::{Error, Refusal};
use crate::tables::Order;
use crate::value::{Latest, Listing, Name, User};

/// On one message. Each datacenter checks by what it holds, so a cut link can add as many again.
const MOST_DIFFERENT: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Archive, Encode, Decode)]
pub struct ReactionName(Name);

impl ReactionName {
    pub const MAX_BYTES: usize = 64;
}

impl FromStr for ReactionName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        match text.len() {
            1..=Self::MAX_BYTES => text.parse().map(Self),
            length => Err(format!("must be 1 to {} bytes long, not {length}", Self::MAX_BYTES)),
        }
    }
}

/// Logged even if it changes nothing here, so that it beats an earlier call behind a cut link.
pub(crate) fn react(
    decider: &mut dyn ChatDecider,
    chat: &ChatName,
    head: &Head,
    id: MessageId,
    (user, ReactionName(name)): (&User, &ReactionName),
    is_on: bool,
) -> Result<(), Error> {
    let history = History::open(decider.tables(), chat, head)?;
    let (at, _) = history.find_for(id, &history.viewer(Some(user))?)?;
    let attached = history.attached(at)?;
    if is_on && attached.reactions.len() >= MOST_DIFFERENT && attached.count(name) == 0 {
        let detail = format!(
            "message {id} already has {MOST_DIFFERENT} different reactions, the most allowed"
        );
        return Err(Refusal::invalid(detail).into());
    }
    let is_on = Latest::new(decider.stamp(), is_on);
    let reaction = Reaction { at, user: user.clone(), name: name.clone(), is_on };
    Ok(decider.emit(chat, ChatChange::Reaction(reaction))?)
}

/// By name.
pub(crate) fn reactors(
    history: &History<'_>,
    id: MessageId,
    ReactionName(name): &ReactionName,
    after: Option<&User>,
    limit: u16,
) -> Result<CountedUsers, Error> {
    let (at, _) = history.find(id)?;
    let index = Reaction::reactors(history.chat, at, name, true);
    let rows =
        history.tables.rows(index.after(after, |key, user| key.last_name(user)), Order::Ascending);
    let users = rows.map(|row| Ok(Reaction::of_index_key(&row?.0)?.user));
    Ok(CountedUsers {
        count: history.attached(at)?.count(name),
        users: Listing::take(users, limit)?,
    })
}
