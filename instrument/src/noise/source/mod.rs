//! Noise in OpenCL C.

mod arithmetic;
mod calls;
mod facts;
mod images;
mod site;
mod walk;

pub(super) use walk::rewrite;
