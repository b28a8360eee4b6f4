//! The workloads on Valkey: a stream of messages and a hash of counters for each chat.
//!
//! Unread is the chat's total less what the member has accounted for, so no operation depends on
//! a chat's length. Each write is one Lua script: atomic, and one round trip.

use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use redis::aio::MultiplexedConnection;
use redis::io::tcp::TcpSettings;
use redis::{AsyncConnectionConfig, Client, IntoConnectionInfo, RedisError, Value, cmd};
use tempfile::TempDir;

use super::process::Process;
use crate::Failure;
use crate::workload::{Dataset, Op, PAGE, STOCK, Store};

const SEND: &str = "
    local id = redis.call('HINCRBY', KEYS[1], 'total', 1)
    redis.call('XADD', KEYS[2], id .. '-0', 's', 'contact', 'b', ARGV[1])
    redis.call('HINCRBY', KEYS[1], 'contact', 1)
    return 1";
const READ: &str = "
    redis.call('HSET', KEYS[1], 'owner', redis.call('HGET', KEYS[1], 'total') or 0)
    return 0";
const BUY: &str = "
    local id = redis.call('INCR', 'requests')
    if tonumber(redis.call('GET', 'stock')) < 1 then return 0 end
    redis.call('DECR', 'stock')
    redis.call('HSET', 'request:' .. id, 'status', 'succeeded', 'user', KEYS[1])
    redis.call('HINCRBY', KEYS[1], 'item', 1)
    return 1";

pub async fn start(program: &Path, folder: TempDir, port: u16) -> anyhow::Result<Process> {
    let mut command = Command::new(program);
    command.args(["--bind", "127.0.0.1", "--port", &port.to_string()]);
    command.args(["--appendonly", "yes", "--appendfsync", "always"]);
    // A snapshot or a rewrite of the log would run on into another system's turn.
    command.args(["--save", "", "--auto-aof-rewrite-percentage", "0"]);
    let mut process = Process::spawn(command, folder)?;
    process.wait_until(async || load(&mut connect(port).await?, READ).await).await?;
    Ok(process)
}

async fn connect(port: u16) -> Result<MultiplexedConnection, Failure> {
    // Like the other two clients: no Nagle's algorithm, and no timeout but the one in `system.rs`.
    // The crate's default of half a second would turn a slow fsync into an error.
    let tcp = TcpSettings::default().set_nodelay(true);
    let client = Client::open(("127.0.0.1", port).into_connection_info()?.set_tcp_settings(tcp))?;
    let config = AsyncConnectionConfig::new().set_response_timeout(None);
    Ok(client.get_multiplexed_async_connection_with_config(&config).await?)
}

/// One connection, which is shared with no other store.
pub struct ValkeyStore {
    connection: MultiplexedConnection,
    dataset: Arc<Dataset>,
    scripts: Scripts,
}

/// The hashes of the loaded scripts.
struct Scripts {
    send: String,
    read: String,
    buy: String,
}

impl ValkeyStore {
    pub async fn connect(port: u16, dataset: &Arc<Dataset>) -> Result<Self, Failure> {
        let mut connection = connect(port).await?;
        let scripts = Scripts {
            send: load(&mut connection, SEND).await?,
            read: load(&mut connection, READ).await?,
            buy: load(&mut connection, BUY).await?,
        };
        Ok(Self { connection, dataset: dataset.clone(), scripts })
    }
}

impl Store for ValkeyStore {
    async fn perform(&mut self, op: Op<'_>) -> Result<u64, Failure> {
        let Self { connection, dataset, scripts } = self;
        let send = |chat| {
            let mut send = cmd("EVALSHA");
            send.arg(&scripts.send).arg(2).arg(counters(chat)).arg(stream(chat)).arg(&dataset.body);
            send
        };
        Ok(match op {
            Op::Send(chat) => send(chat).query_async(connection).await?,
            Op::Batch(chats) => {
                let mut pipeline = redis::pipe();
                for &chat in chats {
                    pipeline.add_command(send(chat));
                }
                pipeline.query_async::<Vec<u64>>(connection).await?.iter().sum()
            }
            Op::Unread(chat, _) => {
                let (total, read): (Option<u64>, Option<u64>) = cmd("HMGET")
                    .arg(counters(chat))
                    .arg(&["total", "owner"])
                    .query_async(connection)
                    .await?;
                let unread = total.unwrap_or(0).checked_sub(read.unwrap_or(0));
                unread.ok_or_else(|| Failure::Wrong("more was read than sent".to_owned()))?
            }
            Op::Page(chat, _) => {
                let page: Vec<Value> = cmd("XREVRANGE")
                    .arg(stream(chat))
                    .arg(&["+", "-", "COUNT"])
                    .arg(PAGE)
                    .query_async(connection)
                    .await?;
                page.len() as u64
            }
            Op::Read(chat) => {
                cmd("EVALSHA")
                    .arg(&scripts.read)
                    .arg(1)
                    .arg(counters(chat))
                    .query_async(connection)
                    .await?
            }
            Op::Stored(chat) => cmd("XLEN").arg(stream(chat)).query_async(connection).await?,
            Op::Supply => cmd("INCRBY").arg("stock").arg(STOCK).query_async(connection).await?,
            Op::Buy(buyer) => {
                cmd("EVALSHA")
                    .arg(&scripts.buy)
                    .arg(1)
                    .arg(format!("cart:{buyer}"))
                    .query_async(connection)
                    .await?
            }
            Op::Available => cmd("GET").arg("stock").query_async(connection).await?,
            Op::Inbox(..) => {
                return Err(Failure::Error("the Valkey schema keeps no inboxes".to_owned()));
            }
        })
    }
}

/// The key of a chat's hash of counters.
fn counters(chat: usize) -> String {
    format!("chat:{chat}")
}

/// The key of a chat's stream of messages.
fn stream(chat: usize) -> String {
    format!("messages:{chat}")
}

/// Returns the hash by which the script is run.
async fn load(connection: &mut MultiplexedConnection, script: &str) -> Result<String, Failure> {
    Ok(cmd("SCRIPT").arg("LOAD").arg(script).query_async(connection).await?)
}

impl From<RedisError> for Failure {
    fn from(error: RedisError) -> Self {
        Self::Error(error.to_string())
    }
}
