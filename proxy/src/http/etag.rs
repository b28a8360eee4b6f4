//! `ETag`, `If-Match` and `If-None-Match`, as text.

use kidoku_model::{ETag, ETags, Precondition, Refusal};

pub fn etag(tag: ETag) -> String {
    format!("\"{:016x}\"", tag.0)
}

/// Adds one line of the header `name` to those before it.
///
/// A tag may be bare, or marked weak, as nginx does when it compresses a reply. One that Kidoku
/// never gave matches nothing.
pub fn add_tags(tags: &mut Option<ETags>, name: &str, value: &[u8]) -> Result<(), Refusal> {
    let value = String::from_utf8_lossy(value);
    if value.trim().is_empty() {
        return Err(Refusal::invalid(format!("`{name}` must be `*`, or a list of `ETag`s")));
    }
    let tags = tags.get_or_insert(ETags::OneOf(Vec::new()));
    if value.trim() == "*" {
        *tags = ETags::Any;
    } else if let ETags::OneOf(tags) = tags {
        let words =
            value.split(',').map(|word| word.trim().trim_start_matches("W/").trim_matches('"'));
        tags.extend(words.filter_map(|word| u64::from_str_radix(word, 16).ok()).map(ETag));
    }
    Ok(())
}

/// Holds a read's reply to the request's precondition, if that reply has a tag.
///
/// A tag does not follow the counts beside it, so it cannot vouch for a copy: the `If-None-Match`
/// with which a browser or a cache revalidates one is passed over, and there is never a 304.
pub fn check_read(precondition: &Precondition, tag: Option<ETag>) -> Result<(), Refusal> {
    if !precondition.is_set() || tag.is_none() {
        return Ok(());
    }
    let Precondition { if_match, if_none_match } = precondition.clone();
    Precondition { if_match, if_none_match: if_none_match.filter(|tags| *tags == ETags::Any) }
        .check(tag)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn tags_are_read_quoted_bare_or_weak_and_over_several_lines() {
        let mut tags = None;
        for line in [&etag(ETag(1)), r#"W/"02", 3"#, r#""foreign", "*""#] {
            add_tags(&mut tags, "If-Match", line.as_bytes()).unwrap();
        }
        assert_eq!(tags, Some(ETags::OneOf(vec![ETag(1), ETag(2), ETag(3)])));
        assert!(add_tags(&mut tags, "If-Match", b" ").is_err());
    }
}
