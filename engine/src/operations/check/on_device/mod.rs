//! The checks that run on the real device, and so cover every work-item.

// Each module uses only those above it.
mod rig;
mod sightings;

mod nans;
mod suspects;
mod unset;

mod task;

pub(in crate::operations) use task::DeviceCheckTask;
