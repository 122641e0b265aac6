//! The forms that other tools read.

pub(crate) mod arrays;
pub(crate) mod c;
pub(crate) mod npy;
pub(crate) mod oclgrind;
pub(crate) mod target;
