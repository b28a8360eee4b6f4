//! `kidoku status`, as text.

use kidoku_model::protocol::{LinkHealth, ReplicaState};
use kidoku_proxy::{Status, WitnessHealth};

pub fn link(status: &Status) -> String {
    let link = &status.link;
    let state = match link.state {
        LinkHealth::None => return "none".to_owned(),
        LinkHealth::Up => "up",
        LinkHealth::Down => "down",
        LinkHealth::Cut => "cut",
    };
    let lag = std::time::Duration::from(link.lag_seconds).as_secs_f64();
    format!("{state}, {} pending, {lag:.3} s behind", link.pending)
}

pub fn carts(status: &Status) -> String {
    let mut parts = vec![match (&status.carts_unserved, status.carts.deciding) {
        (Some(_), _) => "not served",
        (None, true) => "decided here",
        (None, false) => "served",
    }];
    if status.link.state != LinkHealth::None {
        parts.push(if status.carts.in_sync { "standby in sync" } else { "standby not in sync" });
        parts.push(match status.carts.witness {
            WitnessHealth::None => "no witness",
            WitnessHealth::Up => "witness up",
            WitnessHealth::Down => "witness down",
        });
    }
    parts.join(", ")
}

fn backup(status: &Status) -> Option<String> {
    let lag = status.backup.lag_seconds.map(|lag| std::time::Duration::from(lag).as_secs_f64());
    match (status.backup.following, lag) {
        (true, Some(lag)) => Some(format!("following, {lag:.1} s behind")),
        (true, None) => Some("following, and taking its first base".to_owned()),
        (false, Some(lag)) => Some(format!("its follower has stopped, {lag:.0} s behind")),
        (false, None) => None,
    }
}

pub fn show(status: &Status) -> String {
    let home = status.cart_home.as_deref().unwrap_or("unknown, or not the same for every shard");
    let mut text = format!(
        "datacenter  {}\ncart home   {home}\ncarts       {}\nlink        {}\nin doubt    {}\nconflicts   {}\n",
        status.datacenter,
        carts(status),
        link(status),
        status.in_doubt,
        status.conflicts
    );
    if let Some(replicas) = status.replicas {
        text += &format!("replicas    {replicas}\n");
    }
    if status.shards_wanted > status.shards.len() {
        text += &format!(
            "splitting   from {} shards to {}\n",
            status.shards.len(),
            status.shards_wanted
        );
    }
    if let Some(why) = status.carts_waiting.as_ref().or(status.carts_unserved.as_ref()) {
        text += &format!("carts wait  {why}\n");
    }
    if let Some(backup) = backup(status) {
        text += &format!("backup      {backup}\n");
    }
    for detail in status.clocks.details() {
        text += &format!("clocks      {detail}\n");
    }
    for refused in &status.refused {
        text += &format!("refused     {}\n", refused.detail);
    }
    let width = status.nodes.iter().map(String::len).max().unwrap_or(0).max(4);
    text += &format!(
        "\nshard  {:width$}  {:11}  {:>6}  {:7}  slots\n",
        "node", "state", "lag", "version"
    );
    for shard in &status.shards {
        let [first, last] = shard.slots;
        for replica in &shard.replicas {
            let state = match replica.state {
                ReplicaState::Voter if shard.leader.as_ref() == Some(&replica.node) => "leader",
                ReplicaState::Voter => "voter",
                ReplicaState::CatchingUp => "catching up",
                ReplicaState::Down => "down",
            };
            let version = replica.version.as_deref().unwrap_or("-");
            text += &format!(
                "{:>5}  {:width$}  {state:11}  {:>6}  {version:7}  {first}-{last}\n",
                shard.shard, replica.node, replica.lag
            );
        }
        if shard.leader.is_some() && shard.missing_voters > 0 {
            text +=
                &format!("{:>5}  is short of voters by {}\n", shard.shard, shard.missing_voters);
        }
        if shard.leader.is_none() {
            text += &format!("{:>5}  has no leader\n", shard.shard);
        } else if !shard.serving {
            text += &format!(
                "{:>5}  is waiting to meet the other datacenter, to be reseeded by it, or for a restore to finish\n",
                shard.shard
            );
        }
    }
    text
}
