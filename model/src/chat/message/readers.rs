//! Who has read a message, and who is to be told of it.

use std::collections::HashSet;

use crate::chat::history::{History, MessageRow};
use crate::chat::rows::Member;
use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::value::{Listing, User};

/// A page of users, and how many there are in all.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct CountedUsers {
    pub count: u64,
    pub users: Listing<User>,
}

/// Calls `reader` with the index in `messages` and the user, for each receipt that covers one.
/// It costs a scan of the members, which is what lets a read write a single row.
pub(crate) fn for_each_reader(
    history: &History<'_>,
    messages: &[MessageRow],
    mut reader: impl FnMut(usize, &User),
) -> Result<(), Damage> {
    let copies: Vec<_> =
        messages.iter().map(|(at, _)| history.copies(*at)).collect::<Result<_, _>>()?;
    for row in Member::all(history.tables, history.chat, None) {
        let (user, member) = row?;
        for (index, (at, message)) in messages.iter().enumerate() {
            if copies[index].iter().chain([at]).any(|copy| member.state.is_reader_of(*copy))
                && message.sent.as_ref().is_some_and(|sent| sent.sender != user)
            {
                reader(index, &user);
            }
        }
    }
    Ok(())
}

pub(crate) fn readers(
    history: &History<'_>,
    message: &MessageRow,
    after: Option<&User>,
    limit: u16,
) -> Result<CountedUsers, Damage> {
    let (mut count, mut users) = (0, Vec::new());
    for_each_reader(history, std::slice::from_ref(message), |_, user| {
        count += 1;
        if Some(user) > after && users.len() <= limit.into() {
            users.push(user.clone());
        }
    })?;
    Ok(CountedUsers { count, users: Listing::cut(users, false, limit) })
}

/// Whom to notify of a message: those for whom it counts, less the muted whom it does not mention.
pub(crate) fn recipients(
    history: &History<'_>,
    (at, message): &MessageRow,
    after: Option<&User>,
    limit: u16,
) -> Result<Listing<User>, Damage> {
    let Some(sent) = message.counted() else {
        return Ok(Listing { rows: Vec::new(), more: false });
    };
    let mentioned: HashSet<&User> = message.mentions().iter().collect();
    let is_told = |(user, member): &(User, Member)| {
        *user != sent.sender
            && !member.state.hides(*at)
            && (!member.state.muted.value || sent.mention_all || mentioned.contains(user))
    };
    let told = history.members(after).filter(|row| row.as_ref().map_or(true, is_told));
    Listing::take(told.map(|row| Ok(row?.0)), limit)
}
