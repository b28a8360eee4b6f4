//! Unsending the messages, and lifting the bans, whose time is up. Both datacenters do this.

use crate::chat::decider::ChatDecider;
use crate::chat::message::{reconcile, unsend_row};
use crate::chat::rights::lift_ban;
use crate::chat::rows::{Expiring, MessageRef};
use crate::damage::Damage;
use crate::tables::{Order, Table};
use crate::value::Timestamp;

pub(crate) fn enforce_expiry(decider: &mut dyn ChatDecider) -> Result<(), Damage> {
    // Starting at the timer spares a walk through the rows that earlier steps deleted.
    let (from, step) = (decider.timers().expiry, decider.policy().step);
    if from > decider.now() {
        return Ok(());
    }
    let range = Expiring::from_time(from).done()..Table::Expiry.key().end();
    let (mut due, mut next) = (Vec::new(), Timestamp::NEVER);
    for row in decider.tables().decoded::<Expiring>(range, Order::Ascending) {
        let (key, what) = row?;
        let (time, stamp, chat) = Expiring::parts_of(&key)?;
        if time > decider.now() || due.len() == step {
            next = time;
            break;
        }
        due.push((chat, stamp, what));
    }
    decider.timers().expiry = next;
    for (chat, stamp, what) in due {
        match what {
            Expiring::Message(id) => {
                unsend_row(decider, &chat, MessageRef { id, stamp })?;
                reconcile(decider, &chat, MessageRef { id, stamp })?;
            }
            Expiring::Ban(user) => lift_ban(decider, &chat, &user, stamp)?,
        }
    }
    Ok(())
}
