//! The C library's clock, with the time of day moved.
#![expect(unsafe_code, reason = "standing in for the C library")]

use std::sync::LazyLock;

use libc::{c_int, c_void, clockid_t, timespec};

use crate::switch;

type GetTime = unsafe extern "C" fn(clockid_t, *mut timespec) -> c_int;

/// The C library's own, which is far quicker than the system call.
// SAFETY: the name ends in a zero, and is that of a function of this type in every C library.
static REAL: LazyLock<GetTime> = LazyLock::new(|| unsafe {
    let found = libc::dlsym(libc::RTLD_NEXT, c"clock_gettime".as_ptr());
    std::mem::transmute::<*mut c_void, GetTime>(found)
});

#[unsafe(no_mangle)]
unsafe extern "C" fn clock_gettime(clock: clockid_t, time: *mut timespec) -> c_int {
    // SAFETY: the arguments are the caller's, under the same contract.
    let result = unsafe { REAL(clock, time) };
    if result == 0 && matches!(clock, libc::CLOCK_REALTIME | libc::CLOCK_REALTIME_COARSE) {
        // SAFETY: the call has just written there.
        unsafe { (*time).tv_sec += switch::seconds_ahead() };
    }
    result
}
