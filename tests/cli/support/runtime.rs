//! The OpenCL drivers that tests run on.

use super::environment::installed;
use std::fs;
use std::path::Path;

/// The library of an OpenCL driver.
#[derive(Clone)]
pub struct Runtime(pub String);

impl Runtime {
    pub fn pocl() -> Self {
        Self::from_icd("/etc/OpenCL/vendors/pocl.icd").expect("PoCL, the default runtime, is missing: run `make test`")
    }

    pub fn intel() -> Option<Self> {
        Self::from_icd(installed("vendors/intel/intel.icd")?)
    }

    pub fn oclgrind() -> Option<Self> {
        let library = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
        if Path::new(library).exists() { Some(Self(library.into())) } else { None }
    }

    fn from_icd(path: impl AsRef<Path>) -> Option<Self> {
        let library = fs::read_to_string(path).ok()?;
        Some(Self(library.trim().into()))
    }
}
