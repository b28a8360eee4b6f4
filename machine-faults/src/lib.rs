//! Breaks one process's disk, clock or network, through `LD_PRELOAD`. Linux only.
//!
//! Kidoku itself has no such switch, so no request or setting can do this. The library follows the
//! text of the file `MACHINE_FAULTS_SWITCH`, which may change while the process runs:
//!
//! | text | |
//! |---|---|
//! | `slow 0.01` | that share of the reads of table files stalls for 1 to 3 seconds |
//! | `slow 0.01 100` | so do those, and every sync takes that many milliseconds longer |
//! | `full` | writes fail with `ENOSPC` |
//! | `failing` | reads, writes and syncs fail with `EIO` |
//! | `hung` | reads, writes and syncs wait until the text changes |
//! | `hung-flush` | only the writes and syncs of table files wait |
//! | `clock -3600` | the wall clock is that many seconds ahead; the monotonic ones stay right |
//! | `drop 0.05 7710 7711` | that share of the UDP sends to those ports is lost |
//! | anything else | all works normally |
//!
//! The disk is the files under `MACHINE_FAULTS_FOLDER`; no others are affected. Begin with
//! `switch.rs`. The other files each replace some of the C library's calls.
#![cfg(all(target_os = "linux", target_pointer_width = "64"))]

mod clock;
mod disk;
mod network;
mod switch;
