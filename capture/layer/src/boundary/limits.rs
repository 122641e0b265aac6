//! What a device allows one kernel's launches.

use super::device;
use super::query::{list, query, value};
use super::types::Handle;
use opencl_sys::*;

/// The limits that the driver tells.
#[derive(Default)]
pub struct LaunchLimits {
    pub group_size: Option<usize>,
    pub kernel_group_size: Option<usize>,
    /// The most work-items of a group along each axis.
    pub axis_sizes: Vec<usize>,
    pub required_group: Option<[usize; 3]>,
    pub local_memory: Option<u64>,
    /// What the kernel takes of that, with its arguments as they are now.
    pub local_memory_used: Option<u64>,
}

impl LaunchLimits {
    pub fn query(kernel: Handle, device: Handle) -> Self {
        let required = value(query!(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)));
        Self {
            group_size: device::max_group_size(device).ok(),
            kernel_group_size: device::max_group_size_of(kernel, device).ok(),
            axis_sizes: list(query!(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_ITEM_SIZES))).unwrap_or_default(),
            required_group: required.ok().filter(|sizes| *sizes != [0; 3]),
            local_memory: value(query!(clGetDeviceInfo(device, CL_DEVICE_LOCAL_MEM_SIZE))).ok(),
            local_memory_used: value(query!(clGetKernelWorkGroupInfo(kernel, device, CL_KERNEL_LOCAL_MEM_SIZE))).ok(),
        }
    }
}
