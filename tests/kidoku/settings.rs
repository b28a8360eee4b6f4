//! The cluster's file, variables and `--set`, and the examples in `configs/`.

use std::fs;

use crate::harness::{Cluster, Process, assert_names, kidoku, refusal, success};

#[test]
fn a_wrong_setting_is_refused_by_name() {
    let cluster = Cluster::init("--nodes 1");
    let serve = || cluster.command(&["serve", "tokyo-proxy0"]);
    for setting in [
        "cache.ttl=soon",
        "cache.size=-1",
        "cache.colour=red",
        "proxy.deadline=0s",
        "proxy.hedge=perhaps",
        "proxy.tls.cert=alone.pem",
        "auth.app_key=",
        "auth.app_key=old,new",
        "auth.app_key=[old,new]",
        "cart.unknown_items=guess",
        "cart.backend.url=shop",
        "cart.lanes.hot.rate=NaN",
        "cart.lanes.normal.concurrency=0",
    ] {
        assert_names(
            &refusal(serve().args(["--set", setting])),
            setting.split('=').next().unwrap(),
        );
    }
    assert_names(&refusal(serve().env("KIDOKU__WAL__KEEP", "lots")), "wal.keep");
    assert_names(&refusal(&mut cluster.command(&["serve", "kyoto-node0"])), "kyoto-node0");
}

#[test]
fn a_refusal_says_what_to_write_instead() {
    let cluster = Cluster::init("--nodes 1");
    let serve = || cluster.command(&["serve", "tokyo-proxy0"]);
    for (setting, hint) in [
        ("cache.ttl=60", "such as 60s"),
        ("cache.size=1,5GiB", "such as 256MiB"),
        ("cart.unknown_items=guess", "`refuse` or `external`"),
        ("auth.admin_key=app", "share a key"),
    ] {
        assert_names(&refusal(serve().args(["--set", "auth.app_key=app", "--set", setting])), hint);
    }
    cluster.edit_file(|text| text.replacen("name = ", "# name = ", 1));
    assert_names(&refusal(&mut serve()), "cluster.toml lacks `nodes[0].name`");
    cluster.edit_file(|_| String::new());
    assert_names(&refusal(&mut serve()), "cluster.toml lacks `cluster`");
}

#[test]
fn set_beats_a_variable_which_beats_the_file() {
    let cluster = Cluster::init("--datacenters tokyo --nodes 1");
    // As a Windows editor saves it.
    cluster.edit_file(|text| {
        format!("\u{feff}{text}[auth]\napp_key = 'file'\nadmin_key = 'file'\n")
            .replace('\n', "\r\n")
    });
    let mut serve = cluster.command(&[
        "serve",
        "tokyo-node0",
        "tokyo-proxy0",
        "--set",
        r#"auth.app_key=["set", "too"]"#,
    ]);
    let _running = Process::start(
        serve.env("KIDOKU__AUTH__APP_KEY", "lost").env("KIDOKU__AUTH__ADMIN_KEY", "007"),
    );
    let api = cluster.proxy(0);
    let status =
        |key| api.with("Authorization", &format!("Bearer {key}")).get("/v1/admin/status").status;
    assert_eq!(["file", "lost", "set", "too", "007"].map(status), [401, 401, 403, 403, 200]);
}

#[test]
fn init_refuses_a_shape_that_cannot_work_and_an_existing_cluster() {
    let cluster = Cluster::init("");
    for (flag, value) in [
        ("shards", "0"),
        ("replicas", "2"),
        ("datacenters", "a,b,c"),
        ("proxies", "0"),
        ("nodes", "0"),
    ] {
        assert_names(
            &refusal(kidoku(&["init", &format!("--{flag}"), value]).arg(cluster.path("new"))),
            flag,
        );
    }
    assert!(!cluster.path("new").exists());
    assert_names(&refusal(kidoku(&["init"]).arg(cluster.path(""))), "already exists");
}

#[test]
fn every_example_in_configs_loads() {
    let cluster = Cluster::init("");
    let files = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/configs")).unwrap();
    let files: Vec<_> = files.map(|file| file.unwrap().path()).collect();
    assert!(!files.is_empty());
    for file in files {
        fs::copy(file, cluster.path("cluster.toml")).unwrap();
        // This checks every setting, and calls none of the addresses.
        success(&mut cluster.command(&["cert", "issue", "tokyo-node0"]));
    }
}
