//! The libraries of this process.

use std::ffi::{OsString, c_void};
use std::os::windows::ffi::OsStringExt;
use std::path::PathBuf;
use std::{mem, ptr};
use windows_sys::Win32::Foundation::{HMODULE, UNICODE_STRING};
use windows_sys::Win32::System::LibraryLoader::{
    GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, GET_MODULE_HANDLE_EX_FLAG_PIN,
    GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, GetModuleFileNameW, GetModuleHandleExW, GetModuleHandleW,
    GetProcAddress,
};
use windows_sys::Win32::System::ProcessStatus::K32EnumProcessModules;
use windows_sys::Win32::System::Threading::GetCurrentProcess;
use windows_sys::core::{s, w};

const MOST_LIBRARIES: usize = 2048;

fn library_holding(function: usize, flags: u32) -> Option<usize> {
    let mut library = ptr::null_mut();
    // SAFETY: with this flag, it takes any address.
    unsafe { GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | flags, function as *const u16, &mut library) };
    if library.is_null() { None } else { Some(library as usize) }
}

/// The address at which the library that holds a function is loaded.
pub fn library_of(function: usize) -> Option<usize> {
    library_holding(function, GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT)
}

/// Pins the libraries that hold these functions. The application may free its loader, and we would still call it.
pub fn keep_loaded(functions: &[usize]) {
    for &function in functions.iter().filter(|&&function| function != 0) {
        library_holding(function, GET_MODULE_HANDLE_EX_FLAG_PIN);
    }
}

fn library_path(function: usize) -> Option<PathBuf> {
    let library = library_of(function)? as HMODULE;
    let mut path = vec![0; 1 << 15];
    // SAFETY: a buffer of that length.
    let length = unsafe { GetModuleFileNameW(library, path.as_mut_ptr(), path.len() as u32) };
    Some(OsString::from_wide(&path[..length as usize]).into())
}

/// The path of the library that holds a function, for the log.
pub fn library_name(function: usize) -> String {
    library_path(function).map_or("an unknown library".into(), |path| path.display().to_string())
}

/// The file of the layer itself.
pub(super) fn own_path() -> Option<PathBuf> {
    library_path(own_path as fn() -> Option<PathBuf> as usize)
}

/// What has just happened to a library.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Change {
    Loaded,
    Unloading,
}

/// A function that is told of a change, with the library's address and the name of its file.
pub(super) type Watcher = fn(Change, usize, &str);

/// `LDR_DLL_NOTIFICATION_DATA`.
#[repr(C)]
struct Notification {
    flags: u32,
    path: *const UNICODE_STRING,
    name: *const UNICODE_STRING,
    base: usize,
    size: u32,
}

/// Tells of each library that is loaded now or later, before any of its code runs. Call it under the system's lock on
/// libraries, so that none slips between the two.
pub(super) fn watch(watcher: Watcher) -> Result<(), String> {
    type Callback = unsafe extern "system" fn(u32, *const Notification, *mut c_void);
    type Register = Option<unsafe extern "system" fn(u32, Callback, *mut c_void, *mut usize) -> i32>;

    // SAFETY: that is the function's type, and this library is never unloaded.
    let status = unsafe {
        let register: Register =
            mem::transmute(GetProcAddress(GetModuleHandleW(w!("ntdll")), s!("LdrRegisterDllNotification")));
        register.map(|register| register(0, notify, watcher as *mut c_void, &mut 0))
    };
    if status != Some(0) {
        return Err("the system does not tell of new libraries".into());
    }

    for (base, name) in loaded() {
        watcher(Change::Loaded, base, &name);
    }
    Ok(())
}

unsafe extern "system" fn notify(reason: u32, library: *const Notification, watcher: *mut c_void) {
    const LOADED: u32 = 1;
    let change = if reason == LOADED { Change::Loaded } else { Change::Unloading };
    // SAFETY: the system passes a valid record, and what `watch` gave it.
    unsafe {
        let name = *(*library).name;
        let name = String::from_utf16_lossy(std::slice::from_raw_parts(name.Buffer, usize::from(name.Length) / 2));
        mem::transmute::<*mut c_void, Watcher>(watcher)(change, (*library).base, &name);
    }
}

/// The address of each library, and the name of its file.
pub(super) fn loaded() -> Vec<(usize, String)> {
    let mut libraries = vec![0_usize; MOST_LIBRARIES];
    let room = size_of_val(&libraries[..]) as u32;
    let mut size = 0;
    // SAFETY: a buffer of that size.
    unsafe { K32EnumProcessModules(GetCurrentProcess(), libraries.as_mut_ptr().cast(), room, &mut size) };
    libraries.truncate(size as usize / size_of::<usize>());

    let name_of = |base| Some(library_path(base)?.file_name()?.to_string_lossy().into_owned());
    libraries.into_iter().filter_map(|base| Some((base, name_of(base)?))).collect()
}
