//! Unpacks the layer, and sets the variables that lead an application to it.

use super::library::Library;
use crate::options::Entrance;
use clreplay_protocol::LAYERS_VARIABLE;
use std::ffi::{OsStr, OsString};
use std::io;
use std::path::Path;
use std::process::Command;

const LAYER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libclreplay_layer.so"));

/// Puts the layer into `folder`, and on the command's way. It can be loaded for as long as the result lives.
pub(crate) fn open_entrances(command: &mut Command, folder: &Path, entrance: Entrance) -> io::Result<Library> {
    let path = folder.join("libclreplay_layer.so");
    let library = Library::install(&path, LAYER)?;

    if entrance != Entrance::StandIn {
        // The first layer is the one next to the driver, so it sees what the user's own layers really send.
        let layers = prepended("OPENCL_LAYERS", path.as_os_str());
        command.env("OPENCL_LAYERS", &layers);
        command.env(LAYERS_VARIABLE, layers);
    }
    if entrance != Entrance::Layer {
        // The search path stays as it is: in place of a vendor's library, the layer would lack its other symbols.
        command.env("LD_PRELOAD", appended("LD_PRELOAD", path.as_os_str()));
        // AddressSanitizer would otherwise refuse to start behind a preloaded library.
        command.env("ASAN_OPTIONS", prepended("ASAN_OPTIONS", "verify_asan_link_order=0".as_ref()));
    }
    Ok(library)
}

/// The user's list in a variable, with our entry first.
fn prepended(variable: &str, ours: &OsStr) -> OsString {
    joined(ours, &std::env::var_os(variable).unwrap_or_default())
}

/// The user's list in a variable, with our entry last.
fn appended(variable: &str, ours: &OsStr) -> OsString {
    joined(&std::env::var_os(variable).unwrap_or_default(), ours)
}

/// Two lists as one. An empty entry would stand for the working folder.
fn joined(first: &OsStr, second: &OsStr) -> OsString {
    let separator = if first.is_empty() || second.is_empty() { "" } else { ":" };
    [first, second].join(OsStr::new(separator))
}
