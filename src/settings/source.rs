//! Reads the settings: the cluster's file, then `KIDOKU__…` variables, then `--set`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};
use config::{Config, Environment, File, FileFormat};
use kidoku_net::read_text;
use serde::de::value::Error;

use super::exact::Exact;
use super::{LogFormat, Settings};

/// Where the settings come from. A server keeps this, to read them again on SIGHUP.
#[derive(Clone)]
pub struct Source {
    pub file: PathBuf,
    /// Each `KEY=VALUE`.
    pub overrides: Vec<String>,
}

fn variables() -> Environment {
    Environment::with_prefix("KIDOKU").separator("__")
}

impl Source {
    pub fn file(file: &Path) -> Self {
        Self { file: file.to_owned(), overrides: Vec::new() }
    }

    /// Read by itself and first, so that whatever is wrong with the rest is reported in this format.
    pub fn log_format(&self) -> LogFormat {
        let read = |config: Result<Config, _>| config.ok()?.get_string("log.format").ok();
        let assignments = self.overrides.iter().filter_map(|assignment| assignment.split_once('='));
        let set = assignments.rev().find(|(key, _)| key.trim() == "log.format");
        let word = set.map(|(_, word)| word.to_owned());
        let word = word.or_else(|| read(Config::builder().add_source(variables()).build()));
        let word = word.or_else(|| {
            let file = File::from_str(&read_text(&self.file).ok()?, FileFormat::Toml);
            read(Config::builder().add_source(file).build())
        });
        word.and_then(|word| word.try_into().ok()).unwrap_or_default()
    }

    pub fn load(&self) -> Result<Settings> {
        let name = self.file.display();
        let text = read_text(&self.file).with_context(|| format!("cannot read {name}"))?;
        let mut builder = Config::builder()
            .add_source(File::from_str(&text, FileFormat::Toml))
            .add_source(variables());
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
