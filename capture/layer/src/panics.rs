//! Makes a panic of the layer cost the capture, and never the application.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Runs the layer's own work. None if it panicked, which the panic hook has then reported.
#[inline]
pub fn catch_panic<R>(work: impl FnOnce() -> R) -> Option<R> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

pub type Locked<'a, T> = MutexGuard<'a, T>;

/// Locks a mutex, even a poisoned one: the panic has stopped the recording, so it guards nothing that matters.
pub fn lock<T>(mutex: &Mutex<T>) -> Locked<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
