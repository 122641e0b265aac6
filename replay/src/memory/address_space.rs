//! The device allocations that stand for the application's SVM and USM.

use crate::error::Result;
use crate::opencl::{AddressedMemory, OpenDevice};
use clreplay_format::Allocation;
use std::rc::Rc;

/// The SVM and USM of a replay. It is shared with the earlier dispatches, which may have stored pointers to it in
/// program-scope variables.
#[derive(Default)]
pub(crate) struct AddressSpace {
    stand_ins: Vec<StandIn>,
}

struct StandIn {
    captured_address: Option<u64>,
    size: usize,
    memory: Rc<AddressedMemory>,
}

impl AddressSpace {
    /// The `size` bytes that stand for an allocation. Without a captured address, they are always new.
    pub(super) fn get_or_allocate(
        &mut self,
        device: &Rc<OpenDevice>,
        allocation: &Allocation,
        size: usize,
    ) -> Result<Rc<AddressedMemory>> {
        let captured_address = allocation.address;
        let is_same = |known: &&StandIn| known.captured_address == captured_address && known.size == size;
        if captured_address.is_some()
            && let Some(known) = self.stand_ins.iter().find(is_same)
        {
            return Ok(Rc::clone(&known.memory));
        }

        let memory = Rc::new(AddressedMemory::new(device, allocation.kind, size)?);
        self.stand_ins.push(StandIn { captured_address, size, memory: Rc::clone(&memory) });
        Ok(memory)
    }
}
