//! Which facts in the log that a half has inherited are its own.

use crate::damage::Damage;
use crate::engine::{Entry, Kind, Record, Records};
use crate::shard::Lineage;

pub(crate) fn is_own(lineage: &Lineage, record: &Record<'_>) -> Result<bool, Damage> {
    let may_be_inherited = lineage.half.is_some() && record.stamp <= lineage.split_at;
    Ok(!may_be_inherited
        || record.kind == Kind::Note
        || lineage.keeps(record.fact()?.change.slot()))
}

/// The entry without the other half's facts. It leads to the same position, so a reader who has had
/// it has had all of this half's facts up to there.
pub fn own_entry(lineage: &Lineage, entry: Entry) -> Result<Entry, Damage> {
    if lineage.half.is_none() || entry.before().latest() > lineage.split_at {
        return Ok(entry);
    }
    let mut own = Records::default();
    for record in entry.records() {
        let record = record?;
        if is_own(lineage, &record)? {
            own.copy(record.kind, record);
        }
    }
    Ok(Entry::new(entry.before(), entry.held(), &own))
}
