//! Merging into a member's row, and keeping their count exact.

use super::writer::Writer;
use crate::chat::rows::{Expiring, FollowUp, Member, MemberState, MessageId, Reaction};
use crate::damage::Damage;
use crate::tables::Table;
use crate::value::{Origin, Timestamp, User};

pub(crate) fn merge_member(
    writer: &mut Writer<'_, '_>,
    user: &User,
    piece: MemberState,
) -> Result<(), Damage> {
    let old = writer.load_member(user)?;
    let mut member = old.clone();
    member.state.merge(piece);
    let read = member.state.read;
    if read != old.state.read {
        // A mark is evidence of messages that may not have arrived here yet.
        for origin in Origin::BOTH {
            writer.raise_newest(origin, read[origin])?;
        }
        writer.head.marked = writer.head.marked.merged(&read);
        let history = writer.history()?;
        let uncovered = if read.covers_all_of(&old.state.read) {
            history.uncovered_after(user, &old, &read, usize::MAX)?.unwrap_or_default()
        } else {
            // A new generation took the mark back.
            let terms =
                history.uncovered_terms(user, (read, writer.head.newest), MessageId::NONE, |_| 1);
            terms.sum::<Result<i64, _>>()? as u64
        };
        member.accounted = (writer.head.counted - uncovered) as i64;
        member.corrected = writer.head.corrections.end;
    } else if member.corrected < writer.head.corrections.end {
        writer.history()?.correct(user, &mut member)?;
    }
    writer.head.members += u64::from(member.state.joined.value.is_some());
    writer.head.members -= u64::from(old.state.joined.value.is_some());
    member.changed = member.changed.join(writer.logged);
    writer.batch.overlay.put(Member::key(writer.chat, user), &member);
    writer.note_user(user);
    update_ban(writer, user, [&old.state, &member.state]);
    if old.state.erased != member.state.erased && writer.head.has_attached {
        erase_reactions(writer, user)?;
    }
    if old.state.joined.value.is_some() != member.state.joined.value.is_some() {
        end_following(writer, user, member.state.joined.value.is_some())?;
    }
    Ok(())
}

fn update_ban(writer: &mut Writer<'_, '_>, user: &User, states: [&MemberState; 2]) {
    let [old, new] = states.map(|state| state.ban.value.map(|until| (until, state.ban.stamp)));
    if old != new {
        let key = Table::Banned.about(writer.chat).last_name(user).done();
        writer.batch.overlay.set(key, new.map(drop).as_ref());
        let ends = [old, new].map(|ban| ban.filter(|(until, _)| *until != Timestamp::NEVER));
        writer.set_expiry(ends, || Expiring::Ban(user.clone()));
    }
}

/// The erasure's own chore may be over, or be the other datacenter's.
fn erase_reactions(writer: &mut Writer<'_, '_>, user: &User) -> Result<(), Damage> {
    let (chat, user) = (writer.chat.clone(), user.clone());
    if !writer.batch.tables().stretch(Reaction::by(&chat, &user).all(), None, 1)?.rows.is_empty() {
        writer.aftermath.follow_ups.push(FollowUp::EraseReactions { chat, user, last_key: None });
    }
    Ok(())
}

/// Nobody follows a thread of a chat that they are not in, whichever of the two facts comes last.
fn end_following(writer: &mut Writer<'_, '_>, user: &User, has_joined: bool) -> Result<(), Damage> {
    let (tables, parent) = (writer.batch.tables(), writer.chat.parent());
    let follows_from_outside = if writer.chat.is_thread() {
        has_joined
            && !tables.load_or_default::<Member>(&Member::key(&parent, user))?.is_in(&parent, user)
    } else {
        let threads = Table::UserChat.key().name(user).threads_of(&parent).all();
        !has_joined
            && writer.head.has_attached
            && !tables.stretch(threads, None, 1)?.rows.is_empty()
    };
    if follows_from_outside {
        let unfollow = FollowUp::Unfollow { chat: parent, user: user.clone(), last_key: None };
        writer.aftermath.follow_ups.push(unfollow);
    }
    Ok(())
}
