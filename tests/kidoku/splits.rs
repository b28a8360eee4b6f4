//! `kidoku shards`: its runbook under traffic, and faults before, among and after the splits.

use std::fs;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

use serde_json::{Value, json};

use crate::harness::{
    Api, Backend, Cluster, Dev, Traffic, assert_names, await_voters, each, eventually, files,
    put_files, refusal, run, success, text,
};

const NODES: [&str; 3] = ["tokyo-node0", "tokyo-node1", "tokyo-node2"];
const PROXY: &str = "tokyo-proxy0";
/// Enough to reach every half.
const CHATS: usize = 16;

fn shards(api: &Api) -> usize {
    api.status()["shards"].as_array().unwrap().len()
}

fn ask_for(api: &Api, count: usize) {
    eventually("the count is taken", || {
        api.put("/v1/admin/shards", json!({ "count": count })).status == 200
    });
}

fn await_shards(api: &Api, count: usize) {
    eventually(&format!("there are {count} shards"), || shards(api) == count && api.is_ready());
}

fn await_agreement(api: &Api) {
    eventually("all copies agree", || run(&mut api.command(&["verify"])).0);
}

fn chat_names() -> impl Iterator<Item = String> {
    (0..CHATS).map(|n| format!("dm:reader,w{n}"))
}

fn send_everywhere(api: &Api, id: u64) {
    chat_names().for_each(|name| api.chat(&name).send("reader", [id]));
}

#[track_caller]
fn assert_everywhere(api: &Api, ids: &[u64]) {
    chat_names().for_each(|name| assert_eq!(api.chat(&name).ids(""), ids, "in {name}"));
}

/// Each chat's next events are these messages.
#[track_caller]
fn assert_hears(events: impl Iterator<Item = Value>, ids: &[u64]) {
    let events = Vec::from_iter(events.take(CHATS * ids.len()));
    for name in chat_names() {
        let heard = events.iter().filter(|event| event["chat"] == name);
        assert_eq!(Vec::from_iter(heard.map(|it| text(&it["id"]).parse::<u64>().unwrap())), ids);
    }
}

/// One round of a client's work, under a name that no other round has. Any failed call fails it.
type Work<'a> = &'a (dyn Fn(&Api, &str) + Sync);

/// Runs each kind of work in the two datacenters by turns, from before `kidoku shards` until after it.
fn split_under_traffic(dev: &Dev, count: usize, work: &[Work<'_>]) {
    let (is_over, rounds) = (&AtomicBool::default(), &AtomicUsize::default());
    let (succeeded, output) = std::thread::scope(|scope| {
        for (first, work) in work.iter().enumerate() {
            scope.spawn(move || {
                for api in [&dev.tokyo, &dev.osaka].into_iter().cycle().skip(first) {
                    let is_last = is_over.load(SeqCst);
                    work(api, &format!("r{}", rounds.fetch_add(1, SeqCst)));
                    if is_last {
                        return;
                    }
                }
            });
        }
        let output = dev.osaka.command(&["shards", &count.to_string()]).output();
        is_over.store(true, SeqCst);
        output.map(|it| (it.status.success(), String::from_utf8(it.stderr).unwrap())).unwrap()
    });
    assert!(succeeded, "{output}");
    assert_eq!([&dev.tokyo, &dev.osaka].map(shards), [count; 2]);
}

fn chat_and_erase(api: &Api, name: &str) {
    let events = api.events(&format!("user={name}&types=message"));
    let asleep = api.get(&format!("/v1/users/{name}/changes")).ok();
    let chats = ["x", "y", "z"].map(|letter| format!("{name}{letter}"));
    let groups = chats.each_ref().map(|chat| api.group(chat, &[name, "a"]));
    let send = |n: usize| {
        let body = json!({"sender": name, "body": n.to_string()});
        json!({"method": "POST", "path": groups[n % 3].path("/messages"), "body": body})
    };
    assert_eq!(each(&api.batch((0..9).map(send)), "status"), json!(vec![201; 9]));
    assert_eq!(each(&groups[1].get("/messages")["messages"], "body"), json!(["1", "4", "7"]));
    let heard = Vec::from_iter(events.take(9));
    assert!(chats.iter().all(|chat| heard.iter().filter(|it| it["chat"] == *chat).count() == 3));
    let woken = api.get(&format!("/v1/users/{name}/changes?since={}", text(&asleep["cursor"])));
    let woken = woken.ok();
    assert_eq!((woken["changes"].as_array().unwrap().len(), woken.get("reset")), (3, None));

    api.delete(&format!("/v1/users/{name}")).is(204);
    assert!(groups.iter().all(|group| group.ids("").is_empty()));
}

fn buy_and_block(api: &Api, name: &str) {
    let [first, second, kept] = ["x", "y", "z"].map(|letter| {
        let item = format!("{name}{letter}");
        api.stock(&item, json!({"stock": 1}));
        api.waiting().order(name, &item).ok()
    });
    let order = json!({"user": name, "requests": [first["id"], second["id"]]});
    api.put(&format!("/v1/orders/{name}"), order).ok();
    let confirmed = api.post(&format!("/v1/orders/{name}/confirm"), json!({})).ok();
    assert_eq!(confirmed["status"], "confirmed");
    api.put(&format!("/v1/admin/blocks/{name}"), json!({"cancel": true})).is(204);
    eventually("the hold is taken back", || api.request(&kept)["hold"] == "released");
    assert_eq!([&first, &second].map(|line| api.request(line)["hold"].take()), ["sold"; 2]);
}

#[test]
fn the_runbook_fails_no_call_in_either_datacenter() {
    let backend = Backend::start();
    let url = format!("cart.backend.url={}", backend.url);
    let dev = Dev::start(&["--shards", "2"], &[&url, "cart.unknown_items=external"]);
    dev.await_pair();
    let Dev { tokyo, osaka, .. } = &dev;
    let events = osaka.events("user=reader");
    send_everywhere(tokyo, 1);
    let use_the_worker = |api: &Api, name: &str| {
        let request = json!({"user": name, "item": name, "timeout_seconds": 600});
        let request = api.waiting().post("/v1/cart/requests", request).ok();
        assert_eq!((text(&request["status"]), backend.posts_of(&request).len()), ("succeeded", 1));
    };
    let back_up = |api: &Api, _: &str| {
        assert!(api.open("GET", "/v1/admin/backup", "").is_ok_and(|reply| {
            reply.status() == 200 && reply.into_body().read_to_vec().is_ok()
        }))
    };
    split_under_traffic(&dev, 5, &[&chat_and_erase, &buy_and_block, &use_the_worker, &back_up]);
    send_everywhere(tokyo, 2);
    assert_hears(events, &[1, 2]);
    await_agreement(tokyo);

    for count in [0, 4, 257, u64::MAX] {
        tokyo.put("/v1/admin/shards", json!({ "count": count })).invalid("from 5 to 256");
    }
    assert_names(&refusal(&mut tokyo.command(&["shards", "4"])), "never merge");
    dev.cut();
    assert_names(&refusal(&mut tokyo.command(&["shards", "9"])), "link");
}

#[test]
fn waiting_claims_get_each_request_once() {
    let dev = Dev::start(&["--shards", "1"], &["cart.unknown_items=external"]);
    dev.await_pair();
    // Each round adds a request and settles one, though perhaps another round's.
    let add_and_settle = |api: &Api, name: &str| {
        let (claim, added) = std::thread::scope(|scope| {
            let claim =
                scope.spawn(|| api.keyed(name).waiting().post("/v1/cart/claims", json!({})));
            let request = json!({"user": name, "item": name, "timeout_seconds": 600});
            let added = api.post("/v1/cart/requests", request);
            (claim.join().unwrap().ok(), added)
        });
        added.ok();
        let request = &claim["requests"][0];
        api.step(request, "transitions", json!({"to": "succeeded", "claim": request["claim"]}))
            .ok();
    };
    split_under_traffic(&dev, 4, &[&add_and_settle, &add_and_settle, &add_and_settle]);
    assert_eq!(dev.tokyo.post("/v1/cart/claims", json!({})).ok()["requests"], json!([]));
}

#[test]
fn halves_ship_and_tell_what_their_parent_logged_even_after_a_restart() {
    let mut dev = Dev::start(&["--shards", "1"], &["link.delay=100ms"]);
    dev.await_pair();
    let since = dev.tokyo.events("").last_id;
    send_everywhere(&dev.tokyo, 1);
    ask_for(&dev.tokyo, 4);
    dev.cut();
    send_everywhere(&dev.tokyo, 2);
    send_everywhere(&dev.osaka, 3);
    await_shards(&dev.tokyo, 4);

    dev.restart();
    assert_hears(dev.tokyo.with("Last-Event-ID", &since).events(""), &[1, 2]);
    dev.heal();
    assert_eq!(shards(&dev.osaka), 4);
    assert_everywhere(&dev.osaka, &[1, 2, 3]);
    assert_hears(dev.osaka.with("Last-Event-ID", &since).events("origin=tokyo"), &[1, 2]);
    assert!(!dev.process.log().contains("reseed"));
}

#[test]
fn a_datacenter_that_is_put_back_or_wiped_splits_as_its_peer_has() {
    let mut dev = Dev::start(&["--shards", "1"], &[]);
    dev.await_pair();
    send_everywhere(&dev.osaka, 1);
    dev.process.kill();
    let folder = dev.path("data/osaka-node0");
    let before = files(&folder);
    dev.restart();
    dev.await_pair();
    success(&mut dev.tokyo.command(&["shards", "3"]));
    send_everywhere(&dev.osaka.with("Kidoku-Durability", "remote"), 2);
    for copy in [before, Default::default()] {
        dev.process.kill();
        put_files(&folder, &copy);
        dev.restart();
        dev.await_pair();
        await_shards(&dev.osaka, 3);
        assert_everywhere(&dev.osaka, &[1, 2]);
    }
    await_agreement(&dev.osaka);
}

#[test]
fn each_half_drops_the_others_rows_and_the_wal_lets_go_of_their_parent() {
    const BODY: usize = 8_000;
    let flags = ["--datacenters", "tokyo", "--shards", "1"];
    let mut dev = Dev::start(&flags, &["wal.segment=64KiB", "wal.keep=256KiB"]);
    let since = dev.tokyo.events("").last_id;
    // Text that does not compress, so that the size of the files shows what they hold.
    let fill = |api: &Api, ids: std::ops::Range<u64>| {
        for (name, id) in
            chat_names().flat_map(|name| ids.clone().map(move |id| (name.clone(), id)))
        {
            let body = String::from_iter(std::iter::repeat_with(fastrand::alphanumeric).take(BODY));
            api.chat(&name).fill(json!({"sender": "reader", "body": body}), [id]);
        }
    };
    fill(&dev.tokyo, 1..2);
    success(&mut dev.tokyo.command(&["shards", "4"]));
    let node = dev.path("data/tokyo-node0");
    let table_bytes = || {
        let mut read = std::process::Command::new("find");
        read.arg(&node).args(["-path", "*/tables/*", "-exec", "cat", "{}", "+"]);
        read.output().unwrap().stdout.len()
    };
    eventually("each text is in one file", || table_bytes() < CHATS * BODY * 5 / 4);

    fill(&dev.tokyo, 2..4);
    eventually("the first segment goes", || !node.join(format!("wal/{:020}.wal", 0)).exists());
    dev.restart();
    dev.tokyo.with("Last-Event-ID", &since).get("/v1/events").refused(410, "cursor_expired");
    assert_everywhere(&dev.tokyo, &[1, 2, 3]);

    dev.process.kill();
    fs::remove_dir_all(node.join("shard-3")).unwrap();
    assert_names(&refusal(&mut dev.command()), "shard-3");
}

fn start(replicas: usize, settings: &str) -> (Cluster, Api) {
    let mut cluster =
        Cluster::init(&format!("--datacenters tokyo --nodes 3 --replicas {replicas}"));
    cluster.edit_file(|file| format!("{file}\n{settings}"));
    cluster.start(&[PROXY]);
    cluster.start(&NODES);
    let api = cluster.proxy(0);
    await_voters(&api, replicas);
    (cluster, api)
}

fn wipe(cluster: &mut Cluster, node: &str, part: &str) {
    cluster.kill(node);
    fs::remove_dir_all(cluster.path(&format!("data/{node}/{part}"))).unwrap();
    cluster.start(&[node]);
}

#[test]
fn splits_outlive_every_process_and_a_replica_that_missed_them_catches_up() {
    let (mut cluster, api) = start(3, "");
    let traffic = Traffic::start(&api);
    cluster.kill(NODES[2]);
    ask_for(&api, 6);
    eventually("a shard has split", || shards(&api) > 2);
    let running = [PROXY, NODES[0], NODES[1]];
    running.iter().for_each(|name| cluster.kill(name));
    cluster.start(&running);
    await_shards(&api, 6);

    cluster.start(&[NODES[2]]);
    await_voters(&api, 3);
    assert!(!cluster.processes[NODES[2]].log().contains("snapshot"));
    cluster.kill(NODES[0]);
    traffic.assert_nothing_lost_or_doubled();
}

#[test]
fn halves_reach_a_replica_by_snapshot_and_are_rebuilt_when_lost() {
    let (mut cluster, api) = start(3, "[wal]\nsegment = '64KiB'\nkeep = '256KiB'");
    cluster.kill(NODES[2]);
    success(&mut api.command(&["shards", "5"]));
    let message = json!({"sender": "reader", "body": "x".repeat(12_000)});
    chat_names().for_each(|name| api.chat(&name).fill(message.clone(), 1..=3));
    let first_segment = |node| cluster.path(&format!("data/{node}/wal/{:020}.wal", 0));
    eventually("the logs are trimmed", || NODES[..2].iter().all(|it| !first_segment(it).exists()));
    cluster.start(&[NODES[2]]);
    await_voters(&api, 3);
    assert_names(&cluster.processes[NODES[2]].log(), "snapshot");

    for (node, part, lost) in [(NODES[1], "shard-2", 1), (NODES[0], "", 5)] {
        wipe(&mut cluster, node, part);
        eventually("the new replicas vote", || {
            let logs = NODES.map(|name| cluster.processes[name].log()).concat();
            logs.matches(&format!("the replica on {node} has caught up")).count() >= lost
        });
        await_voters(&api, 3);
    }
    await_agreement(&api);
    assert_everywhere(&api, &[1, 2, 3]);
}

#[test]
fn single_replicas_spread_and_a_wiped_nodes_shards_begin_again_as_halves() {
    let (mut cluster, api) = start(1, "");
    let traffic = Traffic::start(&api);
    success(&mut api.command(&["shards", "6"]));
    let nodes = await_voters(&api, 1);
    assert_eq!(NODES.map(|node| nodes.iter().filter(|it| it[0] == node).count()), [2; 3]);
    traffic.assert_nothing_lost_or_doubled();

    // All that came of shard 0 goes to a node other than the one that founded it, and is lost there.
    for shard in [0, 2, 4] {
        let step = json!({"shard": shard, "from": nodes[shard][0], "to": NODES[2]});
        eventually("the move begins", || {
            nodes[shard][0] == NODES[2] || api.post("/v1/admin/moves", step.clone()).status < 300
        });
    }
    eventually("the founder has deleted its own", || {
        let log = cluster.processes[NODES[0]].log();
        let ours = log.lines().filter(|line| line.contains("deleted a replica"));
        ours.count() >= 3
    });
    cluster.kill(PROXY);
    wipe(&mut cluster, NODES[2], "");
    cluster.start(&[PROXY]);
    send_everywhere(&cluster.proxy(0), 1);
    success(&mut api.command(&["shards", "6"]));
    assert_everywhere(&api, &[1]);
}
