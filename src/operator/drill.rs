//! `kidoku drill`: asks first, has the proxy rehearse a link cut and a failover, and prints each step.

use std::io::IsTerminal;

use anyhow::{Result, ensure};
use http::Method;
use kidoku_proxy::DrillReport;
use serde_json::json;

use super::client::Client;
use crate::output::tell;

pub async fn run(client: &Client, is_confirmed: bool) -> Result<()> {
    if !is_confirmed && std::io::stdin().is_terminal() && std::io::stderr().is_terminal() {
        tell(
            "The cut is real: for about a second, calls that need the link get 503. With a witness, \
             carts also stop for `failover.after` and up to three seconds more. Go on? [y/N] ",
        );
        let answer = std::io::stdin().lines().next().transpose()?.unwrap_or_default();
        ensure!(matches!(&*answer.trim().to_lowercase(), "y" | "yes"), "no drill was run");
    }
    let report: DrillReport = client.call(Method::POST, "/v1/admin/drill", json!({})).await?;
    client.report(&report, |report| {
        let lines = report.steps.iter().map(|step| {
            let seconds = std::time::Duration::from(step.seconds).as_secs_f64();
            let outcome = step.error.clone().unwrap_or_else(|| format!("{} lost", step.lost));
            format!("{:<24} {seconds:>7.3} s  {outcome}\n", step.name)
        });
        lines.chain(report.passed.then(|| "The drill passed.\n".to_owned())).collect()
    })?;
    ensure!(report.passed, "the drill failed");
    Ok(())
}
