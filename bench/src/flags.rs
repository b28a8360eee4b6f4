//! Flags and value checks that several commands share.

use std::fmt::Display;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use crate::http::Target;

const LONGEST: Duration = Duration::from_secs(30 * 24 * 3_600);

/// The proxy under test.
#[derive(Debug, clap::Args)]
#[group(id = "server")]
pub struct Server {
    /// A proxy's address
    #[arg(long, global = true, env = "KIDOKU_URL", default_value = "http://127.0.0.1:7700")]
    pub url: String,
    /// Its key, if it has keys set
    #[arg(long, global = true, env = "KIDOKU_KEY", hide_env_values = true)]
    pub key: Option<String>,
}

impl Server {
    pub fn target(&self) -> anyhow::Result<Target> {
        Target::new(&self.url, self.key.as_deref())
    }
}

fn within<T>(text: &str, kind: &str, range: RangeInclusive<T>) -> Result<T, String>
where
    T: FromStr + PartialOrd + Display,
{
    let value = text.parse().ok().filter(|value| range.contains(value));
    value.ok_or_else(|| format!("expected {kind} from {} to {}", range.start(), range.end()))
}

pub fn count(text: &str) -> Result<usize, String> {
    within(text, "a whole number", 1..=1_000_000_000)
}

pub fn connections(text: &str) -> Result<usize, String> {
    within(text, "a whole number", 1..=65_535)
}

/// A count of things that each take memory.
pub fn population(text: &str) -> Result<usize, String> {
    within(text, "a whole number", 1..=10_000_000)
}

pub fn positive(text: &str) -> Result<f64, String> {
    within(text, "a number", 0.01..=1e9)
}

/// At the most, experiments stay within the bounds of [`connections`] and [`population`].
pub fn scale(text: &str) -> Result<f64, String> {
    within(text, "a number", 0.01..=10.0)
}

pub fn share(text: &str) -> Result<f64, String> {
    within(text, "a number", 0.0..=1.0)
}

/// With a unit, or else in seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    let seconds = || Duration::try_from_secs_f64(text.parse().ok()?).ok();
    let duration = humantime::parse_duration(text)
        .ok()
        .or_else(seconds)
        .filter(|duration| *duration <= LONGEST);
    duration
        .ok_or_else(|| "expected a duration like 500ms, 10s or 5m, of at most 30 days".to_owned())
}

/// How long to measure.
pub fn measured(text: &str) -> Result<Duration, String> {
    let duration = Some(duration(text)?).filter(|duration| !duration.is_zero());
    duration.ok_or_else(|| "expected a duration above 0, or nothing would be measured".to_owned())
}
