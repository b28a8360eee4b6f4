//! Keeping the standby in sync, and failing over by a witness.

use std::os::unix::fs::PermissionsExt;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{
    Api, Cluster, Dev, assert_names, at_once, each, eventually, kidoku, refusal, success, text,
};

const TOKYO: &str = "tokyo-node0";
const OSAKA: &str = "osaka-node0";
const WITNESS: &str = "witness0";
const FAILOVER_AFTER: Duration = Duration::from_secs(2);
const WENT_ALONE: &str = "carts go on without it";

/// A node and a proxy in each datacenter, in sync, with Tokyo as the home and 100 boots.
struct Sites {
    cluster: Cluster,
    tokyo: Api,
    osaka: Api,
}

impl Sites {
    fn with_witness() -> Self {
        let mut cluster = Cluster::init("--nodes 1 --witness");
        cluster.edit_file(|file| format!("{file}after = '{FAILOVER_AFTER:?}'\n"));
        cluster.start(&[WITNESS]);
        Self::start(cluster)
    }

    fn start(mut cluster: Cluster) -> Self {
        cluster.start(&[TOKYO, OSAKA, "tokyo-proxy0", "osaka-proxy0"]);
        let (tokyo, osaka) = (cluster.proxy(0), cluster.proxy(1));
        tokyo.stock("boots", json!({"stock": 100}));
        await_in_sync(&tokyo);
        Self { cluster, tokyo, osaka }
    }

    fn signal(&self, process: &str, signal: &str) {
        self.cluster.processes[process].signal(signal);
    }

    fn wipe(&mut self, process: &str) {
        self.cluster.kill(process);
        std::fs::remove_dir_all(self.cluster.path("data").join(process)).unwrap();
    }

    /// Waits until `home` is the home and in sync. Both must then hold just what was `told`.
    fn check_books(&self, home: &Api, told: &[Value]) {
        await_in_sync(home);
        self.tokyo.await_same_data(&self.osaka);
        for api in [&self.tokyo, &self.osaka].map(Api::global) {
            assert_eq!(api.status()["cart_home"], home.status()["datacenter"]);
            assert_eq!(api.get("/v1/items/boots").ok()["held"], told.len());
            assert!(told.iter().all(|request| api.request(request)["hold"] == "held"));
            assert_eq!(api.get("/v1/admin/conflicts").ok()["conflicts"], json!([]));
            assert_eq!(api.get("/v1/cart/requests?status=in_doubt").ok()["requests"], json!([]));
        }
    }
}

fn await_in_sync(home: &Api) {
    eventually("it is the home, and in sync", || {
        let carts = &home.status()["carts"];
        carts["deciding"] == true && carts["in_sync"] == true
    });
}

/// Repeats one request under its key until it is answered.
fn buy(api: &Api, user: &str) -> Value {
    let mut request = Value::Null;
    eventually("the request is answered", || {
        let reply = api.keyed("once").waiting().order(user, "boots");
        request = reply.json();
        reply.status != 503
    });
    assert_eq!(request["status"], "succeeded", "{request}");
    request
}

fn held(api: &Api) -> Value {
    api.with("Kidoku-Consistency", "fresh").get("/v1/items/boots").ok()["held"].take()
}

#[test]
fn a_cart_write_waits_for_the_standby_unless_it_asks_for_local() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&["link.delay=150ms"]);
    tokyo.with("Kidoku-Durability", "remote").stock("boots", json!({"stock": 10_000}));
    let mut bought = 0;
    // A loaded machine can make the standby seem silent, and that round then shows nothing.
    let mut standby_has = |api: &Api| {
        await_in_sync(tokyo);
        let times_alone = || dev.process.log().matches(WENT_ALONE).count();
        let before = times_alone();
        bought += 1;
        buy(api, &format!("buyer{bought}"));
        let has_it = held(osaka) == bought;
        (tokyo.status()["carts"]["in_sync"] == true && times_alone() == before).then_some(has_it)
    };
    eventually("a write is answered in sync", || {
        standby_has(tokyo).inspect(|has_it| assert!(has_it)).is_some()
    });
    let local = tokyo.with("Kidoku-Durability", "local");
    eventually("a local write is answered first", || standby_has(&local) == Some(false));
}

#[test]
fn without_a_witness_the_home_goes_on_alone_when_its_standby_is_silent() {
    let sites @ Sites { tokyo, .. } = &Sites::start(Cluster::init("--nodes 1"));
    sites.signal(OSAKA, "STOP");
    let told = [buy(tokyo, "a")];
    let carts = json!({"deciding": true, "in_sync": false, "witness": "none"});
    assert_eq!(tokyo.status()["carts"], carts);
    sites.signal(OSAKA, "CONT");
    sites.check_books(tokyo, &told);
}

#[test]
fn a_home_that_dies_in_a_rush_is_replaced_with_nothing_lost() {
    let mut sites = Sites::with_witness();
    let answered = AtomicUsize::new(0);
    let told = at_once(8, |buyer| {
        Vec::from_iter((0..10).map(|n| {
            if answered.fetch_add(1, SeqCst) == 30 {
                sites.signal(TOKYO, "KILL");
            }
            buy(&sites.osaka, &format!("buyer{buyer}-{n}"))
        }))
    });
    sites.cluster.start(&[TOKYO]);
    sites.check_books(&sites.osaka, &told.concat());
}

#[test]
fn a_home_that_dies_among_splits_is_replaced_in_every_half() {
    let mut sites = Sites::with_witness();
    let mut told = vec![buy(&sites.osaka, "before")];
    sites.tokyo.put("/v1/admin/shards", json!({"count": 6})).ok();
    let shards = |api: &Api| api.status()["shards"].as_array().unwrap().len();
    eventually("a shard has split", || shards(&sites.tokyo) > 2);
    sites.cluster.kill(TOKYO);
    eventually("Osaka sells", || sites.osaka.get("/readyz?for=carts").status == 200);
    told.push(buy(&sites.osaka, "meanwhile"));

    sites.cluster.start(&[TOKYO]);
    eventually("the splits finish", || [&sites.tokyo, &sites.osaka].map(shards) == [6, 6]);
    sites.check_books(&sites.osaka, &told);
}

#[test]
fn a_home_that_has_lost_both_peers_shows_nothing_even_when_asked_for_local() {
    let mut sites = Sites::with_witness();
    sites.cluster.kill(WITNESS);
    sites.signal(OSAKA, "STOP");
    let local = sites.tokyo.with("Kidoku-Durability", "local");
    let waiting = std::thread::spawn(move || buy(&local, "a"));
    sites.tokyo.await_link("down");
    eventually("carts wait", || sites.tokyo.status()["carts_waiting"].is_string());
    eventually("a read that waits in vain leaves time for the rest of its batch", || {
        let body = json!({"sender": "a", "body": "hello"});
        let replies = sites.tokyo.batch([
            json!({"method": "GET", "path": "/v1/items/boots"}),
            json!({"method": "POST", "path": "/v1/chats/dm:a,b/messages", "body": body}),
        ]);
        assert!(replies[0]["status"] == 503 || replies[0]["body"]["held"] == 0, "{replies}");
        replies[1]["status"] == 201
    });
    assert!(!waiting.is_finished());
    sites.signal(OSAKA, "CONT");
    sites.check_books(&sites.tokyo, &[waiting.join().unwrap()]);
}

#[test]
fn a_token_about_carts_names_no_chat_write_that_the_standby_lacks() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::pair(&[]);
    tokyo.with("Kidoku-Durability", "remote").stock("boots", json!({"stock": 7}));
    dev.cut();
    // The same name puts it on the item's shard.
    tokyo.group("boots", &["a"]).send("a", [1]);
    let read = tokyo.with("Kidoku-Consistency", "fresh").get("/v1/items/boots");
    let carried = osaka.with("Kidoku-Token", read.header("Kidoku-Token"));
    assert_eq!(carried.get("/v1/items/boots").ok()["stock"], 7);
}

#[test]
fn a_standby_that_fell_behind_does_not_take_over() {
    let mut sites = Sites::with_witness();
    sites.signal(OSAKA, "STOP");
    let told = [buy(&sites.tokyo, "a")];
    sites.cluster.kill(TOKYO);
    sites.signal(OSAKA, "CONT");
    // A restart must not make the witness forget that Tokyo went on alone.
    sites.cluster.kill(WITNESS);
    sites.cluster.start(&[WITNESS]);
    eventually("Osaka hears the witness", || sites.osaka.status()["carts"]["witness"] == "up");
    // For what must not happen there is no condition to wait for.
    std::thread::sleep(2 * FAILOVER_AFTER);
    sites.osaka.order("b", "boots").refused(503, "home_unreachable");
    sites.cluster.start(&[TOKYO]);
    sites.check_books(&sites.tokyo, &told);
}

#[test]
fn a_home_that_restarts_without_its_standby_waits_for_that_and_not_for_the_witness() {
    let mut sites = Sites::with_witness();
    sites.cluster.kill(OSAKA);
    let told = [buy(&sites.tokyo, "a")];
    sites.cluster.kill(TOKYO);
    sites.cluster.start(&[TOKYO]);
    eventually("it serves chats, and hears the witness", || {
        sites.tokyo.is_ready() && sites.tokyo.status()["carts"]["witness"] == "up"
    });
    let problem = sites.tokyo.get("/readyz?for=carts").refused(503, "home_unreachable");
    assert!(!text(&problem["detail"]).contains("witness"), "{problem}");
    assert_names(text(&sites.tokyo.status()["carts_waiting"]), "waits to hear from the other");
    sites.cluster.start(&[OSAKA]);
    sites.check_books(&sites.tokyo, &told);
}

#[test]
fn a_home_whose_standby_was_wiped_says_that_it_waits_for_the_witness() {
    let mut sites = Sites::with_witness();
    let told = [buy(&sites.tokyo, "a")];
    sites.cluster.kill(WITNESS);
    sites.wipe(OSAKA);
    sites.cluster.start(&[OSAKA]);
    eventually("status says why", || {
        sites.tokyo.status()["carts_waiting"].to_string().contains("the other datacenter lost data")
    });
    sites.cluster.start(&[WITNESS]);
    sites.check_books(&sites.tokyo, &told);
}

#[test]
fn a_cut_spares_the_witness_and_leaves_the_home_where_it_is() {
    let dev @ Dev { tokyo, osaka, .. } = &Dev::start(&["--witness"], &["failover.after=2s"]);
    dev.await_pair();
    tokyo.stock("boots", json!({"stock": 100}));
    await_in_sync(tokyo);
    dev.cut();
    buy(tokyo, "a");
    osaka.order("b", "boots").refused(503, "home_unreachable");
    for api in [tokyo, osaka] {
        eventually("it hears the witness", || api.status()["carts"]["witness"] == "up");
    }
    dev.heal();
    await_in_sync(tokyo);
    assert_eq!(held(osaka), 1);
}

#[test]
fn a_witness_that_lost_its_disk_is_refilled_and_then_replaces_a_wiped_home() {
    let mut sites = Sites::with_witness();
    sites.wipe(WITNESS);
    eventually("it is missed", || sites.tokyo.status()["carts"]["witness"] == "down");
    sites.tokyo.await_metrics(&[("witness_up", 0.0)]);
    let mut told = vec![buy(&sites.tokyo, "a"), buy(&sites.osaka, "b")];
    eventually("the time is settled", || sites.tokyo.status()["clocks"]["unsettled"].is_null());
    sites.cluster.start(&[WITNESS]);
    eventually("it is back", || sites.tokyo.status()["carts"]["witness"] == "up");
    sites.tokyo.await_metrics(&[("witness_up", 1.0)]);
    await_in_sync(&sites.tokyo);

    sites.wipe(TOKYO);
    told.push(buy(&sites.osaka, "c"));
    sites.cluster.start(&[TOKYO]);
    sites.check_books(&sites.osaka, &told);
}

#[test]
fn a_witness_joins_a_running_cluster_once_every_process_knows_of_it() {
    let cluster = Cluster::init("--nodes 1 --witness");
    cluster.edit_file(|file| file.replace("automatic = true", "automatic = false"));
    let mut sites = Sites::start(cluster);
    sites.cluster.edit_file(|file| file.replace("automatic = false", "automatic = true"));
    sites.cluster.start(&[WITNESS]);
    let restart = |cluster: &mut Cluster, names: [&str; 2]| {
        names.iter().for_each(|name| cluster.kill(name));
        cluster.start(&names);
    };
    restart(&mut sites.cluster, [OSAKA, "osaka-proxy0"]);
    let why = "osaka-node0 has `failover.automatic` = true, and this process has false";
    eventually("status says why", || sites.tokyo.status()["refused"].to_string().contains(why));
    let told = [buy(&sites.tokyo, "a")];
    restart(&mut sites.cluster, [TOKYO, "tokyo-proxy0"]);
    (sites.tokyo, sites.osaka) = (sites.cluster.proxy(0), sites.cluster.proxy(1));
    sites.check_books(&sites.tokyo, &told);
    eventually("it hears the witness", || sites.tokyo.status()["carts"]["witness"] == "up");
}

#[test]
fn a_drill_has_the_standby_take_over_unasked_and_hands_the_home_back() {
    let mut sites = Sites::with_witness();
    for (api, drills) in [(&sites.osaka, 1), (&sites.tokyo, 2)] {
        eventually("it is in sync, and hears the witness", || {
            let carts = &api.status()["carts"];
            carts["in_sync"] == true && carts["witness"] == "up"
        });
        let report: Value =
            serde_json::from_str(&success(&mut api.command(&["drill", "--json"]))).unwrap();
        assert_eq!(each(&report["steps"], "lost"), json!(vec![0; 7]));
        assert!(sites.cluster.processes[OSAKA].log().matches("taking over").count() >= drills);
        sites.check_books(&sites.tokyo, &[]);
    }
    sites.cluster.kill(WITNESS);
    eventually("it is missed", || sites.tokyo.status()["carts"]["witness"] == "down");
    assert_names(&refusal(&mut sites.tokyo.command(&["drill"])), "needs the witness to be up");
}

#[test]
fn failover_settings_that_cannot_work_are_refused() {
    let refused = |cluster: &Cluster, setting| {
        refusal(&mut cluster.command(&["serve", "tokyo-node0", "--set", setting]))
    };
    let (pair, single) = (Cluster::init("--nodes 1"), Cluster::init("--datacenters tokyo"));
    assert_names(&refused(&pair, "failover.automatic=true"), "needs a witness");
    assert_names(&refused(&single, "failover.automatic=true"), "needs two `datacenters`");
    assert_names(&refused(&pair, "failover.after=50ms"), "`failover.after` must be from 1s");
    let mut init = kidoku(&["init", "--witness", "--datacenters", "tokyo"]);
    assert_names(&refusal(init.arg(single.path("new"))), "`--witness` needs two");

    let witnessed = Cluster::init("--nodes 1 --witness");
    assert_names(&refused(&witnessed, "witnesses[0].name=osaka-node0"), "two processes have");
    witnessed.edit_file(|file| file + "[[witnesses]]\nname = 'other'\naddress = '127.0.0.1:0'\n");
    assert_names(&refused(&witnessed, "failover.after=5s"), "`witnesses` may list only one");
}

#[test]
fn a_witness_refuses_a_folder_that_is_in_use_damaged_or_not_its_own() {
    let mut cluster = Cluster::init("--nodes 1 --witness");
    success(&mut cluster.command(&["cert", "issue", WITNESS]));
    cluster.start(&[WITNESS, TOKYO]);
    let refused = |cluster: &Cluster, setting| {
        refusal(&mut cluster.command(&["serve", WITNESS, "--set", setting]))
    };
    assert_names(&refused(&cluster, "failover.after=5s"), "in use by another process");
    cluster.kill(WITNESS);
    let (folder, file) =
        (cluster.path("data/witness0"), cluster.path("data/witness0/witness.json"));
    assert_eq!(folder.metadata().unwrap().permissions().mode() & 0o777, 0o700);

    let before = std::fs::read_to_string(&file).unwrap();
    assert_names(&refused(&cluster, "cluster.id=other"), "not of cluster other");
    assert_names(&refused(&cluster, "cluster.shards=3"), "(3 shards)");
    assert_names(&refused(&cluster, "witnesses[0].data=data/tokyo-node0"), "belongs to a node");
    assert_eq!(std::fs::read_to_string(&file).unwrap(), before);
    std::fs::write(&file, before.replacen("false", "true", 1)).unwrap();
    assert_names(&refused(&cluster, "failover.after=5s"), "witness.json: it is damaged");
}

#[test]
fn a_witness_that_cannot_write_stops_and_says_why() {
    let mut cluster = Cluster::init("--nodes 1 --witness");
    cluster.start(&[WITNESS]);
    // The draft of its file cannot be made where a folder is.
    std::fs::create_dir(cluster.path("data/witness0/witness.new")).unwrap();
    cluster.start(&[TOKYO, OSAKA]);
    let witness = cluster.processes.get_mut(WITNESS).unwrap();
    assert_eq!(witness.wait().code(), Some(1));
    assert_names(&witness.log(), "witness0 stopped: ");
    assert_names(&witness.log(), "witness.json: Is a directory");
}
