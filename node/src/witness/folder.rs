//! A witness's folder: a lock, and one file that holds the label and all the records.
//!
//! The file is replaced whole, so any number of changes cost the same two fsyncs.

use std::fs::File;
use std::path::{Path, PathBuf};

use kidoku_model::codec::FORMAT;
use kidoku_model::sites::sync::{Holders, Record, Records};
use kidoku_model::{Home, Origin, ShardId, Stamp};
use serde::{Deserialize, Serialize};

use crate::files::{
    At, OpenError, check_format, lock_folder, make_private, parse_json, read, write_json,
};

const FILE: &str = "witness.json";

#[derive(Clone, Debug)]
pub struct WitnessSettings {
    /// Written into the folder, so that it is never opened for another cluster.
    pub cluster: String,
    pub datacenters: Vec<String>,
    pub shards: u16,
    pub folder: PathBuf,
}

#[derive(Serialize, Deserialize)]
struct Contents {
    format: u8,
    cluster: String,
    shards: u16,
    records: Vec<StoredRecord>,
}

#[derive(Serialize, Deserialize)]
struct StoredRecord {
    /// The code of its shard.
    shard: u16,
    version: u64,
    /// Whether each datacenter holds all that was shown. Neither means that it is unknown.
    holders: [bool; 2],
    /// The last forced home: its epoch, its stamp, whether it is the second datacenter, and whether
    /// there has been one.
    forced: (u32, u64, bool, bool),
}

impl From<&(ShardId, Record)> for StoredRecord {
    fn from(&(shard, Record { version, holders, forced: home }): &(ShardId, Record)) -> Self {
        let holds = |origin| holders == Holders::Both || holders == Holders::Only(origin);
        let forced = (home.epoch, home.stamp.0, home.datacenter == Origin::Second, home.forced);
        Self { shard: shard.code(), version, holders: Origin::BOTH.map(holds), forced }
    }
}

impl From<StoredRecord> for Record {
    fn from(stored: StoredRecord) -> Self {
        let holders = match stored.holders {
            [false, false] => Holders::Unknown,
            [true, true] => Holders::Both,
            [true, false] => Holders::Only(Origin::First),
            [false, true] => Holders::Only(Origin::Second),
        };
        let (epoch, stamp, is_second, forced) = stored.forced;
        let datacenter = Origin::BOTH[usize::from(is_second)];
        let forced = Home { epoch, stamp: Stamp(stamp), datacenter, forced };
        Self { version: stored.version, holders, forced }
    }
}

/// A folder that this process has locked, and that its witness may use.
pub struct WitnessFolder {
    _lock: File,
    pub(super) settings: WitnessSettings,
}

impl WitnessFolder {
    /// Refuses a folder that this witness cannot use, and writes nothing.
    pub fn check(settings: &WitnessSettings) -> Result<(), OpenError> {
        find(settings).map(drop)
    }

    /// Makes the folder and its lock file if they are missing, and changes nothing else.
    pub fn lock(settings: WitnessSettings) -> Result<Self, OpenError> {
        Ok(Self { _lock: lock_folder(&settings.folder)?, settings })
    }

    /// The records, once they are on disk. They are written again even if they were there, since
    /// the last process may have died before it synced them.
    pub(super) fn open(&self) -> Result<Records, OpenError> {
        let WitnessSettings { shards, folder, .. } = &self.settings;
        let unknown = |shard| (shard, Record { version: fastrand::u64(..), ..Record::default() });
        let new = || ShardId::all_initial(*shards).map(unknown).collect();
        let records = find(&self.settings)?.unwrap_or_else(new);
        if let Err(cause) = make_private(folder) {
            tracing::warn!("cannot close {} to other users: {cause}", folder.display());
        }
        self.save(&records)?;
        Ok(records)
    }

    pub(super) fn save(&self, records: &Records) -> Result<(), OpenError> {
        let WitnessSettings { cluster, shards, folder, .. } = self.settings.clone();
        let records = records.iter().map(StoredRecord::from).collect();
        write_json(&folder.join(FILE), &Contents { format: FORMAT, cluster, shards, records })
    }
}

/// `None` if no witness has run in the folder.
fn find(settings: &WitnessSettings) -> Result<Option<Records>, OpenError> {
    if settings.folder.join("node.json").exists() {
        return Err("this folder belongs to a node, not to a witness").at(&settings.folder);
    }
    let path = settings.folder.join(FILE);
    let Some(bytes) = read(&path)? else { return Ok(None) };
    check_format(&path, &bytes)?;
    let Contents { cluster, shards, records, .. } = parse(&path, &bytes)?;
    if (&cluster, shards) != (&settings.cluster, settings.shards) {
        let cause = format!(
            "this folder belongs to the witness of cluster {cluster} ({shards} shards), not of \
             cluster {} ({} shards)",
            settings.cluster, settings.shards
        );
        return Err(cause).at(&path);
    }
    let read =
        |stored: StoredRecord| Some((ShardId::of_code(stored.shard, shards)?, stored.into()));
    records
        .into_iter()
        .map(read)
        .collect::<Option<_>>()
        .ok_or("it names no such shard")
        .at(&path)
        .map(Some)
}

fn parse(path: &Path, bytes: &[u8]) -> Result<Contents, OpenError> {
    // The advice that goes with a node's damage is to put the file back, which is wrong here.
    let damaged = || OpenError::Unusable {
        path: path.to_owned(),
        cause: "it is damaged. Delete it and start the witness again, and the cart home refills \
                it. Never put back an older copy"
            .to_owned(),
    };
    let found = parse_json::<Contents>(path, bytes).ok().filter(|found| found.checksum.is_some());
    found.map(|found| found.value).ok_or_else(damaged)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn settings(folder: &Path) -> WitnessSettings {
        let (cluster, folder) = ("ours".to_owned(), folder.join("witness0"));
        WitnessSettings { cluster, datacenters: Vec::new(), shards: 4, folder }
    }

    fn open(settings: &WitnessSettings) -> Result<Records, OpenError> {
        WitnessFolder::lock(settings.clone())?.open()
    }

    #[test]
    fn records_outlive_a_restart_and_a_lost_file_starts_at_other_versions() {
        let scratch = tempfile::tempdir().unwrap();
        let settings = settings(scratch.path());
        let mut records = open(&settings).unwrap();
        assert!(records.iter().all(|(_, record)| record.holders == Holders::Unknown));
        assert_eq!(open(&settings).unwrap(), records);

        let [first, second] = Origin::BOTH.map(Holders::Only);
        records
            .iter_mut()
            .zip([Holders::Both, first, second])
            .for_each(|(it, to)| it.1.holders = to);
        records[1].1.forced =
            Home { epoch: 3, stamp: Stamp(u64::MAX), datacenter: Origin::Second, forced: true };
        WitnessFolder::lock(settings.clone()).unwrap().save(&records).unwrap();
        assert_eq!(open(&settings).unwrap(), records);

        std::fs::remove_file(settings.folder.join(FILE)).unwrap();
        let fresh = open(&settings).unwrap();
        assert!(fresh.iter().zip(&records).all(|(new, old)| new.1.version != old.1.version));
    }

    #[test]
    fn no_flipped_bit_or_cut_changes_a_record_unnoticed() {
        let scratch = tempfile::tempdir().unwrap();
        let settings = WitnessSettings { shards: 1, ..settings(scratch.path()) };
        let (records, path) = (open(&settings).unwrap(), settings.folder.join(FILE));
        let whole = std::fs::read(&path).unwrap();
        for place in 0..whole.len() {
            let mut flipped = whole.clone();
            flipped[place] ^= 1;
            for bytes in [&flipped[..], &whole[..place]] {
                std::fs::write(&path, bytes).unwrap();
                let found = find(&settings);
                assert!(found.is_err() || found.unwrap().as_ref() == Some(&records), "at {place}");
            }
        }
    }
}
