//! HTTP/2 frame by frame, for tests that depend on the order of frames, which a client library hides.

use std::collections::HashMap;
use std::io::{Read, Write};
use std::net::TcpStream;

use super::{Api, PATIENCE};

const DATA: u8 = 0;
const HEADERS: u8 = 1;
const RST_STREAM: u8 = 3;
const SETTINGS: u8 = 4;
const GOAWAY: u8 = 7;
const WINDOW_UPDATE: u8 = 8;
const END_STREAM: u8 = 1;
const END_HEADERS: u8 = 4;
const CANCEL: u32 = 8;

impl Api {
    pub fn connect(&self) -> TcpStream {
        let socket = TcpStream::connect(self.url.trim_start_matches("http://")).unwrap();
        socket.set_read_timeout(Some(PATIENCE)).unwrap();
        socket
    }
}

/// Frames are queued, and go out in one piece when it next waits.
pub struct Http2 {
    socket: TcpStream,
    queued: Vec<u8>,
    calls: u32,
    bodies: HashMap<u32, Vec<u8>>,
}

impl Http2 {
    pub fn connect(api: &Api) -> Self {
        let queued = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n".to_vec();
        let mut client = Self { socket: api.connect(), queued, calls: 0, bodies: HashMap::new() };
        client.queue(SETTINGS, 0, 0, &[]);
        client
    }

    /// Returns the call's stream.
    pub fn get(&mut self, path: &str) -> u32 {
        let stream = 2 * self.calls + 1;
        self.calls += 1;
        // From HPACK's static table: `:method GET`, `:scheme http`, `:path`, `:authority`.
        let fields = [&[0x82, 0x86, 4, path.len() as u8], path.as_bytes(), b"\x01\x09localhost"];
        self.queue(HEADERS, END_STREAM | END_HEADERS, stream, &fields.concat());
        stream
    }

    pub fn cancel(&mut self, stream: u32) {
        self.queue(RST_STREAM, 0, stream, &CANCEL.to_be_bytes());
    }

    /// Lets the server send all of a long reply.
    pub fn widen(&mut self, stream: u32) {
        for window in [0, stream] {
            self.queue(WINDOW_UPDATE, 0, window, &(1_u32 << 30).to_be_bytes());
        }
    }

    pub fn await_headers(&mut self, stream: u32) {
        self.read_until(|kind, _, from| (kind, from) == (HEADERS, stream));
    }

    pub fn await_goaway(&mut self) {
        self.read_until(|kind, _, _| kind == GOAWAY);
    }

    pub fn body_of(&mut self, stream: u32) -> String {
        self.read_until(|kind, flags, from| (kind, flags, from) == (DATA, END_STREAM, stream));
        String::from_utf8(self.bodies.remove(&stream).unwrap()).unwrap()
    }

    fn queue(&mut self, kind: u8, flags: u8, stream: u32, payload: &[u8]) {
        let length = (payload.len() as u32).to_be_bytes();
        self.queued.extend([&length[1..], &[kind, flags], &stream.to_be_bytes(), payload].concat());
    }

    fn read_until(&mut self, is_awaited: impl Fn(u8, u8, u32) -> bool) {
        self.socket.write_all(&std::mem::take(&mut self.queued)).unwrap();
        loop {
            let mut head = [0; 9];
            self.socket.read_exact(&mut head).unwrap();
            let [a, b, c, kind, flags, stream @ ..] = head;
            let mut payload = vec![0; u32::from_be_bytes([0, a, b, c]) as usize];
            self.socket.read_exact(&mut payload).unwrap();
            let stream = u32::from_be_bytes(stream);
            if kind == DATA {
                self.bodies.entry(stream).or_default().extend(payload);
            }
            if is_awaited(kind, flags, stream) {
                return;
            }
        }
    }
}
