//! The first verb: a dispatch, in some variant, on a device, gives outputs.

pub(crate) mod build_steps;
pub(crate) mod device;
pub(crate) mod kept;
pub(crate) mod logging;
pub(crate) mod memory;
pub(crate) mod mentions;
mod new_arguments;
pub(crate) mod noisy;
pub(crate) mod oclgrind;
pub(crate) mod original;
pub(crate) mod outputs;
pub(crate) mod parser;
pub(crate) mod prepared;
pub(crate) mod print_log;
pub(crate) mod scans;
mod signature;
pub(crate) mod source;
pub(crate) mod source_line;
pub(crate) mod substitute;
pub(crate) mod unwritten;
pub(crate) mod variable_reader;
pub(crate) mod variant;
pub(crate) mod watched;
