//! The two ways a call fails: Kidoku says no, or its stored bytes cannot be read.

use schemars::JsonSchema;
use serde::Serialize;

use crate::codec::{Archive, Decode, Encode};
use crate::damage::Damage;
use crate::value::{BadPatch, Json, Span, Uid, Weight};

/// The stable name of a refusal.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode, Serialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
pub enum Code {
    InvalidRequest,
    Unauthorized,
    Forbidden,
    NotAMember,
    NotFound,
    ChatNotFound,
    MessageNotFound,
    ItemNotFound,
    RequestNotFound,
    MethodNotAllowed,
    RequestTimeout,
    IdTaken,
    StockInUse,
    InvalidTransition,
    Conflict,
    MessageUnsent,
    CursorExpired,
    TooLarge,
    IdempotencyKeyReused,
    Throttled,
    Unavailable,
    TokenNotReached,
    PeerUnreachable,
    HomeUnreachable,
    UnsupportedEncoding,
    Banned,
    PreconditionFailed,
    OrderNotFound,
    LinesNotHeld,
    OutOfStock,
    LimitReached,
    NotOpen,
}

/// A command or query that was turned down. A refused command has written nothing.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode, thiserror::Error)]
#[error("{detail}")]
pub struct Refusal {
    pub code: Code,
    pub detail: String,
    /// The other datacenter may hold what was named. The node catches up and tries again, so a
    /// caller sees this set only when the link was down.
    pub stale: bool,
    /// The shard that was called is now two, and did nothing. The proxy then turns to those.
    pub is_split: bool,
    pub shown: Option<Box<Shown>>,
    /// How long until the same call can succeed, where that is known.
    pub retry_after: Option<Span>,
}

/// What a refusal shows the caller, besides its cause.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum Shown {
    /// A cart request or an order as it stands, when a move of it is refused.
    Request(Json),
    Order(Json),
    /// The lines of an order that are at fault.
    Lines(Vec<Uid>),
}

impl Weight for Refusal {
    fn weight(&self) -> usize {
        match self.shown.as_deref() {
            Some(Shown::Request(json) | Shown::Order(json)) => json.weight(),
            Some(Shown::Lines(lines)) => size_of_val(&**lines),
            None => 0,
        }
    }
}

impl Refusal {
    pub(crate) fn showing(self, shown: Option<Shown>) -> Self {
        Self { shown: shown.map(Box::new), ..self }
    }

    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self {
            code,
            detail: detail.into(),
            stale: false,
            is_split: false,
            shown: None,
            retry_after: None,
        }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(Code::InvalidRequest, detail)
    }

    pub fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(Code::Unavailable, detail)
    }

    pub fn throttled(detail: impl Into<String>, retry_after: Option<Span>) -> Self {
        Self { retry_after, ..Self::new(Code::Throttled, detail) }
    }

    /// Something that this datacenter lacks, and the other one might not.
    pub fn missing(code: Code, detail: impl Into<String>) -> Self {
        Self { stale: true, ..Self::new(code, detail) }
    }
}

impl From<BadPatch> for Error {
    fn from(bad: BadPatch) -> Self {
        Self::Refused(match bad {
            BadPatch::NotAnObject => {
                Refusal::invalid("`meta` is a merge patch here, so it must be a JSON object")
            }
            BadPatch::TooLarge(size) => Refusal::new(
                Code::TooLarge,
                format!(
                    "`meta` may hold at most 64 KiB of JSON, and this would make it {size} bytes"
                ),
            ),
        })
    }
}

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Refused(#[from] Refusal),
    #[error(transparent)]
    Damaged(#[from] Damage),
}

impl Error {
    /// Separates the failure that is an answer from the one that stops the node.
    pub fn split<T>(result: Result<T, Self>) -> Result<Result<T, Refusal>, Damage> {
        match result {
            Ok(value) => Ok(Ok(value)),
            Err(Self::Refused(refusal)) => Ok(Err(refusal)),
            Err(Self::Damaged(damage)) => Err(damage),
        }
    }
}
