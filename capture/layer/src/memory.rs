//! Buffers, images, samplers, and SVM and USM allocations.

use crate::boundary::Handle;
use crate::registry::{Registry, lock};
use clreplay_format::{AllocationKind, Sampler};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// Only says which handles are live. The driver is asked for the rest when a dispatch is captured.
pub static OBJECTS: Registry<MemoryObject> = Registry::new();
/// Never removed: a driver may keep a sampler alive for a kernel, and does not say when it goes.
pub static SAMPLERS: Registry<Option<Sampler>> = Registry::new();
static ADDRESSED: Mutex<BTreeMap<usize, Arc<Addressed>>> = Mutex::new(BTreeMap::new());
static CREATED: AtomicUsize = AtomicUsize::new(0);

#[derive(Clone, Copy)]
pub struct MemoryObject {
    /// Tells this object from a later one with its handle, as the notice of its end may come late.
    pub generation: usize,
    /// The layer added `CL_MEM_COPY_HOST_PTR` to fill it with zeros, and hides that from queries.
    pub hides_copy_flag: bool,
}

pub fn created(handle: Handle, hides_copy_flag: bool) -> MemoryObject {
    let object = MemoryObject { generation: CREATED.fetch_add(1, Relaxed), hides_copy_flag };
    OBJECTS.insert(handle, object);
    object
}

pub fn hides_copy_flag(handle: Handle) -> bool {
    OBJECTS.get(handle).is_some_and(|object| object.hides_copy_flag)
}

/// An SVM or USM allocation.
pub struct Addressed {
    pub address: usize,
    pub size: usize,
    pub kind: AllocationKind,
    pub context: Handle,
    /// The order of allocation. Unlike the address, it is the same in every run.
    pub sequence: usize,
    /// Locked while a snapshot reads it, so that the application cannot free it meanwhile.
    pub freed: Mutex<bool>,
}

pub fn allocated(context: Handle, address: usize, size: usize, kind: AllocationKind) {
    let (sequence, freed) = (CREATED.fetch_add(1, Relaxed), Mutex::new(false));
    lock(&ADDRESSED).insert(address, Arc::new(Addressed { address, size, kind, context, sequence, freed }));
}

/// For a free that the queue orders behind earlier dispatches.
pub fn forget(address: usize) -> Option<Arc<Addressed>> {
    lock(&ADDRESSED).remove(&address)
}

pub fn freeing(address: usize) {
    forget(address).inspect(|allocation| *lock(&allocation.freed) = true);
}

/// The allocation that a pointer leads into, or to the end of.
pub fn containing(pointer: usize) -> Option<Arc<Addressed>> {
    let all = lock(&ADDRESSED);
    all.range(..=pointer)
        .next_back()
        .map(|(_, found)| found)
        .filter(|found| pointer - found.address <= found.size)
        .cloned()
}

pub fn all_in(context: Handle, kind: AllocationKind) -> Vec<Arc<Addressed>> {
    lock(&ADDRESSED).values().filter(|found| (found.context, found.kind) == (context, kind)).cloned().collect()
}
