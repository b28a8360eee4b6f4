//! A UDP relay on loopback that plays a poor line.

use std::collections::HashMap;
use std::net::{SocketAddr, UdpSocket};
use std::sync::mpsc::{SyncSender, sync_channel};
use std::sync::{Arc, Mutex, Weak};
use std::thread;
use std::time::{Duration, Instant};

/// A line drops what would have to queue for longer.
const LONGEST_QUEUE: Duration = Duration::from_millis(100);

/// Each direction is like this.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub delay: Duration,
    pub loss: f64,
    pub bytes_per_second: Option<u32>,
    /// The largest IPv4 packet that passes.
    pub mtu: Option<usize>,
}

/// Relays until dropped.
pub struct Relay(Arc<Mutex<Line>>);

impl Relay {
    pub fn start(at: &str, to: &str, line: Line) -> Self {
        let (line, to) = (Arc::new(Mutex::new(line)), to.parse().unwrap());
        let (front, weak) = (Arc::new(UdpSocket::bind(at).unwrap()), Arc::downgrade(&line));
        thread::spawn(move || {
            // A socket for each caller, so that replies find their way back.
            let mut backs = HashMap::new();
            pump(&front, &weak, |caller| {
                let back = backs.entry(caller).or_insert_with(|| {
                    let back = Arc::new(UdpSocket::bind("127.0.0.1:0").unwrap());
                    let (from, front, weak) = (back.clone(), front.clone(), weak.clone());
                    thread::spawn(move || pump(&from, &weak, |_| (front.clone(), caller)));
                    back
                });
                (back.clone(), to)
            });
        });
        Self(line)
    }

    pub fn set(&self, line: Line) {
        *self.0.lock().unwrap() = line;
    }
}

/// The socket that a packet leaves by, and where it goes.
type Route = (Arc<UdpSocket>, SocketAddr);

fn pump(from: &UdpSocket, line: &Weak<Mutex<Line>>, mut route: impl FnMut(SocketAddr) -> Route) {
    from.set_read_timeout(Some(Duration::from_millis(100))).unwrap();
    let (in_flight, mut random) = (deliver_when_due(), fastrand::Rng::with_seed(1));
    let (mut packet, mut busy_until) = ([0; 2_048], Instant::now());
    loop {
        let received = from.recv_from(&mut packet);
        let Some(line) = line.upgrade().map(|line| *line.lock().unwrap()) else { return };
        let Ok((length, sender)) = received else { continue };
        let (now, with_headers) = (Instant::now(), length + 28);
        let is_too_large = line.mtu.is_some_and(|mtu| with_headers > mtu);
        if is_too_large || random.f64() < line.loss || busy_until > now + LONGEST_QUEUE {
            continue;
        }
        let takes =
            line.bytes_per_second.map(|rate| Duration::from_secs(with_headers as u64) / rate);
        busy_until = busy_until.max(now) + takes.unwrap_or_default();
        in_flight
            .send((busy_until + line.delay, route(sender), packet[..length].to_vec()))
            .unwrap();
    }
}

fn deliver_when_due() -> SyncSender<(Instant, Route, Vec<u8>)> {
    let (in_flight, packets) = sync_channel::<(Instant, Route, Vec<u8>)>(16_384);
    thread::spawn(move || {
        for (due, (socket, to), packet) in packets {
            thread::sleep(due.saturating_duration_since(Instant::now()));
            socket.send_to(&packet, to).ok();
        }
    });
    in_flight
}
