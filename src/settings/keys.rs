//! The keys that callers show, from the settings themselves or from the files that those name.
//!
//! Only a process that checks a key reads its file, so other machines need not have it. No error
//! quotes a key.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use kidoku_net::read_text;
use kidoku_proxy::{Access, Keys};

use super::Settings;

/// One kind of key, in both of its forms.
struct KeySetting<'a> {
    access: Access,
    name: &'static str,
    given: &'a [String],
    file: Option<&'a PathBuf>,
}

fn is_sendable(key: &str) -> bool {
    !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_graphic())
}

/// The keys in a file, one to a line; there is at least one.
pub fn read_key_file(path: &Path) -> Result<Vec<String>> {
    let name = path.display();
    let text = read_text(path).with_context(|| format!("cannot read {name}"))?;
    let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let keys: Vec<_> = lines.map(str::to_owned).collect();
    ensure!(!keys.is_empty(), "{name} is empty");
    ensure!(
        keys.iter().all(|key| is_sendable(key)),
        "each line of {name} must be a key: printable ASCII without spaces"
    );
    Ok(keys)
}

impl Settings {
    fn key_settings(&self) -> [KeySetting<'_>; 4] {
        let auth = &self.auth;
        [
            (Access::Metrics, "auth.metrics_key", &auth.metrics_key, &auth.metrics_key_file),
            (Access::Read, "auth.read_key", &auth.read_key, &auth.read_key_file),
            (Access::App, "auth.app_key", &auth.app_key, &auth.app_key_file),
            (Access::Admin, "auth.admin_key", &auth.admin_key, &auth.admin_key_file),
        ]
        .map(|(access, name, given, file)| KeySetting {
            access,
            name,
            given: &given.0,
            file: file.as_ref(),
        })
    }

    /// All that can be checked without reading a file.
    pub(super) fn check_keys(&self) -> Result<()> {
        for KeySetting { name, given, file, .. } in self.key_settings() {
            ensure!(
                given.is_empty() || file.is_none(),
                "`{name}` and `{name}_file` are both set; keep one"
            );
            for key in given {
                ensure!(
                    !key.contains(','),
                    r#"a key in `{name}` has a comma; write a list as ["ONE", "TWO"]"#
                );
                ensure!(
                    is_sendable(key),
                    "`{name}` must be printable ASCII without spaces, and not empty"
                );
            }
        }
        self.keys(|_| false).map(drop)
    }

    pub(super) fn proxy_keys(&self) -> Result<Keys> {
        self.keys(|_| true)
    }

    /// For a node's own `/metrics`. Its machine need not hold the files of stronger keys.
    pub fn node_keys(&self) -> Result<Keys> {
        let keys = self.keys(|access| access == Access::Metrics)?;
        ensure!(
            !keys.is_empty() || self.key_settings().iter().all(|setting| setting.file.is_none()),
            "a node with `http` reads no key file but `auth.metrics_key_file`; set that, or `auth.metrics_key`"
        );
        Ok(keys)
    }

    /// Those in the settings, and those in the files of the kinds that `reads_file` picks.
    fn keys(&self, reads_file: fn(Access) -> bool) -> Result<Keys> {
        let mut found: Vec<(Access, String, String)> = Vec::new();
        for KeySetting { access, name, given, file } in self.key_settings() {
            let name = if file.is_some() { format!("{name}_file") } else { name.to_owned() };
            let keys = match file.filter(|_| reads_file(access)) {
                Some(file) => read_key_file(&self.folder.join(file))
                    .with_context(|| format!("setting `{name}`"))?,
                None => given.to_vec(),
            };
            for (_, weaker, key) in &found {
                ensure!(
                    !keys.contains(key),
                    "`{weaker}` and `{name}` share a key, which would give the first all the power of the second"
                );
            }
            found.extend(keys.into_iter().map(|key| (access, name.clone(), key)));
        }
        Ok(Keys(found.into_iter().map(|(access, _, key)| (access, key)).collect()))
    }
}
