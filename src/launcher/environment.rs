//! Unpacks the layer, and sets the variables that lead an application to it.

use super::{Entrance, LaunchFlags};
use crate::os;
use clreplay_format::session::{LAYERS_VARIABLE, SESSION_VARIABLE};
use std::ffi::{OsStr, OsString};
use std::path::Path;
use std::process::Command;

const LAYER: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/libclreplay_layer.so"));
const CACHES_OFF: [(&str, &str); 3] =
    [("PYOPENCL_NO_CACHE", "1"), ("OPENCV_OPENCL_CACHE_ENABLE", "0"), ("SYCL_CACHE_PERSISTENT", "0")];

/// Joins ours and the user's own value of a list, in that order or the other.
fn with_users(name: &str, ours: &OsStr, ours_first: bool) -> OsString {
    let Some(theirs) = std::env::var_os(name).filter(|value| !value.is_empty()) else { return ours.into() };
    (if ours_first { [ours, &theirs] } else { [&theirs, ours] }).join(OsStr::new(":"))
}

/// The result keeps the library loadable.
pub(super) fn prepare(
    command: &mut Command,
    folder: &Path,
    flags: &LaunchFlags,
) -> std::io::Result<impl Sized + use<>> {
    let library = folder.join("libclreplay_layer.so");
    let installed = os::install_library(&library, LAYER)?;
    command.env(SESSION_VARIABLE, folder);
    if flags.entrance != Entrance::StandIn {
        // The first layer is the one next to the driver, so it sees what the user's own layers really send.
        let layers = with_users("OPENCL_LAYERS", library.as_os_str(), true);
        command.env("OPENCL_LAYERS", &layers).env(LAYERS_VARIABLE, layers);
    }
    if flags.entrance != Entrance::Layer {
        // The search path catches `dlopen`. Preloading catches programs whose run path or start script comes first.
        ["libOpenCL.so.1", "libOpenCL.so"].iter().try_for_each(|name| os::symlink(&library, folder.join(name)))?;
        command.env("LD_LIBRARY_PATH", with_users("LD_LIBRARY_PATH", folder.as_os_str(), true));
        command.env("LD_PRELOAD", with_users("LD_PRELOAD", library.as_os_str(), false));
        // AddressSanitizer would otherwise refuse to start behind a preloaded library.
        command.env("ASAN_OPTIONS", with_users("ASAN_OPTIONS", "verify_asan_link_order=0".as_ref(), true));
    }
    command.envs(CACHES_OFF.into_iter().filter(|_| !flags.keep_caches));
    Ok(installed)
}
