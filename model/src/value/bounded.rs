//! The bounds of values that come back from a caller as bytes, and so were never parsed.

use super::name::{Name, User};
use super::slot::Uid;
use super::stamp::{Position, Stamp};

/// What a cursor may hold. A cursor's checksum is no secret, so it vouches for nothing in it.
pub trait Bounded {
    /// Whether Kidoku could have made this value.
    fn is_in_bounds(&self) -> bool;
}

impl Bounded for Name {
    fn is_in_bounds(&self) -> bool {
        self.parse::<Self>().is_ok()
    }
}

impl Bounded for User {
    fn is_in_bounds(&self) -> bool {
        self.parse::<Self>().is_ok()
    }
}

impl Bounded for Stamp {
    fn is_in_bounds(&self) -> bool {
        *self <= Self::MAX
    }
}

impl Bounded for Position {
    fn is_in_bounds(&self) -> bool {
        self.0.iter().all(Stamp::is_in_bounds)
    }
}

impl Bounded for Uid {
    fn is_in_bounds(&self) -> bool {
        true
    }
}

impl Bounded for u64 {
    fn is_in_bounds(&self) -> bool {
        true
    }
}
