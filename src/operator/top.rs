//! `kidoku top`: the cluster's busiest keys, redrawn every second on a terminal and printed once elsewhere.

use std::collections::BTreeSet;
use std::io::IsTerminal;
use std::time::Duration;

use anyhow::Result;
use clap::Args;
use futures_util::future::try_join_all;
use kidoku_proxy::{Bots, Top, TopKey};
use serde::Serialize;

use super::client::Client;
use super::status;

const DIMENSIONS: [&str; 4] = ["chat", "item", "user", "source"];
const KEY_WIDTH: usize = 40;

#[derive(Args)]
pub struct Options {
    /// Rank by calls that were turned away with 429
    #[arg(long)]
    throttled: bool,
    /// How far back to count
    #[arg(long, default_value_t = 60)]
    seconds: u64,
    /// Keys to show of each kind
    #[arg(long, default_value_t = 5)]
    limit: u16,
    /// Print once, even on a terminal
    #[arg(long)]
    once: bool,
}

#[derive(Serialize)]
struct Screen {
    top: std::collections::BTreeMap<&'static str, Top>,
    bots: Bots,
}

pub async fn run(client: &Client, options: &Options) -> Result<()> {
    let is_live = !options.once && !client.wants_json() && std::io::stdout().is_terminal();
    let metric = if options.throttled { "throttled" } else { "requests" };
    loop {
        let tops = DIMENSIONS.map(async |by| {
            let path = format!(
                "/v1/insights/top?by={by}&metric={metric}&seconds={}&limit={}",
                options.seconds, options.limit
            );
            client.get(&path).await.map(|top| (by, top))
        });
        let screen = Screen {
            top: try_join_all(tops).await?.into_iter().collect(),
            bots: client.get("/v1/insights/bots").await?,
        };
        // Status needs an admin key. With an app key, the title leaves out the link and carts.
        let state = client.status().await.map(|status| {
            let (link, carts) = (status::link(&status), status::carts(&status));
            format!("\nseen from {}: link {link}\ncarts {carts}", status.datacenter)
        });
        let clear = if is_live { "\x1b[H\x1b[J" } else { "" };
        let title = format!(
            "{clear}{metric} in the whole cluster, in the last {} s{}\n",
            options.seconds,
            state.unwrap_or_default()
        );
        client.report(&screen, |screen| title + &draw(screen))?;
        if !is_live {
            return Ok(());
        }
        tokio::time::sleep(Duration::from_secs(1)).await;
    }
}

/// Escapes and shortens a name. Users choose names, so one may hold terminal control codes.
fn printable(name: &str) -> String {
    let escape = |c: char| {
        if matches!(c, '\'' | '"') { c.to_string() } else { c.escape_debug().to_string() }
    };
    let escaped: String = name.chars().map(escape).collect();
    match escaped.char_indices().nth(KEY_WIDTH) {
        Some((end, _)) => format!("{}…", &escaped[..end]),
        None => escaped,
    }
}

fn sparkline(key: &TopKey) -> String {
    let most = key.minutes.iter().map(|minute| minute.count).max().unwrap_or(0).max(1);
    key.minutes
        .iter()
        .map(|minute| {
            [' ', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█']
                [(minute.count * 8).div_ceil(most) as usize]
        })
        .collect()
}

fn draw(screen: &Screen) -> String {
    let mut text = String::new();
    let silent = screen.top.values().flat_map(|top| &top.silent).chain(&screen.bots.silent);
    for proxy in BTreeSet::from_iter(silent) {
        text += &format!("{proxy} did not answer, so its calls are missing\n");
    }
    for by in DIMENSIONS {
        text += &format!("\n{:>10}  {by}\n", "count");
        for key in &screen.top[by].keys {
            text += &format!("{:>10}  {}  {}\n", key.count, sparkline(key), printable(&key.key));
        }
    }
    if !screen.bots.sources.is_empty() {
        text += &format!("\n{:>10}  bot\n", "a minute");
    }
    for bot in &screen.bots.sources {
        let items: Vec<_> = bot.items.iter().take(3).map(|item| printable(item)).collect();
        let blocked = if bot.blocked { ", blocked" } else { "" };
        text += &format!(
            "{:>10}  {} (after {}{blocked})\n",
            bot.per_minute,
            printable(&bot.source),
            items.join(", ")
        );
    }
    text
}
