//! One dispatch, as `capture.json` describes it.

mod allocation;
mod argument;
mod check;
mod compiler;
mod dispatch;
mod image;
mod launch;
mod param;
mod program;
mod region;

pub use allocation::{Allocation, AllocationKind, View};
pub use argument::{Arg, Binding};
pub use compiler::Compiler;
pub use dispatch::{DeviceRecord, Dispatch, FORMAT_VERSION, Origin, Original, Reproducer};
pub use image::{Access, Addressing, ChannelOrder, ChannelType, Filter, Image, ImageKind, Sampler};
pub use launch::{Launch, WorkSizes};
pub use param::{Param, ParamKind};
pub use program::{Code, Program, ProgramFile, Source, SpecConstant};
pub use region::Region;
