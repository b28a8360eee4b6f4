//! Reads the settings: the cluster's file, then `KIDOKU__…` variables, then `--set`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use config::{Config, Environment, File, FileFormat};
use kidoku_net::read_text;
use serde::de::value::Error;

use super::Settings;
use super::exact::Exact;

/// Where the settings come from. A server keeps this, to read them again on SIGHUP.
#[derive(Clone)]
pub struct Source {
    pub file: PathBuf,
    /// Each `KEY=VALUE`.
    pub overrides: Vec<String>,
}

impl Source {
    pub fn file(file: &Path) -> Self {
        Self { file: file.to_owned(), overrides: Vec::new() }
    }

    pub fn load(&self) -> Result<Settings> {
        let name = self.file.display();
        let text = read_text(&self.file).with_context(|| format!("cannot read {name}"))?;
        let mut builder = Config::builder()
            .add_source(File::from_str(&text, FileFormat::Toml))
            .add_source(Environment::with_prefix("KIDOKU").separator("__"));
        for assignment in &self.overrides {
            let (key, value) = assignment.split_once('=').context("`--set` takes KEY=VALUE")?;
            builder = builder
                .set_override(key.trim(), value)
                .with_context(|| format!("`{key}` is not a setting"))?;
        }
        let merged = builder.build().map_err(|error| {
            // The parser quotes the bad line. Leave that out, since it may hold a secret key.
            let cause = error.to_string();
            let lines: Vec<_> = cause.lines().filter(|line| !line.contains(" |")).collect();
            anyhow!("{name} is not valid: {}", lines.join(": "))
        })?;
        let mut settings: Settings = serde_path_to_error::deserialize(Exact(merged.cache))
            .map_err(|error| self.explain(&error))?;
        settings.folder = self.file.parent().map(Path::to_owned).unwrap_or_default();
        settings.check()?;
        Ok(settings)
    }

    /// Rewords a parser's error, so that it names the setting and shows what to write.
    fn explain(&self, error: &serde_path_to_error::Error<Error>) -> anyhow::Error {
        let cause = error.inner().to_string();
        if let Some(field) = cause.strip_prefix("missing field `") {
            let setting = format!("{}.{}", error.path(), field.trim_end_matches('`'));
            return anyhow!("{} lacks `{}`", self.file.display(), setting.trim_start_matches('.'));
        }
        let cause = cause
            .replace("expected a duration", "expected a duration such as 60s")
            .replace("expected parsable string", "expected a size such as 256MiB");
        anyhow!("setting `{}`: {cause}", error.path())
    }
}
