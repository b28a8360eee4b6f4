//! Every type that outlives a process, with its version, and the old types that are still read.
//!
//! - A new binary reads all that any release stored, and writes only the current versions.
//! - Conversion happens when a value is decoded. It reads no table, so a start rewrites nothing.
//! - Converting and then merging gives the same row as merging and then converting, since one
//!   datacenter may hold a row in its old form while the other has rewritten it.
//! - `v1` is frozen: those types fix bytes that exist. They use a current type only for as long as
//!   that keeps its layout; before changing one, copy it here. The released golden files fail otherwise.
//!
//! Begin with `versions.rs`.

mod v1;
mod versions;
