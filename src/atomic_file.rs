//! Replaces a file so that a crash leaves either the old text or the new, never a part.

use std::fs::{File, Permissions};
use std::io::Write as _;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use anyhow::{Context, Result};

/// `mode` is the new file's Unix permissions. The draft is a new file, since one that was left
/// behind would keep its own.
pub fn replace(path: &Path, text: &str, mode: u32) -> Result<()> {
    let write = || {
        let path = std::path::absolute(path)?;
        let folder = path.parent().unwrap_or(&path);
        let mut draft = tempfile::Builder::new()
            .permissions(Permissions::from_mode(mode))
            .tempfile_in(folder)?;
        draft.write_all(text.as_bytes())?;
        draft.as_file().sync_all()?;
        draft.persist(&path)?;
        File::open(folder)?.sync_all()
    };
    write().with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_key_stays_private_whatever_draft_lies_beside_it() {
        let folder = tempfile::tempdir().unwrap();
        let key = folder.path().join("ca.key");
        replace(&key.with_added_extension("new"), "stale", 0o644).unwrap();
        replace(&key, "secret", 0o600).unwrap();
        assert_eq!(std::fs::read_to_string(&key).unwrap(), "secret");
        assert_eq!(key.metadata().unwrap().permissions().mode() & 0o777, 0o600);
    }
}
