//! The C library's file calls, replaced. Each fails, stalls, or makes the system call itself.
#![expect(unsafe_code, reason = "standing in for the C library")]

use std::io::Write;
use std::time::Duration;

use libc::{c_int, c_long, c_void, off64_t, size_t, ssize_t};

use crate::switch::{self, DiskFault};

#[derive(Clone, Copy)]
enum Access {
    Read,
    Write,
    Sync,
}

/// Whether the file is a table file, or `None` if it is not on the faulty disk.
fn is_table(file: c_int) -> Option<bool> {
    let (mut link, mut path) = ([0_u8; 32], [0_u8; 1_024]);
    write!(&mut link[..], "/proc/self/fd/{file}").ok()?;
    // SAFETY: `link` still ends in a zero, and no more than the length of `path` is written.
    let length =
        unsafe { libc::readlink(link.as_ptr().cast(), path.as_mut_ptr().cast(), path.len()) };
    let path = switch::within_folder(path.get(..usize::try_from(length).ok()?)?)?;
    Some(path.windows(8).any(|part| part == b"/tables/"))
}

/// Stalls if the disk is slow or hung. Returns the `errno` that the call must fail with, if any.
fn inject_fault(file: c_int, access: Access) -> Option<c_int> {
    match (switch::disk_fault()?, access) {
        (DiskFault::Slow, Access::Read) => {
            if switch::strikes() && is_table(file)? {
                std::thread::sleep(Duration::from_millis(fastrand::u64(1_000..=3_000)));
            }
            None
        }
        (DiskFault::Slow, Access::Sync) => {
            is_table(file)?;
            std::thread::sleep(switch::sync_delay());
            None
        }
        (DiskFault::Full, Access::Write) => is_table(file).map(|_| libc::ENOSPC),
        (DiskFault::Failing, _) => is_table(file).map(|_| libc::EIO),
        (DiskFault::Hung, _) => {
            is_table(file)?;
            wait_out(DiskFault::Hung);
            None
        }
        (DiskFault::HungFlush, Access::Write | Access::Sync) => {
            if is_table(file)? {
                wait_out(DiskFault::HungFlush);
            }
            None
        }
        _ => None,
    }
}

fn wait_out(fault: DiskFault) {
    while switch::disk_fault() == Some(fault) {
        std::thread::sleep(switch::POLL_EVERY);
    }
}

fn intercept(file: c_int, access: Access, call: impl FnOnce() -> c_long) -> c_long {
    let Some(error) = inject_fault(file, access) else { return call() };
    // SAFETY: the C library keeps this thread's `errno` alive as long as the thread.
    unsafe { *libc::__errno_location() = error };
    -1
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pread64(file: c_int, to: *mut c_void, size: size_t, at: off64_t) -> ssize_t {
    // SAFETY: the arguments are the caller's, under the same contract.
    let call = || unsafe { libc::syscall(libc::SYS_pread64, file, to, size, at) };
    intercept(file, Access::Read, call) as ssize_t
}

#[unsafe(no_mangle)]
unsafe extern "C" fn pwrite64(
    file: c_int,
    from: *const c_void,
    size: size_t,
    at: off64_t,
) -> ssize_t {
    switch::watch();
    // SAFETY: the arguments are the caller's, under the same contract.
    let call = || unsafe { libc::syscall(libc::SYS_pwrite64, file, from, size, at) };
    intercept(file, Access::Write, call) as ssize_t
}

#[unsafe(no_mangle)]
unsafe extern "C" fn write(file: c_int, from: *const c_void, size: size_t) -> ssize_t {
    // SAFETY: the arguments are the caller's, under the same contract.
    let call = || unsafe { libc::syscall(libc::SYS_write, file, from, size) };
    intercept(file, Access::Write, call) as ssize_t
}

#[unsafe(no_mangle)]
extern "C" fn fsync(file: c_int) -> c_int {
    // SAFETY: the call touches no memory.
    intercept(file, Access::Sync, || unsafe { libc::syscall(libc::SYS_fsync, file) }) as c_int
}

#[unsafe(no_mangle)]
extern "C" fn fdatasync(file: c_int) -> c_int {
    // SAFETY: the call touches no memory.
    intercept(file, Access::Sync, || unsafe { libc::syscall(libc::SYS_fdatasync, file) }) as c_int
}
