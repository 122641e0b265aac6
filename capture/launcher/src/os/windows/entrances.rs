//! Unpacks the layer, names it to the loader, and injects it into the application.

use super::processes::Process;
use crate::options::Entrance;
use clreplay_format::os::short_name;
use clreplay_protocol::injection::{INJECTION_FILE, LAYER_FILE, inject};
use std::os::windows::io::{AsHandle, AsRawHandle};
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::{env, fs, io};
use windows_sys::Win32::System::Threading::{CREATE_SUSPENDED, ResumeThread};

const LAYER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/clreplay_layer.dll"));
const LAYERS: &str = "OPENCL_LAYERS";

/// The ways into one application.
pub(crate) struct Entrances {
    /// The layer, if it is to be injected.
    injected: Option<PathBuf>,
}

impl Entrances {
    /// Puts the layer into `folder`, and has the command start suspended, until [`Self::enter`].
    pub(crate) fn open(command: &mut Command, folder: &Path, entrance: Entrance) -> io::Result<Self> {
        let layer = folder.join(LAYER_FILE);
        fs::write(&layer, LAYER)?;
        command.creation_flags(CREATE_SUSPENDED);

        if entrance != Entrance::StandIn {
            command.env(LAYERS, layer_list(folder));
        }
        if entrance == Entrance::Layer {
            return Ok(Self { injected: None });
        }
        fs::write(folder.join(INJECTION_FILE), "")?;
        Ok(Self { injected: Some(layer) })
    }

    /// Lets the suspended application run, with the layer inside.
    pub(crate) fn enter(&self, application: &Child) -> io::Result<()> {
        let thread = Process(application.id()).first_thread()?;
        if let Some(layer) = &self.injected {
            inject(application.as_handle(), thread.as_handle(), layer)?;
        }
        // SAFETY: an open thread.
        let has_failed = unsafe { ResumeThread(thread.as_raw_handle()) } == u32::MAX;
        if has_failed { Err(io::Error::last_os_error()) } else { Ok(()) }
    }
}

/// The first layer is the one next to the driver, so it sees what the user's own layers really send.
fn layer_list(folder: &Path) -> std::ffi::OsString {
    // The loader reads the list in the system's code page, which may lack the letters of the user's name.
    let is_plain = folder.as_os_str().is_ascii();
    let folder = if is_plain { folder.into() } else { short_name(folder) };

    let mut list = folder.join(LAYER_FILE).into_os_string();
    if let Some(theirs) = env::var_os(LAYERS).filter(|theirs| !theirs.is_empty()) {
        list.push(";");
        list.push(theirs);
    }
    list
}
