//! The workloads on Valkey: a stream of messages and a hash of counters for each chat.
//!
//! Unread is the chat's total less what the member has accounted for, so no operation depends on
//! a chat's length. Each write is one Lua script: atomic, and one round trip.

use std::io;
use std::path::Path;
use std::process::Command;
use std::sync::Arc;

use tempfile::TempDir;

use super::process::Process;
use super::resp::{Connection, Value};
use crate::Failure;
use crate::http::socket::malformed;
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
    process.wait_until(async || load(&mut Connection::open(port).await?, READ).await).await?;
    Ok(process)
}

pub struct ValkeyStore {
    connection: Connection,
    dataset: Arc<Dataset>,
    /// The scripts' hashes.
    send: String,
    read: String,
    buy: String,
}

impl ValkeyStore {
    pub async fn connect(port: u16, dataset: &Arc<Dataset>) -> Result<Self, Failure> {
        let mut connection = Connection::open(port).await?;
        Ok(Self {
            send: load(&mut connection, SEND).await?,
            read: load(&mut connection, READ).await?,
            buy: load(&mut connection, BUY).await?,
            dataset: dataset.clone(),
            connection,
        })
    }

    fn queue(&mut self, op: Op<'_>) -> io::Result<()> {
        let counters = |chat| format!("chat:{chat}");
        let stream = |chat| format!("messages:{chat}");
        let connection = &mut self.connection;
        match op {
            Op::Send(chat) => connection.queue(&[
                "EVALSHA",
                &self.send,
                "2",
                &counters(chat),
                &stream(chat),
                &self.dataset.body,
            ]),
            Op::Batch(chats) => chats.iter().try_for_each(|chat| self.queue(Op::Send(*chat))),
            Op::Unread(chat, _) => connection.queue(&["HMGET", &counters(chat), "total", "owner"]),
            Op::Page(chat, _) => connection.queue(&[
                "XREVRANGE",
                &stream(chat),
                "+",
                "-",
                "COUNT",
                &PAGE.to_string(),
            ]),
            Op::Read(chat) => connection.queue(&["EVALSHA", &self.read, "1", &counters(chat)]),
            Op::Stored(chat) => connection.queue(&["XLEN", &stream(chat)]),
            Op::Supply => connection.queue(&["INCRBY", "stock", &STOCK.to_string()]),
            Op::Buy(buyer) => {
                connection.queue(&["EVALSHA", &self.buy, "1", &format!("cart:{buyer}")])
            }
            Op::Available => connection.queue(&["GET", "stock"]),
            Op::Inbox(..) => Err(io::Error::other("the Valkey schema keeps no inboxes")),
        }
    }
}

impl Store for ValkeyStore {
    async fn perform(&mut self, op: Op<'_>) -> Result<u64, Failure> {
        self.queue(op)?;
        let mut answer = 0;
        let add = |value: Value<'_>| {
            answer += match (op, value) {
                (Op::Unread(..), Value::Array(_, counters)) => difference(counters)?,
                (_, value) => value.number()?,
            };
            Ok(())
        };
        self.connection.flush(add).await?;
        Ok(answer)
    }
}

fn difference(mut pair: &[u8]) -> io::Result<u64> {
    let mut next =
        || Value::parse(&mut pair)?.ok_or_else(|| malformed("a counter is missing"))?.number();
    next()?.checked_sub(next()?).ok_or_else(|| malformed("more was read than sent"))
}

async fn load(connection: &mut Connection, script: &str) -> Result<String, Failure> {
    connection.queue(&["SCRIPT", "LOAD", script])?;
    let mut hash = String::new();
    let keep = |value: Value<'_>| {
        let Value::Text(text) = value else {
            return Err(malformed("not a script's hash"));
        };
        hash = String::from_utf8_lossy(text).into();
        Ok(())
    };
    connection.flush(keep).await?;
    Ok(hash)
}
