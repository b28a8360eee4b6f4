//! The chats that the parts of this experiment compare: one huge group, and small ones.

use anyhow::Result;

use crate::experiments::harness::batch::fill;
use crate::http::{Call, Target};

pub const HUGE: &str = "huge";
/// The member who sends. The others are named by [`member`], and each is used for one read.
pub const SENDER: &str = "sender";
/// The messages in a chat of ordinary size.
pub const SMALL: usize = 100;
pub const ROUNDS: usize = 300;

pub fn member(number: usize) -> String {
    format!("member{number}")
}

/// Makes a group of the sender and the first member.
pub async fn create_pair(target: &Target, chat: &str) -> Result<()> {
    let body = serde_json::json!({"members": [SENDER, member(0)]}).to_string();
    target.connection().call(Call::put(&format!("/v1/chats/{chat}"), &body)).await?.success()?;
    Ok(())
}

/// Makes such a group, and returns the ids of its messages.
pub async fn small_chat(target: &Target, chat: &str, messages: usize) -> Result<Vec<u64>> {
    create_pair(target, chat).await?;
    let title = if messages > SMALL { "sending" } else { "" };
    fill(title, target, 0..messages, |batch, _| batch.send(chat, SENDER)).await
}
