//! Noise in SPIR-V. Its operations become calls into OpenCL C, which the device compiles and links with the module.

mod images;
mod lanes;
mod operations;

pub(super) use operations::rewrite;
