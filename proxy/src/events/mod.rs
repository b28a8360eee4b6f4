//! Server-sent events. Begin at [`open_stream`].
//!
//! While anyone listens, a [`Hub`] polls each shard once and hands its events to the listeners
//! whose filter they pass. A listener that resumes first reads the same log by itself, until it
//! has reached the hub. Its queue is bounded: one that falls behind is disconnected and can
//! resume, so it never holds up a write. A stream has no gaps: it ends rather than skip an event.

mod filter;
mod hub;
mod queue;
mod reply;
mod resume;
mod selection;
mod stream;
mod view;

pub use filter::{Filter, Partition};
pub use hub::Hub;
pub use reply::{EVENT_STREAM, keep_reconnecting};
pub use selection::Selection;
pub use stream::open_stream;
pub use view::{CartEventView, EventView};
