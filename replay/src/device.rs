//! The devices of this machine.

use crate::error::{Error, Result};
use crate::os::{HOW_TO_GET_A_DRIVER, LOADER};
use clreplay_format::DeviceRecord;
use opencl3::device::{self as cl, CL_DEVICE_TYPE_ALL};
use opencl3::platform::{Platform, get_platforms};
use serde::{Deserialize, Deserializer, Serialize, de};

/// The name of PoCL's platform.
pub(crate) const POCL: &str = "Portable Computing Language";

/// An OpenCL device.
#[derive(Debug, Clone, Serialize)]
pub struct Device {
    /// Its place in [`devices`].
    pub index: usize,
    /// Its type: `cpu`, `gpu`, `accelerator` or `other`.
    #[serde(rename = "type")]
    pub kind: &'static str,
    /// Its names, versions and extensions, as a capture records them.
    #[serde(flatten)]
    pub record: DeviceRecord,
    /// What it can run.
    pub limits: Limits,
    #[serde(skip)]
    pub(crate) handle: cl::Device,
}

/// A device's limits. Sizes of memory are in bytes, and sizes of images in pixels.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[allow(missing_docs)]
pub struct Limits {
    pub compute_units: u32,
    pub global_memory: u64,
    pub max_allocation: u64,
    pub local_memory: u64,
    pub max_constant_buffer: u64,
    pub max_parameter_size: u64,
    pub sub_buffer_alignment: u64,
    pub max_work_group_size: u64,
    pub max_work_item_sizes: Vec<u64>,
    pub images: bool,
    pub max_image_2d: [u64; 2],
    pub max_image_3d: [u64; 3],
    pub max_image_layers: u64,
    pub max_image_buffer: u64,
    /// Its kinds of SVM: some of `coarse`, `fine`, `system` and `atomics`.
    #[serde(deserialize_with = "deserialize_svm_kinds")]
    pub svm: Vec<&'static str>,
    pub usm: bool,
    pub fp16: bool,
    pub fp64: bool,
    pub spirv: bool,
}

/// The kinds of SVM, in the order of their bits in `cl_device_svm_capabilities`.
const SVM_KINDS: &[&str] = &["coarse", "fine", "system", "atomics"];

fn deserialize_svm_kinds<'de, D: Deserializer<'de>>(
    deserializer: D,
) -> std::result::Result<Vec<&'static str>, D::Error> {
    let mut kinds = Vec::new();
    for name in Vec::<String>::deserialize(deserializer)? {
        let known = SVM_KINDS.iter().find(|kind| **kind == name);
        kinds.push(*known.ok_or_else(|| de::Error::unknown_variant(&name, SVM_KINDS))?);
    }
    Ok(kinds)
}

/// Every device of every platform. It is an error if there is none.
pub fn devices() -> Result<Vec<Device>> {
    if !cl3::is_opencl_runtime_available() {
        return Err(no_device(&format!("the loader, {LOADER}, is not installed")));
    }

    let mut devices = Vec::new();
    for platform in get_platforms().unwrap_or_default() {
        for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            devices.push(Device::query(devices.len(), &platform, cl::Device::new(id)));
        }
    }
    if devices.is_empty() {
        return Err(no_device("no driver offers one"));
    }
    Ok(devices)
}

fn no_device(why: &str) -> Error {
    Error::Replay(format!("no OpenCL device: {why}\n{HOW_TO_GET_A_DRIVER}"))
}

impl Device {
    fn query(index: usize, platform: &Platform, handle: cl::Device) -> Self {
        let record = query_record(platform, &handle);
        let limits = query_limits(&handle, &record);
        Self { index, kind: query_kind(&handle), record, limits, handle }
    }

    pub(crate) fn is_pocl(&self) -> bool {
        self.record.platform == POCL
    }

    /// Whether its driver generates machine code between the enqueue and the start of a kernel, on a thread of its own.
    pub(crate) fn compiles_at_launch(&self) -> bool {
        let name = &self.record.name;
        self.is_pocl() && (name.starts_with("pthread") || name.starts_with("cpu")) && !name.starts_with("cpu-minimal")
    }

    /// Whether its version, such as `OpenCL 1.2 pocl`, starts in one of these ways.
    pub(crate) fn version_is_among(&self, starts: &[&str]) -> bool {
        starts.iter().any(|start| self.record.version.starts_with(start))
    }
}

fn text(answer: opencl3::Result<String>) -> String {
    answer.unwrap_or_default().trim().to_owned()
}

fn size(answer: opencl3::Result<usize>) -> u64 {
    answer.unwrap_or(0) as u64
}

fn query_kind(handle: &cl::Device) -> &'static str {
    let bits = handle.dev_type().unwrap_or(0);
    if bits & cl::CL_DEVICE_TYPE_CPU != 0 {
        "cpu"
    } else if bits & cl::CL_DEVICE_TYPE_GPU != 0 {
        "gpu"
    } else if bits & cl::CL_DEVICE_TYPE_ACCELERATOR != 0 {
        "accelerator"
    } else {
        "other"
    }
}

fn query_record(platform: &Platform, handle: &cl::Device) -> DeviceRecord {
    DeviceRecord {
        name: text(handle.name()),
        platform: text(platform.name()),
        vendor: text(handle.vendor()),
        driver: text(handle.driver_version()),
        version: text(handle.version()),
        address_bits: handle.address_bits().unwrap_or(0),
        extensions: text(handle.extensions()).split_whitespace().collect::<Vec<_>>().join(" "),
    }
}

fn query_limits(handle: &cl::Device, record: &DeviceRecord) -> Limits {
    let has_extension = |name: &str| record.extensions.split(' ').any(|extension| extension == name);
    let alignment_bits = handle.mem_base_addr_align().unwrap_or(8);
    let work_item_sizes = handle.max_work_item_sizes().unwrap_or_default();
    Limits {
        compute_units: handle.max_compute_units().unwrap_or(0),
        global_memory: handle.global_mem_size().unwrap_or(0),
        max_allocation: handle.max_mem_alloc_size().unwrap_or(0),
        local_memory: handle.local_mem_size().unwrap_or(0),
        max_constant_buffer: handle.max_constant_buffer_size().unwrap_or(0),
        max_parameter_size: size(handle.max_parameter_size()),
        sub_buffer_alignment: u64::from(alignment_bits / 8).max(1),
        max_work_group_size: size(handle.max_work_group_size()),
        max_work_item_sizes: work_item_sizes.into_iter().map(|items| items as u64).collect(),
        images: handle.image_support().unwrap_or(false),
        max_image_2d: [handle.image2d_max_width(), handle.image2d_max_height()].map(size),
        max_image_3d: [handle.image3d_max_width(), handle.image3d_max_height(), handle.image3d_max_depth()].map(size),
        max_image_layers: size(handle.image_max_array_size()),
        max_image_buffer: size(handle.image_max_buffer_size()),
        svm: query_svm_kinds(handle, record),
        usm: has_extension("cl_intel_unified_shared_memory"),
        fp16: has_extension("cl_khr_fp16"),
        fp64: has_extension("cl_khr_fp64") || has_extension("cl_amd_fp64"),
        spirv: text(handle.il_version()).contains("SPIR-V"),
    }
}

fn query_svm_kinds(handle: &cl::Device, record: &DeviceRecord) -> Vec<&'static str> {
    if record.version.starts_with("OpenCL 1.") {
        return Vec::new();
    }

    let capabilities = handle.svm_mem_capability();
    let mut kinds = Vec::new();
    for (bit, &kind) in SVM_KINDS.iter().enumerate() {
        if capabilities & (1 << bit) != 0 {
            kinds.push(kind);
        }
    }
    kinds
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_data::limits;

    #[test]
    fn limits_survive_serialization() {
        let text = serde_json::to_string(&limits()).unwrap();
        assert_eq!(serde_json::from_str::<Limits>(&text).unwrap(), limits());
    }

    #[test]
    fn an_unknown_kind_of_svm_is_refused() {
        let text = serde_json::to_string(&limits()).unwrap().replace("coarse", "rough");
        assert!(serde_json::from_str::<Limits>(&text).unwrap_err().to_string().contains("rough"));
    }
}
