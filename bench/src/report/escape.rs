//! Escapes text for HTML and SVG.

use std::fmt::{self, Display, Formatter, Write};

/// Text that stays text. File names, chat names and servers' messages all end up in reports.
pub(super) struct Escaped<'a>(pub &'a str);

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '&' | '<' | '>' | '"' | '\'' => write!(f, "&#{};", u32::from(character)),
            _ => f.write_char(character),
        })
    }
}
