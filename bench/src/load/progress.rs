//! Progress bars in one style. They go to standard error, and only to a terminal.

use std::sync::LazyLock;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

/// Runs that overlap each get a line.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// A bar that clears itself when dropped. One without a title is hidden.
pub fn bar(title: &str, total: u64) -> ProgressBar {
    if title.is_empty() {
        return ProgressBar::hidden();
    }
    let style = ProgressStyle::with_template("{prefix:24} {bar:30} {percent:>3}% {msg}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = BARS.add(ProgressBar::new(total));
    bar.with_style(style).with_prefix(title.to_owned()).with_finish(ProgressFinish::AndClear)
}
