//! The first verb: a dispatch, in some variant, on a device, gives outputs.

pub(crate) mod device;
pub(crate) mod memory;
pub(crate) mod outputs;
pub(crate) mod prepared;
mod signature;
pub(crate) mod source;
pub(crate) mod variant;
