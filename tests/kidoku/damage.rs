//! A node with no other replica, whose folder has been damaged or littered.
//! `replicas.rs` has those that are rebuilt.

use std::fs;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use serde_json::json;

use crate::harness::{Cluster, Dev, Files, assert_names, eventually, files, put_files, refusal};

const MESSAGES: u64 = 300;

type Harm = fn(&Path);

fn start(settings: &[&str]) -> (Dev, PathBuf) {
    let dev = Dev::start(&["--datacenters", "tokyo", "--shards", "1"], settings);
    let folder = dev.path("data/tokyo-node0");
    (dev, folder)
}

fn tree(folder: &Path) -> PathBuf {
    let label = fs::read(folder.join("shard-0/replica.json")).unwrap();
    let label: serde_json::Value = serde_json::from_slice(&label).unwrap();
    folder.join("shard-0").join(label["tables"].as_str().unwrap())
}

fn await_flush(folder: &Path) {
    eventually("rows are flushed", || fs::read(tree(folder).join("current")).unwrap()[0] > 0);
}

/// A stopped node with messages in its tables. Then its folder, and its files.
fn stopped_node() -> (Dev, PathBuf, Files) {
    let (mut dev, folder) = start(&["wal.segment=64KiB", "storage.memtables=64KiB"]);
    dev.tokyo.chat("dm:a,b").fill(json!({"sender": "a"}), 1..MESSAGES);
    await_flush(&folder);
    // Its last segment is then more than half full.
    dev.restart();
    dev.tokyo.chat("dm:a,b").fill(json!({"sender": "a", "body": "x".repeat(40_000)}), [MESSAGES]);
    dev.process.kill();
    let whole = files(&folder);
    (dev, folder, whole)
}

fn flip(path: &Path, at: impl Fn(&[u8]) -> usize) {
    let mut bytes = fs::read(path).unwrap();
    let at = at(&bytes);
    bytes[at] ^= 1;
    fs::write(path, bytes).unwrap();
}

fn end_of_first_field(json: &[u8]) -> usize {
    json.iter().position(|byte| *byte == b',').unwrap() - 1
}

fn cut_in_half(path: &Path) {
    let bytes = fs::read(path).unwrap();
    fs::write(path, &bytes[..bytes.len() / 2]).unwrap();
}

#[test]
fn damage_is_a_refusal_that_names_the_file_and_deletes_nothing() {
    let (mut dev, folder, whole) = stopped_node();
    let (current, label) = (tree(&folder).join("current"), folder.join("shard-0/replica.json"));
    let manifest = current.with_file_name(format!("v{}", fs::read(&current).unwrap()[0]));
    let remove: Harm = |path| fs::remove_file(path).unwrap();
    let remove_folder: Harm = |path| fs::remove_dir_all(path).unwrap();
    let cases: [(&Path, Harm); 10] = [
        (&manifest, |path| flip(path, |_| 20)),
        (&manifest, remove),
        (&current, |path| flip(path, |_| 0)),
        (&current, remove),
        (&label, |path| flip(path, end_of_first_field)),
        (&label, remove),
        (&folder.join("shard-0"), remove_folder),
        (&folder.join("node.json"), |path| flip(path, |json| json.len() - 3)),
        (&folder.join("node.json"), remove),
        (&folder.join("wal"), remove_folder),
    ];
    for (path, harm) in cases {
        harm(path);
        let damaged = files(&folder);
        assert_names(&refusal(&mut dev.command()), path.to_str().unwrap());
        assert!(files(&folder) == damaged, "files changed after damage to {path:?}");
        put_files(&folder, &whole);
    }
    dev.restart();
    assert_eq!(dev.tokyo.chat("dm:a,b").unread("b"), MESSAGES);
}

#[test]
fn a_last_segment_cut_in_half_is_refused() {
    let (dev, folder, whole) = stopped_node();
    let last = whole.keys().rfind(|name| name.extension().is_some_and(|ending| ending == "wal"));
    let last = folder.join(last.unwrap());
    cut_in_half(&last);
    assert_names(&refusal(&mut dev.command()), last.to_str().unwrap());
}

#[test]
fn shards_in_each_others_folders_are_refused() {
    let mut dev = Dev::start(&["--datacenters", "tokyo", "--shards", "2"], &[]);
    dev.process.kill();
    let path = |name| dev.path("data/tokyo-node0").join(name);
    for (from, to) in [("shard-0", "aside"), ("shard-1", "shard-0"), ("aside", "shard-1")] {
        fs::rename(path(from), path(to)).unwrap();
    }
    assert_names(
        &refusal(&mut dev.command()),
        "shard-0/replica.json is damaged: it belongs in shard-1",
    );
}

#[test]
fn stray_files_neither_stop_a_node_nor_are_deleted() {
    let (mut dev, folder, _) = stopped_node();
    let tree = tree(&folder);
    let places =
        [&folder, &folder.join("wal"), &folder.join("shard-0"), &tree, &tree.join("tables")];
    let names = [".nfs0001", ".DS_Store", "1.wal", "007", "version", "v1.bak", "@eaDir/thumb"];
    for path in places.iter().flat_map(|place| names.map(|name| place.join(name))) {
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, "stray")).unwrap();
    }
    dev.restart();
    assert_eq!(dev.tokyo.chat("dm:a,b").unread("b"), MESSAGES);
    dev.process.kill();
    let strays = files(&folder).into_values().filter(|bytes| bytes == b"stray");
    assert_eq!(strays.count(), places.len() * names.len());
}

#[test]
fn edits_to_one_message_are_flushed_so_that_a_restart_need_not_load_them_all() {
    let (dev, folder) = start(&["storage.memtables=2MiB"]);
    let chat = dev.tokyo.chat("dm:a,b");
    chat.send("a", [1]);
    for edit in 0..40 {
        let body = format!("{edit} {}", "x".repeat(50_000));
        dev.tokyo.patch(&chat.path("/messages/1"), json!({ "body": body })).ok();
    }
    await_flush(&folder);
}

#[test]
fn a_bad_block_that_only_a_reseed_reads_stops_the_node() {
    let mut cluster = Cluster::init("--nodes 1");
    let small = "[wal]\nkeep = '64KiB'\nsegment = '64KiB'\n[storage]\nmemtables = '64KiB'\n";
    cluster.edit_file(|file| file + small);
    cluster.start(&["osaka-node0", "tokyo-node0", "tokyo-proxy0"]);
    let (tokyo, folder) = (cluster.proxy(0), cluster.path("data/tokyo-node0"));
    tokyo.await_link("up");
    cluster.kill("osaka-node0");
    let mut random = fastrand::Rng::with_seed(1);
    let body: String = (0..60_000).map(|_| random.alphanumeric()).collect();
    tokyo.chat("dm:a,b").fill(json!({"sender": "a", "body": body}), 1..=20);
    // Once they are merged into one file, no compaction reads the blocks again.
    let mut tables = Vec::new();
    eventually("the log is trimmed and the flushes are merged", || {
        tables = large_table_files(&folder);
        let is_merged = matches!(&tables[..], [(_, bytes)] if *bytes > 1_150_000);
        is_merged && !folder.join(format!("wal/{:020}.wal", 0)).exists()
    });
    let (table, bytes) = &tables[0];
    let file = fs::File::options().write(true).open(table).unwrap();
    file.write_all_at(b"!", bytes / 2).unwrap();

    fs::remove_dir_all(cluster.path("data/osaka-node0")).unwrap();
    cluster.start(&["osaka-node0"]);
    let node = cluster.processes.get_mut("tokyo-node0").unwrap();
    assert!(!node.wait().success());
    assert_names(&node.log(), "is damaged");
}

/// With their sizes. Files may come and go meanwhile.
fn large_table_files(folder: &Path) -> Vec<(PathBuf, u64)> {
    let within = |path: PathBuf| fs::read_dir(path).into_iter().flatten().flatten();
    let trees = within(folder.to_owned()).flat_map(|shard| within(shard.path()));
    let tables = trees.flat_map(|tree| within(tree.path().join("tables")));
    let sized = tables.filter_map(|table| Some((table.path(), table.metadata().ok()?.len())));
    sized.filter(|(_, bytes)| *bytes > 50_000).collect()
}
