//! A dispatch as the passes of `coverage` get it.

use crate::basics::error::Result;
use crate::run::variant::Variant;
use crate::worker::devices::ReadyDevice;
use clreplay_format::{Capture, Dispatch};
use std::sync::Arc;

pub(super) struct Launched {
    /// With its variant applied, so that it runs as it is.
    pub capture: Capture,
    /// What rules and results know it as.
    pub described: Arc<Dispatch>,
}

impl Launched {
    pub(super) fn new(device: &ReadyDevice, stored: &Capture, variant: &Variant) -> Result<Self> {
        let prepared = device.prepare(stored, variant)?;
        let capture = Capture::new(&stored.folder, prepared.as_launched());
        Ok(Self { capture, described: Arc::new(prepared.dispatch().clone()) })
    }
}
