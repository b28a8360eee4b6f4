//! `kidoku backup` and `restore`.

use std::fs;
use std::io::Write;
use std::net::TcpListener;
use std::process::Stdio;

use kidoku_model::codec::Stored;
use kidoku_model::export::BackupReader;
use serde_json::json;

use crate::harness::{Api, Dev, assert_names, each, eventually, refusal, success, text};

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

/// Begins a restore as the command does, sends the first frame, and returns the ticket.
fn restore_in_part(api: &Api, file: &[u8]) -> String {
    let mut reader = BackupReader::open(file).unwrap();
    let frames: Vec<_> = std::iter::from_fn(|| reader.frame().unwrap()).collect();
    let begin = format!("/v1/admin/restore?step=begin&backup={}", reader.checksum());
    let ticket = text(&api.call("POST", &begin, "").ok()["ticket"]).to_owned();
    let url = format!("{}/v1/admin/restore?step=frame&ticket={ticket}", api.url);
    let agent = ureq::Agent::from(ureq::Agent::config_builder().proxy(None).build());
    agent.post(url).send(frames[0].encode()).unwrap();
    ticket
}

#[test]
fn an_interrupted_restore_serves_nothing_until_it_is_run_again_and_its_ticket_then_ends() {
    let source = Dev::single(&[]);
    source.tokyo.group("saved", &["a", "b"]).send("a", 1..=5);
    let file = source.path("backup");
    success(source.tokyo.command(&["backup"]).arg(&file));

    let mut target = Dev::pair(&[]);
    let ticket = restore_in_part(&target.tokyo, &fs::read(&file).unwrap());
    target.restart();
    for api in [&target.tokyo, &target.osaka] {
        eventually("it says why", || api.get("/readyz").text.contains("kidoku restore"));
        for reply in [api.get("/v1/chats/saved"), api.put("/v1/chats/new", json!({}))] {
            assert_names(text(&reply.refused(503, "unavailable")["detail"]), "kidoku restore");
        }
    }
    success(target.tokyo.command(&["restore"]).arg(&file));
    target.await_pair();
    assert_eq!(target.osaka.global().chat("saved").ids(""), [1, 2, 3, 4, 5]);

    success(&mut target.tokyo.command(&["failover", "--to", "osaka"]));
    let finish = format!("/v1/admin/restore?step=finish&ticket={ticket}");
    target.tokyo.call("POST", &finish, "").refused(409, "conflict");
    assert_eq!(target.tokyo.status()["cart_home"], "osaka");
}

#[test]
fn a_backup_from_standard_output_restores_after_a_drill_whose_probes_are_in_no_list() {
    let (source, target) = (Dev::single(&[]), Dev::pair(&[]));
    source.tokyo.stock("saved", json!({"stock": 3}));
    let printed = source.tokyo.command(&["backup", "-"]).output().unwrap();
    assert!(printed.status.success());
    fs::write(source.path("backup"), printed.stdout).unwrap();

    success(&mut target.tokyo.command(&["drill", "--json"]));
    assert_eq!(target.tokyo.get("/v1/items").ok()["items"], json!([]));
    success(target.tokyo.command(&["restore"]).arg(source.path("backup")));
    target.tokyo.await_same_data(&target.osaka);
    assert_eq!(each(&target.tokyo.get("/v1/items").ok()["items"], "item"), json!(["saved"]));
}

#[test]
fn a_backup_that_fails_spoils_no_other_to_the_same_file() {
    let (dev, folder) = (Dev::shared(), tempfile::tempdir().unwrap());
    let file = folder.path().join("backup");
    let whole = dev.tokyo.command(&["backup", "-"]).output().unwrap().stdout;
    // Stands in for a proxy, so that the two overlap for certain.
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let proxy = Api::new(listener.local_addr().unwrap().port());
    let [(mut good, mut to_good), (mut failing, to_failing)] = [(); 2].map(|()| {
        let mut backup = proxy.command(&["backup"]);
        let backup = backup.arg(&file).stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap();
        let (connection, _) = listener.accept().unwrap();
        connection.peek(&mut [0]).unwrap();
        (backup, connection)
    });
    drop(to_failing);
    assert!(!failing.wait().unwrap().success());
    write!(to_good, "HTTP/1.1 200 OK\r\ncontent-length: {}\r\n\r\n", whole.len()).unwrap();
    to_good.write_all(&whole).unwrap();
    assert!(good.wait().unwrap().success());
    assert_eq!(
        (fs::read(&file).unwrap(), fs::read_dir(folder.path()).unwrap().count()),
        (whole, 1)
    );
}
