//! Reads one reply off a socket, and turns an unwanted one into a failure that names its cause.

use std::io;

use bytes::{Buf, Bytes, BytesMut};
use httparse::Status;
use serde::Deserialize;

use super::socket::{Socket, malformed};
use crate::Failure;

const MAX_HEADERS: usize = 32;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub body: Bytes,
    /// Kept unparsed, since few callers want a header.
    head: Bytes,
}

struct Head {
    size: usize,
    status: u16,
    content_length: usize,
    chunked: bool,
    close: bool,
}

impl Reply {
    /// The next reply, and whether the connection stays open after it.
    pub(super) async fn read(socket: &mut Socket) -> io::Result<(Self, bool)> {
        let parsed = loop {
            socket.fill().await?;
            if let Some(head) = Head::parse(&socket.input)? {
                break head;
            }
        };
        let head = socket.input.split_to(parsed.size).freeze();
        let body = if parsed.chunked {
            read_chunks(socket).await?
        } else {
            socket.fill_to(parsed.content_length).await?;
            socket.input.split_to(parsed.content_length).freeze()
        };
        Ok((Self { status: parsed.status, body, head }, !parsed.close))
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        let lines = str::from_utf8(&self.head).ok()?.lines();
        let mut headers = lines.filter_map(|line| line.split_once(':'));
        headers.find(|(found, _)| found.eq_ignore_ascii_case(name)).map(|(_, value)| value.trim())
    }

    /// Passes a 2xx; anything else becomes its status, `code` and `detail`.
    pub fn success(&self) -> Result<&Self, Failure> {
        #[derive(Deserialize)]
        struct Problem {
            code: String,
            detail: String,
        }
        if (200..300).contains(&self.status) {
            return Ok(self);
        }
        Err(Failure::Error(match serde_json::from_slice(&self.body) {
            Ok(Problem { code, detail }) => format!("{} {code}: {detail}", self.status),
            Err(_) => format!("status {}", self.status),
        }))
    }

    /// The body of a 2xx.
    pub fn json<'a, T: Deserialize<'a>>(&'a self) -> Result<T, Failure> {
        serde_json::from_slice(&self.success()?.body)
            .map_err(|error| Failure::Wrong(error.to_string()))
    }
}

impl Head {
    fn parse(input: &[u8]) -> io::Result<Option<Self>> {
        let mut headers = [httparse::EMPTY_HEADER; MAX_HEADERS];
        let mut response = httparse::Response::new(&mut headers);
        let Status::Complete(size) = response.parse(input).map_err(malformed)? else {
            return Ok(None);
        };
        let status = response.code.unwrap_or_default();
        let mut head = Self {
            size,
            status,
            content_length: 0,
            chunked: false,
            close: response.version == Some(0),
        };
        for header in response.headers.iter() {
            if header.name.eq_ignore_ascii_case("content-length") {
                let digits = str::from_utf8(header.value).map_err(malformed)?;
                head.content_length = digits.parse().map_err(malformed)?;
            } else if header.name.eq_ignore_ascii_case("transfer-encoding") {
                head.chunked = header.value.eq_ignore_ascii_case(b"chunked");
            } else if header.name.eq_ignore_ascii_case("connection") {
                head.close = header.value.eq_ignore_ascii_case(b"close");
            }
        }
        Ok(Some(head))
    }
}

async fn read_chunks(socket: &mut Socket) -> io::Result<Bytes> {
    let mut body = BytesMut::new();
    loop {
        let parsed = httparse::parse_chunk_size(&socket.input).map_err(malformed)?;
        let Status::Complete((start, size)) = parsed else {
            socket.fill().await?;
            continue;
        };
        let end = start + u32::try_from(size).map_err(malformed)? as usize;
        socket.fill_to(end + 2).await?;
        body.extend_from_slice(&socket.input[start..end]);
        socket.input.advance(end + 2);
        if size == 0 {
            return Ok(body.freeze());
        }
    }
}
