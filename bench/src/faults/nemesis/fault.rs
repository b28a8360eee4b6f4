//! The kinds of fault. Their comments are the help text of `--faults`.

use clap::ValueEnum;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum)]
pub enum Fault {
    /// kill -9 a shard's leader, and start it again six seconds later
    KillLeader,
    /// kill -9 two nodes of a site, the second at any moment of the election
    KillMajority,
    /// kill -9 a proxy
    KillProxy,
    /// Stop a leader's process for some seconds
    Freeze,
    /// Kill a node and delete its data
    Wipe,
    /// SIGTERM each node of a site in turn
    RollingRestart,
    /// Go down to one replica and back to three, and kill -9 a leader during each change
    Resize,
    /// Add two shards, and perhaps kill a leader, a proxy or a site, or cut the link, meanwhile
    Split,
    /// Stall some of a node's reads
    SlowDisk,
    /// Fail a node's writes for lack of space
    FullDisk,
    /// Fail all of a node's file calls
    FailingDisk,
    /// Make a node's file calls wait for some seconds
    HungDisk,
    /// Flip one bit in a stopped node's label, manifest, table or WAL
    FlippedBit,
    /// Move the clock of a leader, a proxy or a site, by up to 40 days either way
    SkewedClock,
    /// Lose all that a leader or a site sends to some others, or all that they send to it
    OneWayPartition,
    /// Lose up to a fifth of the packets
    PacketLoss,
    /// Cut the link, and perhaps kill a leader as it heals
    Cut,
    /// Move the cart home, and perhaps kill a leader meanwhile
    Failover,
    /// kill -9 every process of a site
    Blackout,
    /// Kill a site and delete all its data, force a failover unless there is a witness, and start the site again
    LoseSite,
    /// Stop every process of a site, perhaps until the other sells without it
    FreezeSite,
    /// Lose all packets between two of the three sites, or between one and both others
    Partition,
    /// kill -9 the witness
    KillWitness,
    /// Stop the witness's process for some seconds
    FreezeWitness,
    /// Kill the witness and delete its records
    WipeWitness,
}

impl Fault {
    pub(super) fn needs_fault_library(self) -> bool {
        matches!(
            self,
            Self::SlowDisk
                | Self::FullDisk
                | Self::FailingDisk
                | Self::HungDisk
                | Self::SkewedClock
                | Self::OneWayPartition
                | Self::PacketLoss
                | Self::Partition
        )
    }

    pub(super) fn needs_witness(self) -> bool {
        self.is_of_witness() || matches!(self, Self::FreezeSite | Self::Partition)
    }

    pub(super) fn is_of_witness(self) -> bool {
        matches!(self, Self::KillWitness | Self::FreezeWitness | Self::WipeWitness)
    }

    pub(super) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }
}
