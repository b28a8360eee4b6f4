//! The bytes of the log and the tables, which outlive the build that wrote them.
//!
//! If these fail once data is in use, raise `codec::VERSION` and convert the old format.

use std::fmt::Write;
use std::path::Path;

use kidoku_model::chat::{ChatCommand, Draft, MessageId, Preferences};
use kidoku_model::{Policy, Span};

use crate::chat::calls::{draft, json, put, read, user};
use crate::site::{Site, converge};

fn story() -> Site {
    let mut sites = Site::pair(Policy::STEP);
    let keyed = |id, body| Draft {
        key: Some("k".parse().unwrap()),
        body: Some(json(body)),
        mentions: vec![user("bob")],
        ..draft("ann", Some(id))
    };
    let (members, meta, retention) = (vec![], Some(json("meta")), Some(Span::seconds(60)));
    let wishes = Preferences { muted: Some(true), hidden: Some(true), ..Preferences::default() };
    sites[0].chat("g", put(&["ann", "bob"])).unwrap();
    converge(&mut sites);
    sites[1].chat("g", ChatCommand::Send(keyed(5, "theirs"))).unwrap();
    for command in [
        ChatCommand::Put { members, meta, retention },
        ChatCommand::Send(draft("ann", Some(1))),
        ChatCommand::Send(draft("bob", Some(2))),
        ChatCommand::Send(draft("bob", Some(3))),
        ChatCommand::Send(keyed(4, "ours")),
        ChatCommand::Edit { id: MessageId(2), body: json("edited") },
        read("ann", Some(3)),
        ChatCommand::Unsend(MessageId(3)),
        ChatCommand::Prefer(user("bob"), wishes),
        ChatCommand::Clear { up_to: MessageId(1) },
    ] {
        sites[0].chat("g", command).unwrap();
    }
    converge(&mut sites);
    let [first, _] = sites;
    first
}

fn hex(bytes: &[u8]) -> String {
    bytes.iter().fold(String::new(), |mut text, byte| {
        write!(text, "{byte:02x}").unwrap();
        text
    })
}

fn assert_golden(name: &str, lines: impl Iterator<Item = String>) {
    let path = Path::new("tests/golden").join(name);
    let text: String = lines.map(|line| line + "\n").collect();
    if std::env::var_os("UPDATE_GOLDENFILES").is_some_and(|update| update == "1") {
        std::fs::write(&path, &text).unwrap();
    }
    let golden = std::fs::read_to_string(&path).unwrap();
    assert!(text == golden, "{path:?} differs; UPDATE_GOLDENFILES=1 rewrites it");
}

#[test]
fn log_entries_keep_their_bytes() {
    assert_golden("chat_log.hex", story().log.iter().map(|entry| hex(entry.as_bytes())));
}

#[test]
fn rows_keep_their_bytes() {
    let rows = story().rows().into_iter();
    assert_golden("chat_rows.hex", rows.map(|(key, row)| format!("{} {}", hex(&key), hex(&row))));
}
