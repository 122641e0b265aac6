//! Spreads chunk-sized jobs over the cores.
//!
//! This runs inside applications, which may `fork` or count their threads, so it keeps no pool: every thread
//! has ended when the call returns.

mod per_process;

use std::convert::Infallible;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::thread;

pub use per_process::PerProcess;

/// The most threads of one call. Beyond this, memory bandwidth and the file system are the limit.
pub const MOST_THREADS: usize = 16;

fn cores() -> usize {
    // Not a `OnceLock`, which a forked child could wait for in vain.
    static CORES: AtomicUsize = AtomicUsize::new(0);
    if CORES.load(Relaxed) == 0 {
        CORES.store(thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS), Relaxed);
    }
    CORES.load(Relaxed)
}

/// Applies `job` to each item and its index, and keeps the order. Each thread lends its jobs one scratch buffer.
pub fn try_map<I, T, E>(
    items: I,
    job: impl Fn(usize, I::Item, &mut Vec<u8>) -> Result<T, E> + Sync,
) -> Result<Vec<T>, E>
where
    I: ExactSizeIterator + Send,
    T: Send,
    E: Send,
{
    let helper_count = cores().min(items.len()).saturating_sub(1);
    let queue = Queue(Mutex::new(Some(items.enumerate())));
    let work = || {
        let mut done = Vec::new();
        let mut scratch = Vec::new();
        while let Some((index, item)) = queue.next() {
            let result = job(index, item, &mut scratch);
            if result.is_err() {
                queue.cancel();
            }
            done.push((index, result));
        }
        done
    };

    let mut results = run_with_helpers(helper_count, work);
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// Applies a `job` that cannot fail to each item and its index, and keeps the order.
pub fn map<I: ExactSizeIterator + Send, T: Send>(items: I, job: impl Fn(usize, I::Item) -> T + Sync) -> Vec<T> {
    let Ok(results) = try_map(items, |index, item, _| Ok::<_, Infallible>(job(index, item)));
    results
}

/// Runs `work` on this thread and on some more, and joins what they return.
fn run_with_helpers<T: Send>(helper_count: usize, work: impl Fn() -> Vec<T> + Sync) -> Vec<T> {
    thread::scope(|scope| {
        let mut helpers = Vec::new();
        for _ in 0..helper_count {
            // A thread that cannot start only leaves more work for the others.
            if let Ok(helper) = thread::Builder::new().spawn_scoped(scope, &work) {
                helpers.push(helper);
            }
        }

        let mut results = work();
        for helper in helpers {
            match helper.join() {
                Ok(more) => results.extend(more),
                Err(panic) => std::panic::resume_unwind(panic),
            }
        }
        results
    })
}

/// The items that no thread has taken yet.
struct Queue<I>(Mutex<Option<I>>);

impl<I: Iterator> Queue<I> {
    fn next(&self) -> Option<I::Item> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner).as_mut()?.next()
    }

    fn cancel(&self) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = None;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_the_order_of_the_items() {
        let sums = map(100..200, |index, item: usize| index + item);
        assert_eq!(sums, (100..300).step_by(2).collect::<Vec<_>>());
    }

    #[test]
    fn the_error_of_the_earliest_item_is_returned() {
        let outcome = try_map(0..100, |_, item: usize, _| if item < 40 { Ok(item) } else { Err(item) });
        assert_eq!(outcome, Err(40));
    }
}
