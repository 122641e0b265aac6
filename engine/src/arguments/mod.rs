//! Turns `--arg` values into arguments, checked against the kernel's parameters or against a capture's own arguments.

mod array_file;
pub(crate) mod bind;
pub(crate) mod contents;
mod file_kind;
mod fitting;
mod image;
pub(crate) mod list;
mod npy_reader;
pub(crate) mod parameter;
mod rebinding;
pub(crate) mod replace;
mod resizing;
mod target;

#[cfg(test)]
mod tests;
