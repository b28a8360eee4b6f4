//! Processes whose protocols or shapes differ, and what each of them learns of it.

use std::sync::Arc;

use kidoku_net::{CallError, Endpoint, Hello, PROTOCOL};

use crate::network::{Network, await_refused, call, serve_echo};

fn start(network: &Network, name: &str, address: &str, protocol: u8) -> Endpoint {
    let hello = Hello { protocol, ..network.hello(name) };
    serve_echo(network.bind(address, &network.credentials(name, 0, &[0]), hello))
}

/// Bare QUIC, with which a test plays a process of protocol 1.
fn bare(network: &Network, name: &str, address: &str) -> quinn::Endpoint {
    let (server, client) = network.credentials(name, 0, &[0]).load().unwrap();
    let server = quinn::ServerConfig::with_crypto(Arc::new(server));
    let mut quic = quinn::Endpoint::server(server, address.parse().unwrap()).unwrap();
    quic.set_default_client_config(quinn::ClientConfig::new(Arc::new(client)));
    quic
}

fn speaks(name: &str, theirs: u8, ours: u8) -> String {
    format!("tokyo's node {name} speaks protocol {theirs}, and this Kidoku speaks {ours}")
}

#[tokio::test]
async fn one_dial_tells_both_ends_both_versions() {
    let network = Network::new();
    let [a, b] = network.list(["a", "b"]);
    let (a, b) = (start(&network, "a", &a, 7), start(&network, "b", &b, 8));
    let Err(CallError::NotSent(why)) = call(&a, "b").await else { panic!("the call was sent") };
    assert!(why.ends_with(&speaks("b", 8, 7)), "{why}");
    await_refused(&a, &[&speaks("b", 8, 7)]).await;
    await_refused(&b, &[&speaks("a", 7, 8)]).await;
}

#[tokio::test]
async fn a_refusal_ends_when_the_peer_comes_back_with_our_protocol() {
    let network = Network::new();
    let [a, b] = network.list(["a", "b"]);
    let (a, old) = (start(&network, "a", &a, 8), start(&network, "b", &b, 7));
    assert!(call(&a, "b").await.is_err());
    old.close().await;
    await_refused(&a, &[]).await;

    let [_, b] = network.list(["a", "b"]);
    start(&network, "b", &b, 8);
    assert_eq!(call(&a, "b").await.unwrap(), "ping");
}

#[tokio::test]
async fn a_peer_of_protocol_1_is_told_our_version_and_is_dialled_only_once() {
    let network = Network::new();
    let [new, old] = network.list(["new", "old"]);
    let (new, old) = (start(&network, "new", &new, PROTOCOL), bare(&network, "old", &old));
    let hang_up = async {
        let connection = old.accept().await.unwrap().await.unwrap();
        let mut header = [0; 2];
        connection.accept_bi().await.unwrap().1.read_exact(&mut header).await.unwrap();
        assert_eq!(header[0], PROTOCOL);
        connection
    };
    let (connection, first) = tokio::join!(hang_up, call(&new, "old"));
    // Nobody accepts a second connection or stream, so these would time out if they made one.
    for result in [first, call(&new, "old").await, call(&new, "old").await] {
        assert!(result.unwrap_err().to_string().ends_with(&speaks("old", 1, PROTOCOL)));
    }
    assert_eq!(connection.close_reason(), None);
}

#[tokio::test]
async fn a_caller_of_protocol_1_is_named_by_its_certificate_and_never_served() {
    let network = Network::new();
    let [address, old] = network.list(["new", "old"]);
    let (new, old) = (start(&network, "new", &address, PROTOCOL), bare(&network, "old", &old));
    let connection = old.connect(address.parse().unwrap(), "new").unwrap().await.unwrap();
    let mut replies = Vec::new();
    // The second would be a well-formed call, on a connection that had not been refused.
    for bytes in [&b"\x01\x00"[..], b"\x00\x00\x00\x00\x0900000000x"] {
        let (mut send, mut receive) = connection.open_bi().await.unwrap();
        send.write_all(bytes).await.unwrap();
        replies.push(receive.read_to_end(1_024).await.unwrap());
    }
    assert!(replies[0].starts_with(&[PROTOCOL, 0]) && replies[1].is_empty(), "{replies:?}");
    await_refused(&new, &[&speaks("old", 1, PROTOCOL)]).await;
}

#[tokio::test]
async fn one_dial_tells_both_ends_which_setting_differs() {
    let network = Network::new();
    for (setting, ours, theirs) in [
        ("cluster.id", r#""ours""#, r#""the\nirs""#),
        ("cluster.datacenters", r#"["tokyo", "osaka"]"#, r#"["tokyo"]"#),
        ("cluster.shards", "4", "2"),
        ("failover.automatic", "true", "false"),
        ("witnesses.name", r#""witness0""#, r#""witness1""#),
    ] {
        let [a, b] = network.list(["a", "b"]);
        let mut hello = network.hello("b");
        match setting {
            "cluster.id" => hello.shape.id = "the\nirs".to_owned(),
            "cluster.datacenters" => hello.shape.datacenters.truncate(1),
            "cluster.shards" => hello.shape.shards = 2,
            "failover.automatic" => hello.shape.witness = None,
            _ => hello.shape.witness = Some("witness1".to_owned()),
        }
        let a = network.start("a", &a);
        let b = network.bind(&b, &network.credentials("b", 0, &[0]), hello);
        assert!(matches!(call(&b, "a").await, Err(CallError::NotSent(_))));
        let has = |name, theirs, ours| {
            format!("tokyo's node {name} has `{setting}` = {theirs}, and this process has {ours}")
        };
        await_refused(&a, &[&has("b", theirs, ours)]).await;
        await_refused(&b, &[&has("a", ours, theirs)]).await;
    }
}
