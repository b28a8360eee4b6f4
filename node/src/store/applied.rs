//! The row that ties the tables to the Raft log.

use std::sync::Arc;

use kidoku_model::tables::{Blob, Table};
use serde::{Deserialize, Serialize};

use crate::raft_types::{LogId, StoredMembership, encode};

/// How much of the log the tables reflect.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Applied {
    pub log_id: Option<LogId>,
    pub membership: Arc<StoredMembership>,
}

impl Applied {
    pub fn index(&self) -> u64 {
        self.log_id.map_or(0, |log_id| log_id.index)
    }

    /// Written with each flush, and with each snapshot.
    pub fn row(&self) -> (Blob, Blob) {
        (Table::Applied.key().done(), encode(self).into())
    }
}
