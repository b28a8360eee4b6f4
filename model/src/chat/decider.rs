//! What the rules about chats are handed.

use super::rows::{ChatChange, ChatName};
use crate::damage::Damage;
use crate::shard::{Context, Timers};

pub(crate) trait ChatDecider: Context {
    /// Logs a fact under [`Context::stamp`] and applies it, so that what follows sees it.
    fn emit(&mut self, chat: &ChatName, change: ChatChange) -> Result<(), Damage>;

    /// When to look at each chat for messages past its retention.
    fn retention(&mut self) -> &mut Timers<ChatName>;
}
