//! What is particular to Windows.

pub(super) mod arguments;
pub(super) mod cache_folder;
pub(super) mod entrances;
pub(crate) mod folder_safety;
pub(super) mod lookout;
pub(super) mod process;
pub(super) mod processes;
pub(super) mod signals;
