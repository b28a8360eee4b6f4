//! Only the processes in the cluster's file are let in, each as itself and in its own role.

use kidoku_net::{Callers, Directory, Endpoint, Purpose, Role};

use crate::network::{Network, await_refused, call, eventually, serve_echo};

#[tokio::test]
async fn a_process_that_is_taken_out_of_the_file_loses_its_connection_until_it_is_put_back() {
    let network = Network::new();
    let [a, b] = network.list(["a", "b"]);
    let a = network.start("a", &a);
    // It keeps the file that it had.
    let (its_file, hello) = (Directory::new(network.processes()), network.hello("b"));
    let credentials = network.credentials("b", 0, &[0]);
    let b = Endpoint::bind(&b, &credentials, its_file, hello, Default::default()).unwrap();
    let caller = Callers::new(b.clone(), Purpose::NodeCalls).to("a");
    caller.call(b"ping").await.unwrap();

    network.edit("b", |b| b.name = "c".to_owned());
    let why = "tokyo's node a does not have this process in its cluster's file";
    eventually(async || caller.call(b"ping").await.is_err_and(|e| e.to_string().ends_with(why)))
        .await;
    await_refused(&a, &["the process b is not in the cluster's file"]).await;

    network.edit("c", |b| b.name = "b".to_owned());
    eventually(async || caller.call(b"ping").await.is_ok()).await;
    await_refused(&a, &[]).await;
}

#[tokio::test]
async fn one_processs_certificate_does_not_serve_another() {
    let network = Network::new();
    let [a, b, _] = network.list(["a", "b", "c"]);
    let a = network.start("a", &a);
    let b = network.bind(&b, &network.credentials("c", 0, &[0]), network.hello("b"));
    assert!(call(&b, "a").await.is_err());
    await_refused(&a, &["tokyo's node c runs as tokyo's node b"]).await;
    await_refused(&b, &["tokyo's node a takes this process for tokyo's node c"]).await;
}

#[tokio::test]
async fn a_process_is_served_only_the_streams_of_its_role_and_datacenter() {
    use Purpose::*;
    let network = Network::new();
    let [server, node, proxy, far_node, far_proxy] =
        network.list(["server", "node", "proxy", "far-node", "far-proxy"]);
    for name in ["proxy", "far-proxy"] {
        network.edit(name, |process| process.role = Role::Proxy);
    }
    for name in ["far-node", "far-proxy"] {
        network.edit(name, |process| process.datacenter_name = "osaka".to_owned());
    }
    network.start("server", &server);
    for (name, address, expected) in [
        ("node", node, &[NodeCalls, RaftCalls, Snapshot][..]),
        ("proxy", proxy, &[NodeCalls]),
        ("far-node", far_node, &[PeerCalls, Link]),
        ("far-proxy", far_proxy, &[]),
    ] {
        let endpoint = network.start(name, &address);
        for purpose in [NodeCalls, PeerCalls, Link, RaftCalls, Snapshot, ProxyCalls, Census] {
            let answer = Callers::new(endpoint.clone(), purpose).to("server").call(b"ping").await;
            assert_eq!(answer.is_ok(), expected.contains(&purpose), "{purpose:?} from {name}");
        }
    }
}

#[tokio::test]
async fn a_reload_closes_the_connections_of_an_authority_that_it_drops() {
    let network = Network::new();
    let [a, b] = network.list(["a", "b"]);
    let a = serve_echo(network.endpoint("a", &a, 0, &[0, 1]));
    let b = network.endpoint("b", &b, 1, &[0, 1]);
    call(&b, "a").await.unwrap();
    a.reload(&network.credentials("a", 0, &[0])).unwrap();
    eventually(async || call(&b, "a").await.is_err()).await;
}
