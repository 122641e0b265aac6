//! Finds the memory that a kernel can reach although it is no argument.

use super::footprint::Footprint;
use crate::boundary::types::Handle;
use crate::objects::exec_info::{IndirectAccess, words_of};
use crate::objects::{memory, unmodelled};
use clreplay_format::{AllocationKind, Binding, Launch};

/// Adds that memory to the footprint. If some cannot be recorded, this says why.
pub fn add_indirect_memory(
    footprint: &mut Footprint,
    access: &IndirectAccess,
    context: Handle,
    launch: &Launch,
) -> Vec<String> {
    let mut causes: Vec<String> = access.unmodelled.values().cloned().collect();
    let mut reaches_system_memory = access.system_memory;
    for &pointer in access.svm_pointers.iter().chain(&access.usm_pointers).filter(|&&pointer| pointer != 0) {
        if let Some(what) = unmodelled::memory_at(pointer) {
            causes.push(format!("it follows pointers to {what}"));
        } else if let Some(allocation) = memory::containing(pointer) {
            footprint.add_addressed(allocation).indirect = true;
        } else {
            reaches_system_memory = true;
        }
    }

    if access.all_host_usm {
        add_all_of_kind(footprint, context, AllocationKind::UsmHost);
    }
    if access.all_device_usm {
        add_all_of_kind(footprint, context, AllocationKind::UsmDevice);
    }
    if access.all_shared_usm {
        add_all_of_kind(footprint, context, AllocationKind::UsmShared);
    }

    // CPU devices follow the pointers in a by-value struct whether they were declared or not.
    for arg in &launch.args {
        if arg.may_hold_pointers()
            && let Binding::Value(bytes) = &arg.binding
        {
            add_pointed_to(footprint, context, bytes);
        }
    }

    if reaches_system_memory {
        causes.push("it may follow system-wide SVM pointers to any memory of the application".into());
    }
    causes.dedup();
    causes
}

fn add_all_of_kind(footprint: &mut Footprint, context: Handle, kind: AllocationKind) {
    for allocation in memory::all_in(context, kind) {
        footprint.add_addressed(allocation).indirect = true;
    }
}

/// Adds each allocation that a word of a value points into.
fn add_pointed_to(footprint: &mut Footprint, context: Handle, value: &[u8]) {
    for word in words_of(value) {
        if let Some(allocation) = memory::containing(word)
            && allocation.context == context
        {
            footprint.add_addressed(allocation);
        }
    }
}
