//! Memory that a kernel reaches by its address.

use super::types::Handle;
use clreplay_format::AllocationKind;
use std::sync::Mutex;

/// An SVM or USM allocation.
pub struct AddressedMemory {
    pub address: usize,
    pub size: usize,
    pub kind: AllocationKind,
    pub context: Handle,
    /// Its position in the order of allocation. Unlike the address, it is the same in every run.
    pub sequence: usize,
    /// Whether the application has freed it. A snapshot holds the lock, so that this cannot happen meanwhile.
    pub freed: Mutex<bool>,
}
