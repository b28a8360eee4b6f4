//! `deploy/alerts.yml` agrees with the binary and the manual. `promtool` tests when each rule fires.

use std::collections::BTreeSet;

use crate::harness::{Backend, Dev};

fn read(path: &str) -> String {
    std::fs::read_to_string(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

/// Whether `docs/PAGE#ANCHOR` is a heading.
fn is_heading(link: &str) -> bool {
    let (page, anchor) = link.split_once('#').unwrap();
    let slug = |heading: &str| {
        heading
            .trim()
            .to_lowercase()
            .replace(' ', "-")
            .replace(|c: char| !c.is_alphanumeric() && c != '-', "")
    };
    let text = read(page);
    let mut headings = text.lines().filter(|line| line.starts_with('#'));
    headings.any(|line| slug(line.trim_start_matches('#')) == anchor)
}

#[test]
fn every_metric_that_an_alert_or_the_manual_names_is_exported() {
    let dev = Dev::start(&["--witness"], &[&format!("cart.backend.url={}", Backend::start().url)]);
    dev.await_pair();
    let metrics = dev.tokyo.get("/metrics").text;
    let text =
        ["deploy/alerts.yml", "deploy/alerts.test.yml", "docs/monitoring.md"].map(read).concat();
    let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
    let names =
        BTreeSet::from_iter(words.filter(|it| it.starts_with("kidoku_") && !it.ends_with('_')));
    assert!(names.contains("kidoku_carts_served"));
    for name in names {
        let has_sample = metrics.lines().any(|line| line.split(['{', ' ']).next() == Some(name));
        // Some gauges have samples only while something is wrong.
        assert!(has_sample || metrics.contains(&format!("# TYPE {name} gauge\n")), "{name}");
    }
}

#[test]
fn every_alert_is_seen_to_fire_and_has_a_runbook_whose_links_lead_somewhere() {
    let (rules, tests) = (read("deploy/alerts.yml"), read("deploy/alerts.test.yml"));
    let alerts: Vec<_> = rules.split("- alert: ").skip(1).collect();
    assert!(!alerts.is_empty());
    for alert in alerts {
        let name = alert.lines().next().unwrap();
        let runbook = alert.lines().find_map(|line| line.trim().strip_prefix("runbook: "));
        assert!(runbook.is_some_and(is_heading), "{name} has no runbook");
        assert!(
            tests.contains(&format!("alertname: {name}\n        exp_alerts:")),
            "{name} is not tested"
        );
    }
    let manual = read("docs/monitoring.md");
    let links = manual.split("](").skip(1).filter_map(|rest| rest.split(')').next());
    for link in links.filter(|link| link.contains('#')) {
        let page = if link.starts_with('#') { "monitoring.md" } else { "" };
        assert!(is_heading(&format!("docs/{page}{link}")), "{link}");
    }
}
