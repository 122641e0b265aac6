//! The memory objects and allocations that may still have bytes that nobody wrote.

use super::contents::Contents;
use super::registry::hash_of;
use crate::boundary::types::Handle;
use crate::panics::lock;
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

const BUCKETS: usize = 1 << 14;

/// How many fresh objects have a handle with each hash. It lets the busiest calls rule a value out without a lock.
static OBJECT_COUNTS: [AtomicU32; BUCKETS] = [const { AtomicU32::new(0) }; BUCKETS];
/// The fresh SVM and USM allocations, by address.
static ALLOCATIONS: Mutex<BTreeMap<usize, Fresh>> = Mutex::new(BTreeMap::new());
static ANY_ALLOCATIONS: AtomicBool = AtomicBool::new(false);

/// The part of a block of memory that an object or an allocation stands for.
#[derive(Clone)]
pub struct Fresh {
    pub contents: Arc<Contents>,
    pub range: Range<usize>,
    pub layout: Layout,
}

/// How the coordinates of a command lead to bytes.
#[derive(Clone, Copy, PartialEq)]
pub enum Layout {
    Bytes,
    /// A tightly packed image, with the bytes of a pixel, a row and a slice.
    Pixels([usize; 3]),
    /// An image over another object. It is written as a whole or not at all.
    Unknown,
}

impl Fresh {
    pub fn new(size: usize, layout: Layout) -> Self {
        Self { contents: Contents::new(size), range: 0..size, layout }
    }

    /// Where some of its own bytes lie in the block.
    pub fn locate(&self, part: Range<usize>) -> Range<usize> {
        let place = |offset: usize| self.range.start.saturating_add(offset).min(self.range.end);
        place(part.start)..place(part.end)
    }

    pub fn is_settled(&self) -> bool {
        self.contents.is_settled(&self.range)
    }
}

/// A memory object that [`may_be_object`] knows of, for as long as this lives.
pub struct FreshObject {
    handle: Handle,
    pub memory: Fresh,
    /// How many dispatches have been looked at because of it, and have only read it.
    pub reads: u32,
}

impl FreshObject {
    pub fn new(handle: Handle, memory: Fresh) -> Self {
        count_for(handle).fetch_add(1, SeqCst);
        Self { handle, memory, reads: 0 }
    }
}

impl Drop for FreshObject {
    fn drop(&mut self) {
        count_for(self.handle).fetch_sub(1, SeqCst);
    }
}

#[inline]
fn count_for(handle: Handle) -> &'static AtomicU32 {
    &OBJECT_COUNTS[hash_of(handle, BUCKETS)]
}

/// Whether a value may be the handle of a fresh object. It is seldom true of any other.
#[inline]
pub fn may_be_object(value: Handle) -> bool {
    count_for(value).load(SeqCst) != 0
}

#[inline]
pub fn any_allocations() -> bool {
    ANY_ALLOCATIONS.load(SeqCst)
}

pub fn add_allocation(address: usize, memory: Fresh) {
    let mut allocations = lock(&ALLOCATIONS);
    allocations.insert(address, memory);
    ANY_ALLOCATIONS.store(true, SeqCst);
}

pub fn remove_allocation(address: usize) {
    let mut allocations = lock(&ALLOCATIONS);
    allocations.remove(&address);
    ANY_ALLOCATIONS.store(!allocations.is_empty(), SeqCst);
}

/// The fresh allocation that a pointer leads into, or to the end of, and its address.
#[inline]
pub fn allocation_at(pointer: usize) -> Option<(usize, Fresh)> {
    if !any_allocations() {
        return None;
    }
    let allocations = lock(&ALLOCATIONS);
    let (&address, memory) = allocations.range(..=pointer).next_back()?;
    if pointer - address <= memory.range.end { Some((address, memory.clone())) } else { None }
}

pub fn allocation_addresses() -> Vec<usize> {
    lock(&ALLOCATIONS).keys().copied().collect()
}
