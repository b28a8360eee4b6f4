//! The report of a check that counts rows afresh, and compares with the counters that are kept.

use crate::codec::{Archive, Decode, Encode};

/// The derived counters that disagree with the rows that they count.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Recount {
    pub checked: u64,
    /// The first few.
    pub findings: Vec<String>,
}

impl Recount {
    const MOST_FINDINGS: usize = 100;

    pub(crate) fn compare<T: PartialEq + std::fmt::Debug>(
        &mut self,
        what: std::fmt::Arguments<'_>,
        kept: T,
        counted: T,
    ) {
        self.checked += 1;
        if kept != counted && self.findings.len() < Self::MOST_FINDINGS {
            self.findings.push(format!("{what} is kept as {kept:?}, but counts as {counted:?}"));
        }
    }
}
