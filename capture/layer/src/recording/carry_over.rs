//! Spares the reading of a buffer that nothing can have touched since the last captured kernel's outputs were stored.
//!
//! Kernels write where they should not, and so do hosts, through pointers. So it takes all of this: the process has
//! used one queue only, in order; the two dispatches follow each other with no command between; and the host has never
//! had a pointer to the buffer.

use crate::boundary::device_memory::DeviceMemory;
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::objects::memory;
use crate::panics::lock;
use clreplay_format::parallel::PerProcess;
use clreplay_format::{Allocation, ChunkName};
use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::SeqCst};

const NO_QUEUE: Handle = 0;
const ANY_QUEUE: Handle = Handle::MAX;

/// The only queue that has had commands, or one of the two above.
static QUEUE: AtomicUsize = AtomicUsize::new(NO_QUEUE);
/// Whether the last command was a captured dispatch.
static IS_UNDISTURBED: AtomicBool = AtomicBool::new(false);
static STEPS: AtomicU64 = AtomicU64::new(0);
static LAST_OUTPUTS: PerProcess<Mutex<Vec<Stored>>> = PerProcess::new();

struct Stored {
    step: u64,
    buffer: PrivateRange,
    chunks: Vec<ChunkName>,
}

/// A buffer's generation, and some of its bytes.
type PrivateRange = (usize, Range<usize>);

/// Notes a command that is not captured. Nearly always, this only reads.
#[inline]
pub fn note_command(queue: Handle) {
    note_queue(queue);
    if IS_UNDISTURBED.load(SeqCst) {
        IS_UNDISTURBED.store(false, SeqCst);
    }
}

#[inline]
fn note_queue(queue: Handle) {
    let known = QUEUE.load(SeqCst);
    if known == queue || known == ANY_QUEUE {
        return;
    }
    if QUEUE.compare_exchange(NO_QUEUE, queue, SeqCst, SeqCst).is_err_and(|first| first != queue) {
        give_up();
    }
}

/// Carries nothing over from now on, since commands may run in an order that the layer does not know.
pub fn give_up() {
    QUEUE.store(ANY_QUEUE, SeqCst);
}

/// A captured dispatch's place in the sequence of commands.
#[derive(Clone, Copy)]
pub struct Step {
    number: u64,
    follows_directly: bool,
}

impl Step {
    /// Call it with the queue locked.
    pub fn enter(queue: &Queue) -> Self {
        note_queue(queue.handle);
        if !queue.in_order {
            give_up();
        }
        Self { number: STEPS.fetch_add(1, SeqCst), follows_directly: IS_UNDISTURBED.swap(true, SeqCst) }
    }

    /// What some memory is known to hold. Call it when all that the dispatch waits for has ended.
    pub fn known_input(self, memory: &DeviceMemory) -> Option<Vec<ChunkName>> {
        if !self.follows_directly || QUEUE.load(SeqCst) == ANY_QUEUE {
            return None;
        }
        let buffer = private_range(memory)?;
        let outputs = lock(LAST_OUTPUTS.get());
        let stored = outputs.iter().find(|stored| stored.step + 1 == self.number && stored.buffer == buffer)?;
        Some(stored.chunks.clone())
    }

    pub fn keep_outputs(self, memory: &[DeviceMemory], allocations: &[Allocation]) {
        let mut outputs = Vec::new();
        for (memory, allocation) in memory.iter().zip(allocations) {
            if let (Some(buffer), Some(after)) = (private_range(memory), &allocation.after) {
                outputs.push(Stored { step: self.number, buffer, chunks: after.chunks().into() });
            }
        }
        *lock(LAST_OUTPUTS.get()) = outputs;
    }
}

fn private_range(memory: &DeviceMemory) -> Option<PrivateRange> {
    let DeviceMemory::Buffer { object, range, .. } = memory else { return None };
    Some((memory::generation_if_private(object.handle())?, range.clone()))
}
