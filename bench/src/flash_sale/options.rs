//! The flags of `run flash-sale`.

use std::time::Duration;

use crate::flags;

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Part {
    Sale,
    Lanes,
    Baskets,
}

#[derive(Debug, clap::Args)]
pub struct Options {
    /// Run one of the three parts
    #[arg(long, value_enum)]
    pub only: Option<Part>,
    /// Connections for the hot item's buyers
    #[arg(long, default_value = "64", value_parser = flags::connections)]
    pub connections: usize,
    /// The share of buyers who send their request twice
    #[arg(long, default_value = "0.05", value_parser = flags::share)]
    pub duplicates: f64,
    /// Requests a second for ordinary items, throughout
    #[arg(long, default_value = "200", value_parser = flags::positive)]
    pub shopper_rate: f64,

    /// People who want one unit each
    #[arg(long, default_value = "100000", value_parser = flags::population, help_heading = "The sale")]
    pub buyers: usize,
    /// Units on sale
    #[arg(long, default_value = "1000", value_parser = flags::count, help_heading = "The sale")]
    pub units: usize,
    /// Buyers a second, timed from when each was due [default: flat out]
    #[arg(long, value_parser = flags::positive, help_heading = "The sale")]
    pub rate: Option<f64>,

    /// People who each want five of twenty scarce items, as one order
    #[arg(long, default_value = "2000", value_parser = flags::count, help_heading = "The baskets")]
    pub baskets: usize,

    /// Requests a second offered to the throttled item
    #[arg(long, default_value = "5000", value_parser = flags::positive, help_heading = "The lanes")]
    pub offered: f64,
    /// How many of them it may start a second
    #[arg(long, default_value = "500", value_parser = flags::count, help_heading = "The lanes")]
    pub item_rate: usize,
    /// How many may wait in its queue
    #[arg(long, default_value = "1000", value_parser = flags::count, help_heading = "The lanes")]
    pub max_queue: usize,
    /// How long to measure, once quiet and once crowded
    #[arg(long, default_value = "10s", value_parser = flags::measured, help_heading = "The lanes")]
    pub duration: Duration,
    /// How long to run before measuring; the queue is also given time to fill
    #[arg(long, default_value = "2s", value_parser = flags::duration, help_heading = "The lanes")]
    pub warm_up: Duration,
    /// Fail if the crowd multiplies the normal lane's p99 by more than this
    #[arg(long, default_value = "3", value_parser = flags::positive, help_heading = "The lanes")]
    pub max_slowdown: f64,
}
