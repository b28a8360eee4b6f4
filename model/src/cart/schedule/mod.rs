//! What the leader has to do about carts, and when. It lives in memory: a new leader rebuilds it from
//! the tables, and `apply` keeps it current. Begin with `queues.rs`.

mod counts;
mod orders;
mod parked;
mod queues;

pub(crate) use queues::{Schedule, Track};
