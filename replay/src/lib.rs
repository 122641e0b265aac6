//! Runs a capture on an OpenCL device, and hands back its memory.
//!
//! Replaying compiles and runs the capture's code in this process. A kernel that crashes or hangs takes the process
//! with it; the `clreplay` command uses a worker process for that reason.
//!
//! A test that validates a capture bit for bit:
//!
//! ```no_run
//! use clreplay_replay::{Capture, Replayer, Options, default_device, devices};
//!
//! # fn main() -> Result<(), clreplay_replay::Error> {
//! let capture = Capture::open("captures/001/0000-blur")?;
//! let devices = devices()?;
//! let (device, _is_the_captured_one) = default_device(&devices, &capture.dispatch.device);
//! let replayer = Replayer::new(device)?;
//! let mut replay = replayer.prepare(capture, Options::default())?;
//! replay.run()?;
//! assert!(replay.differing_allocations()?.is_empty());
//! # Ok(())
//! # }
//! ```
//!
//! For tolerances, give [`Replay::memory`] to the `clreplay-compare` crate. Builds, allocations and launches are
//! reported to the `log` crate, at the debug level.
#![deny(unsafe_code)]
#![warn(missing_docs)]

mod building;
mod device;
mod error;
mod memory;
#[allow(unsafe_code)]
mod opencl;
mod os;
mod regrouping;
mod replay;
mod replayer;
mod requirements;
mod select;
mod shortage;
mod signature;
#[cfg(test)]
mod test_data;

pub use building::BuildWarning;
pub use clreplay_format::Capture;
pub use device::{Device, Limits, devices};
pub use error::{Error, Result};
pub use memory::{AlterInput, GUARD_SIZE, Overrun};
pub use regrouping::Regrouping;
pub use replay::{Options, Replay};
pub use replayer::{Phase, Replayer};
pub use select::{Listed, default_device, select};
pub use shortage::take_shortage;

#[doc(hidden)]
pub use replayer::Replayer as Engine;
