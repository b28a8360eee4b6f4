//! A line plot over seconds, as inline SVG. Its colours come from the page's style sheet.

use std::fmt::{self, Display, Formatter};

use super::escape::Escaped;
use super::table::number;

const LEFT: f64 = 64.0;
const RIGHT: f64 = 540.0;
const TOP: f64 = 32.0;
const BOTTOM: f64 = 212.0;
const GRID_LINES: u32 = 4;

pub(super) struct Plot<'a> {
    pub title: &'a str,
    pub lines: Vec<Line<'a>>,
}

pub(super) struct Line<'a> {
    pub name: &'a str,
    /// One for each second. The line breaks where there is none.
    pub values: Vec<Option<f64>>,
}

impl Display for Plot<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let seconds = self.lines.iter().map(|line| line.values.len()).max().unwrap_or(0).max(1);
        let highest = self
            .lines
            .iter()
            .flat_map(|line| line.values.iter().flatten())
            .fold(0.0, |a, b| b.max(a));
        let step = round_up(highest / f64::from(GRID_LINES));
        let x = |second: f64| LEFT + (RIGHT - LEFT) * second / seconds as f64;
        let y = |value: f64| BOTTOM - (BOTTOM - TOP) * value / (step * f64::from(GRID_LINES));

        let title = Escaped(self.title);
        write!(
            f,
            "<svg viewBox='0 0 560 240' role='img' aria-label='{title}'><text x='{LEFT}' y='16'>{title}</text>"
        )?;
        for value in (0..=GRID_LINES).map(|line| step * f64::from(line)) {
            let (y, label) = (y(value), number(value));
            write!(f, "<line x1='{LEFT}' x2='{RIGHT}' y1='{y:.1}' y2='{y:.1}'/>")?;
            write!(
                f,
                "<text x='{LEFT}' y='{y:.1}' dx='-6' dy='4' text-anchor='end'>{label}</text>"
            )?;
        }
        for second in (0..=seconds).step_by(round_up(seconds as f64 / 8.0).max(1.0) as usize) {
            write!(
                f,
                "<text x='{:.1}' y='{BOTTOM}' dy='18' text-anchor='middle'>{second}s</text>",
                x(second as f64)
            )?;
        }
        for (index, line) in self.lines.iter().enumerate() {
            let legend = RIGHT - 80.0 * (self.lines.len() - index) as f64;
            write!(
                f,
                "<g class='line{index}'><text x='{legend}' y='16'>{}</text><path d='",
                Escaped(line.name)
            )?;
            let mut pen = 'M';
            for (second, value) in line.values.iter().enumerate() {
                if let Some(value) = value {
                    // `h0` makes a lone point visible.
                    write!(f, "{pen}{:.1} {:.1}h0", x(second as f64 + 0.5), y(*value))?;
                }
                pen = if value.is_some() { 'L' } else { 'M' };
            }
            write!(f, "'/></g>")?;
        }
        write!(f, "</svg>")
    }
}

/// The next of 1, 2, 5, 10, 20 and so on.
fn round_up(value: f64) -> f64 {
    if value <= 0.0 {
        return 1.0;
    }
    let power = 10_f64.powf(value.log10().floor());
    [1.0, 2.0, 5.0]
        .into_iter()
        .map(|digit| digit * power)
        .find(|step| *step >= value)
        .unwrap_or(10.0 * power)
}
