//! The workloads on PostgreSQL: counters beside the rows, so nothing is counted at read time, and
//! one prepared statement for each operation. Member 0 is the contact and member 1 the owner.

use std::net::Ipv4Addr;
use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, ensure};
use futures_util::FutureExt;
use futures_util::future::maybe_done;
use tempfile::TempDir;
use tokio_postgres::types::ToSql;
use tokio_postgres::{Client, Config, NoTls, Statement, ToStatement};

use super::process::Process;
use crate::Failure;
use crate::workload::{Dataset, Op, PAGE, STOCK, Store};

const USER: &str = "bench";
/// PostgreSQL refuses to run as root, so under root it runs as this user and group.
const NOBODY: u32 = 65_534;

const SEND: &str = "
    with head as (update chats set total = total + 1 where id = $1 returning total),
         own as (update members set accounted = accounted + 1 from head where chat = $1 and member = 0)
    insert into messages select $1, total, 0, $2 from head returning id";
const UNREAD: &str =
    "select total - accounted from chats join members on chat = id where id = $1 and member = 1";
const READ: &str = "
    update members set accounted = greatest(accounted, total) from chats
    where id = $1 and chat = $1 and member = 1 returning greatest(total - accounted, 0)";
const BUY: &str = "
    with taken as (update stock set available = available - 1 where item = 1 and available > 0 returning item),
         request as (insert into requests (buyer, item, status) select $1::int, item, 'succeeded' from taken)
    insert into carts select $1::int, item, 1 from taken
    on conflict (buyer, item) do update set quantity = carts.quantity + 1 returning quantity";

type Parameters<'a> = &'a [&'a (dyn ToSql + Sync)];

pub async fn start(
    program: &Path,
    folder: TempDir,
    port: u16,
    dataset: &Dataset,
    connections: usize,
) -> anyhow::Result<Process> {
    let (program, home) = (program.canonicalize()?, folder.path().to_owned());
    let is_root = home.metadata()?.uid() == 0;
    if is_root {
        chown(&home, Some(NOBODY), Some(NOBODY))?;
    }
    let tool = |name| {
        let mut command = Command::new(program.with_file_name(name));
        // Ctrl-C must reach only this program, or it would look like the tool's failure.
        command.current_dir(&home).args(["-D", "data"]).process_group(0);
        if is_root {
            command.uid(NOBODY).gid(NOBODY);
        }
        command
    };
    let hint =
        if is_root { " as `nobody`, who must be able to reach it and the data folder" } else { "" };

    let initdb = tool("initdb")
        .args(["-U", USER, "--auth=trust", "--no-locale", "--encoding=UTF8"])
        .output();
    let initdb = initdb
        .with_context(|| format!("cannot run the initdb beside {}{hint}", program.display()))?;
    ensure!(
        initdb.status.success(),
        "initdb failed{hint}: {}",
        String::from_utf8_lossy(&initdb.stderr).trim()
    );

    let mut server = tool("postgres");
    server.args(["-h", "127.0.0.1", "-p", &port.to_string(), "--unix_socket_directories="]);
    server.args([
        "--fsync=on",
        "--synchronous_commit=on",
        "--shared_buffers=2GB",
        "--max_wal_size=8GB",
    ]);
    server.arg(format!("--max_connections={}", connections + 10));
    let mut stop = tool("pg_ctl");
    stop.args(["stop", "--mode=immediate"]);
    let mut process = Process::spawn(server, folder)?;
    process.stop_with(stop);

    let client = process.wait_until(async || connect(port).await).await?;
    client.batch_execute(include_str!("schema.sql")).await?;
    let last = dataset.shape.chats - 1;
    client.batch_execute(&format!("insert into chats select generate_series(0, {last})")).await?;
    client.batch_execute("insert into members select id, generate_series(0, 1) from chats").await?;
    client.batch_execute("analyze chats, members").await?;
    Ok(process)
}

/// Gives the planner statistics on the filled tables, as a server in use would have. Empty ones
/// are left alone, or it would plan for them to stay empty.
pub async fn vacuum(port: u16) -> Result<(), Failure> {
    let client = connect(port).await?;
    if client.execute("select 1 from messages limit 1", &[]).await? > 0 {
        client.batch_execute("vacuum analyze chats, members, messages").await?;
    }
    Ok(())
}

async fn connect(port: u16) -> Result<Client, Failure> {
    let mut config = Config::new();
    config.hostaddr(Ipv4Addr::LOCALHOST.into()).port(port).user(USER).dbname("postgres");
    let (client, connection) = config.connect(NoTls).await?;
    // This task does the I/O, and ends with the client. If it fails, so do the client's calls.
    tokio::spawn(connection);
    Ok(client)
}

/// One connection, with its prepared statements.
pub struct PostgresStore {
    client: Client,
    dataset: Arc<Dataset>,
    begin: Statement,
    commit: Statement,
    send: Statement,
    unread: Statement,
    page: Statement,
    read: Statement,
    buy: Statement,
}

impl PostgresStore {
    pub async fn connect(port: u16, dataset: &Arc<Dataset>) -> Result<Self, Failure> {
        let client = connect(port).await?;
        let page = format!(
            "select id, sender, body from messages where chat = $1 order by id desc limit {PAGE}"
        );
        Ok(Self {
            begin: client.prepare("begin").await?,
            commit: client.prepare("commit").await?,
            send: client.prepare(SEND).await?,
            unread: client.prepare(UNREAD).await?,
            page: client.prepare(&page).await?,
            read: client.prepare(READ).await?,
            buy: client.prepare(BUY).await?,
            dataset: dataset.clone(),
            client,
        })
    }

    /// How many rows the statement wrote or returned. They are received, but not decoded.
    async fn count(
        &self,
        statement: &Statement,
        parameters: Parameters<'_>,
    ) -> Result<u64, Failure> {
        Ok(self.client.execute(statement, parameters).await?)
    }

    /// The one `bigint` that the statement returns.
    async fn number(
        &self,
        statement: &(impl ToStatement + Sync + ?Sized),
        parameters: Parameters<'_>,
    ) -> Result<u64, Failure> {
        let row = self.client.query_opt(statement, parameters).await?;
        let number: i64 = row.ok_or_else(|| Failure::Wrong("no row".to_owned()))?.try_get(0)?;
        number.try_into().map_err(|_| Failure::Wrong(format!("a count of {number}")))
    }

    /// Sends to each chat, as one transaction in one round trip.
    async fn send_batch(&self, chats: &[usize]) -> Result<u64, Failure> {
        // Transactions that lock chats in one order cannot deadlock.
        let mut chats: Vec<_> = chats.iter().map(|&chat| int(chat)).collect();
        chats.sort_unstable();
        let sends: Vec<[&(dyn ToSql + Sync); 2]> =
            chats.iter().map(|chat| [chat as _, &self.dataset.body as _]).collect();

        // A statement is queued when its future is first polled. So poll each once, in order,
        // before waiting for any answer.
        let mut pipeline = Vec::with_capacity(sends.len() + 2);
        let mut queue = |statement, parameters| {
            let mut answer = Box::pin(maybe_done(self.count(statement, parameters)));
            answer.as_mut().now_or_never();
            pipeline.push(answer);
        };
        queue(&self.begin, &[]);
        for send in &sends {
            queue(&self.send, send);
        }
        // After a failed statement, this rolls back.
        queue(&self.commit, &[]);

        let mut stored = 0;
        for mut answer in pipeline {
            answer.as_mut().await;
            stored += answer.as_mut().take_output().transpose()?.unwrap_or_default();
        }
        Ok(stored)
    }
}

impl Store for PostgresStore {
    async fn perform(&mut self, op: Op<'_>) -> Result<u64, Failure> {
        match op {
            Op::Send(chat) => self.count(&self.send, &[&int(chat), &self.dataset.body]).await,
            Op::Batch(chats) => self.send_batch(chats).await,
            Op::Unread(chat, _) => self.number(&self.unread, &[&int(chat)]).await,
            Op::Page(chat, _) => self.count(&self.page, &[&int(chat)]).await,
            Op::Read(chat) => self.number(&self.read, &[&int(chat)]).await,
            Op::Buy(buyer) => self.count(&self.buy, &[&int(buyer)]).await,
            // These three set up and audit. They are never timed, so they are not prepared ahead.
            Op::Stored(chat) => {
                self.number("select count(*) from messages where chat = $1", &[&int(chat)]).await
            }
            Op::Supply => {
                let supply = "insert into stock values (1, $1) returning available";
                self.number(supply, &[&STOCK.cast_signed()]).await
            }
            Op::Available => self.number("select available from stock where item = 1", &[]).await,
            Op::Inbox(..) => {
                Err(Failure::Error("the PostgreSQL schema keeps no inboxes".to_owned()))
            }
        }
    }
}

/// A chat or a buyer as an `int` column. `--chats` allows no more than fit.
fn int(number: usize) -> i32 {
    number as i32
}

impl From<tokio_postgres::Error> for Failure {
    fn from(error: tokio_postgres::Error) -> Self {
        // The error's own text is only its kind, such as "db error".
        Self::Error(match error.as_db_error() {
            Some(refusal) => refusal.message().to_owned(),
            None => format!("{:#}", anyhow::Error::new(error)),
        })
    }
}
