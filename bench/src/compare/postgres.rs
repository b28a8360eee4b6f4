//! The workloads on PostgreSQL: counters beside the rows, so nothing is counted at read time, and
//! one prepared statement for each operation. Member 0 is the contact and member 1 the owner.

use std::os::unix::fs::{MetadataExt, chown};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use anyhow::{Context, ensure};
use tempfile::TempDir;

use super::pgwire::Connection;
use super::process::Process;
use crate::Failure;
use crate::workload::{Dataset, Op, PAGE, STOCK, Store};

const USER: &str = "bench";
/// PostgreSQL refuses to run as root, so under root it runs as this user and group.
const NOBODY: u32 = 65_534;

const STATEMENTS: [(&str, &str); 8] = [
    (
        "send",
        "with head as (update chats set total = total + 1 where id = $1 returning total),
              own as (update members set accounted = accounted + 1 from head where chat = $1 and member = 0)
         insert into messages select $1, total, 0, $2 from head returning id",
    ),
    ("unread", "select total - accounted from chats join members on chat = id where id = $1 and member = 1"),
    ("page", "select id, sender, body from messages where chat = $1 order by id desc limit {PAGE}"),
    (
        "read",
        "update members set accounted = greatest(accounted, total) from chats
         where id = $1 and chat = $1 and member = 1 returning greatest(total - accounted, 0)",
    ),
    ("stored", "select count(*) from messages where chat = $1"),
    ("supply", "insert into stock values (1, $1) returning available"),
    (
        "buy",
        "with taken as (update stock set available = available - 1 where item = 1 and available > 0 returning item),
              request as (insert into requests (buyer, item, status) select $1::int, item, 'succeeded' from taken)
         insert into carts select $1::int, item, 1 from taken
         on conflict (buyer, item) do update set quantity = carts.quantity + 1 returning quantity",
    ),
    ("available", "select available from stock where item = 1"),
];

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

    let mut connection = process.wait_until(async || Connection::open(port, USER).await).await?;
    connection.script(include_str!("schema.sql")).await?;
    let last = dataset.shape.chats - 1;
    connection.script(&format!("insert into chats select generate_series(0, {last})")).await?;
    connection.script("insert into members select id, generate_series(0, 1) from chats").await?;
    connection.script("analyze chats, members").await?;
    Ok(process)
}

/// Gives the planner statistics on the filled tables, as a server in use would have. Empty ones
/// are left alone, or it would plan for them to stay empty.
pub async fn vacuum(port: u16) -> Result<(), Failure> {
    let mut connection = Connection::open(port, USER).await?;
    if connection.script("select 1 from messages limit 1").await?.count > 0 {
        connection.script("vacuum analyze chats, members, messages").await?;
    }
    Ok(())
}

pub struct PostgresStore {
    connection: Connection,
    dataset: Arc<Dataset>,
}

impl PostgresStore {
    pub async fn connect(port: u16, dataset: &Arc<Dataset>) -> Result<Self, Failure> {
        let mut connection = Connection::open(port, USER).await?;
        for (name, sql) in STATEMENTS {
            connection.prepare(name, &sql.replace("{PAGE}", &PAGE.to_string())).await?;
        }
        Ok(Self { connection, dataset: dataset.clone() })
    }
}

impl Store for PostgresStore {
    async fn perform(&mut self, op: Op<'_>) -> Result<u64, Failure> {
        let (connection, body) = (&mut self.connection, &self.dataset.body);
        match op {
            Op::Send(chat) => connection.queue("send", &[&chat.to_string(), body]),
            Op::Batch(chats) => {
                // Transactions that lock chats in one order cannot deadlock.
                let mut chats = chats.to_vec();
                chats.sort_unstable();
                for chat in chats {
                    connection.queue("send", &[&chat.to_string(), body]);
                }
            }
            Op::Unread(chat, _) => connection.queue("unread", &[&chat.to_string()]),
            Op::Page(chat, _) => connection.queue("page", &[&chat.to_string()]),
            Op::Read(chat) => connection.queue("read", &[&chat.to_string()]),
            Op::Stored(chat) => connection.queue("stored", &[&chat.to_string()]),
            Op::Supply => connection.queue("supply", &[&STOCK.to_string()]),
            Op::Buy(buyer) => connection.queue("buy", &[&buyer.to_string()]),
            Op::Available => connection.queue("available", &[]),
            Op::Inbox(..) => {
                return Err(Failure::Error("the PostgreSQL schema keeps no inboxes".to_owned()));
            }
        }
        let rows = connection.commit().await?;
        match op {
            Op::Send(_) | Op::Batch(_) | Op::Page(..) | Op::Buy(_) => Ok(rows.count),
            _ => rows.first.ok_or_else(|| Failure::Wrong("no row".to_owned())),
        }
    }
}
