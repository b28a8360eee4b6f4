//! `log.format = "json"`. Events, panics and the error that ends a process all take one shape:
//! `time`, `level`, `message`, and any fields beside them.

use std::backtrace::{Backtrace, BacktraceStatus};
use std::fmt::Debug;
use std::panic::PanicHookInfo;

use serde_json::{Map, Value};
use tracing::field::{Field, Visit};
use tracing::{Event, Level, Subscriber};
use tracing_subscriber::fmt::format::Writer;
use tracing_subscriber::fmt::time::{FormatTime, SystemTime};
use tracing_subscriber::layer::{Context, Layer};

use crate::output::tell;

pub struct Lines;

impl<S: Subscriber> Layer<S> for Lines {
    fn on_event(&self, event: &Event<'_>, _: Context<'_, S>) {
        let mut line = Line::default();
        event.record(&mut line);
        line.write(*event.metadata().level());
    }
}

pub fn report_error(message: &str) {
    let mut line = Line::default();
    line.set("message", message);
    line.write(Level::ERROR);
}

pub fn report_panic(panic: &PanicHookInfo<'_>) {
    let mut line = Line::default();
    line.set("message", format!("panicked: {}", panic.payload_as_str().unwrap_or("no message")));
    line.set("location", panic.location().map(ToString::to_string));
    line.set("thread", std::thread::current().name());
    let backtrace = Backtrace::capture();
    if backtrace.status() == BacktraceStatus::Captured {
        line.set("backtrace", backtrace.to_string());
    }
    line.write(Level::ERROR);
}

#[derive(Default)]
struct Line(Map<String, Value>);

impl Line {
    fn set(&mut self, name: &str, value: impl Into<Value>) {
        self.0.insert(name.to_owned(), value.into());
    }

    /// In one write, so that the lines of different threads do not mix.
    fn write(mut self, level: Level) {
        let mut time = String::new();
        SystemTime.format_time(&mut Writer::new(&mut time)).ok();
        self.set("time", time);
        self.set("level", level.as_str().to_lowercase());
        tell(&format!("{}\n", Value::Object(self.0)));
    }
}

impl Visit for Line {
    fn record_debug(&mut self, field: &Field, value: &dyn Debug) {
        self.set(field.name(), format!("{value:?}"));
    }

    fn record_str(&mut self, field: &Field, value: &str) {
        self.set(field.name(), value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        self.set(field.name(), value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        self.set(field.name(), value);
    }

    fn record_bool(&mut self, field: &Field, value: bool) {
        self.set(field.name(), value);
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;
    use crate::settings::LogFormat;

    /// The hook is for a whole process, so the test runs itself in another.
    #[test]
    fn a_panic_is_one_line() {
        const IS_CHILD: &str = "KIDOKU_TEST_PANICS";
        if std::env::var_os(IS_CHILD).is_some() {
            crate::log::start(LogFormat::Json).unwrap();
            panic!("two\nlines");
        }
        let mut child = Command::new(std::env::current_exe().unwrap());
        child.args(["--exact", "log::json::tests::a_panic_is_one_line"]);
        let output = child.env(IS_CHILD, "1").env("RUST_BACKTRACE", "1").output().unwrap();
        let first = output.stderr.split(|byte| *byte == b'\n').next().unwrap();
        let line: Value = serde_json::from_slice(first).unwrap();
        assert_eq!([&line["level"], &line["message"]], ["error", "panicked: two\nlines"]);
        assert!(line["location"].is_string() && line["backtrace"].is_string(), "{line}");
    }
}
