//! Stored or received bytes that cannot be read.

/// Stored or received bytes that cannot be used. A node that meets this in its own data stops.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("the bytes are not a valid {0}")]
    Malformed(&'static str),
    #[error("the data has format version {found}, and this Kidoku reads up to {reads}; upgrade it")]
    Version { found: u8, reads: u8 },
    #[error("{0}")]
    Storage(String),
}
