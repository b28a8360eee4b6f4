//! A chat's replicated rows as facts.

use super::apply::ChatChange;
use super::rows::{ChatName, Head, Mark, Member, MessageRef, Standing};
use crate::codec::Codec;
use crate::engine::{Change, Fact};
use crate::error::Damage;
use crate::tables::key::{Parts, Table};
use crate::value::{Origin, Stamp, User};

pub(crate) fn export(table: Table, key: &[u8], value: &[u8]) -> Result<Vec<Fact>, Damage> {
    let mut parts = Parts::of(key);
    let chat = ChatName(parts.subject()?);
    let fact = |stamp, change| Fact { stamp, change: Change::Chat(chat.clone(), change) };
    let change = match table {
        Table::Settings => ChatChange::Settings(Codec::decode(value)?),
        Table::Message => ChatChange::Message(MessageRef::ending(key)?, Codec::decode(value)?),
        Table::Member => {
            let standing = Member::decode(value)?.standing;
            if standing == Standing::default() {
                return Ok(Vec::new());
            }
            ChatChange::Member(User(parts.last_name()?), Box::new(standing), None)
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
