//! What a capture is, and how it is read and written. This crate makes no OpenCL call.
//!
//! Every input, ours or Intel's, opens as a [`Capture`]. The format is described in `docs/format.md`.
#![forbid(unsafe_code)]

mod baseline;
mod capture;
mod check;
mod chunk;
mod discover;
mod error;
mod files;
mod image;
pub mod intel;
pub mod limits;
mod model;
pub mod names;
pub mod os;
pub mod parallel;
pub mod pointers;
mod program;
mod reader;
mod recent;
mod region;
pub mod text;
mod writer;

pub use baseline::{remove_capture, replace_capture};
pub use capture::{Capture, FORMAT_VERSION, MANIFEST, parse_manifest};
pub use chunk::{CHUNK_SIZE, ChunkName, Data, Hash, hash_chunks};
pub use discover::{Found, discover};
pub use error::{Error, Result};
pub use files::{create_new, read_limited};
pub use image::{Access, Addressing, ChannelOrder, ChannelType, Filter, Image, ImageKind, Sampler};
pub use model::{
    Allocation, AllocationKind, Arg, Binding, DeviceRecord, Dispatch, Launch, Origin, Param, ParamKind, View, WorkSizes,
};
pub use program::{Code, Program, ProgramFile, Source, SpecConstant};
pub use reader::{Content, Reader};
pub use region::{Region, Side};
pub use writer::{Store, Writer, folder_name};

/// The released path of the protocol between the launcher and the layer. Nothing in this crate uses it.
#[doc(hidden)]
pub use clreplay_protocol as session;
