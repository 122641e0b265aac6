//! Turns the `--arg` values of `clreplay run` into arguments, checked against the kernel's parameters.

mod array_file;
pub(crate) mod bind;
pub(crate) mod contents;
mod file_kind;
mod image;
pub(crate) mod list;
mod npy_reader;
pub(crate) mod parameter;

#[cfg(test)]
mod tests;
