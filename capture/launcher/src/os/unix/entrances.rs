//! Unpacks the layer, and sets the variables that lead an application to it.

use super::library::Library;
use crate::options::Entrance;
use clreplay_protocol::LAYERS_VARIABLE;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Child, Command};
use std::{env, fs, io};

const LAYER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libclreplay_layer.so"));
/// A library with no code, which needs the layer and then the library whose path is written over [`BLANK`].
const SIGNPOST: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/signpost.so"));
const BLANK: &str = env!("BLANK_FOR_THE_LOADER");
const LOADER_NAME: &str = "libOpenCL.so.1";
/// Anything larger holds a driver.
const LARGEST_LOADER: u64 = 1 << 20;

/// The ways into one application. The layer can be loaded for as long as this lives.
pub(crate) struct Entrances {
    _libraries: Vec<Library>,
}

impl Entrances {
    /// Puts the layer into `folder`, and on the command's way.
    pub(crate) fn open(command: &mut Command, folder: &Path, entrance: Entrance) -> io::Result<Self> {
        Ok(Self { _libraries: install(command, folder, entrance)? })
    }

    /// Does nothing: the application lets the layer in by itself.
    pub(crate) fn enter(&self, _application: &Child) -> io::Result<()> {
        Ok(())
    }
}

fn install(command: &mut Command, folder: &Path, entrance: Entrance) -> io::Result<Vec<Library>> {
    let path = folder.join("libclreplay_layer.so");
    let mut libraries = vec![Library::install(&path, LAYER)?];

    if entrance != Entrance::StandIn {
        // The first layer is the one next to the driver, so it sees what the user's own layers really send.
        let layers = prepended("OPENCL_LAYERS", path.as_os_str());
        command.env("OPENCL_LAYERS", &layers);
        command.env(LAYERS_VARIABLE, layers);
    }
    if entrance != Entrance::Layer {
        command.env("LD_PRELOAD", appended("LD_PRELOAD", path.as_os_str()));
        // AddressSanitizer would otherwise refuse to start behind a preloaded library.
        command.env("ASAN_OPTIONS", prepended("ASAN_OPTIONS", "verify_asan_link_order=0".as_ref()));
        libraries.extend(put_up_signpost(command, folder)?);
    }
    Ok(libraries)
}

/// Reaches the code that preloading does not: a plugin opened with `RTLD_DEEPBIND`, or a program whose script replaces
/// `LD_PRELOAD`. The signpost goes right before a loader on the search path, so it is found only in that one's place.
fn put_up_signpost(command: &mut Command, folder: &Path) -> io::Result<Option<Library>> {
    let mut search_path: Vec<_> = env::split_paths(&env::var_os("LD_LIBRARY_PATH").unwrap_or_default()).collect();
    let has_such_a_loader = |entry: &Path| entry.is_absolute() && ignores_layers(&entry.join(LOADER_NAME));
    let Some(position) = search_path.iter().position(|entry| has_such_a_loader(entry)) else { return Ok(None) };
    let Some(signpost) = signpost_to(&search_path[position].join(LOADER_NAME)) else { return Ok(None) };

    let library = Library::install(&folder.join(LOADER_NAME), &signpost)?;
    search_path.insert(position, folder.into());
    command.env("LD_LIBRARY_PATH", env::join_paths(search_path).map_err(io::Error::other)?);
    Ok(Some(library))
}

/// Whether a file is a loader for this processor that knows nothing of layers. A vendor's own library is not.
fn ignores_layers(path: &Path) -> bool {
    if !fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_LOADER) {
        return false;
    }
    let Ok(library) = fs::read(path) else { return false };

    let mentions = |text| position_of(text, &library).is_some();
    processor_of(&library) == processor_of(SIGNPOST) && mentions("/etc/OpenCL/vendors") && !mentions("OPENCL_LAYERS")
}

/// The parts of an ELF header that give the word size, the byte order and the machine.
fn processor_of(library: &[u8]) -> [Option<&[u8]>; 2] {
    [library.get(..6), library.get(18..20)]
}

/// None if the path is too long.
fn signpost_to(loader: &Path) -> Option<Vec<u8>> {
    let path = [loader.as_os_str().as_bytes(), b"\0"].concat();
    let start = position_of(BLANK, SIGNPOST)?;

    let mut signpost = SIGNPOST.to_vec();
    let blank = &mut signpost[start..start + BLANK.len()];
    blank.get_mut(..path.len())?.copy_from_slice(&path);
    Some(signpost)
}

fn position_of(text: &str, bytes: &[u8]) -> Option<usize> {
    bytes.windows(text.len()).position(|window| window == text.as_bytes())
}

/// The user's list in a variable, with our entry first.
fn prepended(variable: &str, ours: &OsStr) -> OsString {
    joined(ours, &env::var_os(variable).unwrap_or_default())
}

/// The user's list in a variable, with our entry last.
fn appended(variable: &str, ours: &OsStr) -> OsString {
    joined(&env::var_os(variable).unwrap_or_default(), ours)
}

/// Two lists as one. An empty entry would stand for the working folder.
fn joined(first: &OsStr, second: &OsStr) -> OsString {
    let separator = if first.is_empty() || second.is_empty() { "" } else { ":" };
    [first, second].join(OsStr::new(separator))
}
