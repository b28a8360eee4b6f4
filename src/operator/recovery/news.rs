//! What a follower says as it goes: a line of text, or of JSON.

use anyhow::Result;
use indicatif::HumanBytes;
use kidoku_model::Timestamp;
use serde::Serialize;

use super::time::show;
use crate::output::print;

#[derive(Serialize)]
#[serde(tag = "event", rename_all = "snake_case")]
pub enum News {
    /// When the follower first covers a time, after its start or a gap.
    Covering {
        to: Timestamp,
    },
    /// `to` is null while the series has no base.
    Log {
        file: String,
        bytes: u64,
        to: Option<Timestamp>,
    },
    BaseBegun,
    BaseProgress {
        bytes: u64,
        percent: u32,
    },
    Base {
        file: String,
        bytes: u64,
        from: Timestamp,
    },
    Pruned {
        files: usize,
    },
    Gap {
        detail: String,
    },
    Waiting {
        detail: String,
    },
    Resumed,
    Stopped {
        to: Option<Timestamp>,
    },
}

#[derive(Clone, Copy)]
pub struct Voice {
    pub is_json: bool,
}

impl Voice {
    pub fn say(self, news: News) -> Result<()> {
        let line = match news {
            _ if self.is_json => serde_json::to_string(&news)?,
            // There is one every few seconds.
            News::Log { .. } => return Ok(()),
            News::Covering { to } => format!("Following. The folder can restore {}.", show(to)),
            News::BaseBegun => "Taking a base.".to_owned(),
            News::BaseProgress { bytes, percent } => {
                format!("The base has {} so far, and {percent}% of the slots.", HumanBytes(bytes))
            }
            News::Base { file, bytes, from } => {
                format!("Saved {file}: {}, for times from {}.", HumanBytes(bytes), show(from))
            }
            News::Pruned { files } => format!("Deleted {files} files that `--keep` does not need."),
            News::Gap { detail } => format!("The coverage ends, and a new base follows: {detail}."),
            News::Waiting { detail } => format!("Waiting: {detail}."),
            News::Resumed => "Reading again.".to_owned(),
            News::Stopped { to: Some(to) } => format!("Stopped. The folder reaches {}.", show(to)),
            News::Stopped { to: None } => "Stopped. The folder can restore nothing yet.".to_owned(),
        };
        print(line + "\n")
    }
}
