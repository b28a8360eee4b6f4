//! A short run of `kidoku-bench run faults`. It is a program of its own so that it has the
//! machine to itself: it starts eight processes.

use kidoku_bench::faults::{self, Options};

#[tokio::test]
async fn a_cluster_under_faults_loses_and_doubles_nothing() {
    let report = faults::run(&Options::short(env!("CARGO_BIN_EXE_kidoku"))).await.unwrap();
    assert!(report.passed(), "{report}");
}
