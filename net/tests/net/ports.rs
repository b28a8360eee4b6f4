//! Blocks of free loopback ports, for clusters that run side by side.

use std::net::{Ipv4Addr, TcpListener, UdpSocket};

const BLOCK: u16 = 50;

pub struct Ports {
    pub base: u16,
    /// The block's last port, held so that no other test, in any process, takes the block.
    _claim: TcpListener,
}

impl Ports {
    pub fn reserve() -> Self {
        let tcp = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let udp = |port| UdpSocket::bind((Ipv4Addr::LOCALHOST, port));
        // Below the ports that the system hands to outgoing connections.
        let bases = std::iter::repeat_with(|| 24_000 + BLOCK * fastrand::u16(..160));
        let free = bases.take(1_000).find_map(|base| {
            let claim = tcp(base + BLOCK - 1).ok()?;
            let mut rest = base..base + BLOCK - 1;
            rest.all(|port| tcp(port).is_ok() && udp(port).is_ok())
                .then_some(Self { base, _claim: claim })
        });
        free.expect("no block of ports is free")
    }
}
