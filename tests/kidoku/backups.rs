//! `kidoku backup` and `restore`.

use std::fs;

use serde_json::json;

use crate::harness::{Dev, assert_names, refusal, success};

#[test]
fn only_a_whole_backup_fills_only_an_empty_cluster() {
    let source = Dev::single(&[]);
    let (file, broken) = (source.path("backup"), source.path("broken"));
    let chat = source.tokyo.group("saved", &["a", "b"]);
    chat.send("a", 1..=5);
    chat.read("b", Some(2));
    chat.unsend(4);
    source.tokyo.stock("saved", json!({"stock": 3}));
    let held = source.tokyo.waiting().order("a", "saved").ok();
    success(source.tokyo.command(&["backup"]).arg(&file));

    let target = Dev::start(&["--shards", "3"], &[]);
    target.await_pair();
    let whole = fs::read(&file).unwrap();
    let mut flipped = whole.clone();
    flipped[whole.len() / 2] ^= 1;
    for bytes in
        [&[][..], b"not a backup", &whole[..whole.len() / 2], &whole[..whole.len() - 1], &flipped]
    {
        fs::write(&broken, bytes).unwrap();
        assert_names(&refusal(target.tokyo.command(&["restore"]).arg(&broken)), "broken");
    }

    success(target.tokyo.command(&["restore"]).arg(&file));
    target.tokyo.await_same_data(&target.osaka);
    target.await_pair();
    let osaka = target.osaka.global();
    assert_eq!(
        (osaka.chat("saved").ids(""), osaka.chat("saved").unread("b")),
        (vec![1, 2, 3, 5], 2)
    );
    assert_eq!(osaka.step(&held, "checkout", json!({})).ok()["hold"], "sold");
    assert_names(&refusal(target.tokyo.command(&["restore"]).arg(&file)), "empty");
}

#[test]
fn a_backup_replaces_nothing_but_a_plain_file() {
    let folder = tempfile::tempdir().unwrap();
    let socket = folder.path().join("socket");
    let _bound = std::os::unix::net::UnixListener::bind(&socket).unwrap();
    assert_names(&refusal(Dev::shared().tokyo.command(&["backup"]).arg(&socket)), "plain file");
    assert!(!socket.is_file());
}
