//! The application's arguments, which arrive here as they are given.

use std::ffi::OsString;
use std::process::Command;

pub(crate) fn add_arguments(command: &mut Command, args: &[OsString]) {
    command.args(args);
}
