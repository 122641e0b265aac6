//! Spreads chunk-sized jobs over the cores.
//!
//! This runs inside applications, which may `fork` or count their threads, so it keeps no pool: every thread
//! has ended when the call returns.

use std::sync::{Mutex, OnceLock, PoisonError};
use std::thread;

/// Beyond this, memory bandwidth and the file system are the limit.
const MOST_THREADS: usize = 16;

fn cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS))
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
    let helpers = cores().min(items.len()).saturating_sub(1);
    let queue = Mutex::new(Some(items.enumerate()));
    let queue = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let work = || {
        let (mut done, mut scratch) = (Vec::new(), Vec::new());
        loop {
            let Some((index, item)) = queue().as_mut().and_then(Iterator::next) else { return done };
            let result = job(index, item, &mut scratch);
            if result.is_err() {
                *queue() = None;
            }
            done.push((index, result));
        }
    };
    let mut results = thread::scope(|scope| {
        // A thread that cannot start only leaves more work for the others.
        let helpers: Vec<_> =
            (0..helpers).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()).collect();
        let mut results = work();
        for helper in helpers {
            results.extend(helper.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    });
    results.sort_unstable_by_key(|(index, _)| *index);
    results.into_iter().map(|(_, result)| result).collect()
}

/// [`try_map`] for jobs that cannot fail.
pub fn map<I: ExactSizeIterator + Send, T: Send>(items: I, job: impl Fn(usize, I::Item) -> T + Sync) -> Vec<T> {
    let Ok(results) = try_map(items, |index, item, _| Ok::<_, std::convert::Infallible>(job(index, item)));
    results
}
