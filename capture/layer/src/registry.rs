//! One typed record for each live OpenCL object, found by its handle.

use crate::boundary::Handle;
use std::collections::BTreeMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

pub const SHARDS: usize = 128;

/// A panic has already stopped the recording, so a poisoned lock guards nothing that matters.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

pub fn shard_of(handle: Handle) -> usize {
    (handle as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(SHARDS.ilog2()) as usize % SHARDS
}

struct Entry<T> {
    references: usize,
    record: T,
}

/// On a cache line of its own, so that threads with their own objects share nothing.
#[repr(align(128))]
struct Shard<T>(Mutex<BTreeMap<Handle, Entry<T>>>);

pub struct Registry<T>([Shard<T>; SHARDS]);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self([const { Shard(Mutex::new(BTreeMap::new())) }; SHARDS])
    }

    fn shard(&self, handle: Handle) -> MutexGuard<'_, BTreeMap<Handle, Entry<T>>> {
        lock(&self.0[shard_of(handle)].0)
    }

    /// Replaces any record of an earlier object with the same handle.
    pub fn insert(&self, handle: Handle, record: T) {
        let stale = self.shard(handle).insert(handle, Entry { references: 1, record });
        drop(stale);
    }

    /// `visit` runs under a lock, so it must not call the driver.
    pub fn with<R>(&self, handle: Handle, visit: impl FnOnce(&mut T) -> R) -> Option<R> {
        self.shard(handle).get_mut(&handle).map(|entry| visit(&mut entry.record))
    }

    pub fn get(&self, handle: Handle) -> Option<T>
    where
        T: Clone,
    {
        self.with(handle, |record| record.clone())
    }

    pub fn retain(&self, handle: Handle) {
        self.shard(handle).entry(handle).and_modify(|entry| entry.references += 1);
    }

    /// Returns the record when its last reference goes. Call it before the driver can reuse the handle.
    pub fn release(&self, handle: Handle) -> Option<T> {
        self.remove_when(handle, |entry| {
            entry.references -= 1;
            entry.references == 0
        })
    }

    pub fn remove_if(&self, handle: Handle, condition: impl FnOnce(&T) -> bool) -> Option<T> {
        self.remove_when(handle, |entry| condition(&entry.record))
    }

    fn remove_when(&self, handle: Handle, condition: impl FnOnce(&mut Entry<T>) -> bool) -> Option<T> {
        let mut shard = self.shard(handle);
        condition(shard.get_mut(&handle)?).then(|| shard.remove(&handle)).flatten().map(|entry| entry.record)
    }
}
