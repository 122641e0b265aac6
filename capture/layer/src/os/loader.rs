//! Finds the OpenCL loader that the application would have used.

use super::libraries::{Library, clear_linker_error, loaded_libraries};
use super::search_path;
use std::ffi::{CStr, c_int};

const FILE_NAME: &str = "libOpenCL.so.1";

/// The library that the application's calls would have reached without us.
pub struct Loader(Library);

impl Loader {
    pub fn find() -> Option<Self> {
        let found = Self::next_in_order().or_else(Self::already_loaded).or_else(Self::on_search_path);
        clear_linker_error();
        found
    }

    /// The address of a function, or zero if the loader has none of that name.
    pub fn symbol(&self, name: &CStr) -> usize {
        self.0.symbol(name)
    }

    fn next_in_order() -> Option<Self> {
        if has_opencl(Library::NEXT) { Some(Self(Library::NEXT)) } else { None }
    }

    fn already_loaded() -> Option<Self> {
        let paths = loaded_libraries();
        paths.iter().filter(|path| is_named_like_a_loader(path)).find_map(|path| Self::open(path, libc::RTLD_NOLOAD))
    }

    fn on_search_path() -> Option<Self> {
        search_path::candidates(FILE_NAME).iter().find_map(|path| Self::open(path, libc::RTLD_LOCAL))
    }

    fn open(path: &CStr, flags: c_int) -> Option<Self> {
        let library = Library::open(path, libc::RTLD_NOW | flags)?;
        // A copy of the layer may be on the search path too.
        if has_opencl(library) && !library.reaches_the_layer() { Some(Self(library)) } else { None }
    }
}

fn has_opencl(library: Library) -> bool {
    library.symbol(c"clGetPlatformIDs") != 0
}

fn is_named_like_a_loader(path: &CStr) -> bool {
    path.to_string_lossy().rsplit('/').next().is_some_and(|name| name.starts_with("libOpenCL"))
}
