//! Where an id or an idempotency key means one thing.

use super::order::Subject;

/// A thread's calls are ordered with its chat's, but it has ids and keys of its own.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Scope {
    subject: Subject,
    /// The captured id of a thread's root.
    root: Option<String>,
}

impl Scope {
    pub fn of(path: &str) -> Option<Self> {
        let root = match path.split('?').next()?.split('/').collect::<Vec<_>>()[..] {
            ["", "v1", "chats", _, "threads", root, ..] => Some(root.to_owned()),
            _ => None,
        };
        Some(Self { subject: Subject::of(path)?, root })
    }

    /// The chat that holds a thread's root.
    pub fn parent(self) -> Self {
        Self { root: None, ..self }
    }
}
