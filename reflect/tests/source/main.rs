//! Tests of what is read from OpenCL C, through the crate's public API.

mod casts;
mod doubts;
mod groups;
mod headers;
mod hostile;
mod kernels;
mod layouts;
mod reads;
mod support;
