//! `kidoku backup` and `restore`. A file is read through in full before it is trusted.

use std::fs::{self, File};
use std::io::{BufReader, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use http::Method;
use http_body_util::BodyExt;
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use kidoku_model::codec::Stored;
use kidoku_model::export::{BackupError, BackupReader};
use serde_json::json;

use super::client::Client;

fn open(file: &Path) -> Result<BackupReader<BufReader<File>>, BackupError> {
    BackupReader::open(BufReader::new(File::open(file)?))
}

/// Reads the whole file, which verifies it. Returns how many facts and bytes it holds.
fn read_through(file: &Path) -> Result<(usize, u64), BackupError> {
    let (mut reader, mut facts) = (open(file)?, 0);
    while let Some(frame) = reader.frame()? {
        facts += frame.iter().count();
    }
    Ok((facts, reader.offset()))
}

fn report(client: &Client, done: &str, file: &Path, (facts, bytes): (usize, u64)) -> Result<()> {
    let summary = json!({ "file": file.to_string_lossy(), "facts": facts, "bytes": bytes });
    client.report(&summary, |_| {
        format!("{done} {}: {facts} facts, {}.\n", file.display(), HumanBytes(bytes))
    })
}

/// Written beside `file` first, so that a failure leaves an earlier backup of that name whole.
pub async fn save(client: &Client, file: &Path) -> Result<()> {
    // Renaming would put a file in place of a device or a pipe.
    let is_replaceable = fs::metadata(file).map_or(true, |found| found.is_file());
    ensure!(is_replaceable, "cannot back up to {}: it is not a plain file", file.display());
    let partial = file.with_added_extension("partial");
    let saved = download(client, &partial).await.and_then(|size| {
        fs::rename(&partial, file)?;
        File::open(std::path::absolute(file)?.parent().unwrap_or(file))?.sync_all()?;
        Ok(size)
    });
    let size = saved.inspect_err(|_| drop(fs::remove_file(&partial)));
    report(
        client,
        "Saved",
        file,
        size.with_context(|| format!("cannot back up to {}", file.display()))?,
    )
}

async fn download(client: &Client, partial: &Path) -> Result<(usize, u64)> {
    use std::os::unix::fs::OpenOptionsExt;
    let mut file =
        File::options().write(true).create(true).truncate(true).mode(0o600).open(partial)?;
    let mut body = client.open(Method::GET, "/v1/admin/backup", Vec::new()).await?;
    let progress = ProgressBar::no_length()
        .with_style(ProgressStyle::with_template("{spinner} {bytes} at {bytes_per_sec}")?);
    while let Some(frame) = body.frame().await {
        let chunk =
            frame.context("the proxy broke off; its log says why")?.into_data().unwrap_or_default();
        file.write_all(&chunk)?;
        progress.inc(chunk.len() as u64);
    }
    file.sync_all()?;
    progress.finish_and_clear();
    Ok(read_through(partial)?)
}

pub async fn restore(client: &Client, file: &Path) -> Result<()> {
    let size =
        read_through(file).with_context(|| format!("cannot restore from {}", file.display()))?;
    let begin = client.call(Method::POST, "/v1/admin/restore?step=begin", serde_json::Value::Null);
    let kidoku_proxy::Restoring { ticket } = begin.await?;
    let step = async |step: &str, body| {
        let path = format!("/v1/admin/restore?step={step}&ticket={ticket}");
        client.open(Method::POST, &path, body).await.map(drop)
    };
    let progress = ProgressBar::new(size.1)
        .with_style(ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes}")?);
    let send = async {
        let mut reader = open(file)?;
        while let Some(frame) = reader.frame()? {
            step("frame", frame.encode()).await?;
            progress.set_position(reader.offset());
        }
        step("finish", Vec::new()).await
    };
    send.await.context("the restore stopped part way; start again with an empty cluster")?;
    progress.finish_and_clear();
    report(client, "Restored", file, size)
}
