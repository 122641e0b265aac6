//! The OpenCL calls of a replay, as safe functions.
//!
//! `opencl3` provides the devices, the context and the queue. The other calls go through the function table of its
//! `cl3` layer, since the wrappers above that take only UTF-8 sources, drop USM pointers, and panic on errors.

mod addressed_memory;
mod call;
mod declarations;
mod device_memory;
mod event;
mod kernel;
mod memory_object;
mod object;
mod open_device;
mod program;
mod staging;

pub(crate) use addressed_memory::AddressedMemory;
pub(crate) use declarations::Declarations;
pub(crate) use device_memory::{DeviceMemory, Transfers};
pub(crate) use kernel::Kernel;
pub(crate) use memory_object::MemoryObject;
pub(crate) use open_device::OpenDevice;
pub(crate) use program::{DeviceProgram, Step};
pub(crate) use staging::Staging;
