//! What the bytes of an argument mean.

pub(crate) mod array_form;
mod compilers;
mod image;
pub(crate) mod picture;
pub(crate) mod probe;
pub(crate) mod resolver;
