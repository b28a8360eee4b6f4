//! `kidoku backup --follow`, and restoring its folder to a moment.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::harness::{
    Api, Cluster, Dev, Process, assert_names, eventually, files, kidoku, put_files, refusal,
    success, text,
};

const CHAT: &str = "dm:a,b";

struct Follower {
    process: Process,
    folder: PathBuf,
}

impl Follower {
    fn start(api: &Api, folder: &Path, flags: &[&str]) -> Self {
        let mut command = api.command(&["backup", "--follow", "--json", "--every", "200ms"]);
        Self { process: Process::start(command.arg(folder).args(flags)), folder: folder.to_owned() }
    }

    fn events(process: &Process, kind: &str) -> Vec<Value> {
        let log = process.log();
        let lines = log.lines().filter_map(|line| serde_json::from_str::<Value>(line).ok());
        lines.filter(|line| line["event"] == kind).collect()
    }

    fn await_event(&mut self, kind: &str) -> Value {
        self.process.until(kind, |process| !Self::events(process, kind).is_empty());
        Self::events(&self.process, kind).remove(0)
    }

    fn count(&self, kind: &str) -> usize {
        Self::events(&self.process, kind).len()
    }

    /// Returns a time after all earlier writes and before all later ones, once it can be restored.
    fn moment(&mut self) -> String {
        let moment = moment();
        self.process.until("the moment is covered", |process| {
            let times = ["log", "covering"].map(|kind| Self::events(process, kind)).concat();
            let mut times = times.iter().filter_map(|it| it["to"].as_str()?.parse().ok());
            times.any(|to: Timestamp| to > moment)
        });
        moment.to_string()
    }

    fn restore(&self, target: &Api, flags: &[&str]) -> Command {
        let mut command = target.command(&["restore"]);
        command.arg(&self.folder).args(flags);
        command
    }

    /// The chat's messages in a new cluster, as of a moment or the newest.
    fn restored_ids(&self, flags: &[&str]) -> Vec<u64> {
        let target = Dev::single(&[]);
        success(&mut self.restore(&target.tokyo, flags));
        target.tokyo.chat(CHAT).ids("")
    }
}

/// Stamps may lead the clock by a few milliseconds, after a start.
fn moment() -> Timestamp {
    let margin = SignedDuration::from_millis(50);
    let moment = Timestamp::now() + margin;
    eventually("the moment has passed", || Timestamp::now() > moment + margin);
    moment
}

/// The commands under a heading of the operations manual, with its paths and times replaced.
fn runbook(heading: &str, values: &[(&str, &str)]) -> Vec<Command> {
    let manual = fs::read_to_string(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/operations.md"));
    let manual = manual.unwrap();
    let section = manual.split_once(heading).unwrap().1.split("\n## ").next().unwrap();
    let lines = section.lines().filter_map(|line| line.trim().strip_prefix("kidoku "));
    let command = |line: &str| {
        let line = values.iter().fold(line.to_owned(), |line, (old, new)| line.replace(old, new));
        let parts = line.split('"').enumerate();
        let words = parts.flat_map(|(at, part)| match at % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        kidoku(&words.collect::<Vec<_>>())
    };
    lines.map(command).collect()
}

#[test]
fn the_runbook_brings_back_a_chat_that_was_deleted_by_mistake() {
    let (source, target) = (Dev::pair(&[]), Dev::start(&["--shards", "3"], &[]));
    let folder = source.path("followed");
    let chat = source.tokyo.group("team", &["a", "b"]);
    chat.send("a", 1..=3);
    source.tokyo.stock("boots", json!({"stock": 3}));
    let values = [
        ("/backups/kidoku", folder.to_str().unwrap()),
        ("http://tokyo:7700", &source.tokyo.url),
        ("http://new:7700", &target.tokyo.url),
    ];
    let heading = "## Recovery to a moment";
    let mut follower = Process::start(&mut runbook(heading, &values)[0]);
    follower.until("it has a base", |process| process.log().contains("can restore"));
    eventually("status shows it", || {
        let backup = &source.tokyo.status()["backup"];
        backup["following"] == true && backup["lag_seconds"].is_number()
    });
    assert_names(&success(&mut source.tokyo.command(&["status"])), "backup      following, ");
    source.tokyo.await_metrics(&[("backup_following", 1.0)]);
    source.osaka.await_metrics(&[("backup_following", 0.0)]);

    source.osaka.global().chat("team").send("b", [4]);
    chat.unsend(2);
    let held = source.tokyo.waiting().order("a", "boots").ok();
    let before = moment();
    source.tokyo.delete("/v1/chats/team").is(204);
    let lag = || source.tokyo.status()["backup"]["lag_seconds"].as_f64().unwrap();
    eventually("the follower has saved it", || {
        let now = Timestamp::now();
        now - SignedDuration::from_secs_f64(lag()) > before
    });
    follower.signal("TERM");
    assert!(follower.wait().success());

    let typed = before.display_with_offset(jiff::tz::offset(9)).to_string().replace('T', " ");
    let values = [&values[..], &[("2026-01-31 17:59:30 +09:00", &typed)]].concat();
    let [_, mut restore, mut verify] = runbook(heading, &values).try_into().unwrap();
    target.await_pair();
    assert_names(&success(&mut restore), "all that osaka took");
    target.tokyo.await_same_data(&target.osaka);
    target.await_pair();
    success(&mut verify);
    let osaka = target.osaka.global();
    assert_eq!((osaka.chat("team").ids(""), osaka.request(&held)), (vec![1, 3, 4], held));
    assert_names(&refusal(&mut restore), "not empty");

    let mode = |path: &Path| path.metadata().unwrap().permissions().mode() & 0o777;
    assert_eq!(mode(&folder), 0o700);
    for name in files(&folder).keys() {
        assert!(mode(&folder.join(name)) == 0o600 && !name.to_str().unwrap().contains("draft"));
    }
}

#[test]
fn a_follower_goes_on_through_its_own_crash_splits_a_new_leader_and_a_new_proxy() {
    let mut cluster = Cluster::init("--datacenters tokyo");
    cluster.start(&["tokyo-node0", "tokyo-node1", "tokyo-node2", "tokyo-proxy0"]);
    let (api, folder) = (cluster.proxy(0), cluster.path("followed"));
    let mut follower = Follower::start(&api, &folder, &[]);
    // Enough that every half has some.
    let chats = || (0..24).map(|user| format!("dm:a,u{user}")).chain([CHAT.to_owned()]);
    let send = |api: &Api, id| chats().for_each(|chat| api.chat(&chat).send("a", [id]));
    let split = || {
        let count = api.status()["shards"].as_array().unwrap().len() + 1;
        success(&mut api.command(&["shards", &count.to_string()]));
    };
    send(&api, 1);
    follower.moment();
    split();
    let named =
        files(&folder).into_iter().filter(|(name, _)| !name.to_str().unwrap().starts_with('.'));
    let named: Vec<_> = named.collect();
    follower.process.kill();
    send(&api, 2);
    let while_down = moment().to_string();
    split();

    let mut follower = Follower::start(&api, &folder, &[]);
    follower.moment();
    cluster.kill(text(&api.status()["shards"][0]["leader"]));
    cluster.kill("tokyo-proxy0");
    follower.await_event("waiting");
    cluster.start(&["tokyo-proxy0"]);
    send(&cluster.proxy(0), 3);
    follower.moment();
    assert_eq!((follower.count("gap"), follower.count("base")), (0, 0));
    for (flags, ids) in [(&["--until", &while_down][..], &[1, 2][..]), (&[], &[1, 2, 3])] {
        let target = Dev::single(&[]);
        success(&mut follower.restore(&target.tokyo, flags));
        chats().for_each(|chat| assert_eq!(target.tokyo.chat(&chat).ids(""), ids, "{chat}"));
    }
    assert!(named.iter().all(|(name, bytes)| fs::read(folder.join(name)).unwrap() == *bytes));
}

#[test]
fn a_follower_moves_to_the_other_datacenter_and_needs_a_new_base_only_if_that_lacks_writes() {
    let source = Dev::pair(&[]);
    let folder = source.path("followed");
    let mut follower = Follower::start(&source.tokyo, &folder, &[]);
    source.tokyo.chat(CHAT).send("a", [1]);
    follower.moment();
    success(&mut source.tokyo.command(&["failover", "--to", "osaka"]));
    drop(follower);
    let mut follower = Follower::start(&source.osaka, &folder, &[]);
    follower.moment();
    source.cut();
    source.tokyo.chat(CHAT).send("a", [2]);
    source.osaka.chat(CHAT).send("a", [3]);
    let cut_off = follower.moment();
    assert_eq!((follower.count("gap"), follower.count("base")), (0, 0));
    drop(follower);

    let mut follower = Follower::start(&source.tokyo, &folder, &[]);
    assert_names(text(&follower.await_event("gap")["detail"]), "does not hold");
    follower.moment();
    assert_eq!(follower.restored_ids(&[]), [1, 2]);
    let target = Dev::single(&[]);
    let report = success(&mut follower.restore(&target.tokyo, &["--until", &cut_off, "--json"]));
    let report: Value = serde_json::from_str(&report).unwrap();
    let time = |value: &Value| text(value).parse::<Timestamp>().unwrap();
    assert!(time(&report["reached"]["tokyo"]) < time(&report["until"]));
    assert_eq!(report["reached"]["osaka"], report["until"]);
    assert_eq!(target.tokyo.chat(CHAT).ids(""), [1, 3]);
}

#[test]
fn a_missing_cut_or_damaged_file_is_named_with_the_times_that_are_left() {
    let (source, target) = (Dev::single(&[]), Dev::single(&[]));
    let folder = source.path("followed");
    let mut follower = Follower::start(&source.tokyo, &folder, &[]);
    follower.moment();
    let moments = [1, 2, 3].map(|id| {
        source.tokyo.chat(CHAT).send("a", [id]);
        follower.moment()
    });
    follower.process.kill();
    let whole = files(&folder);
    let holds = |bytes: &[u8], word: &[u8]| bytes.windows(word.len()).position(|it| it == word);
    let (second, at) =
        whole.iter().find_map(|(name, bytes)| Some((name, holds(bytes, b"text 2")?))).unwrap();
    let base = Path::new("000000000001.base");
    for (name, at, left) in [(&**second, at, "any time from 20"), (base, 20, "No time")] {
        let mut flipped = whole[name].clone();
        flipped[at] ^= 1;
        for bytes in [None, Some(whole[name][..at].to_vec()), Some(flipped)] {
            put_files(&folder, &whole);
            let path = folder.join(name);
            bytes.map_or_else(|| fs::remove_file(&path), |it| fs::write(&path, it)).unwrap();
            for flags in [&[][..], &["--until", &moments[2]]] {
                let why = refusal(&mut follower.restore(&target.tokyo, flags));
                assert_names(&why, name.to_str().unwrap());
                assert_names(&why, left);
            }
        }
    }
    put_files(&folder, &whole);
    for (until, cause) in
        [("2001-01-01 09:00 +0900", "any time from 20"), ("2026-01-01 09:00", "zone")]
    {
        assert_names(&refusal(&mut follower.restore(&target.tokyo, &["--until", until])), cause);
    }
    fs::remove_file(folder.join(second)).unwrap();
    success(&mut follower.restore(&target.tokyo, &["--until", &moments[0]]));
    assert_eq!(target.tokyo.chat(CHAT).ids(""), [1]);

    let mut follower = Follower::start(&source.tokyo, &folder, &[]);
    follower.moment();
    assert_eq!((follower.count("base"), follower.restored_ids(&[])), (1, vec![1, 2, 3]));
}

#[test]
fn a_folder_takes_one_follower_and_one_cluster() {
    let (source, other) = (Dev::single(&[]), Dev::shared());
    let folder = source.path("followed");
    let mut follower = Follower::start(&source.tokyo, &folder, &[]);
    follower.moment();
    let follow = |api: &Api, path: &Path| refusal(api.command(&["backup", "--follow"]).arg(path));
    assert_names(&follow(&source.tokyo, &folder), "another follower");
    follower.process.kill();
    let named = || files(&folder).into_iter().filter(|(name, _)| name.extension().is_some());
    let before: Vec<_> = named().collect();
    assert_names(&follow(&other.tokyo, &folder), "use a new folder");
    assert!(named().eq(before));
    fs::write(folder.join("999999999999.log"), "stray").unwrap();
    assert_names(&follow(&source.tokyo, &folder), "numbers have run out");
    assert_names(&follow(&source.tokyo, &folder.join(".lock")), "not a folder");
    assert_names(&refusal(&mut source.tokyo.command(&["backup", "x", "--keep", "7d"])), "--follow");
    source.tokyo.get("/v1/admin/backup/log?slot=4096").invalid("slot");
    source.tokyo.get("/v1/admin/backup/log?slot=0&after=1").invalid("after");
}

#[test]
fn a_base_that_is_deleted_under_the_follower_is_replaced() {
    let source = Dev::single(&[]);
    source.tokyo.chat(CHAT).send("a", [1]);
    let mut follower = Follower::start(&source.tokyo, &source.path("followed"), &[]);
    follower.moment();
    fs::remove_file(follower.folder.join("000000000001.base")).unwrap();
    assert_names(text(&follower.await_event("gap")["detail"]), "000000000001.base");
    source.tokyo.chat(CHAT).send("a", [2]);
    follower.moment();
    assert_eq!(follower.restored_ids(&[]), [1, 2]);
}

#[test]
fn an_idle_cluster_makes_files_ever_more_rarely() {
    let source = Dev::single(&[]);
    let mut follower = Follower::start(&source.tokyo, &source.path("followed"), &[]);
    follower.process.until("the fifth file", |process| Follower::events(process, "log").len() > 4);
    let written = |number| {
        let file = follower.folder.join(format!("{number:012}.log"));
        file.metadata().unwrap().modified().unwrap()
    };
    // The wait has doubled four times, from 200 ms.
    assert!(written(5).duration_since(written(4)).unwrap().as_secs() >= 3);
}

#[test]
fn keep_deletes_old_files_and_leaves_its_whole_window() {
    let source = Dev::single(&[]);
    let folder = source.path("followed");
    source.tokyo.chat(CHAT).send("a", [1]);
    let mut follower = Follower::start(&source.tokyo, &folder, &["--keep", "1s"]);
    follower.moment();
    source.tokyo.chat(CHAT).send("a", [2]);
    let written = follower.moment().parse::<Timestamp>().unwrap();
    let first_after = |process: &Process| {
        let bases = Follower::events(process, "base");
        bases.iter().position(|it| text(&it["from"]).parse::<Timestamp>().unwrap() > written)
    };
    follower.process.until("the bases from before the write are gone", |process| {
        let bases = Follower::events(process, "base");
        first_after(process).is_some_and(|at| !folder.join(text(&bases[at - 1]["file"])).exists())
    });
    follower.process.kill();
    let window = (Timestamp::now() - SignedDuration::from_secs(1)).to_string();
    assert!(!folder.join("000000000001.log").exists());
    let target = Dev::single(&[]);
    let why = refusal(&mut follower.restore(&target.tokyo, &["--until", &written.to_string()]));
    let from = why.split("any time from ").nth(1).unwrap().split(' ').next().unwrap();
    assert!(from.parse::<Timestamp>().unwrap() <= window.parse().unwrap(), "{why}");
    success(&mut follower.restore(&target.tokyo, &["--until", from]));
    assert_eq!(target.tokyo.chat(CHAT).ids(""), [1, 2]);
}

#[test]
fn a_restore_into_the_followed_cluster_begins_a_new_base() {
    let (saved, source) = (Dev::single(&[]), Dev::single(&[]));
    saved.tokyo.chat(CHAT).send("a", [1]);
    success(saved.tokyo.command(&["backup"]).arg(saved.path("backup")));
    let mut follower = Follower::start(&source.tokyo, &source.path("followed"), &[]);
    follower.moment();
    success(source.tokyo.command(&["restore"]).arg(saved.path("backup")));
    assert_names(text(&follower.await_event("gap")["detail"]), "restored");
    follower.moment();
    assert_eq!(follower.restored_ids(&[]), [1]);
}

#[test]
fn a_full_disk_stops_the_follower_and_it_goes_on_once_there_is_room() {
    let (source, folder) = (Dev::single(&[]), TempDir::new().unwrap());
    // A limit on the size of files fails a write as a full disk does.
    let mut limited = Command::new("sh");
    limited.args(["-c", r#"trap "" XFSZ; ulimit -f 16; exec "$@""#, "sh"]);
    let follow = source.tokyo.command(&["backup", "--follow"]);
    limited.arg(follow.get_program()).args(follow.get_args()).arg(folder.path());
    let mut process = Process::start(&mut limited);
    process.until("it has a base", |process| process.log().contains("can restore"));
    source.tokyo.chat(CHAT).fill(json!({"sender": "a", "body": "x".repeat(2_000)}), 1..=20);
    assert!(!process.wait().success());
    assert_names(&process.log(), "disk is full");

    source.tokyo.chat(CHAT).send("a", [21]);
    let mut follower = Follower::start(&source.tokyo, folder.path(), &[]);
    follower.moment();
    assert_eq!((follower.count("base"), follower.restored_ids(&[])), (0, Vec::from_iter(1..=21)));
}
