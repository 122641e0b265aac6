//! The devices of this machine, and choosing among them.

use crate::{Error, Result};
use clreplay_format::DeviceRecord;
use opencl3::device::{self as cl, CL_DEVICE_TYPE_ALL};
use opencl3::platform::{Platform, get_platforms};
use serde::{Deserialize, Deserializer, Serialize, de};

/// An OpenCL device.
#[derive(Debug, Clone, Serialize)]
pub struct Device {
    /// Its place in [`devices`].
    pub index: usize,
    /// `cpu`, `gpu`, `accelerator` or `other`.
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
    /// Some of `coarse`, `fine`, `system` and `atomics`.
    #[serde(deserialize_with = "svm_kinds")]
    pub svm: Vec<&'static str>,
    pub usm: bool,
    pub fp16: bool,
    pub fp64: bool,
    pub spirv: bool,
}

/// In the order of their bits in `cl_device_svm_capabilities`.
const SVM_KINDS: &[&str] = &["coarse", "fine", "system", "atomics"];

fn svm_kinds<'de, D: Deserializer<'de>>(deserializer: D) -> std::result::Result<Vec<&'static str>, D::Error> {
    let mut kinds = Vec::new();
    for name in Vec::<String>::deserialize(deserializer)? {
        let known = SVM_KINDS.iter().find(|kind| **kind == name);
        kinds.push(*known.ok_or_else(|| de::Error::unknown_variant(&name, SVM_KINDS))?);
    }
    Ok(kinds)
}

/// Every device of every platform. It is an error if there is none.
pub fn devices() -> Result<Vec<Device>> {
    let none =
        |why: &str| Error::Replay(format!("no OpenCL device: {why}\non Debian or Ubuntu: apt install pocl-opencl-icd"));
    if !cl3::is_opencl_runtime_available() {
        return Err(none("the loader, libOpenCL.so.1, is not installed"));
    }
    let mut devices = Vec::new();
    for platform in get_platforms().unwrap_or_default() {
        for id in platform.get_devices(CL_DEVICE_TYPE_ALL).unwrap_or_default() {
            devices.push(Device::describe(devices.len(), &platform, cl::Device::new(id)));
        }
    }
    if devices.is_empty() { Err(none("no driver offers one")) } else { Ok(devices) }
}

/// The devices that `all` means, or the first that an index, `cpu`, `gpu`, or a part of a name means.
pub fn select<'a>(devices: &'a [Device], selector: &str) -> Result<Vec<&'a Device>> {
    let wanted = selector.to_lowercase();
    let matches = |device: &&Device| match (wanted.parse::<usize>(), wanted.as_str()) {
        (Ok(index), _) if index < devices.len() || index < 100 => device.index == index,
        (_, "cpu" | "gpu") => device.kind == wanted,
        (_, "pocl") => device.is_pocl(),
        _ => [&device.record.name, &device.record.platform].iter().any(|name| name.to_lowercase().contains(&wanted)),
    };
    if wanted == "all" {
        return Ok(devices.iter().collect());
    }
    devices.iter().find(matches).map(|device| vec![device]).ok_or_else(|| {
        let known = devices.iter().map(|d| format!("\n{}: {} ({})", d.index, d.record.name, d.record.platform));
        Error::Replay(format!("no device matches `{selector}`; there are:{}", known.collect::<String>()))
    })
}

/// The device that made a capture and true, or else the first device and false. `devices` must not be empty.
pub fn default_device<'a>(devices: &'a [Device], captured: &DeviceRecord) -> (&'a Device, bool) {
    let same = devices
        .iter()
        .filter(|device| (&device.record.name, &device.record.platform) == (&captured.name, &captured.platform));
    same.min_by_key(|device| device.record.driver != captured.driver)
        .map_or((&devices[0], false), |device| (device, true))
}

impl Device {
    fn describe(index: usize, platform: &Platform, handle: cl::Device) -> Self {
        let text = |answer: opencl3::Result<String>| answer.unwrap_or_default().trim().to_owned();
        let size = |answer: opencl3::Result<usize>| answer.unwrap_or(0) as u64;
        let extensions = text(handle.extensions()).split_whitespace().collect::<Vec<_>>().join(" ");
        let has = |name: &str| extensions.split(' ').any(|extension| extension == name);
        let version = text(handle.version());
        let svm = if version.starts_with("OpenCL 1.") { 0 } else { handle.svm_mem_capability() };
        let svm_kinds = SVM_KINDS.iter().copied().enumerate();
        let limits = Limits {
            compute_units: handle.max_compute_units().unwrap_or(0),
            global_memory: handle.global_mem_size().unwrap_or(0),
            max_allocation: handle.max_mem_alloc_size().unwrap_or(0),
            local_memory: handle.local_mem_size().unwrap_or(0),
            max_constant_buffer: handle.max_constant_buffer_size().unwrap_or(0),
            max_parameter_size: size(handle.max_parameter_size()),
            sub_buffer_alignment: u64::from(handle.mem_base_addr_align().unwrap_or(8) / 8).max(1),
            max_work_group_size: size(handle.max_work_group_size()),
            max_work_item_sizes: handle.max_work_item_sizes().unwrap_or_default().iter().map(|&n| n as u64).collect(),
            images: handle.image_support().unwrap_or(false),
            max_image_2d: [handle.image2d_max_width(), handle.image2d_max_height()].map(size),
            max_image_3d: [handle.image3d_max_width(), handle.image3d_max_height(), handle.image3d_max_depth()]
                .map(size),
            max_image_layers: size(handle.image_max_array_size()),
            max_image_buffer: size(handle.image_max_buffer_size()),
            svm: svm_kinds.filter(|(bit, _)| svm & (1 << bit) != 0).map(|(_, name)| name).collect(),
            usm: has("cl_intel_unified_shared_memory"),
            fp16: has("cl_khr_fp16"),
            fp64: has("cl_khr_fp64") || has("cl_amd_fp64"),
            spirv: text(handle.il_version()).contains("SPIR-V"),
        };
        let kinds = [
            (cl::CL_DEVICE_TYPE_CPU, "cpu"),
            (cl::CL_DEVICE_TYPE_GPU, "gpu"),
            (cl::CL_DEVICE_TYPE_ACCELERATOR, "accelerator"),
        ];
        let kind = kinds
            .into_iter()
            .find(|(bit, _)| handle.dev_type().unwrap_or(0) & bit != 0)
            .map_or("other", |(_, name)| name);
        let record = DeviceRecord {
            name: text(handle.name()),
            platform: text(platform.name()),
            vendor: text(handle.vendor()),
            driver: text(handle.driver_version()),
            address_bits: handle.address_bits().unwrap_or(0),
            version,
            extensions,
        };
        Self { index, kind, record, limits, handle }
    }

    pub(crate) fn is_pocl(&self) -> bool {
        self.record.platform == "Portable Computing Language"
    }

    /// Its driver generates machine code between the enqueue and the start of a kernel, on a thread of its own.
    pub(crate) fn compiles_at_launch(&self) -> bool {
        let name = &self.record.name;
        self.is_pocl() && (name.starts_with("pthread") || name.starts_with("cpu")) && !name.starts_with("cpu-minimal")
    }
}
