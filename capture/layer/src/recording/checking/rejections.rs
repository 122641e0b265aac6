//! Tells the launcher of a launch that the driver has refused, and why.

use super::error_names::error_name;
use crate::boundary::limits::LaunchLimits;
use crate::boundary::queue::Queue;
use crate::boundary::types::Handle;
use crate::objects::kernels::{KERNELS, KernelRecord, RawArg};
use crate::objects::nd_range::NdRange;
use crate::os::allocator;
use crate::panics::lock;
use crate::recording::recorder::with_recorder;
use clreplay_format::WorkSizes;
use clreplay_protocol::{Observation, Rejection, TimedSizes};
use opencl_sys::*;
use std::collections::BTreeMap;
use std::sync::Mutex;

/// How often each kernel's name has had each error.
static COUNTS: Mutex<BTreeMap<(Option<&'static str>, i32), u64>> = Mutex::new(BTreeMap::new());

#[cold]
pub fn report(queue: Handle, kernel: Handle, range: Option<NdRange>, status: i32) {
    with_recorder(|recorder| {
        let kernel = KERNELS.with(kernel, |record| record.frozen());
        let name = kernel.as_ref().map(|kernel| kernel.name);
        let is_wanted = name.is_none_or(|name| name.wanted);
        let name = name.map(|name| name.text.as_str());
        if !is_wanted || count(name, status) > Rejection::MOST_TOLD {
            return;
        }

        let work = range.map(|range| range.work_sizes());
        recorder.observe(Observation::Rejected(Rejection {
            moment: recorder.now(),
            kernel: name.map(String::from),
            error: error_name(status),
            work: work.map(|WorkSizes { global, local, offset }| TimedSizes { global, local, offset }),
            reason: kernel.and_then(|kernel| reason(queue, &kernel, range?, status)),
        }));
    });
}

fn count(kernel: Option<&'static str>, status: i32) -> u64 {
    let mut counts = lock(&COUNTS);
    let count = *counts.entry((kernel, status)).and_modify(|count| *count += 1).or_insert(1);
    // A block of the reserve that stayed in use would refuse every later capture.
    if allocator::lives_on_its_reserve() {
        counts.clear();
    }
    count
}

fn reason(queue: Handle, kernel: &KernelRecord, range: NdRange, status: i32) -> Option<String> {
    let limits = || Some(LaunchLimits::query(kernel.handle, Queue::query(queue).ok()?.device));
    match status {
        CL_INVALID_KERNEL_ARGS => {
            let unset = kernel.args.iter().position(|arg| matches!(arg, RawArg::Unset))?;
            Some(format!("argument {unset} is not set"))
        }
        CL_INVALID_GLOBAL_WORK_SIZE if range.is_empty() => Some("it has no work-items".into()),
        CL_INVALID_WORK_GROUP_SIZE | CL_INVALID_WORK_ITEM_SIZE => bad_group(range, &limits()?),
        CL_OUT_OF_RESOURCES => {
            let limits = limits()?;
            too_much_local_memory(&limits).or_else(|| bad_group(range, &limits))
        }
        _ => None,
    }
}

fn too_much_local_memory(limits: &LaunchLimits) -> Option<String> {
    let (used, limit) = limits.local_memory_used.zip(limits.local_memory).filter(|(used, limit)| used > limit)?;
    Some(format!("it needs {used} bytes of local memory, and the device has {limit}"))
}

fn bad_group(range: NdRange, limits: &LaunchLimits) -> Option<String> {
    let axes = range.dimensions;
    if let Some(required) = limits.required_group
        && range.local.is_none_or(|local| local[..axes] != required[..axes])
    {
        let required = WorkSizes::list(&required.map(|size| size as u64));
        return Some(format!("the kernel requires groups of {required}"));
    }

    let local = &range.local?[..axes];
    let items = local.iter().copied().fold(1, usize::saturating_mul);
    for (limit, whose) in [(limits.group_size, "the device allows"), (limits.kernel_group_size, "this kernel can have")]
    {
        if let Some(limit) = limit.filter(|&limit| items > limit) {
            return Some(format!("a group has {items} work-items, and {whose} {limit}"));
        }
    }

    for (axis, (&size, global)) in local.iter().zip(range.global).enumerate() {
        if let Some(limit) = limits.axis_sizes.get(axis).filter(|&&limit| size > limit) {
            return Some(format!("a group has {size} work-items in dimension {axis}, and the device allows {limit}"));
        }
        if !global.is_multiple_of(size) {
            return Some(format!("the global size {global} is no multiple of the local size {size}"));
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;

    fn reason_for(local: [usize; 3], limits: LaunchLimits) -> String {
        let range = NdRange { dimensions: 2, global: [64, 100, 0], local: Some(local), offset: None };
        bad_group(range, &limits).unwrap()
    }

    #[test]
    fn a_kernel_may_allow_less_than_its_device() {
        let limits = LaunchLimits { group_size: Some(1024), kernel_group_size: Some(256), ..LaunchLimits::default() };
        assert_eq!(reason_for([32, 10, 0], limits), "a group has 320 work-items, and this kernel can have 256");
    }

    #[test]
    fn groups_must_divide_the_range() {
        let reason = reason_for([8, 8, 0], LaunchLimits::default());
        assert_eq!(reason, "the global size 100 is no multiple of the local size 8");
    }
}
