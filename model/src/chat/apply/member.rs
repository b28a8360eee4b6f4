//! Merging into a member's row, and keeping their count exact.

use super::writer::Writer;
use crate::chat::rows::{Member, MemberState, MessageId};
use crate::damage::Damage;
use crate::value::{Origin, User};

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
    writer.batch.overlay.put(Member::key(writer.chat, user), &member);
    Ok(())
}
