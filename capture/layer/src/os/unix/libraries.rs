//! The shared libraries of this process.

use super::dlsym::system_dlsym;
use std::ffi::{CStr, CString, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

/// A handle from the dynamic linker.
#[derive(Clone, Copy)]
pub(super) struct Library(*mut c_void);

impl Library {
    /// Whatever comes after this library in the linker's order.
    pub(super) const NEXT: Self = Self(libc::RTLD_NEXT);

    /// Opens a library, which then stays loaded.
    pub(super) fn open(path: &CStr, flags: c_int) -> Option<Self> {
        // SAFETY: a C string.
        let handle = unsafe { libc::dlopen(path.as_ptr(), flags) };
        if handle.is_null() { None } else { Some(Self(handle)) }
    }

    /// The address of a symbol, or zero if there is none.
    pub(super) fn symbol(self, name: &CStr) -> usize {
        // SAFETY: a live handle and a C string.
        let address = unsafe { system_dlsym()(self.0, name.as_ptr()) };
        clear_linker_error();
        address as usize
    }

    /// Whether this is a copy of the layer, or depends on one. No loader has `clInitLayer`.
    pub(super) fn reaches_the_layer(self) -> bool {
        self.symbol(c"clInitLayer") != 0
    }
}

/// Clears what our attempts left for the application's next `dlerror`.
pub fn clear_linker_error() {
    // SAFETY: the message is not read.
    unsafe { libc::dlerror() };
}

/// Lends a library that is already loaded. The empty path is the executable.
pub(super) fn with_loaded<R>(path: &CStr, visit: impl FnOnce(Library) -> R) -> Option<R> {
    let library = Library::open(path, libc::RTLD_LAZY | libc::RTLD_NOLOAD)?;
    let result = visit(library);
    // SAFETY: this gives back the reference that opening added.
    unsafe { libc::dlclose(library.0) };
    Some(result)
}

/// A library as it lies in memory.
pub(super) struct Mapped {
    pub(super) path: CString,
    pub(super) base: usize,
    /// Its program headers, if it is of 64 bits.
    pub(super) segments: Vec<libc::Elf64_Phdr>,
}

pub(super) fn loaded_libraries() -> Vec<Mapped> {
    unsafe extern "C" fn collect(library: *mut libc::dl_phdr_info, _size: usize, libraries: *mut c_void) -> c_int {
        // SAFETY: the C library passes a valid record, and our vector.
        unsafe {
            let library = &*library;
            let count = if cfg!(target_pointer_width = "64") { library.dlpi_phnum.into() } else { 0 };
            let segments = std::slice::from_raw_parts(library.dlpi_phdr.cast(), count).to_vec();

            let path = CStr::from_ptr(library.dlpi_name).into();
            (*libraries.cast::<Vec<Mapped>>()).push(Mapped { path, base: library.dlpi_addr as usize, segments });
        }
        0
    }

    let mut libraries = Vec::<Mapped>::new();
    // SAFETY: the vector outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut libraries).cast()) };
    libraries
}

fn library_holding(function: usize) -> Option<libc::Dl_info> {
    let mut library = MaybeUninit::zeroed();
    // SAFETY: `dladdr` takes any address, and zeros are a valid record.
    unsafe {
        let found = libc::dladdr(function as *const c_void, library.as_mut_ptr()) != 0;
        if found { Some(library.assume_init()) } else { None }
    }
}

/// The address at which the library that holds a function is loaded.
pub fn library_of(function: usize) -> Option<usize> {
    Some(library_holding(function)?.dli_fbase as usize)
}

/// Whether this library exports a symbol with this address.
pub(super) fn is_our_export(function: usize) -> bool {
    let ours = library_of(is_our_export as fn(usize) -> bool as usize);
    let Some(library) = library_holding(function) else { return false };
    Some(library.dli_fbase as usize) == ours && library.dli_saddr as usize == function
}

/// Pins the libraries that hold these functions. The application may close its loader, and we would still call it.
pub fn keep_loaded(functions: &[usize]) {
    let mut last_pinned = null_mut();
    for &function in functions {
        if let Some(library) = library_holding(function)
            && library.dli_fbase != last_pinned
        {
            last_pinned = library.dli_fbase;
            // SAFETY: the name that `dladdr` gives is a C string.
            unsafe { libc::dlopen(library.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE) };
        }
    }
}

pub(super) fn library_path(function: usize) -> Option<CString> {
    let library = library_holding(function)?;
    // SAFETY: the name that `dladdr` gives is a C string.
    Some(unsafe { CStr::from_ptr(library.dli_fname) }.into())
}

/// The path of the library that holds a function, for the log.
pub fn library_name(function: usize) -> String {
    match library_path(function) {
        Some(path) => path.to_string_lossy().into(),
        None => "an unknown library".into(),
    }
}
