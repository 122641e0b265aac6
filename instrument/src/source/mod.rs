//! OpenCL C: what a unit holds, and how to change it.

pub(crate) mod build_options;
pub(crate) mod outline;
pub(crate) mod parameter;
pub(crate) mod places;
pub(crate) mod rewrite;
pub(crate) mod scan;
pub(crate) mod stores;
pub(crate) mod unit;
