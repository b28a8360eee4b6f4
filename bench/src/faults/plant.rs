//! Faults planted on purpose: a checker that cannot fail proves nothing.

use anyhow::{Context, Result};
use serde_json::json;

use super::cart::{Line, STOCK};
use super::chat::message;
use super::oracle::{Chat, MEMBERS};
use crate::cluster::Cluster;
use crate::http::Call;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Plant {
    /// Remove an acknowledged message
    Lose,
    /// Store a message a second time
    Double,
    /// Mark unread messages read
    Miscount,
    /// Hand out more of an item than was stocked
    Oversell,
}

impl Plant {
    /// Changes the data through calls that are not recorded in the history.
    pub(super) async fn tamper(
        self,
        cluster: &Cluster,
        chats: &[Chat],
        lines: &[Line],
    ) -> Result<()> {
        let post =
            async |path: &str, body: &str| cluster.call_until_ok(0, Call::post(path, body)).await;
        let chat = chats.iter().find(|chat| *chat.unread(0).start() > 0);
        let chat = chat.context("no chat has anything unread")?;
        let victim = chat.messages.iter().enumerate().find(|(_, message)| !message.is_unsent);
        let (serial, victim) = victim.context("no message is left")?;
        let messages = format!("{}/messages", chat.path);
        cluster.wait_until_shipped().await?;
        match self {
            Self::Lose => {
                cluster
                    .call_until_ok(0, Call::new("DELETE", &format!("{messages}/{}", victim.id), ""))
                    .await
            }
            Self::Double => post(&messages, &message(serial, victim.sender)).await,
            Self::Miscount => {
                post(&format!("{}/read", chat.path), &json!({"user": MEMBERS[0]}).to_string()).await
            }
            Self::Oversell => {
                let item = &lines.first().context("nothing was ordered")?.item;
                let more = json!({"quantity": STOCK + 1}).to_string();
                post(&format!("/v1/items/{item}/restock"), &more).await?;
                let order = json!({"user": "intruder", "item": item, "quantity": STOCK + 1});
                post("/v1/cart/requests", &order.to_string()).await
            }
        }
    }
}
