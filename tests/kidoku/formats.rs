//! Data written by an earlier release opens whole; data from a later one is refused.
//!
//! `tests/fixtures/format-N` holds a node's data folder, killed with some rows flushed and some
//! only in the WAL, and a backup of the same data. `format-1-unshipped` holds the nodes of two
//! datacenters, killed while the link was cut and each had writes that the other lacked. All were
//! written by the release that they name, and are never rewritten.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Instant;

use kidoku_model::codec::FORMAT;
use serde_json::json;

use crate::harness::{
    Api, Dev, Process, assert_names, each, eventually, files, put_files, refusal, success,
};

const FORMATS: [&str; 1] = ["format-1"];

fn fixture(format: &str, name: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "tests", "fixtures", format, name].iter().collect()
}

/// Each datacenter, and the fixture that its node starts from.
type Nodes = Vec<(&'static str, PathBuf)>;

fn single(format: &str) -> Nodes {
    vec![("tokyo", fixture(format, "node"))]
}

fn unshipped() -> Nodes {
    ["tokyo", "osaka"].map(|name| (name, fixture("format-1-unshipped", name))).into()
}

fn node_folder(dev: &Dev, datacenter: &str) -> PathBuf {
    dev.path(&format!("data/{datacenter}-node0"))
}

/// Stops `dev`, and gives its nodes the fixtures' data.
fn reset(dev: &mut Dev, nodes: &Nodes) {
    dev.process.kill();
    for (datacenter, fixture) in nodes {
        put_files(&node_folder(dev, datacenter), &files(fixture));
    }
}

/// A stopped `dev` whose nodes have the fixtures' data.
fn dev_on(nodes: &Nodes) -> Dev {
    let datacenters = Vec::from_iter(nodes.iter().map(|(name, _)| *name)).join(",");
    let mut dev =
        Dev::start(&["--datacenters", &datacenters, "--shards", "1"], &["cluster.id=fixture"]);
    reset(&mut dev, nodes);
    dev
}

fn labelled_format(folder: &Path) -> serde_json::Value {
    let label = fs::read(folder.join("node.json")).unwrap();
    serde_json::from_slice::<serde_json::Value>(&label).unwrap()["format"].take()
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

/// Heals the link of a `dev` on `format-1-unshipped`, and finds both sides' writes on both.
fn assert_heals_from_the_logs(dev: &Dev) {
    let Dev { tokyo, osaka, .. } = dev;
    eventually("the link is mended", || {
        tokyo.put("/v1/admin/link", json!({"state": "up"})).status == 200
    });
    dev.await_pair();
    tokyo.await_same_data(osaka);
    for api in [tokyo, osaka] {
        let team = api.chat("team");
        let bodies = each(&team.get("/messages")["messages"], "body");
        assert_eq!(bodies, json!(["edited", "three", "four", "osaka"]));
        assert_eq!(api.chat("dm:a,b").unread("b"), 1);
        let conflicts = api.get("/v1/admin/conflicts").ok();
        assert_eq!(each(&conflicts["conflicts"], "kind"), json!(["message_id"]));
        let popular = &api.get("/v1/items?popular=true").ok()["items"];
        assert_eq!(each(popular, "item"), json!(["jacket", "shoes"]));
        assert_eq!(each(popular, "sold"), json!([0, 1]));
        success(&mut api.command(&["verify"]));
    }
    let log = dev.process.log();
    assert!(log.contains("shipping to") && !log.contains("reseed"), "{log}");
}

/// Kills first starts at moments spread over the time that a whole one takes, and starts again.
fn kill_first_starts(nodes: &Nodes, moments: u32, assert_nothing_lost: impl Fn(&Dev)) {
    let (mut dev, began) = (dev_on(nodes), Instant::now());
    dev.restart();
    eventually("it serves", || dev.tokyo.get("/v1/items/shoes").status == 200);
    let whole_start = began.elapsed();
    for moment in 1..=moments {
        reset(&mut dev, nodes);
        let mut first = Process::start(&mut dev.command());
        std::thread::sleep(whole_start * moment / moments);
        first.kill();
        assert!(!first.log().contains("reseed"), "{}", first.log());
        for (datacenter, fixture) in nodes {
            let folder = node_folder(&dev, datacenter);
            let (now, before) = (files(&folder), files(fixture));
            let is_untouched = before.iter().all(|(name, bytes)| now.get(name) == Some(bytes));
            assert!(is_untouched || labelled_format(&folder) == FORMAT);
        }
        dev.restart();
        assert_nothing_lost(&dev);
    }
}

#[test]
fn every_released_data_folder_opens_whole() {
    for format in FORMATS {
        let mut dev = dev_on(&single(format));
        dev.restart();
        assert_whole(&dev.tokyo);
        assert_eq!(labelled_format(&node_folder(&dev, "tokyo")), FORMAT);
    }
}

#[test]
fn a_released_data_folder_can_be_split_at_once() {
    let mut dev = dev_on(&single(FORMATS[0]));
    dev.restart();
    success(&mut dev.tokyo.command(&["shards", "4"]));
    assert_whole(&dev.tokyo);
    dev.restart();
    assert_whole(&dev.tokyo);
}

#[test]
fn only_the_owner_can_read_a_data_folder_whether_new_or_released() {
    let mode = |path: PathBuf| fs::metadata(path).unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(node_folder(Dev::shared(), "tokyo")), 0o700);
    let mut dev = dev_on(&single(FORMATS[0]));
    let folders = ["", "wal", "shard-0"].map(|name| node_folder(&dev, "tokyo").join(name));
    for folder in &folders {
        fs::set_permissions(folder, fs::Permissions::from_mode(0o755)).unwrap();
    }
    dev.restart();
    assert_eq!(folders.map(mode), [0o700; 3]);
}

#[test]
fn a_changed_id_in_a_released_label_is_refused_though_it_has_no_checksum() {
    for nodes in [single(FORMATS[0]), unshipped()] {
        let dev = dev_on(&nodes);
        let label = node_folder(&dev, "tokyo").join("shard-0/replica.json");
        let mut bytes = fs::read(&label).unwrap();
        let last_digit = bytes.iter().position(|byte| *byte == b',').unwrap() - 1;
        bytes[last_digit] ^= 1;
        fs::write(&label, bytes).unwrap();
        assert_names(&refusal(&mut dev.command()), label.to_str().unwrap());
    }
}

#[test]
fn writes_that_a_release_left_unshipped_cross_the_link_without_a_reseed() {
    let mut dev = dev_on(&unshipped());
    dev.restart();
    assert_heals_from_the_logs(&dev);
}

#[test]
fn killing_the_first_start_loses_nothing() {
    kill_first_starts(&single(FORMATS[0]), 16, |dev| assert_whole(&dev.tokyo));
}

#[test]
fn killing_the_first_start_loses_no_unshipped_write() {
    kill_first_starts(&unshipped(), 4, assert_heals_from_the_logs);
}

#[test]
fn a_released_folder_is_not_written_to_until_it_is_relabelled() {
    let dev = dev_on(&single(FORMATS[0]));
    let folder = node_folder(&dev, "tokyo");
    // The new label's draft cannot be written where a folder has its name.
    fs::create_dir(folder.join("node.new")).unwrap();
    assert_names(&refusal(&mut dev.command()), "node.json");
    fs::remove_file(folder.join("lock")).unwrap();
    assert!(files(&folder) == files(&fixture(FORMATS[0], "node")));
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
fn a_newer_data_folder_is_refused_and_no_folder_is_changed() {
    let dev = dev_on(&unshipped());
    fs::write(node_folder(&dev, "osaka").join("node.json"), r#"{"format": 99}"#).unwrap();
    let before = files(&dev.path("data"));
    let both = format!("format 99, and this Kidoku reads up to {FORMAT}");
    assert_names(&refusal(&mut dev.command()), &both);
    assert!(files(&dev.path("data")) == before);
}

#[test]
fn no_folder_is_relabelled_while_another_is_in_use() {
    let dev = dev_on(&unshipped());
    let lock = fs::File::create(node_folder(&dev, "osaka").join("lock")).unwrap();
    lock.lock().unwrap();
    assert_names(&refusal(&mut dev.command()), "in use");
    assert_eq!(labelled_format(&node_folder(&dev, "tokyo")), 1);
}

#[test]
fn a_newer_backup_is_refused() {
    let dev = Dev::shared();
    let mut backup = fs::read(fixture(FORMATS[0], "backup")).unwrap();
    backup["KIDOKU-BACKUP".len()] = 99;
    fs::write(dev.path("newer"), backup).unwrap();
    assert_names(&refusal(dev.tokyo.command(&["restore"]).arg(dev.path("newer"))), "upgrade");
}
