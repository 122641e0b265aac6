//! Choosing among the devices.

use crate::device::{Device, POCL};
use crate::error::{Error, Result};
use clreplay_format::DeviceRecord;

/// The smallest number that is taken for a part of a name, such as `4090`, unless there is a device of that index.
const SMALLEST_MODEL_NUMBER: usize = 100;

/// What a choice among devices goes by. A list may hold devices of other processes.
pub trait Listed {
    /// Its place in the list.
    fn index(&self) -> usize;
    /// `cpu`, `gpu`, `accelerator` or `other`.
    fn kind(&self) -> &str;
    /// Its names and versions.
    fn record(&self) -> &DeviceRecord;
}

impl Listed for Device {
    fn index(&self) -> usize {
        self.index
    }

    fn kind(&self) -> &str {
        self.kind
    }

    fn record(&self) -> &DeviceRecord {
        &self.record
    }
}

/// The devices that `all` means, or the first that an index, `cpu`, `gpu`, or a part of a name means.
pub fn select<'a, D: Listed>(devices: &'a [D], selector: &str) -> Result<Vec<&'a D>> {
    let lowercase = selector.to_lowercase();
    if lowercase == "all" {
        return Ok(devices.iter().collect());
    }
    if let Some(device) = devices.iter().find(|device| is_meant(*device, &lowercase, devices.len())) {
        return Ok(vec![device]);
    }

    let mut message = format!("no device matches `{selector}`; there are:");
    for device in devices {
        message += &format!("\n{}: {} ({})", device.index(), device.record().name, device.record().platform);
    }
    Err(Error::Replay(message))
}

fn is_meant(device: &impl Listed, selector: &str, device_count: usize) -> bool {
    if let Ok(index) = selector.parse::<usize>()
        && (index < device_count || index < SMALLEST_MODEL_NUMBER)
    {
        return device.index() == index;
    }

    let DeviceRecord { name, platform, .. } = device.record();
    match selector {
        "cpu" | "gpu" => device.kind() == selector,
        "pocl" => platform == POCL,
        _ => name.to_lowercase().contains(selector) || platform.to_lowercase().contains(selector),
    }
}

/// The device that made a capture and true, or else the first device and false. `devices` must not be empty.
pub fn default_device<'a, D: Listed>(devices: &'a [D], captured: &DeviceRecord) -> (&'a D, bool) {
    let has_same_names =
        |device: &&D| device.record().name == captured.name && device.record().platform == captured.platform;
    let same_model: Vec<&D> = devices.iter().filter(has_same_names).collect();
    let same_driver = same_model.iter().find(|device| device.record().driver == captured.driver);

    match same_driver.or(same_model.first()) {
        Some(device) => (device, true),
        None => (&devices[0], false),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_data::device;

    fn devices() -> Vec<Device> {
        vec![
            device(0, "cpu", "pthread-haswell", "Portable Computing Language"),
            device(1, "gpu", "GeForce RTX 4090", "NVIDIA CUDA"),
            device(2, "gpu", "GeForce RTX 4090", "NVIDIA CUDA"),
        ]
    }

    fn selected(selector: &str) -> Vec<usize> {
        select(&devices(), selector).unwrap().iter().map(|device| device.index).collect()
    }

    #[test]
    fn a_selector_is_an_index_a_type_or_a_part_of_a_name() {
        assert_eq!(selected("ALL"), [0, 1, 2]);
        assert_eq!(selected("2"), [2]);
        assert_eq!(selected("gpu"), [1]);
        assert_eq!(selected("PoCL"), [0]);
        assert_eq!(selected("nvidia"), [1]);
        assert_eq!(selected("4090"), [1]);
    }

    #[test]
    fn a_small_number_is_never_a_part_of_a_name() {
        let message = select(&devices(), "40").unwrap_err().to_string();
        assert!(message.starts_with("no device matches `40`; there are:\n0: pthread-haswell (Portable"), "{message}");
    }

    #[test]
    fn the_default_is_the_captured_model_with_the_captured_driver() {
        let mut devices = devices();
        devices[2].record.driver = "550".into();
        let (chosen, is_captured) = default_device(&devices, &devices[2].record);
        assert_eq!(chosen.index, 2);
        assert!(is_captured);
    }

    #[test]
    fn the_default_for_an_unknown_device_is_the_first() {
        let devices = devices();
        let (chosen, is_captured) = default_device(&devices, &DeviceRecord::default());
        assert_eq!(chosen.index, 0);
        assert!(!is_captured);
    }
}
