//! The two ways a call fails: Kidoku says no, or its stored bytes cannot be read.

use schemars::JsonSchema;
use serde::Serialize;

use crate::cart::RequestView;
use crate::codec::{Archive, Decode, Encode, VERSION};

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
    /// The request as it stands, when a move of it is refused.
    pub request: Option<Box<RequestView>>,
}

impl Refusal {
    pub fn new(code: Code, detail: impl Into<String>) -> Self {
        Self { code, detail: detail.into(), stale: false, request: None }
    }

    pub fn invalid(detail: impl Into<String>) -> Self {
        Self::new(Code::InvalidRequest, detail)
    }

    pub fn unavailable(detail: impl Into<String>) -> Self {
        Self::new(Code::Unavailable, detail)
    }

    /// Something that this datacenter lacks, and the other one might not.
    pub fn missing(code: Code, detail: impl Into<String>) -> Self {
        Self { stale: true, ..Self::new(code, detail) }
    }
}

/// Stored or received bytes that cannot be used. A node that meets this in its own data stops.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Damage {
    #[error("the bytes are not a valid {0}")]
    Malformed(&'static str),
    #[error("the data has format version {0}, and this Kidoku reads only {VERSION}; upgrade it")]
    Version(u8),
    #[error("{0}")]
    Storage(String),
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
