//! Makes one process's disk slow, full or failing, through `LD_PRELOAD`. Linux only.
//!
//! Kidoku itself has no such switch, so no request or setting can break a disk. The library acts
//! on the files under `DISK_FAULTS_FOLDER`, and follows the text of the file `DISK_FAULTS_SWITCH`:
//!
//! | text | |
//! |---|---|
//! | `slow 0.01` | that share of the reads of table files stalls for 1 to 3 seconds |
//! | `full` | writes fail with `ENOSPC` |
//! | `failing` | reads, writes and syncs fail with `EIO` |
//! | anything else | the disk works normally |
//!
//! Files outside that folder are never affected. Begin with `hooks.rs`, which replaces the calls;
//! `switch.rs` tells it which fault is on.
#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod hooks;
mod switch;
