//! Where an experiment finds what it runs, and where it puts the data.

use std::path::PathBuf;

use anyhow::{Context, Result};

use crate::machine::{beside_this_program, on_path};

const FAULT_LIBRARY: &str = "libkidoku_machine_faults.so";

#[derive(Clone, Debug, Default, clap::Args)]
pub struct Programs {
    /// The server [default: beside this program, or else on PATH]
    #[arg(long, value_name = "FILE")]
    pub kidoku: Option<PathBuf>,
    /// The library that `cargo build -p kidoku-machine-faults` makes [default: beside this program]
    #[arg(long, value_name = "FILE")]
    pub fault_library: Option<PathBuf>,
    /// Where the cluster's folder is made [default: the temporary folder]
    #[arg(long, value_name = "DIR")]
    pub data: Option<PathBuf>,
}

/// Absolute, since processes run in the cluster's folder.
fn find(given: Option<&PathBuf>, name: &str) -> Result<Option<PathBuf>> {
    let Some(given) = given else {
        return Ok(beside_this_program(name));
    };
    given.canonicalize().map(Some).with_context(|| format!("cannot use {}", given.display()))
}

impl Programs {
    pub(super) fn kidoku(&self) -> Result<PathBuf> {
        let found = find(self.kidoku.as_ref(), "kidoku")?.or_else(|| on_path("kidoku"));
        found.context("cannot find `kidoku`; name it with --kidoku")
    }

    pub(super) fn fault_library(&self) -> Result<Option<PathBuf>> {
        find(self.fault_library.as_ref(), FAULT_LIBRARY)
    }

    pub(super) fn data(&self) -> PathBuf {
        self.data.clone().unwrap_or_else(std::env::temp_dir)
    }
}
