//! Why a call did not count, sorted so that a report can tell a busy server from a broken one.

use std::io;

/// A call that is not throughput.
#[derive(Debug, thiserror::Error)]
pub enum Failure {
    /// Back pressure that the experiment provokes on purpose.
    #[error("refused")]
    Refused,
    /// No answer, or an answer that reports an error.
    #[error("{0}")]
    Error(String),
    /// An answer that claims success and cannot be right.
    #[error("wrong answer: {0}")]
    Wrong(String),
}

impl From<io::Error> for Failure {
    fn from(error: io::Error) -> Self {
        Self::Error(error.to_string())
    }
}
