//! Writes captures in forms that other tools read. Each export is whole or absent, and no file is ever overwritten.

mod on_device;
mod operation;

pub(super) use on_device::NoiseTableTask;
pub use operation::{ExportFormat, ExportOptions, Exported, export, export_with};
