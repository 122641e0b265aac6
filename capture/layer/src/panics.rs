//! Makes a panic of the layer cost the capture, and never the application. Its locks survive a panic and a fork.

use crate::forks::{self, ForkHold};
use std::ops::{Deref, DerefMut};
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, PoisonError};

/// Runs the layer's own work. None if it panicked, which the panic hook has then reported.
#[inline]
pub fn catch_panic<R>(work: impl FnOnce() -> R) -> Option<R> {
    panic::catch_unwind(AssertUnwindSafe(work)).ok()
}

/// A locked mutex, which no forked child inherits in that state.
pub struct Locked<'a, T> {
    // The fields are dropped in this order.
    guard: MutexGuard<'a, T>,
    _no_fork: ForkHold,
}

/// Locks a mutex, even a poisoned one: the panic has stopped the recording, so it guards nothing that matters.
#[inline]
pub fn lock<T>(mutex: &Mutex<T>) -> Locked<'_, T> {
    let no_fork = forks::hold();
    Locked { guard: mutex.lock().unwrap_or_else(PoisonError::into_inner), _no_fork: no_fork }
}

impl<T> Deref for Locked<'_, T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.guard
    }
}

impl<T> DerefMut for Locked<'_, T> {
    fn deref_mut(&mut self) -> &mut T {
        &mut self.guard
    }
}
