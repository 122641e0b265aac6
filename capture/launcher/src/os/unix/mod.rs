//! What is particular to Linux.

pub(super) mod arguments;
pub(super) mod cache_folder;
pub(super) mod entrances;
pub(crate) mod folder_safety;
#[allow(unsafe_code)]
mod inherited;
mod library;
pub(super) mod lookout;
pub(super) mod process;
pub(super) mod processes;
pub(super) mod signals;
mod witness;
