//! One typed record for each live OpenCL object, found by its handle.

use crate::boundary::types::Handle;
use crate::panics::{Locked, lock};
use std::collections::BTreeMap;
use std::sync::Mutex;

pub const STRIPES: usize = 128;

#[inline]
pub fn stripe_of(handle: Handle) -> usize {
    hash_of(handle, STRIPES)
}

/// Spreads handles evenly over a power of two of buckets, although their low bits are much alike.
#[inline]
pub fn hash_of(handle: Handle, buckets: usize) -> usize {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let hash = (handle as u64).wrapping_mul(GOLDEN_RATIO);
    hash.rotate_left(buckets.ilog2()) as usize % buckets
}

struct Entry<T> {
    references: usize,
    record: T,
}

/// A part of a registry. It has a cache line of its own, so that threads with their own objects share nothing.
#[repr(align(128))]
struct Stripe<T>(Mutex<BTreeMap<Handle, Entry<T>>>);

/// The records of one kind of object, each with a count of the application's references.
pub struct Registry<T>([Stripe<T>; STRIPES]);

impl<T> Registry<T> {
    pub const fn new() -> Self {
        Self([const { Stripe(Mutex::new(BTreeMap::new())) }; STRIPES])
    }

    fn stripe(&self, handle: Handle) -> Locked<'_, BTreeMap<Handle, Entry<T>>> {
        lock(&self.0[stripe_of(handle)].0)
    }

    /// Adds a record with one reference, in place of any record of an earlier object with the same handle.
    pub fn insert(&self, handle: Handle, record: T) {
        let stale = self.stripe(handle).insert(handle, Entry { references: 1, record });
        // Dropping a record may call the driver, so the lock must be free by now.
        drop(stale);
    }

    /// Lends a record. `visit` runs under a lock, so it must not call the driver or write to the log.
    pub fn with<R>(&self, handle: Handle, visit: impl FnOnce(&mut T) -> R) -> Option<R> {
        let mut stripe = self.stripe(handle);
        let entry = stripe.get_mut(&handle)?;
        Some(visit(&mut entry.record))
    }

    pub fn get(&self, handle: Handle) -> Option<T>
    where
        T: Clone,
    {
        self.with(handle, |record| record.clone())
    }

    pub fn contains(&self, handle: Handle) -> bool {
        self.stripe(handle).contains_key(&handle)
    }

    pub fn retain(&self, handle: Handle) {
        if let Some(entry) = self.stripe(handle).get_mut(&handle) {
            entry.references += 1;
        }
    }

    /// Takes a reference away, and returns the record if it was the last. Call it before the driver can reuse the
    /// handle.
    pub fn release(&self, handle: Handle) -> Option<T> {
        let mut stripe = self.stripe(handle);
        let entry = stripe.get_mut(&handle)?;
        entry.references -= 1;
        if entry.references > 0 {
            return None;
        }
        Some(stripe.remove(&handle)?.record)
    }

    /// Removes a record, however many references it has.
    pub fn remove_if(&self, handle: Handle, condition: impl FnOnce(&T) -> bool) -> Option<T> {
        let mut stripe = self.stripe(handle);
        if !condition(&stripe.get(&handle)?.record) {
            return None;
        }
        Some(stripe.remove(&handle)?.record)
    }
}

#[cfg(test)]
mod tests {
    use super::Registry;
    use std::thread;

    #[test]
    fn a_record_goes_with_its_last_reference() {
        let registry = Registry::new();
        registry.insert(1, "kernel");
        registry.retain(1);

        assert_eq!(registry.release(1), None);
        assert_eq!(registry.release(1), Some("kernel"));
        assert!(!registry.contains(1));
    }

    #[test]
    fn a_reused_handle_starts_with_one_reference() {
        let registry = Registry::new();
        registry.insert(1, "old");
        registry.retain(1);
        registry.insert(1, "new");

        assert_eq!(registry.release(1), Some("new"));
    }

    #[test]
    fn exactly_one_of_many_threads_releases_the_last_reference() {
        let registry = Registry::new();
        registry.insert(1, "kernel");
        for _ in 1..8 {
            registry.retain(1);
        }

        let use_and_release = || {
            for _ in 0..500 {
                registry.retain(1);
                assert_eq!(registry.release(1), None);
            }
            registry.release(1)
        };
        let released: Vec<_> = thread::scope(|scope| {
            let threads: Vec<_> = (0..8).map(|_| scope.spawn(use_and_release)).collect();
            threads.into_iter().filter_map(|thread| thread.join().unwrap()).collect()
        });

        assert_eq!(released, ["kernel"]);
    }
}
