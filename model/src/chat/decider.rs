//! What the rules about chats are handed.

use super::rows::{ChatChange, ChatName, ChatNote};
use crate::damage::Damage;
use crate::shard::{Context, Timers};
use crate::value::Timestamp;

pub(crate) trait ChatDecider: Context {
    /// Logs a fact under [`Context::stamp`] and applies it, so that what follows sees it.
    fn emit(&mut self, chat: &ChatName, change: ChatChange) -> Result<(), Damage>;

    /// Likewise, for this datacenter's replicas only.
    fn note(&mut self, note: ChatNote) -> Result<(), Damage>;

    fn timers(&mut self) -> &mut ChatTimers;
}

/// When a leader has to remove things by age. It lives in memory, and `apply` keeps it current.
#[derive(Debug, Default)]
pub(crate) struct ChatTimers {
    /// When to look at each chat for messages past its retention.
    pub retention: Timers<ChatName>,
    /// No message or ban expires before this.
    pub expiry: Timestamp,
}

impl ChatTimers {
    pub fn due(&self) -> Timestamp {
        self.retention.due().min(self.expiry)
    }
}
