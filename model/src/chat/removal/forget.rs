//! When a leader forgets the cleared messages that no retry will name any more.

use crate::chat::rows::ClearedSend;
use crate::damage::Damage;
use crate::tables::key::Parts;
use crate::tables::{Order, Tables};
use crate::value::{Span, Stamp, Timestamp};

const CHECK_INTERVAL: Span = Span::seconds(3_600);

#[derive(Debug, Default)]
pub(crate) struct SendForgetting {
    pub due: Timestamp,
    /// Where this round has come to, so that no step walks the rows that the last one deleted.
    after: Stamp,
}

impl SendForgetting {
    /// The stamps `(after, through]` of the next sends to forget, if any are old enough.
    pub fn next_step(
        &mut self,
        tables: &dyn Tables,
        rows: usize,
        now: Timestamp,
    ) -> Result<Option<(Stamp, Stamp)>, Damage> {
        if now < self.due {
            return Ok(None);
        }
        let old = ClearedSend::sent_within(self.after, Stamp::at(now - ClearedSend::KEEP));
        let Some((key, _)) = tables.rows(old, Order::Ascending).take(rows).last().transpose()?
        else {
            *self = Self { due: now + CHECK_INTERVAL, after: Stamp::ZERO };
            return Ok(None);
        };
        let through = Stamp(Parts::of(&key).number()?);
        Ok(Some((std::mem::replace(&mut self.after, through), through)))
    }
}
