//! The fresh memory that a dispatch may write.

use super::contents::Watch;
use super::exec_info::words_of;
use super::fresh;
use super::kernels::{KernelRecord, RawArg};
use super::memory::{self, MEMORY_OBJECTS};
use super::writes::Write;
use crate::boundary::access;
use crate::boundary::types::Handle;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

/// How many dispatches may only read a fresh object before it counts as written. Each of them takes the slow way.
const MOST_READS: u32 = 256;

/// What one dispatch can reach of the fresh memory.
pub struct KernelWrites {
    kernel: Handle,
    /// The arguments that may be fresh objects, each with its index.
    objects: Vec<(usize, Handle)>,
    others: Vec<Write>,
    noted: AtomicBool,
}

/// Whether a kernel with this argument may reach fresh memory.
#[inline]
pub fn may_reach_fresh_memory(value: &[u8]) -> bool {
    let is_object = value.try_into().is_ok_and(|bytes| fresh::may_be_object(Handle::from_ne_bytes(bytes)));
    is_object || (fresh::any_allocations() && words_of(value).any(|word| fresh::allocation_at(word).is_some()))
}

impl KernelWrites {
    /// The writes of a kernel as it is now. Mostly there are none, and then this neither locks nor allocates.
    pub fn of(kernel: &KernelRecord) -> Option<Self> {
        let mut writes =
            Self { kernel: kernel.handle, objects: Vec::new(), others: Vec::new(), noted: AtomicBool::new(false) };
        for (index, arg) in kernel.args.iter().enumerate() {
            if let Some(handle) = arg.as_handle()
                && fresh::may_be_object(handle)
            {
                writes.objects.push((index, handle));
            }
        }

        if !kernel.indirect_access.unmodelled.is_empty() {
            writes.others.push(Write::Anything);
        } else if fresh::any_allocations() {
            writes.others.extend(pointers_of(kernel).into_iter().map(Write::Allocation));
        }
        if writes.objects.is_empty() && writes.others.is_empty() { None } else { Some(writes) }
    }

    /// Notes the writes for all but the dispatch that holds `own`, unless that is done. This may call the driver.
    pub fn note(&self, queue: Handle, own: &[Watch]) {
        if self.noted.swap(true, Relaxed) {
            return;
        }

        for &(index, object) in &self.objects {
            let Some(memory) = memory::fresh(object) else { continue };
            // CL_MEM_READ_ONLY proves nothing: drivers let kernels write there, and hashcat clears its buffers so.
            let only_reads = || access::is_read_only(queue, self.kernel, index);
            if memory.is_settled() || !only_reads() || count_read(object) > MOST_READS {
                Write::Object(object).note_for_others(Some(queue), own);
            }
        }
        for write in &self.others {
            write.note_for_others(Some(queue), own);
        }
    }
}

fn count_read(object: Handle) -> u32 {
    let reads = MEMORY_OBJECTS.with(object, |known| {
        let fresh = known.fresh.as_mut()?;
        fresh.reads = fresh.reads.saturating_add(1);
        Some(fresh.reads)
    });
    reads.flatten().unwrap_or(0)
}

/// Every pointer that a kernel may follow.
fn pointers_of(kernel: &KernelRecord) -> Vec<usize> {
    let access = &kernel.indirect_access;
    if access.all_device_usm || access.system_memory {
        return fresh::allocation_addresses();
    }

    let mut pointers = [access.svm_pointers.as_slice(), &access.usm_pointers].concat();
    for arg in &kernel.args {
        match arg {
            RawArg::Pointer(pointer) => pointers.push(*pointer),
            RawArg::Bytes(bytes) => pointers.extend(words_of(bytes)),
            _ => {}
        }
    }
    pointers
}
