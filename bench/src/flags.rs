//! Flags and value checks that several commands share.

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

pub fn count(text: &str) -> Result<usize, String> {
    whole(text, 1_000_000_000)
}

pub fn connections(text: &str) -> Result<usize, String> {
    whole(text, 65_535)
}

/// A count of things that each take memory.
pub fn population(text: &str) -> Result<usize, String> {
    whole(text, 10_000_000)
}

fn whole(text: &str, most: usize) -> Result<usize, String> {
    let count = text.parse().ok().filter(|count| (1..=most).contains(count));
    count.ok_or_else(|| format!("expected a whole number from 1 to {most}"))
}

pub fn positive(text: &str) -> Result<f64, String> {
    number(text, 1e9)
}

/// At the most, experiments stay within the bounds of [`connections`] and [`population`].
pub fn scale(text: &str) -> Result<f64, String> {
    number(text, 10.0)
}

fn number(text: &str, most: f64) -> Result<f64, String> {
    let number = text.parse().ok().filter(|number| (0.01..=most).contains(number));
    number.ok_or_else(|| format!("expected a number from 0.01 to {most}"))
}

pub fn share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "expected a number from 0 to 1".to_owned())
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
