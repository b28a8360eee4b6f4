//! Threads. A thread is a chat whose name holds its parent and its root, so heads, marks, pages,
//! changes and the merge rules all serve it unchanged. Its members are its followers.
//!
//! This folder has only what ties it to its parent: finding the root, who comes to follow, and what
//! happens when the root goes. Begin with `follow.rs`.

mod close;
mod follow;

pub(crate) use close::{close_thread, forward_to_successor};
pub(crate) use follow::{before_reply, follow_mentioned, resolve, unfollow_step};
