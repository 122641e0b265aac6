//! The objects, memory and programs that an extension has put beyond what a capture can hold.

use super::build::Build;
use super::programs;
use super::registry::Registry;
use crate::boundary::types::Handle;
use crate::panics::lock;
use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, Weak};

/// What each such object is, in words that follow "argument 0 is".
static OBJECTS: Registry<String> = Registry::new();
/// Such memory, by its address.
static RANGES: Mutex<BTreeMap<usize, AddressRange>> = Mutex::new(BTreeMap::new());
/// Why the kernels of a build cannot be replayed. Building the program again gives it a new start.
static BUILDS: Mutex<Vec<(Weak<Build>, &'static str)>> = Mutex::new(Vec::new());

struct AddressRange {
    size: usize,
    /// What it is, in words that follow "a pointer to".
    what: &'static str,
    /// The buffer that it goes with.
    owner: Option<Handle>,
}

pub fn add_object(handle: Handle, what: String) {
    OBJECTS.insert(handle, what);
}

pub fn object(handle: Handle) -> Option<String> {
    OBJECTS.get(handle)
}

/// Forgets an object that has gone, or whose handle is another's.
pub fn remove_object(handle: Handle) {
    if OBJECTS.remove_if(handle, |_| true).is_some() {
        lock(&RANGES).retain(|_, range| range.owner != Some(handle));
    }
}

pub fn add_range(address: usize, size: usize, what: &'static str, owner: Option<Handle>) {
    lock(&RANGES).insert(address, AddressRange { size, what, owner });
}

pub fn remove_range(address: usize) {
    lock(&RANGES).remove(&address);
}

/// What a pointer leads into, if that is such memory.
pub fn memory_at(pointer: usize) -> Option<&'static str> {
    let ranges = lock(&RANGES);
    let (address, range) = ranges.range(..=pointer).next_back()?;
    if pointer - address < range.size { Some(range.what) } else { None }
}

pub fn add_program(program: Handle, cause: &'static str) {
    for build in programs::builds_of(program) {
        if !causes_for(&build).contains(&cause) {
            let mut builds = lock(&BUILDS);
            builds.retain(|(build, _)| build.strong_count() > 0);
            builds.push((Arc::downgrade(&build), cause));
        }
    }
}

pub fn causes_for(build: &Arc<Build>) -> Vec<&'static str> {
    let builds = lock(&BUILDS);
    builds.iter().filter(|(spoilt, _)| spoilt.as_ptr() == Arc::as_ptr(build)).map(|&(_, cause)| cause).collect()
}
