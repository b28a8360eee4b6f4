//! The wall clock, in the model's unit.

use kidoku_model::Timestamp;

pub fn now() -> Timestamp {
    Timestamp(kidoku_net::clock::micros())
}
