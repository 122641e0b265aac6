//! Devices and launches for tests that use no driver.

use crate::device::{Device, Limits};
use clreplay_format::{Allocation, AllocationKind, Arg, Binding, Data, DeviceRecord, Launch, WorkSizes};

pub(crate) fn limits() -> Limits {
    Limits {
        compute_units: 2,
        global_memory: 1500,
        max_allocation: 1000,
        local_memory: 100,
        max_constant_buffer: 100,
        max_parameter_size: 100,
        sub_buffer_alignment: 128,
        max_work_group_size: 64,
        max_work_item_sizes: vec![64, 16, 4],
        images: true,
        max_image_2d: [32, 16],
        max_image_3d: [8, 8, 4],
        max_image_layers: 2,
        max_image_buffer: 200,
        svm: vec!["coarse", "atomics"],
        usm: false,
        fp16: false,
        fp64: false,
        spirv: false,
    }
}

/// A device that can be chosen, but not opened.
pub(crate) fn device(index: usize, kind: &'static str, name: &str, platform: &str) -> Device {
    let record = DeviceRecord { name: name.into(), platform: platform.into(), ..DeviceRecord::default() };
    Device { index, kind, record, limits: limits(), handle: opencl3::device::Device::new(std::ptr::null_mut()) }
}

pub(crate) fn launch(bindings: Vec<Binding>) -> Launch {
    let work = WorkSizes { global: vec![64], local: None, offset: None };
    Launch { kernel: "scale".into(), work, args: bindings.into_iter().map(Arg::new).collect(), allocations: Vec::new() }
}

pub(crate) fn allocation(kind: AllocationKind, size: u64) -> Allocation {
    Allocation::new(kind, size, Data::Chunks(Vec::new()))
}
