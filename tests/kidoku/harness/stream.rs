//! Reads server-sent events.

use std::io::{BufRead, BufReader, Lines};

use serde_json::Value;
use ureq::BodyReader;

use super::Api;

/// Yields the data of each event but `cursor`, and ends when the server closes the stream.
pub struct Events {
    lines: Lines<BufReader<BodyReader<'static>>>,
    /// What to resume from.
    pub last_id: String,
}

impl Api {
    #[track_caller]
    pub fn events(&self, query: &str) -> Events {
        let response = self.open("GET", &format!("/v1/events?{query}"), "").unwrap();
        assert_eq!(response.status(), 200);
        let mut lines = BufReader::new(response.into_body().into_reader()).lines();
        let first_id = lines.find_map(|line| Some(line.unwrap().strip_prefix("id: ")?.to_owned()));
        Events { lines, last_id: first_id.unwrap() }
    }
}

impl Iterator for Events {
    type Item = Value;

    fn next(&mut self) -> Option<Value> {
        loop {
            match self.lines.next()?.unwrap().split_once(": ") {
                Some(("id", id)) => id.clone_into(&mut self.last_id),
                Some(("data", r#"{"type":"cursor"}"#)) => {}
                Some(("data", data)) => return Some(serde_json::from_str(data).unwrap()),
                _ => {}
            }
        }
    }
}
