//! `kidoku backup` and `restore`. A file is read through in full before it is trusted.

use std::fs::{self, File};
use std::io::{self, BufReader, IsTerminal, Seek, Write};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use http::Method;
use http_body_util::BodyExt;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use kidoku_model::Records;
use kidoku_model::codec::Stored;
use kidoku_model::export::{BackupError, BackupReader};
use serde_json::json;
use tokio::signal::unix::{SignalKind, signal};

use super::client::Client;

struct Contents {
    facts: usize,
    bytes: u64,
    checksum: u64,
}

fn read_from_start(mut file: &File) -> Result<BackupReader<BufReader<&File>>, BackupError> {
    file.rewind()?;
    BackupReader::open(BufReader::new(file))
}

/// Reads the whole file, which verifies it.
fn read_through(file: &File) -> Result<Contents, BackupError> {
    let (mut reader, mut facts) = (read_from_start(file)?, 0);
    while let Some(frame) = reader.frame()? {
        facts += frame.iter().count();
    }
    Ok(Contents { facts, bytes: reader.offset(), checksum: reader.checksum() })
}

fn report(client: &Client, done: &str, path: &Path, contents: &Contents) -> Result<()> {
    let Contents { facts, bytes, .. } = *contents;
    let summary = json!({ "file": path.to_string_lossy(), "facts": facts, "bytes": bytes });
    client.report(&summary, |_| {
        format!("{done} {}: {facts} facts, {}.\n", path.display(), HumanBytes(bytes))
    })
}

/// A `path` of `-` is standard output, which then gets nothing but the backup.
pub async fn save(client: &Client, path: &Path) -> Result<()> {
    if path == Path::new("-") {
        ensure!(!io::stdout().is_terminal(), "a backup is not text; redirect standard output");
        return download(client, io::stdout()).await.context("cannot back up to standard output");
    }
    let (mut interrupt, mut terminate) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    // Dropping the work removes its draft.
    let saved = tokio::select! {
        saved = replace(client, path) => saved,
        _ = interrupt.recv() => bail!("interrupted"),
        _ = terminate.recv() => bail!("terminated"),
    };
    let contents = saved.with_context(|| format!("cannot back up to {}", path.display()))?;
    report(client, "Saved", path, &contents)
}

/// Goes through a draft of its own, which only the owner can read. So a failure harms neither an
/// earlier backup of that name, nor one that is being written at the same time.
async fn replace(client: &Client, path: &Path) -> Result<Contents> {
    // Renaming would put a file in place of a device or a pipe.
    ensure!(fs::metadata(path).map_or(true, |found| found.is_file()), "it is not a plain file");
    let path = std::path::absolute(path)?;
    let folder = path.parent().unwrap_or(&path);
    let draft =
        tempfile::Builder::new().prefix("kidoku-").suffix(".partial").tempfile_in(folder)?;
    download(client, draft.as_file()).await?;
    draft.as_file().sync_all()?;
    let contents = read_through(draft.as_file())?;
    draft.persist(&path)?;
    File::open(folder)?.sync_all()?;
    Ok(contents)
}

async fn download(client: &Client, mut output: impl Write) -> Result<()> {
    let mut body = client.open(Method::GET, "/v1/admin/backup", Vec::new()).await?;
    let progress = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{spinner} {bytes} at {bytes_per_sec}")?);
    while let Some(frame) = body.frame().await {
        let chunk =
            frame.context("the proxy broke off; its log says why")?.into_data().unwrap_or_default();
        output.write_all(&chunk)?;
        progress.inc(chunk.len() as u64);
    }
    progress.finish_and_clear();
    Ok(output.flush()?)
}

pub async fn restore(client: &Client, path: &Path) -> Result<()> {
    let unusable = || format!("cannot restore from {}", path.display());
    let file = File::open(path).with_context(unusable)?;
    let contents = read_through(&file).with_context(unusable)?;
    let restoring = Restoring::begin(client, contents.checksum).await?;
    let progress = ProgressBar::new(contents.bytes)
        .with_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?);
    let send = async {
        let mut reader = read_from_start(&file)?;
        while let Some(frame) = reader.frame()? {
            restoring.send("frame", &frame).await?;
            progress.set_position(reader.offset());
        }
        restoring.finish().await
    };
    send.await.context(Restoring::STOPPED)?;
    progress.finish_and_clear();
    report(client, "Restored", path, &contents)
}

/// A restore that the cluster has agreed to. It serves nothing until this is finished.
pub struct Restoring<'a> {
    client: &'a Client,
    ticket: String,
}

impl<'a> Restoring<'a> {
    pub const STOPPED: &'static str =
        "the restore stopped part way; run this command again to finish it";

    /// `backup` tells this restore from any other, so that only it can be taken further.
    pub async fn begin(client: &'a Client, backup: u64) -> Result<Self> {
        let begin = format!("/v1/admin/restore?step=begin&backup={backup}");
        let kidoku_proxy::Restoring { ticket } =
            client.call(Method::POST, &begin, serde_json::Value::Null).await?;
        Ok(Self { client, ticket })
    }

    pub async fn send(&self, step: &str, facts: &Records) -> Result<()> {
        if facts.is_empty() { Ok(()) } else { self.step(step, facts.encode()).await }
    }

    pub async fn finish(&self) -> Result<()> {
        self.step("finish", Vec::new()).await
    }

    async fn step(&self, step: &str, body: Vec<u8>) -> Result<()> {
        let path = format!("/v1/admin/restore?step={step}&ticket={}", self.ticket);
        self.client.open(Method::POST, &path, body).await.map(drop)
    }
}
