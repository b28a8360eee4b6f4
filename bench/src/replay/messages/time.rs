//! Reads a time in the spellings that have one meaning, and refuses those that have two.

use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::fmt::strtime;
use jiff::tz::Offset;

const DATES: [&str; 6] = ["%Y-%m-%d", "%Y/%m/%d", "%d.%m.%Y", "%d %b %Y", "%d-%b-%Y", "%b %d, %Y"];
const CLOCKS: [&str; 6] =
    [" %H:%M:%S%.f", "T%H:%M:%S%.f", " %H:%M", " %I:%M:%S %p", " %I:%M %p", ""];
/// Below this a year was written with two digits, and its century is a guess.
const FIRST_YEAR: i16 = 1000;

/// A time without an offset is UTC.
pub fn parse(text: &str) -> Result<Timestamp, String> {
    unix(text).or_else(|| text.parse().ok()).or_else(|| civil(text)).ok_or_else(|| {
        let cause = if text.contains('/') {
            "could have its day or its month first"
        } else {
            "is not a time"
        };
        format!("the time {text:?} {cause}; write it as 2024-01-31 09:30:00 or as Unix time")
    })
}

/// Whether every time, read as Unix seconds, would as a spreadsheet's day be from 1982 to 2064.
pub fn are_day_numbers(times: impl Iterator<Item = Timestamp>) -> bool {
    let mut times = times.peekable();
    times.peek().is_some() && times.all(|time| (30_000..60_000).contains(&time.as_second()))
}

/// Seconds, or milli-, micro- or nanoseconds: since 1973 their ranges do not overlap.
fn unix(text: &str) -> Option<Timestamp> {
    let number = text.parse::<f64>().ok().filter(|number| (0.0..1e19).contains(number))?;
    let micros = match number {
        ..1e11 => number * 1e6,
        ..1e14 => number * 1e3,
        ..1e17 => number,
        _ => number / 1e3,
    };
    Timestamp::from_microsecond(micros.round() as i64).ok()
}

fn civil(text: &str) -> Option<Timestamp> {
    let spelled = || {
        let mut formats =
            DATES.iter().flat_map(|date| CLOCKS.map(|clock| format!("{date}{clock}")));
        formats.find_map(|format| strtime::parse(format, text).ok()?.to_datetime().ok())
    };
    let time =
        text.parse::<DateTime>().ok().or_else(spelled).filter(|time| time.year() >= FIRST_YEAR)?;
    Offset::UTC.to_timestamp(time).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_time_gives_the_same_instant() {
        for text in [
            "1706693400",
            "1706693400.0",
            "1706693400000",
            "2024-01-31T09:30:00Z",
            "2024-01-31T18:30:00+09:00",
            "2024-01-31 09:30:00",
            "2024/1/31 9:30",
            "31.01.2024 09:30:00",
            "31 Jan 2024 09:30:00",
            "Jan 31, 2024 9:30 AM",
        ] {
            assert_eq!(parse(text).map(Timestamp::as_second), Ok(1_706_693_400), "{text}");
        }
    }

    #[test]
    fn an_ambiguous_date_is_refused() {
        for text in ["01/02/2024 09:30", "01/02/24", "01.02.24", "NaN"] {
            assert!(parse(text).is_err(), "{text}");
        }
    }
}
