mod trim;

pub use trim::{Room, Upkeep};
