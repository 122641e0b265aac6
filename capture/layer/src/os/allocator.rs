//! The layer's allocator: the system's, with a reserve for when that has nothing left.
//!
//! Rust aborts if an allocation fails. The layer's large ones are made so that they may fail, and the reserve serves
//! the small ones that it needs to give up and to say so.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::UnsafeCell;
use std::ptr::null_mut;
use std::sync::atomic::{AtomicU64, Ordering::SeqCst};

const RESERVE_SIZE: usize = 2 << 20;
const LARGEST_FROM_RESERVE: usize = RESERVE_SIZE / 8;
const ALIGNMENT: usize = 128;
/// One block in [`Reserve::state`].
const BLOCK: u64 = 1 << 32;

#[global_allocator]
static ALLOCATOR: WithReserve = WithReserve;
static RESERVE: Reserve = Reserve::new();

/// Whether the system has refused memory that the layer still needs.
pub fn lives_on_its_reserve() -> bool {
    RESERVE.state.load(SeqCst) != 0
}

/// Memory that is handed out from front to back, and starts over when all of it has been given back.
#[repr(C, align(128))]
struct Reserve {
    bytes: UnsafeCell<[u8; RESERVE_SIZE]>,
    /// The blocks in use times [`BLOCK`], plus the bytes that have been handed out.
    state: AtomicU64,
}

// SAFETY: `state` gives each byte to one owner at a time.
unsafe impl Sync for Reserve {}

impl Reserve {
    const fn new() -> Self {
        Self { bytes: UnsafeCell::new([0; RESERVE_SIZE]), state: AtomicU64::new(0) }
    }

    fn start(&self) -> *mut u8 {
        self.bytes.get().cast()
    }

    fn take(&self, layout: Layout) -> *mut u8 {
        if layout.size() > LARGEST_FROM_RESERVE || layout.align() > ALIGNMENT {
            return null_mut();
        }

        let offset = |state: u64| ((state % BLOCK) as usize).next_multiple_of(layout.align());
        let taken = self.state.fetch_update(SeqCst, SeqCst, |state| {
            let end = offset(state) + layout.size();
            let blocks = state / BLOCK + 1;
            if end <= RESERVE_SIZE { Some(blocks * BLOCK + end as u64) } else { None }
        });
        taken.map_or(null_mut(), |before| self.start().wrapping_add(offset(before)))
    }

    fn holds(&self, block: *mut u8) -> bool {
        block.addr().wrapping_sub(self.start().addr()) < RESERVE_SIZE
    }

    fn give_back(&self) {
        let _ = self.state.fetch_update(SeqCst, SeqCst, |state| {
            let is_last = state / BLOCK == 1;
            Some(if is_last { 0 } else { state - BLOCK })
        });
    }
}

struct WithReserve;

// SAFETY: each block comes from the system or from the reserve, and goes back to where it came from. In the bodies,
// the caller's promises are those that the system's allocator asks for.
#[allow(unsafe_op_in_unsafe_fn)]
unsafe impl GlobalAlloc for WithReserve {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        let block = System.alloc(layout);
        if block.is_null() { RESERVE.take(layout) } else { block }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        let block = System.alloc_zeroed(layout);
        if !block.is_null() {
            return block;
        }

        let block = RESERVE.take(layout);
        if !block.is_null() {
            block.write_bytes(0, layout.size());
        }
        block
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_size: usize) -> *mut u8 {
        if !RESERVE.holds(block) {
            let resized = System.realloc(block, layout, new_size);
            if !resized.is_null() {
                return resized;
            }
        }

        let moved = self.alloc(Layout::from_size_align_unchecked(new_size, layout.align()));
        if !moved.is_null() {
            moved.copy_from_nonoverlapping(block, layout.size().min(new_size));
            self.dealloc(block, layout);
        }
        moved
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        if RESERVE.holds(block) { RESERVE.give_back() } else { System.dealloc(block, layout) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_reserve_starts_over_only_when_all_of_it_is_back() {
        static RESERVE: Reserve = Reserve::new();
        let large = Layout::from_size_align(LARGEST_FROM_RESERVE, 8).unwrap();
        let first = RESERVE.take(Layout::new::<u8>());
        for index in 0..7 {
            assert_eq!(RESERVE.take(large), first.wrapping_add(8 + index * LARGEST_FROM_RESERVE));
        }

        for _ in 0..8 {
            assert!(RESERVE.take(large).is_null());
            RESERVE.give_back();
        }
        assert_eq!(RESERVE.take(large), first);
    }
}
