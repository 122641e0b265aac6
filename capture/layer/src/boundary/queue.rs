//! The application's command queues.

use super::device;
use super::event::OwnedEvent;
use super::owned::Owned;
use super::pointers::list_pointer;
use super::query::{query, value};
use super::table::next;
use super::types::Handle;
use crate::error::{LayerError, Result, check};
use opencl_sys::*;

const LONGEST_LINEAGE: usize = 8;

/// What the driver says about one of the application's queues.
#[derive(Clone)]
pub struct Queue {
    pub handle: Handle,
    pub context: Handle,
    pub device: Handle,
    pub in_order: bool,
}

impl Queue {
    pub fn query(handle: Handle) -> Result<Self> {
        let properties: u64 = value(query!(clGetCommandQueueInfo(handle, CL_QUEUE_PROPERTIES)))?;
        Ok(Self {
            handle,
            context: value(query!(clGetCommandQueueInfo(handle, CL_QUEUE_CONTEXT)))?,
            device: value(query!(clGetCommandQueueInfo(handle, CL_QUEUE_DEVICE)))?,
            in_order: properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE == 0,
        })
    }

    /// Enqueues a command that does nothing, and waits for `wait_list` and for whatever the queue orders before it.
    pub fn marker(&self, wait_list: &[Handle]) -> Result<OwnedEvent> {
        if !device::has_opencl_1_2(self.device) {
            return Err(LayerError::DriverTooOld);
        }

        let queue = self.handle;
        let count = wait_list.len() as u32;
        let events = list_pointer(wait_list);
        let mut marker = 0;
        let status = if self.in_order {
            // SAFETY: a live queue and a list of that length.
            unsafe { next::clEnqueueMarkerWithWaitList(queue, count, events, &mut marker) }
        } else {
            // PoCL's markers wait for all earlier commands, whatever their list says. A tiny fill does not.
            let mut zero = 0u32;
            let size = size_of_val(&zero);
            let pattern = (&raw mut zero).cast();
            let word = Owned::create_buffer(self.context, CL_MEM_READ_WRITE, size)?;
            // SAFETY: as above. The pattern is copied, and the buffer lives until its commands have run.
            unsafe {
                next::clEnqueueFillBuffer(queue, word.handle(), pattern, size, 0, size, count, events, &mut marker)
            }
        };

        check(status, "enqueuing a marker")?;
        Ok(OwnedEvent::adopt(marker))
    }

    pub fn flush(&self) {
        // SAFETY: a live queue.
        unsafe { next::clFlush(self.handle) };
    }

    /// Whether the driver is Oclgrind, which runs commands on whichever thread waits for them, and breaks if two do.
    pub fn allows_only_one_waiter(&self) -> bool {
        device::text(self.device, CL_DEVICE_NAME).starts_with("Oclgrind")
    }

    /// The queue's device, and then those that it is a part of. A program may have been built for any of them.
    pub fn lineage(&self) -> Vec<Handle> {
        std::iter::successors(Some(self.device), |&child| device::parent(child)).take(LONGEST_LINEAGE).collect()
    }
}
