//! The names and sizes of what a workload touches.
//!
//! Chat `n` is between contact `n`, who sends, and an owner, who reads. An owner has several
//! chats, which make an inbox.

use std::ops::Range;
use std::sync::Arc;

use crate::flags;
use crate::load::{Keys, Spread};
use crate::report::Report;

#[derive(Clone, Debug, clap::Args)]
pub struct Shape {
    /// How many direct chats the calls are spread over
    #[arg(long, default_value = "2000", value_parser = flags::population)]
    pub chats: usize,
    /// How calls are spread over chats
    #[arg(long, value_enum, default_value = "uniform")]
    pub keys: Spread,
    /// The skew of Zipf keys
    #[arg(long, default_value = "0.99", value_parser = flags::positive)]
    pub zipf_exponent: f64,
    /// Messages sent to each chat beforehand [default: what the workload needs]
    #[arg(long)]
    pub history: Option<u64>,
    /// The length of a message's text
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(..65_535))]
    pub body_bytes: u16,
    /// Sends in one batch
    #[arg(long, default_value_t = 100, value_parser = clap::value_parser!(u16).range(1..=1_000))]
    pub batch_size: u16,
    /// Chats in each inbox
    #[arg(long, default_value = "20", value_parser = flags::count)]
    pub inbox_size: usize,
    /// Seeds each connection's choice of chats and calls
    #[arg(long, default_value_t = 1)]
    pub seed: u64,
}

#[derive(Debug)]
pub struct Dataset {
    pub shape: Shape,
    pub prefix: String,
    pub body: String,
    pub keys: Keys,
}

/// Starts every name of a run, so that its counts are exact on a cluster that holds other data.
pub fn unique_prefix() -> String {
    format!("bench-{:08x}", fastrand::u32(..))
}

impl Shape {
    pub fn describe(&self, report: &mut Report) {
        report.setting("chats", self.chats);
        report.setting("body bytes", self.body_bytes);
        report.setting("batch size", self.batch_size);
        report.setting("inbox size", self.inbox_size);
        report.setting("seed", self.seed);
        match self.keys {
            Spread::Uniform => report.setting("keys", "uniform"),
            Spread::Zipf => report.setting("keys", format!("zipf {}", self.zipf_exponent)),
        }
        if let Some(history) = self.history {
            report.setting("history", history);
        }
    }
}

impl Dataset {
    pub fn new(shape: &Shape) -> Arc<Self> {
        Arc::new(Self {
            shape: shape.clone(),
            prefix: unique_prefix(),
            body: "x".repeat(shape.body_bytes.into()),
            keys: Keys::new(shape.keys, shape.chats, shape.zipf_exponent),
        })
    }

    pub fn owner(&self, chat: usize) -> usize {
        chat / self.shape.inbox_size
    }

    pub fn inbox(&self, owner: usize) -> Range<usize> {
        let first = owner * self.shape.inbox_size;
        first..self.shape.chats.min(first + self.shape.inbox_size)
    }
}
