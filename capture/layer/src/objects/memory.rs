//! Buffers, images, samplers, and SVM and USM allocations.

use super::fresh::{self, Fresh, FreshObject};
use super::registry::Registry;
use super::unmodelled;
use crate::boundary::addressed::AddressedMemory;
use crate::boundary::types::Handle;
use crate::panics::lock;
use clreplay_format::{AllocationKind, Sampler};
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

/// The memory objects that are live. The driver is asked for the rest when a dispatch is captured.
pub static MEMORY_OBJECTS: Registry<KnownMemory> = Registry::new();
/// Every sampler so far. A driver may keep one alive for a kernel, and does not say when it goes.
pub static SAMPLERS: Registry<SamplerRecord> = Registry::new();
/// The live SVM and USM allocations, by address.
static ADDRESSED: Mutex<BTreeMap<usize, Arc<AddressedMemory>>> = Mutex::new(BTreeMap::new());
/// Counts memory objects and allocations.
static CREATED: AtomicUsize = AtomicUsize::new(0);

pub struct KnownMemory {
    /// Tells this object from a later one with its handle, as the notice of its end may come late.
    pub generation: usize,
    /// Whether the layer added `CL_MEM_COPY_HOST_PTR` to fill it with zeros, and hides that from queries.
    pub hides_copy_flag: bool,
    /// Whether it is a buffer whose memory only commands can reach.
    pub is_private: bool,
    /// Its memory, while that may have bytes that nobody wrote.
    pub fresh: Option<FreshObject>,
}

#[derive(Clone, Copy)]
pub enum SamplerRecord {
    Standard(Sampler),
    /// It has properties that only a vendor defines.
    Vendor,
}

/// Notes a new object, and returns its generation.
pub fn created(handle: Handle, hides_copy_flag: bool) -> usize {
    unmodelled::remove_object(handle);
    let generation = CREATED.fetch_add(1, Relaxed);
    MEMORY_OBJECTS.insert(handle, KnownMemory { generation, hides_copy_flag, is_private: false, fresh: None });
    generation
}

pub fn set_private(handle: Handle, is_private: bool) {
    MEMORY_OBJECTS.with(handle, |object| object.is_private = is_private);
}

pub fn generation_if_private(handle: Handle) -> Option<usize> {
    MEMORY_OBJECTS.with(handle, |object| if object.is_private { Some(object.generation) } else { None })?
}

pub fn set_fresh(handle: Handle, memory: Fresh) {
    MEMORY_OBJECTS.with(handle, |object| object.fresh = Some(FreshObject::new(handle, memory)));
}

/// An object's memory, if that may have bytes that nobody wrote.
pub fn fresh(handle: Handle) -> Option<Fresh> {
    if !fresh::may_be_object(handle) {
        return None;
    }
    MEMORY_OBJECTS.with(handle, |object| Some(object.fresh.as_ref()?.memory.clone()))?
}

/// Stops following the writes to an object once they no longer matter, so that they cost nothing.
pub fn forget_if_settled(handle: Handle) {
    MEMORY_OBJECTS.with(handle, |object| object.fresh.take_if(|fresh| fresh.memory.is_settled()));
}

pub fn hides_copy_flag(handle: Handle) -> bool {
    MEMORY_OBJECTS.with(handle, |object| object.hides_copy_flag).unwrap_or(false)
}

pub fn allocated(context: Handle, address: usize, size: usize, kind: AllocationKind) {
    fresh::remove_allocation(address);
    let sequence = CREATED.fetch_add(1, Relaxed);
    let allocation = AddressedMemory { address, size, kind, context, sequence, freed: Mutex::new(false) };
    lock(&ADDRESSED).insert(address, Arc::new(allocation));
}

/// Takes back an allocation that was forgotten for a free that did not happen. It keeps its place in the order.
pub fn restore(allocation: Arc<AddressedMemory>) {
    lock(&ADDRESSED).insert(allocation.address, allocation);
}

/// Forgets an allocation, but leaves it readable: a free in a queue comes after the dispatches before it.
pub fn forget(address: usize) -> Option<Arc<AddressedMemory>> {
    fresh::remove_allocation(address);
    unmodelled::remove_range(address);
    lock(&ADDRESSED).remove(&address)
}

/// Forgets an allocation, and waits for any snapshot that is reading it.
pub fn freeing(address: usize) {
    if let Some(allocation) = forget(address) {
        *lock(&allocation.freed) = true;
    }
}

/// The allocation that a pointer leads into, or to the end of.
pub fn containing(pointer: usize) -> Option<Arc<AddressedMemory>> {
    let allocations = lock(&ADDRESSED);
    let (address, allocation) = allocations.range(..=pointer).next_back()?;
    if pointer - address <= allocation.size { Some(Arc::clone(allocation)) } else { None }
}

pub fn all_in(context: Handle, kind: AllocationKind) -> Vec<Arc<AddressedMemory>> {
    let allocations = lock(&ADDRESSED);
    allocations.values().filter(|found| found.context == context && found.kind == kind).cloned().collect()
}
