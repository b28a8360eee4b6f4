//! What the kernel says that some processes use. This needs Linux's `/proc`.

use std::fs;
use std::iter::Sum;

use anyhow::{Context, Result};

/// Linux reports CPU time in these, whatever its timer's real rate.
const TICKS_PER_SECOND: f64 = 100.0;

#[derive(Clone, Copy, Debug, Default)]
pub struct Usage {
    /// User and system time together.
    pub cpu_seconds: f64,
    /// Resident memory.
    pub megabytes: f64,
    pub peak_megabytes: f64,
}

impl Usage {
    pub fn of(process: u32) -> Result<Self> {
        let read = |file| {
            let path = format!("/proc/{process}/{file}");
            fs::read_to_string(&path).with_context(|| format!("cannot read {path}"))
        };
        Self::parse(&read("stat")?, &read("status")?)
            .with_context(|| format!("process {process} has ended"))
    }

    /// Resident memory, in units of 2²⁰ bytes.
    pub fn mebibytes(self) -> f64 {
        self.megabytes * 1e6 / 1_048_576.0
    }

    fn parse(stat: &str, status: &str) -> Option<Self> {
        // The program's name may hold spaces, so fields are counted from its closing bracket.
        let times = stat.rsplit_once(')')?.1.split_whitespace().skip(11).take(2);
        let ticks: f64 = times.map(|ticks| ticks.parse::<f64>().ok()).sum::<Option<_>>()?;
        let megabytes = |name| {
            let line = status.lines().find_map(|line| line.strip_prefix(name))?;
            Some(line.split_whitespace().next()?.parse::<f64>().ok()? * 1_024.0 / 1e6)
        };
        Some(Self {
            cpu_seconds: ticks / TICKS_PER_SECOND,
            megabytes: megabytes("VmRSS:")?,
            peak_megabytes: megabytes("VmHWM:")?,
        })
    }
}

impl Sum for Usage {
    fn sum<I: Iterator<Item = Self>>(usages: I) -> Self {
        usages.fold(Self::default(), |sum, usage| Self {
            cpu_seconds: sum.cpu_seconds + usage.cpu_seconds,
            megabytes: sum.megabytes + usage.megabytes,
            peak_megabytes: sum.peak_megabytes + usage.peak_megabytes,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_with_spaces_shifts_no_field() {
        let stat = "7 (a b) c) S 1 7 7 0 -1 0 0 0 0 0 150 50 9 9";
        let usage = Usage::parse(stat, "VmHWM:\t 2000 kB\nVmRSS:\t 1000 kB\n").unwrap();
        assert_eq!((usage.cpu_seconds, usage.megabytes, usage.peak_megabytes), (2.0, 1.024, 2.048));
    }
}
