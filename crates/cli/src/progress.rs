//! Progress bars and logs, both on standard error.

use std::io;
use std::time::Duration;

use bifocal::Progress;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use report::text::printable;
use tracing::level_filters::LevelFilter;

use crate::args::CommonArgs;

const TICK: Duration = Duration::from_millis(120);

pub(crate) fn start_logging(common: &CommonArgs) {
    let level = match common.verbose {
        _ if common.quiet => LevelFilter::OFF,
        0 => LevelFilter::WARN,
        1 => LevelFilter::INFO,
        _ => LevelFilter::DEBUG,
    };
    let logs =
        tracing_subscriber::fmt().with_writer(io::stderr).with_max_level(level).with_ansi(false);
    let logs = logs.with_target(false).log_internal_errors(false);
    if common.verbose > 0 {
        logs.with_timer(tracing_subscriber::fmt::time::uptime()).init();
    } else {
        logs.without_time().init();
    }
}

/// One line that follows the current stage. It draws only on a terminal, and goes when dropped.
pub(crate) struct Bar(ProgressBar);

impl Bar {
    pub(crate) fn new(visible: bool) -> Self {
        let bar = if visible { ProgressBar::new_spinner() } else { ProgressBar::hidden() };
        if !bar.is_hidden() {
            bar.enable_steady_tick(TICK);
        }
        Self(bar.with_finish(ProgressFinish::AndClear))
    }

    pub(crate) fn clear(&self) {
        self.0.finish_and_clear();
    }
}

impl Progress for Bar {
    fn start(&self, stage: &str, steps: Option<u64>) {
        let stage = printable(stage).into_owned();
        tracing::info!("{stage}");
        let template = if steps.is_some() {
            "{spinner} {msg} {bar:30} {percent}%"
        } else {
            "{spinner} {msg} {elapsed}"
        };
        self.0.set_style(
            ProgressStyle::with_template(template).expect("both templates are well formed"),
        );
        self.0.set_length(steps.unwrap_or(0));
        self.0.reset();
        self.0.set_message(stage);
    }

    fn advance(&self, steps: u64) {
        self.0.inc(steps);
    }
}
