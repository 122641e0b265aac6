//! The enqueues that map memory.

use super::commands::{EventArgs, described};
use super::writes::{addressed, pixels, writing_command};
use crate::boundary::memory_info::MemoryInfo;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::memory;
use crate::objects::writes::Write;
use crate::panics::catch_panic;
use crate::recording::carry_over;
use crate::recording::checking::commands::{self, Command};
use opencl_sys::{CL_MAP_FAILURE, CL_MAP_READ, CL_SUCCESS};
use std::ptr::null_mut;

/// What the application asks to map.
struct Map {
    name: &'static str,
    queue: Handle,
    part: Write,
    flags: u64,
    blocking: u32,
    events: EventArgs,
}

impl Map {
    fn target(&self) -> Write {
        if self.flags == CL_MAP_READ { Write::Nothing } else { self.part }
    }

    unsafe fn enqueue(&self, call: impl FnOnce() -> i32) -> i32 {
        let source = if self.flags == CL_MAP_READ { self.part } else { Write::Nothing };
        let command = || Command::map(self.name, source, self.target(), self.blocking);
        described(self.queue, self.events, command, || writing_command(self.queue, self.target(), call))
    }

    /// Makes a call that returns the address, or NULL if it fails.
    unsafe fn of_object(&self, object: Handle, call: impl FnOnce() -> VoidPointer) -> VoidPointer {
        let mut address = null_mut();
        self.enqueue(|| {
            address = call();
            if address.is_null() { CL_MAP_FAILURE } else { CL_SUCCESS }
        });
        if !address.is_null() {
            catch_panic(|| note_pointer_into(object));
        }
        catch_panic(|| commands::mapped(object, address as usize, self.target()));
        address
    }
}

/// On a CPU, the pointer of a map leads to the buffer itself, and still works after the unmap.
fn note_pointer_into(object: Handle) {
    match MemoryInfo::query(object) {
        Ok(info) => memory::set_private(info.outermost().0.handle, false),
        Err(_) => carry_over::give_up(),
    }
}

pub unsafe extern "C" fn clEnqueueMapBuffer(
    queue: Handle,
    buffer: Handle,
    blocking: u32,
    flags: u64,
    offset: usize,
    size: usize,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
    status: *mut i32,
) -> VoidPointer {
    let events = EventArgs { wait_count, wait_list, event };
    let part = Write::bytes(buffer, offset, size);
    Map { name: "clEnqueueMapBuffer", queue, part, flags, blocking, events }.of_object(buffer, || {
        next::clEnqueueMapBuffer(queue, buffer, blocking, flags, offset, size, wait_count, wait_list, event, status)
    })
}

pub unsafe extern "C" fn clEnqueueMapImage(
    queue: Handle,
    image: Handle,
    blocking: u32,
    flags: u64,
    origin: *const usize,
    region: *const usize,
    row: *mut usize,
    slice: *mut usize,
    count: u32,
    list: *const Handle,
    event: *mut Handle,
    status: *mut i32,
) -> VoidPointer {
    let events = EventArgs { wait_count: count, wait_list: list, event };
    let part = pixels(image, origin, region);
    Map { name: "clEnqueueMapImage", queue, part, flags, blocking, events }.of_object(image, || {
        next::clEnqueueMapImage(queue, image, blocking, flags, origin, region, row, slice, count, list, event, status)
    })
}

pub unsafe extern "C" fn clEnqueueSVMMap(
    queue: Handle,
    blocking: u32,
    flags: u64,
    address: VoidPointer,
    size: usize,
    wait_count: u32,
    wait_list: *const Handle,
    event: *mut Handle,
) -> i32 {
    let events = EventArgs { wait_count, wait_list, event };
    let map = Map { name: "clEnqueueSVMMap", queue, part: addressed(address, size), flags, blocking, events };
    catch_panic(|| commands::mapped(0, address as usize, map.target()));
    map.enqueue(|| next::clEnqueueSVMMap(queue, blocking, flags, address, size, wait_count, wait_list, event))
}
