//! How far apart the two datacenters are, in every part of this experiment.

/// One way, as a setting.
pub const DELAY: &str = "link.delay=10ms";
