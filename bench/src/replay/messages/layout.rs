//! Finds a log's header, separator and columns, whatever a spreadsheet put around them.

use super::rows::{Row, Rows, Separator};
use super::{BadLog, time};

/// How far down a header may be, below titles and export details.
const HEADER_WITHIN: usize = 30;
const HEADERLESS: [Option<Column>; 3] =
    [Some(Column::Sender), Some(Column::Recipient), Some(Column::Time)];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Column {
    Sender,
    Chat,
    Recipient,
    Time,
    Id,
    Body,
    Bytes,
}

#[derive(Debug)]
pub struct Layout {
    separator: Separator,
    /// `None` is a column that is not ours.
    columns: Vec<Option<Column>>,
    /// How many lines come before the first row.
    skip: usize,
}

impl Column {
    fn named(name: &str) -> Option<Self> {
        Some(match name.trim_matches(['"', '#', ' ']).to_ascii_lowercase().as_str() {
            "sender" => Self::Sender,
            "chat" => Self::Chat,
            "recipient" => Self::Recipient,
            "time" => Self::Time,
            "id" => Self::Id,
            "body" => Self::Body,
            "bytes" => Self::Bytes,
            _ => return None,
        })
    }
}

impl Layout {
    pub fn detect(text: &str) -> Result<Self, BadLog> {
        let lines = || text.lines().zip(1..);
        // A comment may describe the columns of a log that has no header.
        let content =
            || lines().filter(|(text, _)| !text.trim().is_empty() && !text.starts_with(['#', '%']));
        for (text, line) in content().take(HEADER_WITHIN) {
            if let Some(layout) = Self::from_header(text, line)? {
                return Ok(layout);
            }
        }
        let (first, line) = content().next().ok_or(BadLog::Empty)?;
        let fits = |separator: &Separator| matches!(&separator.cells(first, HEADERLESS.len())[..], [_, _, when, ..] if time::parse(when).is_ok());
        let separator = Separator::ALL.into_iter().find(fits).ok_or_else(|| BadLog::Line {
            line,
            problem: format!(
                "{:?} is neither a row of `sender recipient time` nor a header that names `sender` and `chat` or `recipient`",
                first.chars().take(80).collect::<String>()
            ),
        })?;
        let cells = separator.cells(first, HEADERLESS.len());
        if cells.iter().skip(HEADERLESS.len()).any(|cell| !cell.is_empty()) {
            let problem = format!(
                "it has {} columns, and only `sender recipient time` can go without a header; add a first line that names `sender` and `chat` or `recipient`",
                cells.len()
            );
            return Err(BadLog::Line { line, problem });
        }
        Ok(Self { separator, columns: HEADERLESS.to_vec(), skip: line - 1 })
    }

    fn from_header(text: &str, line: usize) -> Result<Option<Self>, BadLog> {
        for separator in Separator::ALL {
            let names = separator.cells(text, usize::MAX);
            let columns: Vec<_> = names.iter().map(|name| Column::named(name)).collect();
            let has = |column| columns.contains(&Some(column));
            // Any sentence splits at its spaces, so there every word must be a column.
            let is_prose = matches!(separator, Separator::Spaces) && columns.contains(&None);
            if is_prose || !has(Column::Sender) || !(has(Column::Chat) || has(Column::Recipient)) {
                continue;
            }
            if let Some(at) = (0..columns.len())
                .find(|&at| columns[at].is_some() && columns[..at].contains(&columns[at]))
            {
                return Err(BadLog::Line {
                    line,
                    problem: format!("the header names {:?} twice", names[at]),
                });
            }
            return Ok(Some(Self { separator, columns, skip: line }));
        }
        Ok(None)
    }

    pub fn rows<'a>(&self, text: &'a str) -> Rows<'a> {
        let start: usize = text.split_inclusive('\n').take(self.skip).map(str::len).sum();
        self.separator.rows(&text[start..], self.skip + 1, self.columns.len())
    }

    /// A row with too many or too few cells has probably shifted, and would be misread.
    pub fn check_width(&self, row: &Row) -> Result<(), String> {
        let (found, expected) = (row.cells.len(), self.columns.len());
        if row.cells.iter().skip(expected).any(|cell| !cell.is_empty()) {
            return Err(format!(
                "expected {expected} fields and found {found}; a field that holds the separator needs quotes, with no space before them"
            ));
        }
        if self.columns.iter().skip(found).any(Option::is_some) {
            return Err(format!("expected {expected} fields and found {found}"));
        }
        Ok(())
    }

    /// The cell, if there is such a column and it is not empty.
    pub fn cell<'a>(&self, row: &'a Row, column: Column) -> Option<&'a str> {
        let at = self.columns.iter().position(|found| *found == Some(column))?;
        row.cells.get(at).map(String::as_str).filter(|cell| !cell.is_empty())
    }
}
