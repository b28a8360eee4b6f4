//! One shard on one node: a [`Replica`] always, and a [`Term`] while that replica leads.

mod admin;
mod feed;
mod folder;
mod founding;
mod home;
mod lead;
mod proposer;
mod read;
mod recent;
mod replica;
mod sessions;
mod steward;
mod term;
mod verify;
mod write;

pub use feed::Feed;
pub use folder::ShardFolder;
pub use recent::Recent;
pub use replica::{Caller, Replica, Via};
use term::Term;
