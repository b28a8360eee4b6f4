//! As much of PostgreSQL's protocol as the comparison needs: trust authentication, prepared
//! statements and pipelining, with results reduced to a row count and one number.

use std::net::Ipv4Addr;

use bytes::{Buf, BufMut};

use crate::Failure;
use crate::http::socket::{Socket, malformed};

const PROTOCOL_3_0: u32 = 3 << 16;

pub struct Connection {
    socket: Socket,
    output: Vec<u8>,
}

/// What the statements of one transaction returned.
#[derive(Debug, Default)]
pub struct Rows {
    pub count: u64,
    /// The first column of the first row, if that is a number.
    pub first: Option<u64>,
}

impl Connection {
    pub async fn open(port: u16, user: &str) -> Result<Self, Failure> {
        let socket = Socket::connect((Ipv4Addr::LOCALHOST, port)).await?;
        let mut connection = Self { socket, output: Vec::new() };
        connection.frame(|body| {
            body.put_u32(PROTOCOL_3_0);
            put_strings(body, &["user", user, "database", "postgres", ""]);
        });
        connection.exchange().await?;
        Ok(connection)
    }

    /// Runs statements that take no parameters.
    pub async fn script(&mut self, sql: &str) -> Result<Rows, Failure> {
        self.message(b'Q', |body| put_strings(body, &[sql]));
        self.exchange().await
    }

    pub async fn prepare(&mut self, name: &str, sql: &str) -> Result<(), Failure> {
        self.message(b'P', |body| {
            put_strings(body, &[name, sql]);
            body.put_u16(0); // The server infers the parameters' types.
        });
        self.commit().await.map(drop)
    }

    /// Adds a prepared statement to the next transaction. Parameters and results are text.
    pub fn queue(&mut self, name: &str, parameters: &[&str]) {
        self.message(b'B', |body| {
            put_strings(body, &["", name]);
            body.put_u16(0);
            body.put_u16(parameters.len() as u16);
            for parameter in parameters {
                body.put_u32(parameter.len() as u32);
                body.put_slice(parameter.as_bytes());
            }
            body.put_u16(0);
        });
        self.message(b'E', |body| {
            put_strings(body, &[""]);
            body.put_u32(0); // No limit on rows.
        });
    }

    /// Runs what was queued as one transaction, in one round trip.
    pub async fn commit(&mut self) -> Result<Rows, Failure> {
        self.message(b'S', |_| {});
        self.exchange().await
    }

    fn message(&mut self, kind: u8, write: impl FnOnce(&mut Vec<u8>)) {
        self.output.push(kind);
        self.frame(write);
    }

    /// A frame's length includes the length itself.
    fn frame(&mut self, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.output.len();
        self.output.put_u32(0);
        write(&mut self.output);
        let length = (self.output.len() - start) as u32;
        self.output[start..start + 4].copy_from_slice(&length.to_be_bytes());
    }

    /// Sends the output, and reads until the server is ready for more.
    async fn exchange(&mut self) -> Result<Rows, Failure> {
        let written = self.socket.write(&self.output).await;
        self.output.clear();
        written?;
        let (mut rows, mut error) = (Rows::default(), None);
        loop {
            if let Err(closed) = self.socket.fill_to(5).await {
                return Err(error.unwrap_or(closed.into()));
            }
            let mut head = &self.socket.input[..5];
            let (kind, size) = (head.get_u8(), 1 + head.get_u32() as usize);
            self.socket.fill_to(size).await?;
            let body =
                self.socket.input.get(5..size).ok_or_else(|| malformed("a frame is too short"))?;
            match kind {
                b'D' if rows.count == 0 => rows = Rows { count: 1, first: first_column(body) },
                b'D' => rows.count += 1,
                b'E' => error = Some(Failure::Error(error_message(body))),
                b'R' if body != [0; 4] => {
                    return Err(Failure::Error("the server wants a password".to_owned()));
                }
                _ => {}
            }
            self.socket.input.advance(size);
            if kind == b'Z' {
                return error.map_or(Ok(rows), Err);
            }
        }
    }
}

fn put_strings(body: &mut Vec<u8>, strings: &[&str]) {
    for string in strings {
        body.put_slice(string.as_bytes());
        body.put_u8(0);
    }
}

fn first_column(mut row: &[u8]) -> Option<u64> {
    let _columns = row.try_get_u16().ok()?;
    let length = row.try_get_u32().ok()? as usize;
    str::from_utf8(row.get(..length)?).ok()?.parse().ok()
}

fn error_message(fields: &[u8]) -> String {
    let message = fields.split(|byte| *byte == 0).find_map(|field| field.strip_prefix(b"M"));
    String::from_utf8_lossy(message.unwrap_or(fields)).into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_row_gives_its_first_number_and_a_null_gives_none() {
        assert_eq!(first_column(b"\0\x02\0\0\0\x0242\0\0\0\x01x"), Some(42));
        assert_eq!(first_column(b"\0\x01\xff\xff\xff\xff"), None);
    }

    #[test]
    fn an_error_is_reduced_to_its_message() {
        assert_eq!(error_message(b"SERROR\0C40P01\0Mdeadlock detected\0\0"), "deadlock detected");
    }
}
