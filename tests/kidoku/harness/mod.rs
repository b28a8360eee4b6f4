//! Starts servers, calls them, and waits for conditions.

mod api;
mod backend;
mod chat;
mod cluster;
mod dev;
mod folders;
mod http2;
mod mock;
#[path = "../../../net/tests/net/ports.rs"]
mod ports;
mod process;
#[path = "../../../net/tests/net/relay.rs"]
mod relay;
mod stream;
mod traffic;

use std::time::{Duration, Instant};

pub use api::Api;
pub use backend::Backend;
pub use cluster::{Cluster, await_voters};
pub use dev::Dev;
pub use folders::{Files, files, put_files};
pub use http2::Http2;
pub use ports::Ports;
pub use process::{Process, kidoku, refusal, run, success};
pub use relay::{Line, Relay};
pub use traffic::Traffic;

/// Reached only by a test that fails, so it can be long enough for a loaded machine.
const PATIENCE: Duration = Duration::from_secs(60);

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let began = Instant::now();
    while !holds() {
        assert!(began.elapsed() < PATIENCE, "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// Runs `count` calls, each on a thread of its own.
pub fn at_once<T: Send>(count: usize, call: impl Fn(usize) -> T + Sync) -> Vec<T> {
    std::thread::scope(|scope| {
        let call = &call;
        let threads: Vec<_> = (0..count).map(|n| scope.spawn(move || call(n))).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}

/// One field of each object in a list.
#[track_caller]
pub fn each(list: &serde_json::Value, field: &str) -> serde_json::Value {
    list.as_array().unwrap().iter().map(|object| object[field].clone()).collect()
}

#[track_caller]
pub fn text(value: &serde_json::Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not a string"))
}

#[track_caller]
pub fn assert_names(message: &str, cause: &str) {
    assert!(message.contains(cause), "{cause:?} is not in: {message}");
}
