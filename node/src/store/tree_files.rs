//! What lsm-tree needs done to a tree's folder before it can be trusted to open it.
//!
//! ```text
//! current     the manifest's number, and its XXH3-128
//! vN          manifests, each listing table files
//! tables/N    table files, whose blocks are checked as they are read
//! ```

use std::fs;
use std::path::Path;

use bytes::Buf;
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
