//! The bytes that format 1 stored for openraft's types.
//!
//! Those types are stored through openraft's own serde code. If a new openraft fails these tests,
//! keep the bytes, and give the type that changed a stored form of our own.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use kidoku_model::Entry;
use openraft::EntryPayload;
use openraft::testing::log_id;
use serde::Serialize;
use serde::de::DeserializeOwned;

use super::log::{HardState, Record};
use crate::raft_types::{
    Batch, LogEntry, LogId, RaftNode, StoredMembership, Types, Vote, decode, encode,
};
use crate::store::Applied;

const VERSION: &[u8] = &[1];
const SOME: &[u8] = &[1];
/// Term 3, replica 300, index 7.
const LOG_ID: &[u8] = &[3, 0xAC, 2, 7];
/// Two sets of voters, `{4}` and `{4, 5}`; then replica 4 on `a`, and 5 on `b` in place of 4.
const MEMBERSHIP: &[u8] = &[2, 1, 4, 2, 4, 5, 2, 4, 1, b'a', 0, 5, 1, b'b', 1, 4];

fn id() -> LogId {
    log_id::<Types>(3, 300, 7)
}

fn membership() -> openraft::Membership<u64, RaftNode> {
    let node = |name: &str, replaces| RaftNode { node: name.to_owned(), replaces };
    let nodes = BTreeMap::from([(4, node("a", None)), (5, node("b", Some(4)))]);
    openraft::Membership::new(vec![BTreeSet::from([4]), BTreeSet::from([4, 5])], nodes).unwrap()
}

#[track_caller]
fn assert_stored_as<T: Serialize + DeserializeOwned>(value: T, parts: &[&[u8]]) {
    let bytes = [VERSION, &parts.concat()].concat();
    assert_eq!(encode(&value), bytes);
    assert_eq!(encode(&decode::<T>(&bytes).unwrap()), bytes);
}

#[test]
fn log_entries_keep_their_bytes() {
    let frame = |payload| (Record::Entry { index: 7 }, LogEntry { log_id: id(), payload });
    let record = &[0, 7];
    assert_stored_as(frame(EntryPayload::Blank), &[record, LOG_ID, &[0]]);

    let empty_batch = [&[1][..], &[0; 48]].concat();
    let batch = Batch(Entry::parse(empty_batch.clone().into()).unwrap());
    assert_stored_as(frame(EntryPayload::Normal(batch)), &[record, LOG_ID, &[1, 49], &empty_batch]);

    let members = frame(EntryPayload::Membership(membership()));
    assert_stored_as(members, &[record, LOG_ID, &[2], MEMBERSHIP]);
}

#[test]
fn votes_purges_and_truncations_keep_their_bytes() {
    assert_stored_as(Record::Truncate { from: 7 }, &[&[1, 7]]);
    for (vote, committed) in [(Vote::new(9, 5), 0), (Vote::new_committed(9, 5), 1)] {
        let record = Record::HardState(HardState { vote: Some(vote), purged: Some(id()) });
        assert_stored_as(record, &[&[2], SOME, &[9, 5, committed], SOME, LOG_ID]);
    }
}

#[test]
fn the_applied_row_keeps_its_bytes() {
    let membership = Arc::new(StoredMembership::new(Some(id()), membership()));
    let applied = Applied { log_id: Some(log_id::<Types>(4, 5, 8)), membership };
    assert_stored_as(applied, &[SOME, &[4, 5, 8], SOME, LOG_ID, MEMBERSHIP]);
}
