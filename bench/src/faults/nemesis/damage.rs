//! One flipped bit in the files of a stopped node.
//!
//! The node may rebuild what was damaged, find that it has no use for that bit, or stop and say
//! where the damage is. It may never answer from it.

use std::fs::{self, File};
use std::io;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use fastrand::Rng;
use serde::Deserialize;

use super::injector::Injector;
use crate::cluster::{Exited, REPLICAS, nodes, retry_until_ok};
use crate::http::Call;

const VERIFY_TIMEOUT: Duration = Duration::from_secs(120);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum FileKind {
    Label,
    Manifest,
    Table,
    Wal,
}

#[derive(Debug)]
struct Bit {
    file: PathBuf,
    kind: FileKind,
    offset: u64,
    mask: u8,
}

#[derive(Deserialize)]
struct Verified {
    findings: Vec<serde_json::Value>,
}

impl Injector<'_> {
    pub(super) async fn flip_bit(&mut self, site: usize) -> Result<()> {
        let node = &nodes(site)[self.random.usize(..REPLICAS)];
        self.kill(node)?;
        let bit = Bit::choose(&self.cluster.data(node), &mut self.random)?;
        self.history.note(format_args!("FLIP {bit:?}"))?;
        bit.flip()?;
        let earlier = self.cluster.log(node).len();
        self.start(node)?;

        let Err(error) = self.run_with_damage(site, node, &bit).await else { return Ok(()) };
        let has_refused = error.downcast_ref::<Exited>().is_some_and(|exited| {
            let folder = format!("data/{node}");
            exited.name == *node
                && exited.status.code() == Some(1)
                && self.cluster.log(node)[earlier..].contains(&folder)
        });
        if !has_refused {
            return Err(error.context(format!("with {bit:?} flipped")));
        }
        // The operator's step: move the folder away, and start the node.
        self.history.note(format_args!("REFUSED {}", self.cluster.last_log_line(node)))?;
        self.cluster.wipe(node)?;
        self.start(node)
    }

    /// Has every row of the node read and compared. Fails with [`Exited`] if the node stops.
    async fn run_with_damage(&mut self, site: usize, node: &str, bit: &Bit) -> Result<()> {
        let mut http = self.cluster.proxies[site].connection().with_timeout(VERIFY_TIMEOUT);
        let verify = async || {
            if let Err(error) = self.cluster.wait_until_healthy().await {
                return Ok(Err(error));
            }
            let Verified { findings } =
                http.call(Call::post("/v1/admin/verify", "")).await?.json()?;
            ensure!(findings.is_empty(), "verify found {findings:?}");
            Ok(Ok(()))
        };
        retry_until_ok(verify).await??;
        // A part of a table that nothing has read yet could stop the node during some other fault.
        if bit.kind == FileKind::Table && bit.file.exists() {
            self.kill(node)?;
            if bit.file.exists() {
                bit.flip()?;
            }
            self.start(node)?;
        }
        Ok(())
    }
}

impl FileKind {
    /// `file` is below a data folder. The lock has no kind.
    fn of(file: &Path) -> Option<Self> {
        let folder = file.parent()?.file_name()?.to_str()?;
        match (folder, file.extension().and_then(|extension| extension.to_str())) {
            ("wal", _) => Some(Self::Wal),
            ("tables", _) => Some(Self::Table),
            (_, Some("json")) => Some(Self::Label),
            _ => folder.starts_with("tables-").then_some(Self::Manifest),
        }
    }
}

impl Bit {
    /// Each kind of file is as likely as any other, however few or small its files are.
    fn choose(folder: &Path, random: &mut Rng) -> Result<Self> {
        let mut files = Vec::new();
        list_files(folder, &mut files)?;
        files.sort();
        let mut kinds: Vec<_> = files.iter().map(|(kind, _)| *kind).collect();
        kinds.dedup();
        let kind = random.choice(kinds).context("the node has no files")?;
        files.retain(|(other, _)| *other == kind);
        let (_, file) = files.swap_remove(random.usize(..files.len()));
        // Zeros at the end are room that was set aside.
        let last = fs::read(&file)?.iter().rposition(|byte| *byte != 0).unwrap_or_default();
        Ok(Self { file, kind, offset: random.usize(..=last) as u64, mask: 1 << random.u8(..8) })
    }

    fn flip(&self) -> io::Result<()> {
        let (file, mut byte) = (File::options().read(true).write(true).open(&self.file)?, [0]);
        file.read_exact_at(&mut byte, self.offset)?;
        file.write_all_at(&[byte[0] ^ self.mask], self.offset)
    }
}

fn list_files(folder: &Path, files: &mut Vec<(FileKind, PathBuf)>) -> io::Result<()> {
    for entry in fs::read_dir(folder)? {
        let path = entry?.path();
        if path.is_dir() {
            list_files(&path, files)?;
        } else if path.metadata()?.len() > 0 {
            files.extend(FileKind::of(&path).map(|kind| (kind, path)));
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn one_written_bit_is_flipped_in_every_kind_of_file() {
        let (folder, content) = (tempfile::tempdir().unwrap(), [1, 2, 0, 0]);
        for name in ["node.json", "wal/0.wal", "shard-0/tables-a/v1", "shard-0/tables-a/tables/1"] {
            let path = folder.path().join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        let (mut random, mut kinds) = (Rng::with_seed(1), BTreeSet::new());
        for _ in 0..50 {
            let bit = Bit::choose(folder.path(), &mut random).unwrap();
            bit.flip().unwrap();
            let flipped = fs::read(&bit.file).unwrap();
            let changes = flipped.iter().zip(content).map(|(new, old)| (new ^ old).count_ones());
            assert_eq!((changes.sum::<u32>(), &flipped[2..]), (1, &content[2..]));
            bit.flip().unwrap();
            kinds.insert(bit.kind);
        }
        assert_eq!(kinds.len(), 4);
    }
}
