//! The dispatches that an operation works on, and the folders that new ones go to.

pub(crate) mod entry;
pub(crate) mod find;
pub(crate) mod outline;
pub(crate) mod output_folder;
pub(crate) mod own_copy;
pub(crate) mod packed;
