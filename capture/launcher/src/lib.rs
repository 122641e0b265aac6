//! Runs an application with the layer inside it. This crate carries the layer, which its build script makes.
#![deny(unsafe_code)]

mod error;
pub mod intel;
mod launch;
mod options;
mod os;
mod private_folder;

pub use error::{Error, Result};
pub use launch::{Ended, command, launch};
pub use options::{Entrance, LaunchOptions};
pub use os::{Exit, describe_status, status_code, was_cut_short};
pub use private_folder::PrivateFolder;
