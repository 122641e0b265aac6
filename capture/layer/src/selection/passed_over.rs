//! Each thread's memory of the dispatches that need no decision, which spares them the registry's lock.

use crate::boundary::types::Handle;
use crate::objects::nd_range::NdRange;
use crate::objects::registry::stripe_of;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOT_COUNT: usize = 16;

/// The dispatches of one kernel object that will never be selected.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PassedOver {
    All,
    /// Those with this range, whatever their offset.
    WithRange(NdRange),
}

#[derive(Clone, Copy)]
struct Slot {
    kernel: Handle,
    epoch: u64,
    dispatches: PassedOver,
}

const EMPTY_SLOT: Slot = Slot { kernel: 0, epoch: 0, dispatches: PassedOver::All };

/// Counts the calls to [`forget_all`]. Slots of an earlier epoch are void.
static EPOCH: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static SLOTS: RefCell<[Slot; SLOT_COUNT]> = const { RefCell::new([EMPTY_SLOT; SLOT_COUNT]) };
}

/// Voids what every thread remembers, for when a handle may have a new meaning or a claim is given back.
pub fn forget_all() {
    EPOCH.fetch_add(1, Relaxed);
}

pub fn remember(kernel: Handle, dispatches: PassedOver) {
    SLOTS.with_borrow_mut(|slots| slots[slot_of(kernel)] = Slot { kernel, epoch: EPOCH.load(Relaxed), dispatches });
}

/// Whether this thread knows that a dispatch is passed over. `range` is called only if the answer depends on it.
#[inline]
pub fn contains(kernel: Handle, range: impl FnOnce() -> Option<NdRange>) -> bool {
    SLOTS.with_borrow(|slots| {
        let slot = &slots[slot_of(kernel)];
        if slot.kernel != kernel || slot.epoch != EPOCH.load(Relaxed) {
            return false;
        }
        match &slot.dispatches {
            PassedOver::All => true,
            PassedOver::WithRange(seen) => range().is_some_and(|range| range.without_offset() == *seen),
        }
    })
}

#[inline]
fn slot_of(kernel: Handle) -> usize {
    stripe_of(kernel) % SLOT_COUNT
}
