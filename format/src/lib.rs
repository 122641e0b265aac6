//! What a capture is, and how it is read and written. This crate makes no OpenCL call.
//!
//! Every input, ours or Intel's, opens as a [`Capture`]. The format is described in `docs/format.md`.
#![deny(unsafe_code)]

mod capture;
mod chunk;
mod cleanup;
mod digest;
mod discover;
mod error;
mod files;
mod folder;
pub mod intel;
pub mod limits;
mod manifest;
mod model;
pub mod names;
mod open;
mod original;
pub mod os;
pub mod parallel;
pub mod pointers;
pub mod portable;
mod reader;
mod remove;
mod repeated_chunks;
mod replace;
mod store;
pub mod text;
mod writer;

#[cfg(test)]
mod tests;

pub use capture::{Capture, Content, Side};
pub use chunk::{CHUNK_SIZE, ChunkName, Data, Hash, hash_chunks};
pub use digest::Subtree;
pub use discover::{Found, Search, discover};
pub use error::{Error, Result};
pub use files::{create_new, read_limited, write_new_inside};
pub use folder::{MANIFEST, folder_name};
pub use manifest::parse_manifest;
pub use model::{
    Access, Addressing, Allocation, AllocationKind, Arg, Binding, ChannelOrder, ChannelType, Code, Compiler,
    DeviceRecord, Dispatch, FORMAT_VERSION, Filter, Image, ImageKind, Launch, Origin, Original, Param, ParamKind,
    Program, ProgramFile, Region, Reproducer, Sampler, Source, SpecConstant, View, WorkSizes,
};
pub use reader::Reader;
pub use remove::{Remover, remove_capture};
pub use replace::replace_capture;
pub use store::Store;
pub use writer::Writer;

/// The released path of the protocol between the launcher and the layer. Nothing in this crate uses it.
#[doc(hidden)]
pub use clreplay_protocol as session;
