//! Small programs that ask a device's own compiler what only it knows.

mod macros;
mod types;

pub use macros::MacroProbe;
pub use types::{KERNEL, Probe};
