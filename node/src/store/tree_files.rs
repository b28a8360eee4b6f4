//! What is done to a tree's folder behind lsm-tree's back: checking it before it is opened, and
//! sharing its files at a split.
//!
//! ```text
//! current       the manifest's number, and its XXH3-128
//! vN            manifests, each listing table files
//! tables/N      table files, whose blocks are checked as they are read
//! inherited-N   ours: the tree became the half with this code, and has not been rewritten as that
//! ```

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use bytes::Buf;
use kidoku_model::ShardId;
use xxhash_rust::xxh3::xxh3_128;

use crate::files::{At, OpenError, create_folder, read, sync_parent};

/// lsm-tree stores the manifest's checksum but never compares it, and it deletes every table file
/// that the manifest does not list. Without `current` it would start afresh.
pub fn check_manifest(tree: &Path) -> Result<(), OpenError> {
    let path = tree.join("current");
    let current = read(&path)?.ok_or_else(|| OpenError::missing(&path))?;
    let mut current = &current[..];
    let (Ok(number), Ok(checksum)) = (current.try_get_u64_le(), current.try_get_u128_le()) else {
        return Err(OpenError::damaged(&path, "it is too short"));
    };
    let manifest = tree.join(format!("v{number}"));
    let why = match read(&manifest)? {
        // It may have been renamed into place just before a kill, and older ones are about to go.
        Some(bytes) if xxh3_128(&bytes) == checksum => return sync_parent(&path).at(tree),
        Some(_) => "does not match the checksum in",
        None => "is missing, yet named by",
    };
    Err(OpenError::Damaged(format!("{} {why} {}", manifest.display(), path.display())))
}

/// Files that the manifest does not list are linked too, and the new tree drops them when it opens.
pub fn link_tree(from: &Path, to: &Path) -> io::Result<()> {
    let tables = to.join("tables");
    create_folder(&tables)?;
    for file in fs::read_dir(from.join("tables"))? {
        let file = file?;
        match link_or_copy(&file.path(), &tables.join(file.file_name())) {
            // An earlier manifest's, which its last reader has just let go.
            Err(cause) if cause.kind() == io::ErrorKind::NotFound => {}
            linked => linked?,
        }
    }
    File::open(tables)?.sync_all()?;
    // Both are synced, and lsm-tree replaces them rather than write to them.
    let number = (&fs::read(from.join("current"))?[..]).try_get_u64_le()?;
    for name in [&format!("v{number}"), "current"] {
        link_or_copy(&from.join(name), &to.join(name))?;
    }
    File::open(to)?.sync_all()
}

/// Not synced: should it be lost, the daily rewrite frees the space.
pub fn mark_inherited(tree: &Path, half: ShardId) -> io::Result<()> {
    fs::write(inherited_mark(tree, half), "")
}

pub fn inherited_mark(tree: &Path, half: ShardId) -> PathBuf {
    tree.join(format!("inherited-{}", half.code()))
}

/// Copies the file where the file system has no hard links, or the two folders are on different ones.
fn link_or_copy(from: &Path, to: &Path) -> io::Result<()> {
    fs::hard_link(from, to).or_else(|_| fs::copy(from, to).and_then(|_| File::open(to)?.sync_all()))
}

/// Moves what others left in the tree's folder to a new one beside it. lsm-tree refuses any such
/// file among the tables, and takes those that begin with `v` for its own.
pub fn move_strays_out(tree: &Path) -> Result<(), OpenError> {
    let aside = tree.with_file_name(format!("strays-{:08x}", fastrand::u32(..)));
    let is_number = |name: &str| name.parse::<u64>().is_ok_and(|number| number.to_string() == name);
    for (folder, prefix) in [("", "v"), ("tables", "")] {
        let (from, to) = (tree.join(folder), aside.join(folder));
        if !from.is_dir() {
            continue;
        }
        for entry in fs::read_dir(&from).at(&from)? {
            let name = entry.at(&from)?.file_name();
            let (path, text) = (from.join(&name), name.to_string_lossy());
            if text.strip_prefix(prefix).is_some_and(|rest| !is_number(rest) || path.is_dir()) {
                create_folder(&to).and_then(|()| fs::rename(&path, to.join(&name))).at(&path)?;
                tracing::warn!("{path:?} is not Kidoku's; moved it to {}", to.display());
            }
        }
    }
    Ok(())
}
