//! Finds, starts and fills each of the three systems, and gives them one interface.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};

use super::postgres::{self, PostgresStore};
use super::process::Process;
use super::valkey::{self, ValkeyStore};
use crate::Failure;
use crate::http::{Call, Target};
use crate::machine;
use crate::workload::{Dataset, KidokuStore, Op, Session, Store, Workload};

#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum System {
    Kidoku,
    Valkey,
    Postgres,
}

/// A server that runs until this is dropped.
pub struct Running {
    pub session: Session<AnyStore>,
    _process: Process,
}

pub enum AnyStore {
    Kidoku(KidokuStore),
    Valkey(ValkeyStore),
    Postgres(PostgresStore),
}

impl System {
    pub fn name(self) -> &'static str {
        match self {
            Self::Kidoku => "Kidoku",
            Self::Valkey => "Valkey",
            Self::Postgres => "PostgreSQL",
        }
    }

    /// The `kidoku` that was built with this program comes before one on `PATH`.
    pub fn locate(self) -> Result<PathBuf> {
        let (program, hint) = match self {
            Self::Kidoku => {
                ("kidoku", "nor beside kidoku-bench; build it with `cargo build --release`")
            }
            Self::Valkey => ("valkey-server", "and conda-forge has it as `valkey-server`"),
            Self::Postgres => ("postgres", "and conda-forge has it in `postgresql`"),
        };
        let beside = machine::beside_this_program(program).filter(|_| self == Self::Kidoku);
        let found = beside.or_else(|| machine::on_path(program));
        found.with_context(|| {
            format!("{} is missing: `{program}` is not on PATH, {hint}", self.name())
        })
    }

    /// Starts the server with its data under `parent`, and fills it for these workloads.
    pub async fn start(
        self,
        program: &Path,
        parent: &Path,
        dataset: &Arc<Dataset>,
        connections: usize,
        workloads: &[Workload],
    ) -> Result<Running> {
        let (folder, port) = (machine::scratch(parent)?, machine::free_ports()?);
        let mut stores = Vec::new();
        let process = match self {
            Self::Kidoku => {
                let mut command = Command::new(program);
                let listen = format!("127.0.0.1:{port}");
                command.args([
                    "dev",
                    "--data",
                    "data",
                    "--datacenters",
                    "tokyo",
                    "--listen",
                    &listen,
                ]);
                let mut process = Process::spawn(command, folder)?;
                let target = Target::new(&listen, None)?;
                let mut probe = target.connection();
                process
                    .wait_until(async || {
                        probe.call(Call::get("/readyz")).await?.success().map(drop)
                    })
                    .await?;
                stores.extend(
                    KidokuStore::many(&target, dataset, connections)
                        .into_iter()
                        .map(AnyStore::Kidoku),
                );
                process
            }
            Self::Valkey => {
                let process = valkey::start(program, folder, port).await?;
                for _ in 0..connections {
                    stores.push(AnyStore::Valkey(ValkeyStore::connect(port, dataset).await?));
                }
                process
            }
            Self::Postgres => {
                let process = postgres::start(program, folder, port, dataset, connections).await?;
                for _ in 0..connections {
                    stores.push(AnyStore::Postgres(PostgresStore::connect(port, dataset).await?));
                }
                process
            }
        };
        let mut session = Session::new(self.name(), dataset.clone(), stores);
        session.prepare(workloads).await?;
        if self == Self::Postgres {
            postgres::vacuum(port).await?;
        }
        Ok(Running { session, _process: process })
    }
}

impl Store for AnyStore {
    async fn perform(&mut self, op: Op<'_>) -> Result<u64, Failure> {
        match self {
            Self::Kidoku(store) => store.perform(op).await,
            Self::Valkey(store) => within_limit(store.perform(op)).await,
            Self::Postgres(store) => within_limit(store.perform(op)).await,
        }
    }
}

/// The HTTP client has a timeout of its own; this gives the others one, at the same cost.
async fn within_limit(answer: impl Future<Output = Result<u64, Failure>>) -> Result<u64, Failure> {
    const LIMIT: Duration = Duration::from_secs(40);
    let answer = tokio::time::timeout(LIMIT, answer).await;
    answer.map_err(|_| Failure::Error(format!("no reply within {LIMIT:?}")))?
}
