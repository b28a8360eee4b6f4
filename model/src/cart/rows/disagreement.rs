//! The row that records a request which one home ended as `succeeded` and the other as `failed`.

use crate::codec::{Archive, Decode, Encode};
use crate::tables::{Blob, Table};
use crate::value::{Name, Stamp, Uid, User};

/// The request's own row keeps only `succeeded`. Its id fixes the item and the user, so two of
/// these differ only if a forgotten key was used again; then the later birth wins. An erasure takes
/// the name off.
#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Disagreement {
    pub(crate) request: Uid,
    pub(crate) born: Stamp,
    pub(crate) item: Name,
    pub(crate) user: User,
}

impl Disagreement {
    pub(crate) fn key(request: Uid) -> Blob {
        Table::Disagreement.key().uid(request).done()
    }

    pub(crate) fn rank(&self) -> impl Ord {
        (self.born, self.user.is_empty())
    }

    pub(crate) fn conflict_id(&self) -> Uid {
        Uid::derive(self.request.slot(), &[b"settled twice", &self.request.0.to_be_bytes()])
    }
}
