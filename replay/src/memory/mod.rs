//! The memory of a replay, on the device and on the host.

mod address_space;
mod guard;
mod launch_memory;
mod mirrored;
mod streamed;

pub(crate) use address_space::AddressSpace;
pub use guard::{GUARD_SIZE, Overrun};
pub use launch_memory::AlterInput;
pub(crate) use launch_memory::LaunchMemory;
pub(crate) use mirrored::MirroredMemory;
