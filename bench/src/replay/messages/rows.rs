//! Splits text into rows of trimmed cells, each with the line that an editor would show for it.

use super::BadLog;

#[derive(Clone, Copy, Debug)]
pub enum Separator {
    /// CSV with this delimiter.
    Byte(u8),
    /// Runs of white space, without quoting.
    Spaces,
}

#[derive(Debug)]
pub struct Row {
    pub line: usize,
    pub cells: Vec<String>,
}

pub type Rows<'a> = Box<dyn Iterator<Item = Result<Row, BadLog>> + 'a>;

impl Separator {
    pub const ALL: [Self; 5] =
        [Self::Byte(b','), Self::Byte(b';'), Self::Byte(b'\t'), Self::Byte(b'|'), Self::Spaces];

    /// The rows that are not blank. `text` starts at `first_line` of its file. Between spaces, cell
    /// number `width` takes the rest of the line, since it may be a body or a date and time.
    pub fn rows(self, text: &str, first_line: usize, width: usize) -> Rows<'_> {
        let rows: Rows<'_> = match self {
            Self::Byte(delimiter) => Box::new(delimited(text, first_line, delimiter)),
            Self::Spaces => {
                let lines = text.lines().zip(first_line..);
                Box::new(lines.map(move |(text, line)| Ok(Row { line, cells: words(text, width) })))
            }
        };
        Box::new(
            rows.filter(|row| {
                !row.as_ref().is_ok_and(|row| row.cells.iter().all(String::is_empty))
            }),
        )
    }

    /// The cells of a single line.
    pub fn cells(self, line: &str, width: usize) -> Vec<String> {
        self.rows(line, 1, width)
            .next()
            .and_then(Result::ok)
            .map(|row| row.cells)
            .unwrap_or_default()
    }
}

fn words(line: &str, width: usize) -> Vec<String> {
    let (mut cells, mut rest) = (Vec::new(), line.trim());
    while cells.len() + 1 < width
        && let Some((word, tail)) = rest.split_once(char::is_whitespace)
    {
        cells.push(word.to_owned());
        rest = tail.trim_start();
    }
    cells.push(rest.to_owned());
    cells
}

fn delimited(
    text: &str,
    first_line: usize,
    delimiter: u8,
) -> impl Iterator<Item = Result<Row, BadLog>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(text.as_bytes());
    let mut record = csv::StringRecord::new();
    std::iter::from_fn(move || {
        let start = reader.position().clone();
        let read = reader.read_record(&mut record);
        // The reader's position is before any empty lines that it then skips.
        let consumed = &text[start.byte() as usize..reader.position().byte() as usize];
        let source = consumed.trim_start_matches('\n');
        let line = first_line + start.line() as usize - 1 + consumed.len() - source.len();
        let bad = |problem: String| Some(Err(BadLog::Line { line, problem }));
        match read {
            Ok(false) => None,
            Ok(true)
                if source.trim_end().contains('\n') && source.matches('"').count() % 2 == 1 =>
            {
                bad("a quote is opened and never closed".to_owned())
            }
            Ok(true) => Some(Ok(Row {
                line,
                cells: record.iter().map(|cell| cell.trim().to_owned()).collect(),
            })),
            Err(error) => bad(error.to_string()),
        }
    })
}
