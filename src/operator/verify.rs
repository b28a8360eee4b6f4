//! `kidoku verify`: has the cluster recount its counters and compare its copies, and prints the findings.

use anyhow::{Result, ensure};
use http::Method;
use kidoku_proxy::Verification;
use serde_json::json;

use super::client::Client;

pub async fn run(client: &Client) -> Result<()> {
    let found: Verification = client.call(Method::POST, "/v1/admin/verify", json!({})).await?;
    client.report(&found, |Verification { copies, counters, skipped_slots, findings, .. }| {
        let mut text = format!("Recounted {counters} counters and compared {copies} copies of shards.\n");
        if *skipped_slots > 0 {
            text += &format!("{skipped_slots} of 4096 slots were being written, and were recounted but not compared.\n");
        }
        findings.iter().fold(text, |text, finding| text + finding + "\n")
    })?;
    ensure!(found.passed, "verification has {} findings", found.findings.len());
    Ok(())
}
