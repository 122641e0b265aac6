//! Only for `--max-group-size`: lowers every answer that would lead the application to larger work-groups.

use super::tracking::if_accepted;
use crate::boundary::device;
use crate::boundary::queue::Queue;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::error::Result;
use crate::recording::recorder;
use opencl_sys::*;

fn limit() -> usize {
    recorder::max_group_size().unwrap_or(usize::MAX)
}

/// The last three arguments of a query.
struct Answer {
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
}

impl Answer {
    /// Makes the application's query, and lets `edit` change the list of values that it gives.
    unsafe fn edited<T: Copy>(self, query: impl FnOnce(*mut usize) -> i32, edit: impl FnOnce(&mut [T])) -> i32 {
        let mut own_size = self.room;
        let size_out = if self.size_out.is_null() { &raw mut own_size } else { self.size_out };
        if_accepted(query(size_out), || {
            if !self.out.is_null() {
                edit_list(self.out.cast(), self.room.min(*size_out) / size_of::<T>(), edit);
            }
        })
    }
}

/// Changes a list of the application's, which need not be aligned.
unsafe fn edit_list<T: Copy>(list: *mut T, count: usize, edit: impl FnOnce(&mut [T])) {
    let mut values: Vec<T> = (0..count).map(|index| list.add(index).read_unaligned()).collect();
    edit(&mut values);
    for (index, value) in values.into_iter().enumerate() {
        list.add(index).write_unaligned(value);
    }
}

pub unsafe extern "C" fn clGetDeviceInfo(
    device: Handle,
    name: u32,
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
) -> i32 {
    let answer = Answer { room, out, size_out };
    let query = |size_out| next::clGetDeviceInfo(device, name, room, out, size_out);
    match name {
        CL_DEVICE_MAX_WORK_GROUP_SIZE
        | CL_DEVICE_MAX_WORK_GROUP_SIZES
        | CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE
        | CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD
        | CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD => answer.edited(query, lower_each),
        CL_DEVICE_MAX_NUM_SUB_GROUPS => answer.edited(query, |counts: &mut [u32]| {
            for count in counts {
                *count = sub_groups_that_fit(*count as usize, device::max_group_size(device)) as u32;
            }
        }),
        _ => query(size_out),
    }
}

pub unsafe extern "C" fn clGetKernelWorkGroupInfo(
    kernel: Handle,
    device: Handle,
    name: u32,
    room: usize,
    out: VoidPointer,
    size_out: *mut usize,
) -> i32 {
    let query = |size_out| next::clGetKernelWorkGroupInfo(kernel, device, name, room, out, size_out);
    if name != CL_KERNEL_WORK_GROUP_SIZE && name != CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE {
        return query(size_out);
    }
    Answer { room, out, size_out }.edited(query, lower_each)
}

/// The core function and its predecessor take the same.
macro_rules! sub_group_hooks {
    ($($function:ident)*) => {$(
        pub unsafe extern "C" fn $function(
            kernel: Handle,
            device: Handle,
            name: u32,
            input_size: usize,
            input: VoidPointer,
            room: usize,
            out: VoidPointer,
            size_out: *mut usize,
        ) -> i32 {
            let query = |size_out| next::$function(kernel, device, name, input_size, input, room, out, size_out);
            Answer { room, out, size_out }.edited(query, |values| lower_sub_group_info(kernel, device, name, values))
        }
    )*};
}
sub_group_hooks!(clGetKernelSubGroupInfo clGetKernelSubGroupInfoKHR);

fn lower_sub_group_info(kernel: Handle, device: Handle, name: u32, values: &mut [usize]) {
    match (name, &mut *values) {
        (CL_KERNEL_MAX_NUM_SUB_GROUPS, [count, ..]) => {
            *count = sub_groups_that_fit(*count, device::max_group_size_of(kernel, device));
        }
        // Zeros say that no group has so many sub-groups.
        (CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT, sizes) if items_in(sizes) > limit() => sizes.fill(0),
        _ => {}
    }
}

pub unsafe extern "C" fn clGetKernelSuggestedLocalWorkSize(
    queue: Handle,
    kernel: Handle,
    dimensions: u32,
    offset: *const usize,
    global: *const usize,
    local_out: *mut usize,
) -> i32 {
    let status = next::clGetKernelSuggestedLocalWorkSize(queue, kernel, dimensions, offset, global, local_out);
    if_accepted(status, || {
        let is_required = Queue::query(queue).is_ok_and(|queue| device::requires_a_group_size(kernel, queue.device));
        if !is_required && !local_out.is_null() {
            edit_list(local_out, dimensions as usize, |sizes| shrink(sizes, limit()));
        }
    })
}

fn lower_each(sizes: &mut [usize]) {
    for size in sizes {
        *size = limit().min(*size);
    }
}

/// Lowers a number of sub-groups as much as the largest group is lowered.
fn sub_groups_that_fit(count: usize, largest_group: Result<usize>) -> usize {
    match largest_group {
        Ok(largest) if largest > limit() && count > 0 => (count.saturating_mul(limit()) / largest).max(1),
        _ => count,
    }
}

fn items_in(group: &[usize]) -> usize {
    group.iter().copied().fold(1, usize::saturating_mul)
}

/// Makes a group fit the limit. Each side becomes a divisor of what it was, so it still divides the global size.
fn shrink(group: &mut [usize], limit: usize) {
    while items_in(group) > limit
        && let Some(longest) = group.iter_mut().max()
        && let Some(factor) = (2..=*longest).find(|factor| longest.is_multiple_of(*factor))
    {
        *longest /= factor;
    }
}

#[cfg(test)]
mod tests {
    use super::shrink;

    #[test]
    fn a_shrunk_group_divides_the_suggested_one() {
        let shrunk = [[64, 64], [1021, 1], [30, 35], [8, 8]].map(|mut group| {
            shrink(&mut group, 256);
            group
        });
        assert_eq!(shrunk, [[16, 16], [1, 1], [30, 7], [8, 8]]);
    }
}
