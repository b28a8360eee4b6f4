//! `kidoku backup --follow`, and restoring its folder to a moment. `docs/design/recovery.md` gives
//! the reasons.
//!
//! | file | job |
//! |---|---|
//! | `file.rs` | one base or log file: writing it under a draft's name, and reading it back |
//! | `catalog.rs` | which times the files of a folder cover, and what is wrong with them |
//! | `folder.rs` | the follower's hold on its folder, and deleting what `--keep` lets go |
//! | `reader.rs`, `cursors.rs` | the calls to a proxy, and how far each range of slots has been read |
//! | `round.rs`, `series.rs` | reading every shard once, and the log files that this goes into |
//! | `follow.rs`, `base.rs` | the follower's loop, and the bases that are taken beside it |
//! | `news.rs` | what the follower prints |
//! | `restore.rs`, `time.rs` | `kidoku restore DIR`, and its `--until` |

mod base;
mod catalog;
mod cursors;
mod file;
mod folder;
mod follow;
mod news;
mod reader;
mod restore;
mod round;
mod series;
mod time;

pub use follow::{Options as FollowOptions, run as follow};
pub use restore::run as restore;
pub use time::parse as parse_time;
