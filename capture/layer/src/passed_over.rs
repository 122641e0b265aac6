//! Each thread's memory of the dispatches that need no decision, which spares them the registry's lock.

use crate::boundary::Handle;
use crate::kernels::Sizes;
use crate::registry::shard_of;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOTS: usize = 16;

#[derive(Clone, Copy)]
pub enum Scope {
    AnySizes,
    /// Whatever the offset.
    Only(Sizes),
}

/// Entries of an earlier epoch are void.
static EPOCH: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static KNOWN: RefCell<[(Handle, u64, Scope); SLOTS]> = const { RefCell::new([(0, 0, Scope::AnySizes); SLOTS]) };
}

/// For when a handle may have a new meaning, or a selection is given back.
pub fn forget_all() {
    EPOCH.fetch_add(1, Relaxed);
}

pub fn remember(kernel: Handle, scope: Scope) {
    KNOWN.with_borrow_mut(|known| known[shard_of(kernel) % SLOTS] = (kernel, EPOCH.load(Relaxed), scope));
}

#[inline]
pub fn contains(kernel: Handle, sizes: impl FnOnce() -> Option<Sizes>) -> bool {
    KNOWN.with_borrow(|known| match &known[shard_of(kernel) % SLOTS] {
        (handle, epoch, _) if *handle != kernel || *epoch != EPOCH.load(Relaxed) => false,
        (.., Scope::AnySizes) => true,
        (.., Scope::Only(seen)) => sizes().is_some_and(|sizes| sizes.without_offset() == *seen),
    })
}
