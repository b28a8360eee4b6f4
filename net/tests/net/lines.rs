//! Poor lines, and unlike IP versions.

use std::net::UdpSocket;
use std::time::{Duration, Instant};

use kidoku_net::{Purpose, Stream};
use tokio::sync::watch;

use crate::network::{Network, call};
use crate::relay::{Line, Relay};

#[tokio::test]
async fn a_process_on_ipv6_and_one_on_ipv4_call_each_other() {
    if UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    let network = Network::new();
    let [four, six] = network.list(["four", "six"]);
    let address = six.replace("127.0.0.1", "[::1]");
    network.edit("six", |six| six.address = address.clone());
    let (four, six) = (network.start("four", &four), network.start("six", &address));
    assert_eq!(call(&six, "four").await.unwrap(), "ping");
    assert_eq!(call(&four, "six").await.unwrap(), "ping");
}

#[tokio::test]
#[ignore = "a measurement: cargo test --test net lossy -- --ignored --nocapture"]
async fn measure_a_lossy_line_against_a_clean_one() {
    let (delay, mut clean) = (Duration::from_millis(50), None);
    for loss in [0.0, 0.01, 0.03] {
        let line = Line { delay, loss, bytes_per_second: Some(6_250_000), mtu: None };
        let rate = megabytes_per_second(line).await;
        let ratio = rate / *clean.get_or_insert(rate);
        println!("loss {loss}: {rate:.2} MB/s, {ratio:.2} of the clean line");
    }
}

/// Of one stream, over its first ten seconds.
async fn megabytes_per_second(line: Line) -> f64 {
    let network = Network::new();
    let [sender, front, back] = network.list(["sender", "receiver", "spare"]);
    let (relay, received) = (Relay::start(&front, &back, Line::default()), watch::Sender::new(0));
    relay.set(line);
    let total = received.subscribe();
    tokio::spawn(network.endpoint("receiver", &back, 0, &[0]).serve(move |_, stream| {
        let (Stream { mut receiver, .. }, received) = (stream, received.clone());
        async move {
            while let Ok(frame) = receiver.receive().await {
                received.send_modify(|bytes| *bytes += frame.len());
            }
        }
    }));
    let sender = network.start("sender", &sender);
    let mut stream = sender.open("receiver", Purpose::Snapshot).await.unwrap();
    let began = Instant::now();
    let send = async { while stream.sender.send(vec![0; 64 << 10]).await.is_ok() {} };
    tokio::time::timeout(Duration::from_secs(10), send).await.expect_err("the stream broke");
    let bytes = *total.borrow();
    bytes as f64 / 1e6 / began.elapsed().as_secs_f64()
}
