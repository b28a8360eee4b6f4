//! The call by which QUIC sends, replaced. One call may carry a burst of datagrams, lost together.
#![expect(unsafe_code, reason = "standing in for the C library")]

use libc::{c_int, msghdr, sockaddr_in, ssize_t};

use crate::switch;

/// The port that the message is for, if it names an IP address.
unsafe fn destination(message: &msghdr) -> Option<u16> {
    if message.msg_name.is_null() || (message.msg_namelen as usize) < size_of::<sockaddr_in>() {
        return None;
    }
    // SAFETY: that many bytes are there. IPv6 has its family and port in the same places.
    let address = unsafe { message.msg_name.cast::<sockaddr_in>().read_unaligned() };
    matches!(address.sin_family.into(), libc::AF_INET | libc::AF_INET6)
        .then(|| u16::from_be(address.sin_port))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn sendmsg(socket: c_int, message: *const msghdr, flags: c_int) -> ssize_t {
    switch::watch();
    // SAFETY: the arguments are the caller's, under the same contract: a whole header, whose
    // pointers lead to as much as its lengths say.
    unsafe {
        if destination(&*message).is_some_and(switch::is_lossy) && switch::strikes() {
            let parts = (0..(*message).msg_iovlen).map(|part| *(*message).msg_iov.add(part));
            return parts.map(|part| part.iov_len).sum::<usize>() as ssize_t;
        }
        libc::syscall(libc::SYS_sendmsg, socket, message, flags) as ssize_t
    }
}
