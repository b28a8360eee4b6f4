//! The report as a terminal shows it.

use std::fmt::{self, Display, Formatter};

use super::Report;
use super::table::{COLUMNS, grouped, number, row};

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.title)?;
        let settings: Vec<_> =
            self.settings.iter().map(|(name, value)| format!("{name}: {value}")).collect();
        if !settings.is_empty() {
            writeln!(f, "{}", settings.join(", "))?;
        }
        if !self.measurements.is_empty() {
            writeln!(f)?;
            self.write_measurements(f)?;
        }
        if !self.figures.is_empty() {
            writeln!(f)?;
        }
        for figure in &self.figures {
            writeln!(f, "{:>12}  {}", number(figure.value), figure.name)?;
        }
        if !self.checks.is_empty() {
            writeln!(f)?;
        }
        for check in &self.checks {
            let verdict = if check.passed { "ok" } else { "FAILED" };
            writeln!(f, "{verdict:6}  {}: {}", check.name, check.detail)?;
        }
        self.notes.iter().try_for_each(|note| writeln!(f, "note    {note}"))
    }
}

impl Report {
    fn write_measurements(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mut rows = vec![COLUMNS.map(str::to_owned)];
        rows.extend(self.measurements.iter().map(row));
        let width =
            |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0);
        for row in &rows {
            write!(f, "{:1$}", row[0], width(0))?;
            for (column, cell) in row.iter().enumerate().skip(1) {
                write!(f, "  {cell:>0$}", width(column))?;
            }
            writeln!(f)?;
        }
        for measurement in &self.measurements {
            for (cause, count) in &measurement.causes {
                writeln!(f, "{}: {} times {cause}", measurement.name, grouped(*count))?;
            }
        }
        Ok(())
    }
}
