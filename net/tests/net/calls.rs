//! Who may call, and what becomes of a call that is given up.

use std::time::Duration;

use kidoku_net::{Callers, Purpose};
use tokio::sync::{mpsc, oneshot};

use crate::network::{Network, echo};

#[tokio::test]
async fn a_certificate_from_another_authority_is_refused_by_either_side() {
    let network = Network::new();
    network.serve(&[0], echo);
    assert!(network.call(1, &[0]).await.is_err());
    assert!(network.call(0, &[1]).await.is_err());
    assert_eq!(network.call(0, &[0]).await.unwrap(), "hello");
}

#[tokio::test]
async fn a_second_trusted_authority_is_accepted() {
    let network = Network::new();
    network.serve(&[0, 1], echo);
    assert_eq!(network.call(1, &[1, 0]).await.unwrap(), "hello");
}

#[tokio::test]
async fn a_dropped_call_is_cancelled_at_the_server() {
    let (network, (started, mut calls)) = (Network::new(), mpsc::channel(1));
    network.serve(&[0], move |_| {
        let (running, ended) = oneshot::channel::<()>();
        started.try_send(ended).unwrap();
        async move {
            let _running = running;
            std::future::pending().await
        }
    });
    let endpoint = network.endpoint("client", "127.0.0.1:0", 0, &[0]);
    let caller = Callers::new(endpoint, Purpose::NodeCalls).to("server");
    let ended = tokio::select! {
        answer = caller.call(b"hang") => panic!("{answer:?}"),
        ended = calls.recv() => ended.unwrap(),
    };
    assert!(tokio::time::timeout(Duration::from_secs(60), ended).await.unwrap().is_err());
}
