//! The replicated cart rows as facts.

use super::rows::{CartChange, RequestVersions};
use crate::codec::Codec;
use crate::damage::Damage;
use crate::tables::key::{Parts, Table};

pub(crate) fn export(table: Table, key: &[u8], value: &[u8]) -> Result<Vec<CartChange>, Damage> {
    let mut parts = Parts::of(key);
    Ok(vec![match table {
        Table::Item => CartChange::Item(parts.last_name()?, Box::new(Codec::decode(value)?)),
        Table::Rush => CartChange::Rush(parts.subject()?, Codec::decode(value)?),
        Table::Restock => CartChange::Restock(parts.uid()?, Codec::decode(value)?),
        Table::Overwrite => CartChange::Overwrite(Box::new(Codec::decode(value)?)),
        _ => {
            let (id, versions) = (parts.uid()?, RequestVersions::decode(value)?.0.into_iter());
            return Ok(versions
                .map(|request| CartChange::Request(id, Box::new(request)))
                .collect());
        }
    }])
}
