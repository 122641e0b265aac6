//! What an application says about a kernel through `clSetKernelExecInfo`.

use opencl_sys::*;
use std::collections::BTreeMap;

const SVM_INDIRECT_ACCESS_KHR: u32 = 0x11BB;
const SVM_PTRS_ARM: u32 = 0x40B8;
const SVM_FINE_GRAIN_SYSTEM_ARM: u32 = 0x40B9;
const DISPATCH_TYPE_INTEL: u32 = 0x4257;
const DEVICE_PTRS_EXT: u32 = 0x5002;
const KERNEL_TYPE_INTEL: u32 = 0x1000C;
const THREAD_ARBITRATION_POLICY_INTEL: u32 = 0x10025;

/// What `clSetKernelExecInfo` said that the kernel may reach, apart from its arguments.
#[derive(Clone, Default)]
pub struct IndirectAccess {
    pub svm_pointers: Vec<usize>,
    pub usm_pointers: Vec<usize>,
    pub all_host_usm: bool,
    pub all_device_usm: bool,
    pub all_shared_usm: bool,
    pub system_memory: bool,
    /// Why the dispatch cannot be replayed, for each parameter that a capture cannot hold.
    pub unmodelled: BTreeMap<u32, String>,
}

impl IndirectAccess {
    pub fn set(&mut self, name: u32, value: &[u8]) {
        let is_true = value.iter().any(|&byte| byte != 0);
        match name {
            CL_KERNEL_EXEC_INFO_SVM_PTRS => self.svm_pointers = words_of(value).collect(),
            CL_KERNEL_EXEC_INFO_USM_PTRS_INTEL => self.usm_pointers = words_of(value).collect(),
            CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM | SVM_FINE_GRAIN_SYSTEM_ARM => self.system_memory = is_true,
            CL_KERNEL_EXEC_INFO_INDIRECT_HOST_ACCESS_INTEL => self.all_host_usm = is_true,
            CL_KERNEL_EXEC_INFO_INDIRECT_DEVICE_ACCESS_INTEL => self.all_device_usm = is_true,
            CL_KERNEL_EXEC_INFO_INDIRECT_SHARED_ACCESS_INTEL => self.all_shared_usm = is_true,
            _ if is_true => self.unmodelled.extend(unmodelled_cause(name, value).map(|cause| (name, cause))),
            _ => {
                self.unmodelled.remove(&name);
            }
        }
    }
}

/// Why a capture cannot hold a parameter. None for a hint to the scheduler, which is too short to name memory.
fn unmodelled_cause(name: u32, value: &[u8]) -> Option<String> {
    let cause = match name {
        DEVICE_PTRS_EXT => "it reaches buffers through their device addresses (cl_ext_buffer_device_address)",
        SVM_INDIRECT_ACCESS_KHR => "it may follow pointers to any SVM (cl_khr_unified_svm)",
        SVM_PTRS_ARM => "it follows pointers to Arm's SVM (cl_arm_shared_virtual_memory)",
        DISPATCH_TYPE_INTEL | KERNEL_TYPE_INTEL => {
            "its work-groups must all run at once (cl_intel_concurrent_dispatch)"
        }
        THREAD_ARBITRATION_POLICY_INTEL => return None,
        _ if value.len() < size_of::<usize>() => return None,
        _ => return Some(format!("it may reach memory through parameter {name:#x} of clSetKernelExecInfo")),
    };
    Some(cause.into())
}

/// The words of a value, of which any may be a pointer.
pub fn words_of(value: &[u8]) -> impl Iterator<Item = usize> {
    let (words, _rest) = value.as_chunks();
    words.iter().copied().map(usize::from_ne_bytes)
}
