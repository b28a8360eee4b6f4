//! Times as people type them. A zone is required: the machine that restores may be set to any.

use jiff::fmt::temporal::{Pieces, PiecesOffset};
use jiff::tz::{Offset, TimeZone};
use kidoku_model::Timestamp;

const EXAMPLES: &str = "write it like 2026-01-31T09:00:00Z, \"2026-01-31 18:00 +09:00\" or \
                        \"2026-01-31 18:00 Asia/Tokyo\"";

pub fn parse(text: &str) -> Result<Timestamp, String> {
    let moment = moment(text).map_err(|why| format!("{why}; {EXAMPLES}"))?;
    Ok(Timestamp(moment.as_microsecond()))
}

/// In RFC 3339.
pub fn show(time: Timestamp) -> String {
    jiff::Timestamp::from_microsecond(time.0).unwrap_or(jiff::Timestamp::MAX).to_string()
}

fn moment(text: &str) -> Result<jiff::Timestamp, String> {
    let (text, name) = normalize(text);
    let pieces = Pieces::parse(&text).map_err(|_| "it is not a date and a time")?;
    let clock = pieces.date().to_datetime(pieces.time().ok_or("it has no time of day")?);
    let offset = pieces.offset().map(|offset| match offset {
        PiecesOffset::Numeric(numeric) => numeric.offset(),
        _ => Offset::UTC,
    });
    // RFC 9557 lets `Z` go with any zone, while `+00:00` is an offset like any other.
    let is_zulu = matches!(pieces.offset(), Some(PiecesOffset::Zulu));
    let unknown = |_| "this machine knows no such zone".to_owned();
    let zone = match name {
        // Abbreviations are ambiguous, as CST is. Some programs print one after the offset.
        Some(name) if name.contains('/') => Some(TimeZone::get(&name).map_err(unknown)?),
        Some(name) if ["am", "pm"].contains(&&*name.to_lowercase().replace('.', "")) => {
            return Err("it is not on the 24-hour clock".to_owned());
        }
        Some(name) if offset.is_none() || is_zulu => {
            return Err(format!("{name:?} is not a zone's full name"));
        }
        _ => pieces.to_time_zone().map_err(unknown)?,
    };
    let out_of_range = |_| "it is out of range".to_owned();
    match (offset, zone) {
        (None, None) => Err("it has no time zone".to_owned()),
        (None, Some(zone)) => zone.to_ambiguous_timestamp(clock).unambiguous().map_err(|_| {
            "the clocks of that zone skipped or repeated that time, so it needs an offset"
                .to_owned()
        }),
        (Some(offset), zone) => {
            let moment = offset.to_timestamp(clock).map_err(out_of_range)?;
            match zone {
                Some(zone) if !is_zulu && zone.to_offset(moment) != offset => {
                    Err("its offset and its zone disagree".to_owned())
                }
                _ => Ok(moment),
            }
        }
    }
}

/// Brings the text into the form of RFC 3339, less a zone's name that stands last as a word.
fn normalize(text: &str) -> (String, Option<String>) {
    let mut words: Vec<_> = text.split_whitespace().map(str::to_owned).collect();
    for word in &mut words {
        let upper = word.to_ascii_uppercase();
        let found = ["UTC", "GMT"].iter().find_map(|name| upper.split_once(name));
        match found.filter(|_| !word.contains(['/', '['])) {
            Some((before, "")) => *word = format!("{before}Z"),
            // As in UTC+9.
            Some((before, offset)) if offset.starts_with(['+', '-']) => {
                *word = format!("{before}{}", pad_hours(offset));
            }
            None if word.starts_with(['+', '-']) => *word = pad_hours(word),
            _ => {}
        }
    }
    // As in Go's `+0000 UTC`.
    let is_zero = |word: &String| word.ends_with("+0000") || word.ends_with("+00:00");
    if words.iter().nth_back(1).is_some_and(is_zero) {
        words.pop_if(|word| word == "Z");
    }
    let is_name = |word: &mut String| word.len() > 1 && word.starts_with(char::is_alphabetic);
    let name = words.pop_if(is_name);
    let mut words = words.into_iter();
    let mut text = words.next().unwrap_or_default();
    // The year comes first, so the order of the rest is not in doubt.
    if text.find('/') == Some(4) {
        text = text.replacen('/', "-", 2);
    }
    if let Some(clock) = words.next() {
        let separator = if clock.starts_with(|c: char| c.is_ascii_digit()) { "T" } else { "" };
        let zero = if clock.find(':') == Some(1) { "0" } else { "" };
        text = format!("{text}{separator}{zero}{clock}");
    }
    text.extend(words);
    (text, name)
}

/// Makes `+09` of `+9`.
fn pad_hours(offset: &str) -> String {
    let (sign, digits) = offset.split_at(1);
    let zero = if digits.split(':').next().map(str::len) == Some(1) { "0" } else { "" };
    format!("{sign}{zero}{digits}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_moment_is_read_however_it_is_typed() {
        for text in [
            "2026-01-31T00:30:00Z",
            "2026-01-31t00:30:00z",
            "2026-01-31 00:30:00.000Z",
            " 2026-01-31  00:30 z ",
            "2026-01-31 00:30 UTC",
            "2026-01-31T00:30:00utc",
            "2026-01-31 0:30 gmt",
            "2026-01-31T09:30+09:00",
            "2026-01-31 09:30:00 +0900",
            "2026-01-31T09:30 +09",
            "2026-01-31 9:30 UTC+9",
            "2026/01/31 9:30 +9",
            "2026-01-31 00:30:00+00:00 UTC",
            "2026-01-31 06:00 GMT+5:30",
            "2026-01-30 19:30:00-05:00",
            "2026-01-31 09:30:00 +0900 JST",
            "2026-01-31 00:30:00 +0000 UTC",
        ] {
            assert_eq!(parse(text).map(show).as_deref(), Ok("2026-01-31T00:30:00Z"), "{text}");
        }
    }

    #[test]
    fn a_named_zone_is_looked_up_where_the_machine_has_zones() {
        let has_zones = TimeZone::get("Asia/Tokyo").is_ok();
        for (text, expected) in [
            ("2026-01-31 09:30 Asia/Tokyo", "2026-01-31T00:30:00Z"),
            ("2026-01-31 09:30 asia/tokyo", "2026-01-31T00:30:00Z"),
            ("2026-01-31T09:30[Asia/Tokyo]", "2026-01-31T00:30:00Z"),
            ("2026-07-01 12:00 Europe/Berlin", "2026-07-01T10:00:00Z"),
            ("2026-10-25 02:30 +01:00 Europe/Berlin", "2026-10-25T01:30:00Z"),
            ("2026-10-25 02:30 Europe/Berlin", "repeated"),
            ("2026-03-29 02:30 Europe/Berlin", "skipped"),
            ("2026-01-31 09:30 +08:00 Asia/Tokyo", "disagree"),
            ("2026-01-31 09:30 +00:00 Asia/Tokyo", "disagree"),
        ] {
            let read = parse(text).map_or_else(|why| why, show);
            assert!(read.contains(if has_zones { expected } else { "no such zone" }), "{read}");
        }
    }

    #[test]
    fn what_names_no_one_moment_is_refused_with_an_example() {
        for (text, cause) in [
            ("2026-01-31T09:30:00", "no time zone"),
            ("2026-01-31 09:30", "no time zone"),
            ("2026-01-31", "no time of day"),
            ("2026-01-31 09:30 CST", "full name"),
            ("2026-01-31 09:30 pm", "24-hour"),
            ("2026-01-31 09:30 +09:00 PM", "24-hour"),
            ("2026-01-31T09:30Z JST", "full name"),
            ("01/02/2026 09:30 UTC", "not a date"),
            ("2026-01-31 09:30 Mars/Olympus", "no such zone"),
            ("2026-01-31 09:30 ../../etc/passwd", "not a date"),
            ("2026-02-30 09:30 UTC", "not a date"),
            ("2026-01-31 09:30 +0900 UTC", "not a date"),
            ("9999-12-31 23:59 UTC", "out of range"),
            ("yesterday", "not a date"),
            ("昨日 utc+九", "not a date"),
            ("", "not a date"),
        ] {
            let why = parse(text).unwrap_err();
            assert!(why.contains(cause) && why.contains("2026-01-31T09:00:00Z"), "{text}: {why}");
        }
    }
}
