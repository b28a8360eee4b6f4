//! Why a message log cannot be read.

#[derive(Debug, thiserror::Error)]
pub enum BadLog {
    #[error("line {line}: {problem}")]
    Line { line: usize, problem: String },
    #[error("the file holds no messages")]
    Empty,
    #[error(
        "the times look like a spreadsheet's day numbers; save them as 2024-01-31 09:30:00 or as Unix time"
    )]
    DayNumbers,
}
