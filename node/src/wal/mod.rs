mod disk;
mod frame;
mod log;
mod recover;
#[cfg(test)]
mod simulated;
#[cfg(test)]
mod tests;
mod writer;

pub use disk::{Disk, File, RealDisk};
use log::{Callback, Shared, damaged, failed};
pub use log::{Lsn, Wal, WalError};
