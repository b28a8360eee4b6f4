//! A chat's replicated rows as facts.

use super::rows::{ChatChange, ChatName, Head, Mark, Member, MemberState, MessageRef};
use crate::codec::Codec;
use crate::damage::Damage;
use crate::tables::key::{Parts, Table};
use crate::value::{Origin, Stamp, User};

pub(crate) fn export(
    table: Table,
    key: &[u8],
    value: &[u8],
) -> Result<Vec<(Stamp, ChatName, ChatChange)>, Damage> {
    let mut parts = Parts::of(key);
    let chat = ChatName(parts.subject()?);
    let fact = |stamp, change| (stamp, chat.clone(), change);
    let change = match table {
        Table::Settings => ChatChange::Settings(Codec::decode(value)?),
        Table::Message => ChatChange::Message(MessageRef::ending(key)?, Codec::decode(value)?),
        Table::Member => {
            let state = Member::decode(value)?.state;
            if state == MemberState::default() {
                return Ok(Vec::new());
            }
            ChatChange::Member(User(parts.last_name()?), Box::new(state), None)
        }
        _ => {
            let (head, mut facts) = (Head::decode(value)?, Vec::new());
            for origin in Origin::BOTH {
                for reach in &head.cleared[origin] {
                    let mut mark = Mark::default();
                    mark[origin] = *reach;
                    facts.push(fact(Stamp::ZERO, ChatChange::Cleared(mark)));
                }
                if head.cleared_at[origin] != Stamp::ZERO {
                    facts.push(fact(head.cleared_at[origin], ChatChange::Cleared(Mark::default())));
                }
            }
            return Ok(facts);
        }
    };
    Ok(vec![fact(Stamp::ZERO, change)])
}
