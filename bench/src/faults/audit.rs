//! The final check: compares what each site holds with what the clients were told.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::{DeserializeOwned, IgnoredAny};
use serde_json::Value;

use super::cart::{Line, Order, Purchases, STOCK};
use super::chat::Member;
use super::oracle::{Chat, MEMBERS};
use crate::books;
use crate::cluster::{Cluster, SITES, retry_until_ok};
use crate::http::{Call, Connection};
use crate::report::{Report, grouped};

#[derive(Deserialize)]
struct Page {
    messages: Vec<Stored>,
}

#[derive(Deserialize)]
struct Stored {
    body: (usize, IgnoredAny),
}

#[derive(Deserialize)]
struct Item {
    stock: u64,
    held: u64,
    sold: u64,
}

#[derive(Deserialize)]
struct Requests {
    requests: Vec<Line>,
}

#[derive(PartialEq, Deserialize)]
struct Digest {
    digest: String,
}

pub async fn run(cluster: &Cluster, chats: &[Chat], told: &Purchases, report: &mut Report) {
    let mut check = |name: &str, result: Result<String>| {
        report.check(name, result.is_ok(), result.unwrap_or_else(|error| format!("{error:#}")));
    };
    check("the datacenters agree", agreement(cluster).await);
    for (proxy, site) in cluster.proxies.iter().zip(SITES) {
        let http = &mut proxy.connection();
        check(&format!("{site} holds each message once"), messages(http, chats).await);
        check(&format!("{site} has the right unread counts"), counts(http, chats).await);
        check(
            &format!("{site} ran each request once, within stock"),
            carts(http, &told.lines).await,
        );
        check(&format!("{site} has each order whole"), orders(http, &told.orders).await);
        if cluster.has_witness {
            let name = format!("{site} has no conflict, and nothing in doubt");
            check(&name, books::require_clean(http).await);
        }
    }
    check("`kidoku verify` passes", verify(cluster));
}

async fn get<T: DeserializeOwned>(http: &mut Connection, path: &str) -> Result<T> {
    http.call_with_retries(Call::get(path).fresh()).await?.json().with_context(|| path.to_owned())
}

async fn agreement(cluster: &Cluster) -> Result<String> {
    retry_until_ok(async || {
        cluster.wait_until_shipped().await?;
        let digest = async |site: usize| {
            get::<Digest>(&mut cluster.proxies[site].connection(), "/v1/admin/digest").await
        };
        let (first, second) = (digest(0).await?, digest(1).await?);
        ensure!(first == second, "the digests are {} and {}", first.digest, second.digest);
        Ok(format!("digest {}", first.digest))
    })
    .await
}

async fn messages(http: &mut Connection, chats: &[Chat]) -> Result<String> {
    for Chat { path, messages, .. } in chats {
        let page: Page = get(http, &format!("{path}/messages?limit=1000")).await?;
        let mut copies = vec![0; messages.len()];
        for Stored { body: (serial, _) } in page.messages {
            *copies
                .get_mut(serial)
                .with_context(|| format!("{path}: {serial} was never sent"))? += 1;
        }
        for (message, copies) in messages.iter().zip(copies) {
            let (id, right) = (message.id, u32::from(!message.is_unsent));
            ensure!(copies == right, "{path} has message {id} {copies} times, not {right}");
        }
    }
    let sent: usize = chats.iter().map(|chat| chat.messages.len()).sum();
    Ok(format!("{} messages in {} chats", grouped(sent as u64), chats.len()))
}

async fn counts(http: &mut Connection, chats: &[Chat]) -> Result<String> {
    let mut exact = 0;
    for chat in chats {
        for (member, user) in MEMBERS.iter().enumerate() {
            let (path, right) = (&chat.path, chat.unread(member));
            let Member { unread } = get(http, &format!("{path}/members/{user}")).await?;
            ensure!(right.contains(&unread), "{user} has {unread} unread in {path}, not {right:?}");
            let page: Page =
                get(http, &format!("{path}/messages?limit=1000&unread_for={user}")).await?;
            let listed = page.messages.len();
            ensure!(listed == unread, "{user} has {unread} unread in {path}, but {listed} listed");
            exact += usize::from(right.start() == right.end());
        }
    }
    Ok(format!("{} counts, {exact} of them with one right value", chats.len() * MEMBERS.len()))
}

async fn carts(http: &mut Connection, lines: &[Line]) -> Result<String> {
    let mut by_item = BTreeMap::<_, Vec<_>>::new();
    lines.iter().for_each(|line| by_item.entry(&line.item).or_default().push(line));
    let mut sold_out = 0;
    for (name, told) in &by_item {
        let Requests { requests } =
            get(http, &format!("/v1/cart/requests?limit=1000&item={name}")).await?;
        for line in told {
            let found: Vec<_> = requests.iter().filter(|found| found.user == line.user).collect();
            ensure!(found == [*line], "{line:?} was acknowledged, but there is {found:?}");
        }
        let units = |hold| -> u64 {
            told.iter().filter(|line| line.hold.as_deref() == Some(hold)).map(|o| o.quantity).sum()
        };
        let (held, sold) = (units("held"), units("sold"));
        ensure!(held + sold <= STOCK, "{name} is oversold: {held} held and {sold} sold of {STOCK}");
        let item: Item = get(http, &format!("/v1/items/{name}")).await?;
        let (found, right) = ((item.stock, item.held, item.sold), (STOCK, held, sold));
        ensure!(found == right, "{name} has stock, held and sold {found:?}, not {right:?}");
        sold_out += usize::from(told.iter().any(|line| line.status == "failed"));
    }
    let (lines, items) = (grouped(lines.len() as u64), by_item.len());
    Ok(format!("{lines} requests for {items} items, of which {sold_out} ran out"))
}

/// `carts` has checked what became of each line.
async fn orders(http: &mut Connection, orders: &[Order]) -> Result<String> {
    for told in orders {
        let found: Order = get(http, &format!("/v1/orders/{}", told.order)).await?;
        ensure!(found == *told, "{told:?} was acknowledged, but there is {found:?}");
    }
    for id in orders.iter().flat_map(|order| &order.requests) {
        let line: Value = get(http, &format!("/v1/cart/requests/{id}")).await?;
        let is_locked = line["hold"] == "held" && !line["order"].is_null();
        ensure!(!is_locked, "{line} is still in an order that has ended");
    }
    let confirmed = orders.iter().filter(|order| order.status == "confirmed").count();
    Ok(format!("{} orders, {confirmed} of them confirmed", orders.len()))
}

fn verify(cluster: &Cluster) -> Result<String> {
    for proxy in &cluster.proxies {
        let output = cluster.kidoku().args(["verify", "--url", &proxy.to_string()]).output()?;
        let said = [output.stdout, output.stderr].concat();
        ensure!(output.status.success(), "{}", String::from_utf8_lossy(&said).trim());
    }
    Ok("in both datacenters".to_owned())
}
