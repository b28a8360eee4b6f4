//! Log sequence numbers.

/// A place in the log: how many bytes were ever written before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lsn(pub u64);

impl Lsn {
    pub(super) fn file_name(self) -> String {
        format!("{:020}.wal", self.0)
    }
}
