//! A direct chat in the terminal, on nothing but Kidoku's HTTP API.
//!
//! With `kidoku dev` running, open two terminals, one for each datacenter:
//!
//! ```sh
//! cargo run --example chat -- http://127.0.0.1:7700 alice bob
//! cargo run --example chat -- http://127.0.0.1:7701 bob alice
//! ```
//!
//! Each line is sent, but `/react 👍` reacts to the newest message.

mod conversation;

use std::io::{stdin, stdout};

use anyhow::{Result, bail};
use conversation::Conversation;

fn main() -> Result<()> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    let [url, me, friend] = &arguments[..] else { bail!("usage: chat URL YOUR_NAME THEIR_NAME") };
    Conversation::new(url, me, friend).run(stdin().lock(), stdout())
}
