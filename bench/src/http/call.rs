//! A request, borrowed from its caller so that sending it allocates nothing.

use std::fmt::Display;
use std::io::{self, Write};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b':').remove(b',');

/// A user, chat or item name as one segment of a path.
pub fn segment(name: &str) -> impl Display {
    utf8_percent_encode(name, RESERVED)
}

/// How recent a read must be.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Consistency {
    #[default]
    Cached,
    Fresh,
    Global,
}

#[derive(Clone, Copy, Debug)]
pub struct Call<'a> {
    pub method: &'a str,
    pub path: &'a str,
    pub body: &'a str,
    pub headers: &'a [(&'a str, &'a str)],
    pub consistency: Consistency,
}

impl<'a> Call<'a> {
    pub fn new(method: &'a str, path: &'a str, body: &'a str) -> Self {
        Self { method, path, body, headers: &[], consistency: Consistency::Cached }
    }

    pub fn get(path: &'a str) -> Self {
        Self::new("GET", path, "")
    }

    pub fn post(path: &'a str, body: &'a str) -> Self {
        Self::new("POST", path, body)
    }

    pub fn put(path: &'a str, body: &'a str) -> Self {
        Self::new("PUT", path, body)
    }

    pub fn headers(self, headers: &'a [(&'a str, &'a str)]) -> Self {
        Self { headers, ..self }
    }

    pub fn consistency(self, consistency: Consistency) -> Self {
        Self { consistency, ..self }
    }

    pub fn fresh(self) -> Self {
        self.consistency(Consistency::Fresh)
    }

    pub(super) fn encode(&self, common_headers: &str, output: &mut Vec<u8>) -> io::Result<()> {
        let consistency = match self.consistency {
            Consistency::Cached => "",
            Consistency::Fresh => "kidoku-consistency: fresh\r\n",
            Consistency::Global => "kidoku-consistency: global\r\n",
        };
        for part in [self.method, " ", self.path, " HTTP/1.1\r\n", common_headers, consistency] {
            output.extend_from_slice(part.as_bytes());
        }
        for (name, value) in self.headers {
            write!(output, "{name}: {value}\r\n")?;
        }
        if self.method != "GET" {
            write!(output, "content-length: {}\r\n", self.body.len())?;
        }
        output.extend_from_slice(b"\r\n");
        output.extend_from_slice(self.body.as_bytes());
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_path_segment() {
        assert_eq!(segment("dm:a/b,é ?").to_string(), "dm:a%2Fb,%C3%A9%20%3F");
    }
}
