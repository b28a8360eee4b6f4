//! ETags of what callers set on a chat or an item, and calls that hold only under a certain tag.

use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::codec::{Archive, Decode, Encode};
use crate::error::{Code, Refusal};

/// A hash of values, not of when or where they were set, so both datacenters give the same one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub struct ETag(pub u64);

impl ETag {
    pub(crate) fn of(values: &impl Serialize) -> Self {
        Self(xxh3_64(&serde_json::to_vec(values).expect("replies hold these values too")))
    }
}

#[derive(Clone, Debug, PartialEq, Eq, Archive, Encode, Decode)]
pub enum ETags {
    Any,
    OneOf(Vec<ETag>),
}

impl ETags {
    /// `None` is for a thing that does not exist.
    fn has(&self, tag: Option<ETag>) -> bool {
        tag.is_some_and(|tag| match self {
            Self::Any => true,
            Self::OneOf(tags) => tags.contains(&tag),
        })
    }
}

/// The default always holds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Precondition {
    pub if_match: Option<ETags>,
    pub if_none_match: Option<ETags>,
}

impl Precondition {
    pub fn is_set(&self) -> bool {
        self.if_match.is_some() || self.if_none_match.is_some()
    }

    /// `tag` is that of the thing as it stands, if it exists.
    pub fn check(&self, tag: Option<ETag>) -> Result<(), Refusal> {
        let detail = match (&self.if_match, &self.if_none_match) {
            (Some(_), _) if tag.is_none() => "`If-Match` was given, but this does not exist",
            (Some(tags), _) if !tags.has(tag) => "`If-Match` does not name the present `ETag`",
            (_, Some(ETags::Any)) if tag.is_some() => "`If-None-Match` is `*`, but this exists",
            (_, Some(tags)) if tags.has(tag) => "`If-None-Match` names the present `ETag`",
            _ => return Ok(()),
        };
        Err(Refusal::new(Code::PreconditionFailed, detail))
    }
}
