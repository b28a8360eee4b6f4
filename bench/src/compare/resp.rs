//! As much of Valkey's protocol as the comparison needs: pipelined commands, and replies reduced
//! to one number without allocating.

use std::io::{self, Write};
use std::net::Ipv4Addr;

use bytes::Buf;

use crate::Failure;
use crate::http::socket::{Socket, malformed};

pub struct Connection {
    socket: Socket,
    output: Vec<u8>,
    /// Commands whose replies have not been read.
    pending: usize,
}

#[derive(Debug, PartialEq)]
pub enum Value<'a> {
    Text(&'a [u8]),
    Error(&'a [u8]),
    Nil,
    /// Its length and the bytes of its elements.
    Array(usize, &'a [u8]),
}

impl Connection {
    pub async fn open(port: u16) -> io::Result<Self> {
        Ok(Self {
            socket: Socket::connect((Ipv4Addr::LOCALHOST, port)).await?,
            output: Vec::new(),
            pending: 0,
        })
    }

    pub fn queue(&mut self, words: &[&str]) -> io::Result<()> {
        self.pending += 1;
        write!(self.output, "*{}\r\n", words.len())?;
        words.iter().try_for_each(|word| write!(self.output, "${}\r\n{word}\r\n", word.len()))
    }

    /// Sends the queued commands, and gives each reply to `take`. All are read, even after an error.
    pub async fn flush(
        &mut self,
        mut take: impl FnMut(Value<'_>) -> io::Result<()>,
    ) -> Result<(), Failure> {
        let written = self.socket.write(&self.output).await;
        self.output.clear();
        written?;
        let mut result = Ok(());
        while self.pending > 0 {
            let mut rest = &self.socket.input[..];
            match Value::parse(&mut rest)? {
                None => {
                    self.socket.fill().await?;
                    continue;
                }
                Some(Value::Error(message)) => {
                    result = Err(Failure::Error(String::from_utf8_lossy(message).into()))
                }
                Some(value) => result = result.and(take(value).map_err(Failure::from)),
            }
            let used = self.socket.input.len() - rest.len();
            self.socket.input.advance(used);
            self.pending -= 1;
        }
        result
    }
}

impl<'a> Value<'a> {
    /// Takes one value off the input, or returns `None` if it is not all there.
    pub fn parse(input: &mut &'a [u8]) -> io::Result<Option<Self>> {
        let Some(end) = input.iter().position(|byte| *byte == b'\n') else {
            return Ok(None);
        };
        let [kind, line @ .., b'\r'] = &input[..end] else {
            return Err(malformed("a line without CR"));
        };
        *input = &input[end + 1..];
        Ok(Some(match kind {
            b'+' | b':' => Self::Text(line),
            b'-' => Self::Error(line),
            b'$' | b'*' if line == b"-1" => Self::Nil,
            b'$' => {
                let length = digits(line)? as usize;
                let Some((text, rest)) = input.split_at_checked(length.saturating_add(2)) else {
                    return Ok(None);
                };
                *input = rest;
                Self::Text(&text[..length])
            }
            b'*' => {
                let (length, start) = (digits(line)? as usize, *input);
                for _ in 0..length {
                    if Self::parse(input)?.is_none() {
                        return Ok(None);
                    }
                }
                Self::Array(length, &start[..start.len() - input.len()])
            }
            _ => return Err(malformed("an unknown kind of value")),
        }))
    }

    /// A missing counter is 0, and an array counts its elements.
    pub fn number(&self) -> io::Result<u64> {
        match self {
            Self::Text(text) | Self::Error(text) => digits(text),
            Self::Nil => Ok(0),
            Self::Array(length, _) => Ok(*length as u64),
        }
    }
}

fn digits(text: &[u8]) -> io::Result<u64> {
    let push = |number: u64, byte: &u8| {
        number.checked_mul(10)?.checked_add(char::from(*byte).to_digit(10)?.into())
    };
    text.iter().try_fold(0, push).ok_or_else(|| malformed("not a number"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_nested_reply_is_taken_only_once_it_is_whole() {
        let reply = b"*3\r\n*2\r\n$3\r\na\r\n\r\n:7\r\n$-1\r\n+OK\r\n";
        for cut in 0..reply.len() {
            assert_eq!(Value::parse(&mut &reply[..cut]).unwrap(), None, "{cut}");
        }
        let mut input = &reply[..];
        assert_eq!(Value::parse(&mut input).unwrap().unwrap().number().unwrap(), 3);
        assert!(input.is_empty());
    }
}
