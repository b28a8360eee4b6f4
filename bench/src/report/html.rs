//! The report as one HTML file that needs no script and no network.

use std::fmt::{self, Display, Formatter};

use super::escape::Escaped;
use super::plot::{Line, Plot};
use super::table::{COLUMNS, grouped, number, row};
use super::{Measurement, Report, Second};

pub(super) struct Html<'a>(pub &'a Report);

impl Display for Html<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let (report, title) = (self.0, Escaped(&self.0.title));
        writeln!(f, "<!doctype html><html lang=en><meta charset=utf-8><title>{title}</title>")?;
        writeln!(f, "<meta name=viewport content='width=device-width'>")?;
        writeln!(
            f,
            "<style>{}</style><h1>{title}</h1><p class=settings>",
            include_str!("report.css")
        )?;
        for (name, value) in &report.settings {
            writeln!(f, "<span>{} <b>{}</b></span>", Escaped(name), Escaped(value))?;
        }
        writeln!(f, "</p><ul>")?;
        for check in &report.checks {
            let verdict = if check.passed { "ok" } else { "failed" };
            writeln!(
                f,
                "<li><b class={verdict}>{verdict}</b> {}: {}",
                Escaped(&check.name),
                Escaped(&check.detail)
            )?;
        }
        for note in &report.notes {
            writeln!(f, "<li>{}", Escaped(note))?;
        }
        writeln!(f, "</ul><table>")?;
        for figure in &report.figures {
            writeln!(f, "<tr><td>{}<td>{}", Escaped(&figure.name), number(figure.value))?;
        }
        writeln!(f, "</table><table>")?;
        if !report.measurements.is_empty() {
            writeln!(f, "<tr><th>{}", COLUMNS.join("<th>"))?;
        }
        for measurement in &report.measurements {
            let cells = row(measurement).map(|cell| Escaped(&cell).to_string());
            writeln!(f, "<tr><td>{}", cells.join("<td>"))?;
        }
        writeln!(f, "</table>")?;
        report.measurements.iter().try_for_each(|measurement| section(f, measurement))
    }
}

fn section(f: &mut Formatter<'_>, measurement: &Measurement) -> fmt::Result {
    writeln!(f, "<h2>{}</h2>", Escaped(&measurement.name))?;
    for (cause, count) in &measurement.causes {
        writeln!(f, "<p class=failed>{} times {}</p>", grouped(*count), Escaped(cause))?;
    }
    if measurement.series.is_empty() {
        return writeln!(f, "<p>Under a second: too short to plot.</p>");
    }
    let line = |name, value: fn(&Second) -> Option<f64>| Line {
        name,
        values: measurement.series.iter().map(value).collect(),
    };
    let throughput = Plot {
        title: "Operations a second",
        lines: vec![
            line("succeeded", |s| Some(s.operations as f64)),
            line("failed", |s| Some(s.failed as f64)),
        ],
    };
    let latency = Plot {
        title: "Latency, ms",
        lines: vec![
            line("p50", |s| Some(s.latency_ms?.p50)),
            line("p99", |s| Some(s.latency_ms?.p99)),
        ],
    };
    writeln!(f, "<div class=plots>{throughput}{latency}</div>")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_from_outside_stays_text() {
        let text = "<script>x</script>";
        let mut report = Report::new(text);
        report.setting(text, text);
        report.figure(text, 1.0);
        report.check(text, false, text);
        report.notes.push(text.into());
        let (causes, series) = ([(text.into(), 1)].into(), vec![Second::default()]);
        report.measurements.push(Measurement {
            name: text.into(),
            causes,
            series,
            ..Measurement::default()
        });
        let page = Html(&report).to_string();
        assert!(!page.contains("<script") && page.contains("&#60;script&#62;"), "{page}");
        assert!(page.contains("<svg") && !page.contains("NaN"), "{page}");
    }
}
