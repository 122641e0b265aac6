//! The devices of a machine whose drivers do not all load in one process.

use super::drivers::Driver;
use crate::run::device::DeviceInfo;
use serde::{Deserialize, Serialize};
use std::collections::BTreeSet;

/// The name of the task that lists the devices which a worker knows.
pub(crate) const LIST_DEVICES: &str = "list devices";

/// The driver that a process loads by itself. None stands for the process that loads all that it can.
pub(super) type Host = Option<Driver>;

/// Each device, with the process that has it and its place among that one's own.
#[derive(Clone, Default)]
pub(super) struct Roster {
    seats: Vec<(DeviceInfo, Host, usize)>,
}

/// What a worker knows of the devices beside its own.
#[derive(Clone, Serialize, Deserialize)]
pub(super) enum Seating {
    /// There are none.
    Alone,
    /// Several drivers are registered, and nobody has asked yet whether all have loaded.
    MayLackDrivers,
    Among {
        all: Vec<DeviceInfo>,
        /// For each of those: its place among the worker's own, if it is one.
        own_places: Vec<Option<usize>>,
    },
}

impl Seating {
    pub(super) fn own_place_of(&self, index: usize) -> Option<usize> {
        match self {
            Self::Alone | Self::MayLackDrivers => Some(index),
            Self::Among { own_places, .. } => own_places[index],
        }
    }
}

impl Roster {
    /// Lists what the drivers offer together, in the loader's order, and then what each of the others offers alone.
    pub(super) fn take(drivers: &[Driver], mut devices_of: impl FnMut(&Host) -> Vec<DeviceInfo>) -> Self {
        let mut roster = Self::default();
        roster.add(&None, devices_of(&None));
        for host in drivers.iter().cloned().map(Some) {
            if roster.platforms().len() < drivers.len() {
                roster.add(&host, devices_of(&host));
            }
        }
        roster
    }

    fn add(&mut self, host: &Host, devices: Vec<DeviceInfo>) {
        let known = self.platforms();
        for device in devices.into_iter().filter(|device| !known.contains(&platform_of(device))) {
            let own_place = device.index;
            self.seats.push((DeviceInfo { index: self.seats.len(), ..device }, host.clone(), own_place));
        }
    }

    fn platforms(&self) -> BTreeSet<[String; 2]> {
        self.seats.iter().map(|(device, ..)| platform_of(device)).collect()
    }

    pub(super) fn host_of(&self, index: usize) -> Host {
        self.seats.get(index).and_then(|(_, host, _)| host.clone())
    }

    pub(super) fn has_devices_in(&self, host: &Host) -> bool {
        self.seats.iter().any(|(_, own, _)| own == host)
    }

    pub(super) fn seating_in(&self, host: &Host) -> Seating {
        if self.seats.is_empty() {
            return Seating::Alone;
        }
        let all = self.seats.iter().map(|(device, ..)| device.clone()).collect();
        let own_places = self.seats.iter().map(|(_, own, place)| if own == host { Some(*place) } else { None });
        Seating::Among { all, own_places: own_places.collect() }
    }
}

fn platform_of(device: &DeviceInfo) -> [String; 2] {
    [device.record.platform.clone(), device.record.driver.clone()]
}
