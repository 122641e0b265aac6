//! Each thread's memory of the dispatches that need no decision, which spares them the registry's lock.

use crate::boundary::types::Handle;
use crate::objects::kernels::KernelName;
use crate::objects::nd_range::NdRange;
use crate::objects::registry::stripe_of;
use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

const SLOT_COUNT: usize = 16;

/// The dispatches of one kernel object that will not be selected, at least until [`forget_all`].
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum PassedOver {
    All,
    /// Those with this range, whatever their offset.
    WithRange(NdRange),
    WithRangeAndOffset(NdRange),
}

#[derive(Clone, Copy)]
struct Slot {
    kernel: Handle,
    name: Option<&'static KernelName>,
    epoch: u64,
    dispatches: PassedOver,
}

const EMPTY_SLOT: Slot = Slot { kernel: 0, name: None, epoch: 0, dispatches: PassedOver::All };

/// Counts the calls to [`forget_all`]. Slots of an earlier epoch are void.
static EPOCH: AtomicU64 = AtomicU64::new(1);

thread_local! {
    static SLOTS: RefCell<[Slot; SLOT_COUNT]> = const { RefCell::new([EMPTY_SLOT; SLOT_COUNT]) };
}

/// Voids what every thread remembers, for when a handle may have a new meaning or a claim is given back.
pub fn forget_all() {
    EPOCH.fetch_add(1, Relaxed);
}

pub fn remember(kernel: Handle, name: &'static KernelName, dispatches: PassedOver) {
    let slot = Slot { kernel, name: Some(name), epoch: EPOCH.load(Relaxed), dispatches };
    SLOTS.with_borrow_mut(|slots| slots[slot_of(kernel)] = slot);
}

/// The name of a dispatch that this thread knows to be passed over. `range` is called only if that depends on it.
#[inline]
pub fn find(kernel: Handle, range: impl FnOnce() -> Option<NdRange>) -> Option<&'static KernelName> {
    SLOTS.with_borrow(|slots| {
        let slot = &slots[slot_of(kernel)];
        if slot.kernel != kernel || slot.epoch != EPOCH.load(Relaxed) {
            return None;
        }
        let is_passed_over = match &slot.dispatches {
            PassedOver::All => true,
            PassedOver::WithRange(seen) => range().is_some_and(|range| range.without_offset() == *seen),
            PassedOver::WithRangeAndOffset(seen) => range() == Some(*seen),
        };
        if is_passed_over { slot.name } else { None }
    })
}

#[inline]
fn slot_of(kernel: Handle) -> usize {
    stripe_of(kernel) % SLOT_COUNT
}
