//! Finds the OpenCL library that the application would have used: a loader, or a vendor's own.

use super::libraries::{Library, clear_linker_error, is_our_export, library_path, loaded_libraries, with_loaded};
use std::ffi::CStr;

/// The library that the application's calls would have reached without us.
pub struct Loader(Library);

impl Loader {
    /// `asked_for` is a function that the application has just looked up in a library that it opened.
    pub fn find(asked_for: Option<usize>) -> Option<Self> {
        let loaded: Vec<_> = loaded_libraries().into_iter().map(|library| library.path).collect();
        let found = Self::with_opencl(Library::NEXT)
            .or_else(|| loaded.iter().filter(|path| is_named_like_a_loader(path)).find_map(|path| Self::loaded(path)))
            .or_else(|| Self::loaded(&library_path(asked_for?)?))
            .or_else(|| loaded.iter().find_map(|path| Self::loaded(path)))
            .or_else(Self::on_search_path);
        clear_linker_error();
        found
    }

    /// The address of a function, or zero if the loader has none of that name.
    pub fn symbol(&self, name: &CStr) -> usize {
        self.0.symbol(name)
    }

    /// An address inside the library.
    pub fn location(&self) -> usize {
        self.symbol(c"clGetPlatformIDs")
    }

    fn with_opencl(library: Library) -> Option<Self> {
        if has_opencl(library) { Some(Self(library)) } else { None }
    }

    /// A library that is loaded already, and then stays so.
    fn loaded(path: &CStr) -> Option<Self> {
        if !is_loaded_with_opencl(path) {
            return None;
        }
        Library::open(path, libc::RTLD_LAZY | libc::RTLD_NOLOAD).map(Self)
    }

    /// For an application that has loaded none, and found our functions by looking in all that is loaded.
    fn on_search_path() -> Option<Self> {
        let open = |name| Self::with_opencl(Library::open(name, libc::RTLD_NOW | libc::RTLD_LOCAL)?);
        open(c"libOpenCL.so.1").or_else(|| open(c"libOpenCL.so"))
    }
}

/// Whether a call to this address goes to the stand-in.
pub fn leads_to_the_stand_in(address: usize) -> bool {
    is_our_export(address)
}

/// Whether a function lies in a library that an application could use for all its OpenCL.
pub fn is_in_an_opencl_library(function: usize) -> bool {
    library_path(function).is_some_and(|path| is_loaded_with_opencl(&path))
}

/// Whether a function lies in a library that is meant for applications, and not for a loader.
pub fn is_in_a_named_loader(function: usize) -> bool {
    library_path(function).is_some_and(|path| is_named_like_a_loader(&path))
}

fn is_loaded_with_opencl(path: &CStr) -> bool {
    with_loaded(path, |library| has_opencl(library) && !library.reaches_the_layer()) == Some(true)
}

fn has_opencl(library: Library) -> bool {
    library.symbol(c"clGetPlatformIDs") != 0
}

fn is_named_like_a_loader(path: &CStr) -> bool {
    path.to_string_lossy().rsplit('/').next().is_some_and(|name| name.starts_with("libOpenCL"))
}
