//! A progress bar that shows only on a terminal, and only once the wait is noticeable.

use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

use crate::output;

const DELAY: Duration = Duration::from_secs(1);
const FRAME: Duration = Duration::from_millis(100);

/// The bar is wiped when this is dropped.
pub(super) struct Progress {
    bar: ProgressBar,
    /// The thread that draws, and the channel whose closing stops it.
    painter: Option<(Sender<()>, JoinHandle<()>)>,
}

impl Progress {
    pub(super) fn start(packages: usize) -> Progress {
        let bar = ProgressBar::with_draw_target(Some(packages as u64), ProgressDrawTarget::hidden());
        let painter = output::wants_progress().then(|| {
            let (stop, stopped) = mpsc::channel();
            let bar = bar.clone();
            let painter = thread::spawn(move || {
                let goes_on = |wait| stopped.recv_timeout(wait) == Err(RecvTimeoutError::Timeout);
                if !goes_on(DELAY) {
                    return;
                }
                let template = "checking {wide_bar} {pos}/{len} packages, {elapsed}";
                if let Ok(style) = ProgressStyle::with_template(template) {
                    bar.set_style(style);
                }
                bar.set_draw_target(ProgressDrawTarget::stderr());
                bar.tick();
                while goes_on(FRAME) {
                    bar.tick();
                }
                bar.finish_and_clear();
            });
            (stop, painter)
        });
        Progress { bar, painter }
    }

    pub(super) fn advance(&self) {
        self.bar.inc(1);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        if let Some((stop, painter)) = self.painter.take() {
            drop(stop);
            let _ = painter.join();
        }
    }
}
