//! The devices of this machine, and which of them runs a dispatch.

use crate::basics::error::Result;
use crate::basics::warning::Warning;
use clreplay_format::DeviceRecord;
use clreplay_replay::{Device, Limits, Listed, default_device, select};
use serde::{Deserialize, Serialize};
use std::fmt;

/// An OpenCL device, as a worker found it.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct DeviceInfo {
    /// Its place in the list of devices.
    pub index: usize,
    /// `cpu`, `gpu`, `accelerator` or `other`.
    #[serde(rename = "type")]
    pub kind: String,
    /// Its names, versions and extensions, as a capture records them.
    #[serde(flatten)]
    pub record: DeviceRecord,
    pub limits: Limits,
}

impl From<&Device> for DeviceInfo {
    fn from(device: &Device) -> Self {
        let Device { index, kind, record, limits, .. } = device.clone();
        Self { index, kind: kind.into(), record, limits }
    }
}

impl Listed for DeviceInfo {
    fn index(&self) -> usize {
        self.index
    }

    fn kind(&self) -> &str {
        &self.kind
    }

    fn record(&self) -> &DeviceRecord {
        &self.record
    }
}

/// A device with its driver, as a report names it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DriverInfo {
    pub device: String,
    pub platform: String,
    pub version: String,
}

impl DriverInfo {
    /// None if the record names no device, as for Intel's dumps.
    pub(crate) fn of(record: &DeviceRecord) -> Option<Self> {
        if record.name.is_empty() {
            return None;
        }
        Some(Self { device: record.name.clone(), platform: record.platform.clone(), version: record.driver.clone() })
    }
}

impl fmt::Display for DriverInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {} (\"{}\")", self.platform, self.version, self.device)
    }
}

/// The device that a dispatch ran on, and why that one.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct DeviceChoice {
    pub index: usize,
    pub name: String,
    pub reason: ChoiceReason,
    pub driver: Option<DriverInfo>,
    /// The driver that the capture was made on.
    pub captured_driver: Option<DriverInfo>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub enum ChoiceReason {
    Selected,
    Captured,
    /// The capture is a reproducer for it.
    Failing,
    /// The capture names no device.
    First,
    /// The first device stands in for the capture's own, which is not here.
    InPlaceOf(String),
}

impl DeviceChoice {
    /// The selected device, or else the capture's own, or else the first. `devices` must not be empty.
    pub(crate) fn among(devices: &[DeviceInfo], selector: Option<&str>, captured: &DeviceRecord) -> Result<Self> {
        let choose = |device: &DeviceInfo, reason| Self {
            index: device.index,
            name: device.record.name.clone(),
            reason,
            driver: DriverInfo::of(&device.record),
            captured_driver: DriverInfo::of(captured),
        };
        if let Some(selector) = selector {
            return Ok(choose(select(devices, selector)?[0], ChoiceReason::Selected));
        }
        let (device, is_captured) = default_device(devices, captured);
        let reason = if is_captured {
            ChoiceReason::Captured
        } else if captured.name.is_empty() {
            ChoiceReason::First
        } else {
            ChoiceReason::InPlaceOf(captured.name.clone())
        };
        Ok(choose(device, reason))
    }

    /// Whether more devices at the end of the list would leave the choice as it is.
    pub(crate) fn is_final(&self) -> bool {
        match self.reason {
            ChoiceReason::Selected | ChoiceReason::Failing | ChoiceReason::First => true,
            ChoiceReason::Captured => self.driver == self.captured_driver,
            ChoiceReason::InPlaceOf(_) => false,
        }
    }

    pub(crate) fn why(&self) -> &'static str {
        match self.reason {
            ChoiceReason::Selected => "chosen by --device",
            ChoiceReason::Captured => "the device of the capture",
            ChoiceReason::Failing => "the device that it was reduced for",
            ChoiceReason::First | ChoiceReason::InPlaceOf(_) => "the first device",
        }
    }

    pub(crate) fn warning(&self) -> Option<Warning> {
        let ChoiceReason::InPlaceOf(captured) = &self.reason else { return None };
        Some(Warning::OtherDevice { captured: captured.clone(), used: self.name.clone() })
    }
}
