//! Everything in this crate that is specific to the operating system.

use clreplay_protocol::LAYERS_VARIABLE;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::MaybeUninit;
use std::ptr::null_mut;

/// ocl-icd overwrites each `:` of `OPENCL_LAYERS` in place, so child processes would lose the user's own layers.
pub(super) fn restore_layer_list() {
    let (Some(whole), Some(left)) = (std::env::var_os(LAYERS_VARIABLE), std::env::var_os("OPENCL_LAYERS")) else {
        return;
    };
    let cut = whole.as_encoded_bytes().strip_prefix(left.as_encoded_bytes()).is_some_and(|rest| rest.starts_with(b":"));
    if cut {
        // SAFETY: the variable exists, so the C library only swaps one pointer, and frees nothing.
        unsafe { std::env::set_var("OPENCL_LAYERS", whole) };
    }
}

/// Pins the libraries that hold these functions. The application may close its loader, and we would still call it.
pub(super) fn keep_loaded(functions: &[usize]) {
    let mut pinned = null_mut();
    for &function in functions {
        let mut found = MaybeUninit::<libc::Dl_info>::zeroed();
        // SAFETY: `dladdr` takes any address, and the name that it gives is a C string.
        unsafe {
            let known = libc::dladdr(function as *const c_void, found.as_mut_ptr()) != 0;
            let found = found.assume_init();
            if known && std::mem::replace(&mut pinned, found.dli_fbase) != found.dli_fbase {
                libc::dlopen(found.dli_fname, libc::RTLD_LAZY | libc::RTLD_NOLOAD | libc::RTLD_NODELETE);
            }
        }
    }
}

pub fn at_exit(handler: extern "C" fn()) {
    // SAFETY: this library is never unloaded.
    unsafe { libc::atexit(handler) };
}

/// Starts a thread that takes none of the application's signals.
pub fn spawn_quietly(work: impl FnOnce() + Send + 'static) -> std::io::Result<()> {
    // Some drivers run the kernel on the thread that waits for it.
    const STACK: usize = 16 << 20;
    let (mut blocked, mut before) = (MaybeUninit::uninit(), MaybeUninit::uninit());
    // SAFETY: both sets are filled before they are read. A new thread inherits the mask.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for fault in [libc::SIGSEGV, libc::SIGBUS, libc::SIGFPE, libc::SIGILL, libc::SIGTRAP] {
            libc::sigdelset(blocked.as_mut_ptr(), fault);
        }
        libc::pthread_sigmask(libc::SIG_BLOCK, blocked.as_ptr(), before.as_mut_ptr());
        let spawned = std::thread::Builder::new().name("clreplay".into()).stack_size(STACK).spawn(work);
        libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), null_mut());
        spawned.map(drop)
    }
}

/// The library that the application's calls would have reached without us.
pub(super) struct Loader(Option<*mut c_void>);

const LOADER_NAME: &str = "libOpenCL.so.1";

impl Loader {
    pub(super) fn find() -> Self {
        let open = |path: CString, flags| {
            // SAFETY: a C string. The library stays loaded for good.
            let library = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | flags) };
            Some(Self(Some(library))).filter(|loader| !library.is_null() && loader.is_real())
        };
        let is_loader = |path: &CString| {
            path.to_string_lossy().rsplit('/').next().is_some_and(|name| name.starts_with("libOpenCL"))
        };
        let loaded = || loaded_libraries().into_iter().filter(is_loader).find_map(|path| open(path, libc::RTLD_NOLOAD));
        let found = Some(Self(Some(libc::RTLD_NEXT))).filter(Self::is_real).or_else(loaded);
        let found = found.or_else(|| candidates().find_map(|path| open(path, libc::RTLD_LOCAL)));
        // SAFETY: only clears what our attempts left for the application's next `dlerror`.
        unsafe { libc::dlerror() };
        found.unwrap_or(Self(None))
    }

    /// A copy of this library may be on the search path too, and only it has `clInitLayer`.
    fn is_real(&self) -> bool {
        self.symbol("clGetPlatformIDs\0") != 0 && (self.0 == Some(libc::RTLD_NEXT) || self.symbol("clInitLayer\0") == 0)
    }

    /// `name` ends in a NUL. Zero if there is no such symbol.
    pub(super) fn symbol(&self, name: &str) -> usize {
        // SAFETY: a live handle and a C string.
        self.0.map_or(0, |library| unsafe {
            let address = libc::dlsym(library, name.as_ptr().cast());
            libc::dlerror();
            address as usize
        })
    }
}

fn loaded_libraries() -> Vec<CString> {
    unsafe extern "C" fn collect(library: *mut libc::dl_phdr_info, _: usize, paths: *mut c_void) -> c_int {
        // SAFETY: the C library passes a valid record, and our vector.
        unsafe { (*paths.cast::<Vec<CString>>()).push(CStr::from_ptr((*library).dlpi_name).into()) };
        0
    }
    let mut paths = Vec::<CString>::new();
    // SAFETY: the vector outlives the call.
    unsafe { libc::dl_iterate_phdr(Some(collect), (&raw mut paths).cast()) };
    paths
}

/// The paths of the loader in the dynamic linker's own order: `LD_LIBRARY_PATH` and the run paths of whoever asked
/// for it, then the linker's cache, then the system's folders. Asking by name would only find us again.
fn candidates() -> impl Iterator<Item = CString> {
    let libraries = loaded_libraries();
    let depends_on_us =
        |path: &&CString| with_loaded(path, |library| Loader(Some(library)).symbol("clInitLayer\0") != 0) == Some(true);
    let folders_of = |path: &CStr| with_loaded(path, search_folders).unwrap_or_default();
    let named = std::env::var("LD_LIBRARY_PATH").unwrap_or_default();
    let mut system = folders_of(c"libc.so.6");
    system.retain(|folder| !named.split(':').any(|entry| entry.trim_end_matches('/') == folder));
    let asked = libraries.iter().filter(depends_on_us).map(CString::as_c_str).chain([c""]).flat_map(folders_of);
    let in_folder = |folder: &String| format!("{folder}/{LOADER_NAME}");
    let first: Vec<_> = asked.filter(|folder| !system.contains(folder)).map(|folder| in_folder(&folder)).collect();
    let cached = cached_paths(&std::fs::read("/etc/ld.so.cache").unwrap_or_default()).unwrap_or_default();
    [first, cached, system.iter().map(in_folder).collect()]
        .concat()
        .into_iter()
        .filter_map(|path| CString::new(path).ok())
}

/// The loader's entries in glibc's cache, the preferred one first.
fn cached_paths(file: &[u8]) -> Option<Vec<String>> {
    const MAGIC: &[u8] = b"glibc-ld.so.cache1.1";
    const HEADER_SIZE: usize = 48;
    const ENTRY_SIZE: usize = 24;
    let cache = &file[file.windows(MAGIC.len()).position(|window| window == MAGIC)?..];
    let number = |at: usize| Some(u32::from_ne_bytes(*cache.get(at..)?.first_chunk()?) as usize);
    let string = |at: usize| CStr::from_bytes_until_nul(cache.get(number(at)?..)?).ok()?.to_str().ok();
    let entries = (0..number(MAGIC.len())?).map(|index| HEADER_SIZE + index * ENTRY_SIZE);
    Some(
        entries
            .filter(|entry| string(entry + 4) == Some(LOADER_NAME))
            .filter_map(|entry| string(entry + 8))
            .map(String::from)
            .collect(),
    )
}

/// Lends the handle of a library that is already loaded. The empty path is the executable.
fn with_loaded<R>(path: &CStr, visit: impl FnOnce(*mut c_void) -> R) -> Option<R> {
    // SAFETY: a C string, and the reference that opening adds is given back.
    unsafe {
        let library =
            Some(libc::dlopen(path.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD)).filter(|l| !l.is_null())?;
        let result = visit(library);
        libc::dlclose(library);
        Some(result)
    }
}

fn search_folders(library: *mut c_void) -> Vec<String> {
    #[repr(C)]
    struct Folder {
        name: *const c_char,
        flags: u32,
    }
    #[repr(C)]
    struct SearchInfo {
        size: usize,
        count: u32,
        folders: [Folder; 0],
    }
    // SAFETY: as dlinfo(3) prescribes: ask for the size, then fill a buffer of that size that starts with the answer.
    unsafe {
        let mut header = SearchInfo { size: 0, count: 0, folders: [] };
        if libc::dlinfo(library, libc::RTLD_DI_SERINFOSIZE, (&raw mut header).cast()) != 0 {
            return Vec::new();
        }
        let (count, mut buffer) = (header.count as usize, vec![0u64; header.size.div_ceil(8) + 2]);
        let info = buffer.as_mut_ptr().cast::<SearchInfo>();
        info.write(header);
        if libc::dlinfo(library, libc::RTLD_DI_SERINFO, info.cast()) != 0 {
            return Vec::new();
        }
        let folders = std::slice::from_raw_parts((&raw const (*info).folders).cast::<Folder>(), count);
        folders.iter().map(|folder| CStr::from_ptr(folder.name).to_string_lossy().into()).collect()
    }
}
