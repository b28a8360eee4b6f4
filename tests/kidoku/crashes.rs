//! What a process finds when it starts again, and how it stops.

use std::fs;

use serde_json::json;

use crate::harness::{Dev, Ports, assert_names, at_once, eventually, kidoku, refusal};

#[test]
fn every_acknowledged_write_survives_kill_9() {
    let mut dev = Dev::pair(&["wal.segment=64KiB", "storage.memtables=64KiB"]);
    let tokyo = dev.tokyo.clone();
    tokyo.stock("kept", json!({"stock": 3}));
    let held = tokyo.waiting().order("a", "kept").ok();
    let acknowledged = at_once(5, |thread| {
        if thread == 4 {
            eventually("there is traffic", || tokyo.chat("dm:a,0").unread("0") >= 30);
            dev.process.signal("KILL");
            return 0;
        }
        let (path, message) = (
            format!("/v1/chats/dm:a,{thread}/messages"),
            json!({"sender": "a", "body": "x".repeat(999)}),
        );
        let replies = std::iter::repeat_with(|| tokyo.attempt("POST", &path, &message.to_string()));
        replies.map_while(Result::ok).filter(|reply| reply.status == 201).count() as u64
    });
    dev.restart();
    dev.await_pair();
    for (thread, sent) in acknowledged.into_iter().enumerate().take(4) {
        let unread = dev.osaka.global().chat(&format!("dm:a,{thread}")).unread(&thread.to_string());
        assert!(
            (sent..=sent + 1).contains(&unread),
            "{sent} were acknowledged, {unread} are there"
        );
    }
    assert_eq!(tokyo.request(&held)["hold"], "held");
    tokyo.await_same_data(&dev.osaka);
}

#[test]
fn a_flipped_bit_in_the_wal_is_a_refusal_that_names_the_file() {
    let mut dev = Dev::single(&["wal.segment=64KiB"]);
    dev.tokyo.chat("dm:a,b").send("a", 1..=20);
    dev.process.kill();
    let files =
        fs::read_dir(dev.path("data/tokyo-node0/wal")).unwrap().map(|file| file.unwrap().path());
    let segment =
        files.filter(|file| file.extension().is_some_and(|ending| ending == "wal")).min().unwrap();
    let whole = fs::read(&segment).unwrap();
    let mut damaged = whole.clone();
    damaged[whole.windows(6).position(|bytes| bytes == b"text 5").unwrap()] ^= 1;
    fs::write(&segment, damaged).unwrap();
    assert_names(&refusal(&mut dev.command()), segment.to_str().unwrap());

    fs::write(&segment, whole).unwrap();
    dev.restart();
    assert_eq!(dev.tokyo.chat("dm:a,b").unread("b"), 20);
}

#[test]
fn a_folder_or_port_in_use_is_a_refusal() {
    let (dev, folder, ports) = (Dev::shared(), tempfile::tempdir().unwrap(), Ports::reserve());
    let listen = format!("127.0.0.1:{}", ports.base);
    let second = |data| refusal(kidoku(&["dev", "--listen", &listen, "--data"]).arg(data));
    assert_names(&second(dev.path("")), dev.path("data").to_str().unwrap());
    let _taken = std::net::TcpListener::bind(&listen).unwrap();
    assert_names(&second(folder.path().to_owned()), &listen);
}

#[test]
fn sigterm_ends_streams_and_exits_zero() {
    let mut dev = Dev::single(&[]);
    dev.tokyo.chat("dm:a,b").send("a", [1]);
    let events = dev.tokyo.events("");
    dev.process.signal("TERM");
    assert_eq!(events.count(), 0);
    assert!(dev.process.wait().success());
    dev.restart();
    assert_eq!(dev.tokyo.chat("dm:a,b").unread("b"), 1);
}
