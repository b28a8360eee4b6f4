//! Where a report goes: the terminal, and the files that were asked for.

use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde::Serialize;

use super::Report;
use super::html::Html;

#[derive(Debug, Default, clap::Args)]
#[command(next_help_heading = "Output")]
pub struct Output {
    /// Write the report as JSON; `-` prints it in place of the text
    #[arg(long, global = true, value_name = "FILE")]
    pub json: Option<PathBuf>,
    /// Write the report as a self-contained page with plots
    #[arg(long, global = true, value_name = "FILE")]
    pub html: Option<PathBuf>,
}

#[derive(Serialize)]
struct Json<'a> {
    passed: bool,
    #[serde(flatten)]
    report: &'a Report,
}

impl Output {
    /// Finds a mistyped folder before a long run, not after it.
    pub fn validate(&self) -> Result<()> {
        for path in self.json.iter().chain(&self.html) {
            let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty());
            ensure!(
                folder.is_none_or(Path::is_dir),
                "cannot write {}: its folder does not exist",
                path.display()
            );
            ensure!(!path.is_dir(), "cannot write {}: it is a folder", path.display());
        }
        if let Some(html) = &self.html {
            ensure!(html != Path::new("-"), "--html needs a file; only --json can be printed");
            ensure!(
                self.json_file().is_none_or(|json| resolved(json) != resolved(html)),
                "--json and --html both name {}",
                html.display()
            );
        }
        Ok(())
    }

    fn json_file(&self) -> Option<&Path> {
        self.json.as_deref().filter(|path| *path != Path::new("-"))
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        let json = serde_json::to_string_pretty(&Json { passed: report.passed(), report })? + "\n";
        let json_file = self.json_file();
        let printed = match (&self.json, json_file) {
            (Some(_), None) => write!(io::stdout(), "{json}"),
            _ => write!(io::stdout(), "{report}"),
        };
        if let Some(path) = json_file {
            save(path, &json)?;
        }
        if let Some(path) = &self.html {
            save(path, &Html(report).to_string())?;
        }
        printed.context("cannot print the report")
    }
}

/// One name for a file, which need not exist yet.
fn resolved(path: &Path) -> PathBuf {
    let path = Path::new(".").join(path);
    let in_folder = || Some(path.parent()?.canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or(path)
}

fn save(path: &Path, text: &str) -> Result<()> {
    fs::write(path, text).with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_page_needs_a_file_of_its_own() {
        let is_valid = |json: &str, html: &str| {
            Output { json: Some(json.into()), html: Some(html.into()) }.validate().is_ok()
        };
        assert!(is_valid("-", "a") && is_valid("a", "b"));
        assert!(!is_valid("a", "-") && !is_valid("a", "a") && !is_valid("a", "src/../a"));
    }
}
