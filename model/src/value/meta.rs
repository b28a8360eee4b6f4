//! A caller's JSON that is either replaced whole or changed a key at a time, and merges so.

use super::json::Json;
use super::latest::Latest;
use super::stamp::{Position, Stamp};
use crate::codec::{Archive, Decode, Encode};

/// A stored `meta`, or the piece of one that a fact adds.
#[derive(Clone, Debug, Default, PartialEq, Eq, Archive, Encode, Decode)]
pub struct Meta {
    whole: Latest<Option<Json>>,
    /// The top-level keys that were set or removed after `whole`, in order.
    keys: Vec<(Box<str>, Latest<Option<Json>>)>,
}

#[derive(Debug, PartialEq, Eq)]
pub(crate) enum BadPatch {
    NotAnObject,
    /// With the size that the result would have.
    TooLarge(usize),
}

impl From<Latest<Option<Json>>> for Meta {
    fn from(whole: Latest<Option<Json>>) -> Self {
        Self { whole, keys: Vec::new() }
    }
}

impl Meta {
    /// A removed key stays, so that the removal beats an earlier write in the other datacenter. Past
    /// this many bytes a patch is written as a whole value instead, which drops them.
    const MAX_KEY_BYTES: usize = 2 * Json::MAX_BYTES;

    /// The piece that applies a merge patch to this value.
    pub(crate) fn patch(&self, stamp: Stamp, patch: &Json) -> Result<Self, BadPatch> {
        let fields = patch.fields().ok_or(BadPatch::NotAnObject)?.into_iter();
        let keys = fields.map(|(key, value)| {
            (key.into(), Latest::new(stamp, Some(value).filter(|value| value.as_str() != "null")))
        });
        let piece = Self { whole: Latest::default(), keys: keys.collect() };
        let mut patched = self.clone();
        patched.merge(piece.clone());
        let value = patched.value();
        match value.as_ref().map_or(0, |value| value.as_str().len()) {
            size if size > Json::MAX_BYTES => Err(BadPatch::TooLarge(size)),
            _ if patched.key_bytes() > Self::MAX_KEY_BYTES => Ok(Latest::new(stamp, value).into()),
            _ => Ok(piece),
        }
    }

    fn key_bytes(&self) -> usize {
        let sizes = self.keys.iter().map(|row @ (key, set)| {
            size_of_val(row) + key.len() + set.value.as_ref().map_or(0, |it| it.as_str().len())
        });
        sizes.sum()
    }

    pub(crate) fn value(&self) -> Option<Json> {
        if self.keys.is_empty() {
            return self.whole.value.clone();
        }
        let mut fields = self.whole.value.as_ref().and_then(Json::fields).unwrap_or_default();
        for (key, set) in &self.keys {
            match &set.value {
                Some(value) => fields.insert(key.to_string(), value.clone()),
                None => fields.remove(&**key),
            };
        }
        Json::of(&fields)
    }

    pub(crate) fn merge(&mut self, other: Self) {
        self.whole.merge(other.whole);
        if !other.keys.is_empty() {
            self.keys.extend(other.keys);
            self.keys.sort_by(|a, b| a.0.cmp(&b.0).then(b.1.stamp.cmp(&a.1.stamp)));
            self.keys.dedup_by(|later, kept| later.0 == kept.0);
        }
        self.keys.retain(|(_, set)| set.stamp > self.whole.stamp);
    }

    pub(crate) fn void_within(&mut self, position: Position) {
        self.whole.void_within(position);
        self.keys.iter_mut().for_each(|(_, set)| set.void_within(position));
    }

    /// When it was last written.
    pub(crate) fn stamp(&self) -> Stamp {
        self.keys.iter().map(|(_, set)| set.stamp).fold(self.whole.stamp, Stamp::max)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn json(text: &str) -> Json {
        serde_json::from_str(text).unwrap()
    }

    fn patched(meta: &mut Meta, stamp: u64, patch: &str) -> Result<(), BadPatch> {
        meta.patch(Stamp(stamp), &json(patch)).map(|piece| meta.merge(piece))
    }

    #[test]
    fn a_patch_applies_on_top_of_the_last_whole_value() {
        let mut meta = Meta::default();
        patched(&mut meta, 1, r#"{"old":1}"#).unwrap();
        meta.merge(Latest::new(Stamp(2), Some(json(r#"{"a":{"x":1.50},"b":2}"#))).into());
        patched(&mut meta, 3, r#"{"b":null,"c":[]}"#).unwrap();
        assert_eq!(meta.value().unwrap().as_str(), r#"{"a":{"x":1.50},"c":[]}"#);
        assert_eq!(patched(&mut meta, 4, "[]"), Err(BadPatch::NotAnObject));
    }

    #[test]
    fn patches_cannot_grow_a_value_or_its_removed_keys_without_bound() {
        let (mut meta, long) = (Meta::default(), "x".repeat(Json::MAX_BYTES / 2));
        patched(&mut meta, 1, &format!(r#"{{"kept":"{long}"}}"#)).unwrap();
        let too_large = patched(&mut meta, 2, &format!(r#"{{"more":"{long}"}}"#));
        assert!(matches!(too_large, Err(BadPatch::TooLarge(_))));
        for stamp in 3..20 {
            patched(&mut meta, stamp, &format!(r#"{{"{stamp}{long}":null}}"#)).unwrap();
            assert!(meta.key_bytes() <= Meta::MAX_KEY_BYTES);
        }
        assert_eq!(meta.value().unwrap().fields().unwrap().len(), 1);
    }
}
