//! Log sequence numbers.

/// A place in the log: how many bytes were ever written before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Lsn(pub u64);

impl Lsn {
    pub(super) fn file_name(self) -> String {
        format!("{:020}.wal", self.0)
    }

    /// `None` for any file that the log did not name.
    pub(super) fn of_file(name: &str) -> Option<Self> {
        let start = Self(name.strip_suffix(".wal")?.parse().ok()?);
        (start.file_name() == name).then_some(start)
    }
}
