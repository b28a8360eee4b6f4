//! A TCP stream with a read buffer, for the client and for the small servers that stand in for others.

use std::io;

use bytes::BytesMut;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpStream, ToSocketAddrs};

/// Room for a page of messages in one read.
const READ_SIZE: usize = 16 * 1024;

#[derive(Debug)]
pub(crate) struct Socket {
    stream: TcpStream,
    /// Received and not yet consumed.
    pub input: BytesMut,
}

impl Socket {
    pub async fn connect(address: impl ToSocketAddrs) -> io::Result<Self> {
        Self::new(TcpStream::connect(address).await?)
    }

    pub fn new(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        let input = BytesMut::with_capacity(4 * READ_SIZE);
        Ok(Self { stream, input })
    }

    pub async fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes).await
    }

    /// Waits for more input. The end of the stream is an error, since an answer is due.
    pub async fn fill(&mut self) -> io::Result<()> {
        self.input.reserve(READ_SIZE);
        match self.stream.read_buf(&mut self.input).await? {
            0 => Err(io::Error::new(
                io::ErrorKind::UnexpectedEof,
                "the server closed the connection",
            )),
            _ => Ok(()),
        }
    }

    /// Waits until `length` bytes are buffered.
    pub async fn fill_to(&mut self, length: usize) -> io::Result<()> {
        while self.input.len() < length {
            self.fill().await?;
        }
        Ok(())
    }
}

pub(crate) fn malformed(what: impl std::fmt::Display) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("malformed reply: {what}"))
}
