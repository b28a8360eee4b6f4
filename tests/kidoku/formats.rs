//! Data written by an earlier release opens whole; data from a later one is refused.
//!
//! `tests/fixtures/format-N` holds a node's data folder, killed with some rows flushed and some
//! only in the WAL, and a backup of the same data. They are never rewritten.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::harness::{Api, Dev, assert_names, each, refusal, success};

const FORMATS: [&str; 1] = ["format-1"];

fn fixture(format: &str, name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", format, name].iter().collect()
}

fn copy(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for file in fs::read_dir(from).unwrap().map(Result::unwrap) {
        let (from, to) = (file.path(), to.join(file.file_name()));
        if from.is_dir() { copy(&from, &to) } else { fs::copy(from, to).map(drop).unwrap() }
    }
}

/// A stopped `dev` whose node has the fixture's data.
fn dev_on(format: &str) -> Dev {
    let mut dev = Dev::start(&["--datacenters", "tokyo", "--shards", "1"], &["cluster.id=fixture"]);
    dev.process.kill();
    let folder = dev.path("data/tokyo-node0");
    fs::remove_dir_all(&folder).unwrap();
    copy(&fixture(format, "node"), &folder);
    dev
}

fn assert_whole(api: &Api) {
    assert_eq!(api.chat("dm:a,b").get("")["message_count"], 200);
    let team = api.chat("team");
    assert_eq!(team.get("")["meta"], json!({"title": "既読"}));
    assert_eq!(each(&team.get("/messages")["messages"], "body"), json!(["edited", "four"]));
    let member = team.get("/members/b");
    assert_eq!(
        json!([member["unread"], member["mentions"], member["read_up_to"], member["muted"]]),
        json!([1, 1, "2", true])
    );
    api.keyed("k")
        .post("/v1/chats/team/messages", json!({"sender": "a", "id": 4, "body": "four"}))
        .is(200);
    let item = api.get("/v1/items/shoes").ok();
    assert_eq!(json!([item["stock"], item["held"], item["sold"]]), json!([10, 2, 1]));
    assert_eq!(each(&api.get("/v1/users/a/cart").ok()["lines"], "quantity"), json!([2]));
    assert_eq!(each(&api.get("/v1/admin/blocks").ok()["blocks"], "source"), json!(["bot"]));
    success(&mut api.command(&["verify"]));
}

#[test]
fn every_released_data_folder_opens_whole() {
    for format in FORMATS {
        let mut dev = dev_on(format);
        dev.restart();
        assert_whole(&dev.tokyo);
    }
}

#[test]
fn every_released_backup_restores_whole() {
    for format in FORMATS {
        let dev = Dev::single(&[]);
        success(dev.tokyo.command(&["restore"]).arg(fixture(format, "backup")));
        assert_whole(&dev.tokyo);
    }
}

#[test]
fn a_newer_data_folder_or_backup_is_refused() {
    let dev = dev_on(FORMATS[0]);
    let label = dev.path("data/tokyo-node0/node.json");
    fs::write(
        &label,
        fs::read_to_string(&label).unwrap().replace("\"format\": 1", "\"format\": 99"),
    )
    .unwrap();
    assert_names(&refusal(&mut dev.command()), "upgrade");

    let mut backup = fs::read(fixture(FORMATS[0], "backup")).unwrap();
    backup["KIDOKU-BACKUP".len()] = 99;
    fs::write(dev.path("newer"), backup).unwrap();
    assert_names(&refusal(dev.tokyo.command(&["restore"]).arg(dev.path("newer"))), "upgrade");
}
