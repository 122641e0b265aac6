//! Captured kernels run one at a time, so that none writes into another's snapshots.

use super::line::Line;
use super::scheduler;
use crate::log::debug;
use clreplay_format::parallel::PerProcess;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::time::{Duration, Instant};

/// How long a recording waits for another one's kernel, since that kernel may be waiting for it.
const PATIENCE: Duration = Duration::from_secs(30);

static TURNS: PerProcess<Turns> = PerProcess::new();

#[derive(Default)]
struct Turns {
    is_taken: AtomicBool,
    line: Line,
}

/// One captured kernel's turn, which ends on drop.
pub struct KernelTurn {
    held: bool,
}

impl KernelTurn {
    pub fn take() -> Self {
        let Turns { is_taken, line } = TURNS.get();
        let start = Instant::now();
        let place = line.join();

        // The line also stands still during a large snapshot, which will end.
        let mut patience = PATIENCE;
        while !place.wait(patience, || !is_taken.swap(true, SeqCst)) {
            let left = scheduler::patience_left(start, PATIENCE);
            if left.is_zero() {
                debug!("a recording gave up waiting for another one's kernel");
                return Self { held: false };
            }
            patience += left;
        }
        Self { held: true }
    }
}

impl Drop for KernelTurn {
    fn drop(&mut self) {
        scheduler::note_progress();
        if self.held {
            let Turns { is_taken, line } = TURNS.get();
            is_taken.store(false, SeqCst);
            line.advance();
        }
    }
}
