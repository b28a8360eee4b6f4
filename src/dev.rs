//! `kidoku dev`: `init` once, then `serve` of everything in one process.

use std::fmt::Write;
use std::net::{Ipv4Addr, SocketAddr};

use anyhow::{Result, ensure};

use crate::cli::{Dev, Init};
use crate::output::print;
use crate::settings::{Settings, Source};
use crate::{init, serve};

pub async fn run(options: Dev) -> Result<()> {
    let file = options.data.join(init::FILE);
    if !file.exists() {
        init::create(&Init {
            folder: options.data.clone(),
            datacenters: options
                .datacenters
                .clone()
                .unwrap_or_else(|| vec!["tokyo".into(), "osaka".into()]),
            nodes: 1,
            replicas: Some(1),
            shards: options.shards.unwrap_or(2),
            proxies: 1,
            witness: options.witness,
            base_port: options.listen.port(),
        })?;
    }
    let stored = Source::file(&file).load()?;
    let (cluster, folder) = (&stored.cluster, options.data.display());
    ensure!(
        options.shards.is_none_or(|shards| shards == cluster.shards)
            && options.datacenters.as_ref().is_none_or(|names| *names == cluster.datacenters),
        "{folder} was made with `--datacenters {} --shards {}`; use those, or another `--data`",
        cluster.datacenters.join(","),
        cluster.shards,
    );
    let witnesses = stored.witnesses.len();
    ensure!(
        !options.witness || witnesses > 0,
        "{folder} was made without `--witness`; leave that out, or use another `--data`"
    );

    // The addresses follow `--listen`, whatever it was at the first run.
    let (nodes, proxies, base) = (stored.nodes.len(), stored.proxies.len(), options.listen.port());
    let processes = (0..nodes)
        .map(|n| format!("nodes[{n}]"))
        .chain((0..proxies).map(|n| format!("proxies[{n}]")))
        .chain((0..witnesses).map(|n| format!("witnesses[{n}]")));
    let quic = processes.zip(init::quic_ports(base, proxies, nodes + witnesses)?);
    let quic =
        quic.map(|(process, port)| format!("{process}.address={}:{port}", Ipv4Addr::LOCALHOST));
    let http = (0..proxies).zip(base..).map(|(n, port)| {
        format!("proxies[{n}].http={}", SocketAddr::new(options.listen.ip(), port))
    });
    let delay =
        options.wan_delay.map(|delay| format!("link.delay={}", humantime::format_duration(delay)));
    let overrides = quic.chain(http).chain(delay).chain(options.set).collect();

    let names: Vec<_> = stored.processes().into_iter().map(|process| process.name).collect();
    serve::run(Source { file, overrides }, &names, print_welcome).await
}

fn print_welcome(settings: &Settings) -> Result<()> {
    let scheme = if settings.proxy.tls.cert.is_some() { "https" } else { "http" };
    let urls: Vec<_> =
        settings.proxies.iter().map(|proxy| format!("{scheme}://{}", proxy.http)).collect();
    let mut text = format!(
        "Kidoku is running, with its data in {}. Each URL also has a dashboard.\n\n",
        settings.folder.display()
    );
    for (proxy, url) in settings.proxies.iter().zip(&urls) {
        writeln!(text, "  {:<8} {url}", proxy.datacenter)?;
    }
    if let (Some(first), Some(last)) = (urls.first(), urls.last()) {
        writeln!(text, "\nSend a message, then see it unread:\n")?;
        writeln!(
            text,
            r#"  curl {first}/v1/chats/dm:alice,bob/messages -d '{{"sender":"alice","body":"hello"}}'"#
        )?;
        writeln!(text, "  curl {last}/v1/chats/dm:alice,bob/members/bob\n")?;
    }
    print(text)
}
