//! The cluster's file, variables and `--set`, and the examples in `configs/`.

use std::fs;

use crate::harness::{Cluster, Process, assert_names, eventually, kidoku, refusal, success};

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
        "log.format=xml",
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

#[test]
fn a_value_of_another_type_is_refused_rather_than_converted() {
    let cluster = Cluster::init("--nodes 1");
    let plain = fs::read_to_string(cluster.path("cluster.toml")).unwrap();
    let load = || cluster.command(&["cert", "issue", "tokyo-node0"]);
    for shards in ["4.6", "true", "'yes'", "-1", "65537", "nan", "[4]"] {
        cluster.edit_file(|_| plain.replace("shards = 2", &format!("shards = {shards}")));
        assert_names(&refusal(&mut load()), "`cluster.shards`");
    }
    for line in [
        "proxy.hedge = 0.5",
        "proxy.capture = false",
        "cart.lanes.hot.rate = true",
        "cart.backend.headers.version = 2.10",
        "cache.size = 1.5",
        "auth = ['a', 'b']",
    ] {
        cluster.edit_file(|_| format!("{line}\n{plain}"));
        assert_names(&refusal(&mut load()), &format!("`{}`", line.split(' ').next().unwrap()));
    }
    let exact = "proxy.max_connections = 1e4\ncart.lanes.hot.rate = 5\ncache.size = 1024";
    cluster.edit_file(|_| format!("{exact}\n{plain}"));
    success(load().env("KIDOKU__PROXY__HEDGE", "off").env("KIDOKU__CART__HOT_PER_SECOND", "7"));
}

#[test]
fn certificates_and_keys_are_read_as_notepad_saves_them() {
    let mut cluster = Cluster::init("--datacenters tokyo --nodes 1");
    for file in fs::read_dir(cluster.path("certs")).unwrap() {
        let file = file.unwrap().path();
        let text = fs::read_to_string(&file).unwrap().replace('\n', "\r\n");
        fs::write(file, format!("\u{feff}{text}")).unwrap();
    }
    success(&mut cluster.command(&["cert", "issue", "tokyo-node0"]));
    cluster.start(&["tokyo-node0", "tokyo-proxy0"]);
    cluster.proxy(0).get("/v1/items").ok();
}

#[test]
fn a_closed_pipe_does_not_change_how_a_command_ends() {
    let cluster = Cluster::init("--nodes 1");
    let exit_code = |command: &mut std::process::Command| {
        let (_, closed) = std::io::pipe().unwrap();
        command.stdout(closed.try_clone().unwrap()).stderr(closed).status().unwrap().code()
    };
    assert_eq!(exit_code(kidoku(&["init"]).arg(cluster.path("new"))), Some(0));
    assert_eq!(exit_code(kidoku(&["init"]).arg(cluster.path("new"))), Some(1));
    assert_eq!(exit_code(&mut cluster.command(&["cert", "issue", "tokyo-node0"])), Some(0));
    assert_eq!(exit_code(&mut cluster.command(&["cert", "new-authority"])), Some(0));
    assert_eq!(exit_code(&mut kidoku(&["completions", "bash"])), Some(0));
    assert_eq!(exit_code(&mut kidoku(&["--help"])), Some(0));
}

#[test]
fn the_debug_log_lists_calls_without_their_names_or_text() {
    let cluster = Cluster::init("--datacenters tokyo --nodes 1");
    let mut serve = cluster.command(&["serve", "tokyo-node0", "tokyo-proxy0"]);
    let process = Process::start(serve.env("KIDOKU_LOG", "kidoku=debug"));
    let message = r#"{"sender":"secret","id":"secret"}"#;
    cluster.proxy(0).call("POST", "/v1/chats/secret/messages", message).is(400);
    let line = "POST /v1/chats/{chat}/messages status=400 code=InvalidRequest";
    eventually("the call is logged", || process.log().contains(line));
    assert!(!process.log().contains("secret"));
}
