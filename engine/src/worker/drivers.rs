//! The drivers that are registered with the OpenCL loader.

use crate::os::CAN_SINGLE_OUT_A_DRIVER;
use std::env;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

const VENDORS: &str = "OCL_ICD_VENDORS";
const FILENAMES: &str = "OCL_ICD_FILENAMES";
const DEFAULT_FOLDER: &str = "/etc/OpenCL/vendors";

/// A driver's library, as the loader is told of it.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Driver(pub PathBuf);

impl Driver {
    /// Each of them once, in an order that does not depend on the file system.
    pub(super) fn registered() -> Vec<Self> {
        if !CAN_SINGLE_OUT_A_DRIVER {
            return Vec::new();
        }
        let set = |name| env::var_os(name).filter(|value| !value.is_empty());
        let folder = set(VENDORS).or_else(|| set("OPENCL_VENDOR_PATH")).unwrap_or(DEFAULT_FOLDER.into());
        let named: Vec<_> = set(FILENAMES).iter().flat_map(env::split_paths).collect();

        let mut drivers = Vec::new();
        for driver in named.into_iter().chain(libraries_in(folder.as_ref())).map(Self) {
            if !drivers.contains(&driver) {
                drivers.push(driver);
            }
        }
        drivers
    }

    /// The variables under which a loader takes no other. ocl-icd reads the first, and Khronos's loader the second.
    pub(super) fn alone(&self) -> Vec<(OsString, OsString)> {
        [VENDORS, FILENAMES].map(|name| (name.into(), self.0.clone().into())).into()
    }
}

fn libraries_in(folder: &Path) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut files: Vec<_> = entries.map(|entry| entry.path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "icd"));
    files.sort();

    let library_of = |file: &PathBuf| Some(fs::read_to_string(file).ok()?.lines().next()?.trim().into());
    files.iter().filter_map(library_of).collect()
}
