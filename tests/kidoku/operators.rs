//! `drill`, `status`, `top` and the replay of `kidoku-bench`.

use clap::Parser;
use serde_json::{Value, json};

use crate::harness::{Api, Dev, Ports, assert_names, each, eventually, refusal, success};

#[test]
fn a_drill_loses_nothing_and_leaves_things_as_they_were() {
    let dev = Dev::pair(&[]);
    for api in [&dev.tokyo, &dev.osaka] {
        let report: Value =
            serde_json::from_str(&success(&mut api.command(&["drill", "--json"]))).unwrap();
        assert_eq!(each(&report["steps"], "lost"), json!(vec![0; 6]));
        dev.await_pair();
        assert_names(&success(&mut api.command(&["status"])), "cart home   tokyo");
    }
}

#[test]
fn top_shows_a_hot_chat_without_its_control_characters() {
    let dev = Dev::single(&[]);
    dev.tokyo.group("hot%1B%5B2J", &["a"]).send("a", 1..=3);
    eventually("the chat shows", || {
        success(&mut dev.tokyo.command(&["top"])).contains(r"hot\u{1b}[2J")
    });
}

#[test]
fn a_command_names_the_proxy_that_it_cannot_reach() {
    let ports = Ports::reserve();
    let nobody = Api::new(ports.base);
    assert_names(&refusal(&mut nobody.command(&["status"])), &nobody.url);
}

#[test]
fn the_sample_replays_to_exact_counts_that_survive_kill_9() {
    #[derive(Parser)]
    struct Replay {
        #[command(flatten)]
        options: kidoku_bench::replay::Options,
    }
    let replay = |dev: &Dev, flag| {
        let sample = concat!(env!("CARGO_MANIFEST_DIR"), "/bench/samples/messages.csv");
        let arguments = [
            "replay",
            sample,
            "--url",
            &dev.tokyo.url,
            "--peer-url",
            &dev.osaka.url,
            "--settle=60s",
            flag,
        ];
        let Replay { options } = Replay::parse_from(arguments);
        let report = tokio::runtime::Runtime::new()
            .unwrap()
            .block_on(kidoku_bench::replay::run(&options))
            .unwrap();
        assert!(
            report.passed(),
            "{:?}",
            Vec::from_iter(report.checks.iter().map(|check| &check.detail))
        );
    };
    let mut dev = Dev::pair(&[]);
    replay(&dev, "--connections=16");
    dev.restart();
    dev.await_pair();
    replay(&dev, "--check-only");
}
