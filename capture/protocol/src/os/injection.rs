//! Puts the layer into a process that has not begun to run. The launcher does so for the application, and the layer
//! for each process that the application starts.

use std::ffi::c_void;
use std::os::windows::ffi::OsStrExt;
use std::os::windows::io::{AsRawHandle, BorrowedHandle};
use std::path::Path;
use std::{io, mem, ptr};
use windows_sys::Win32::Foundation::PAPCFUNC;
use windows_sys::Win32::System::Diagnostics::Debug::WriteProcessMemory;
use windows_sys::Win32::System::LibraryLoader::{GetModuleHandleW, GetProcAddress};
use windows_sys::Win32::System::Memory::{MEM_COMMIT, MEM_RESERVE, PAGE_READWRITE, VirtualAllocEx};
use windows_sys::Win32::System::SystemInformation::{IMAGE_FILE_MACHINE_AMD64, IMAGE_FILE_MACHINE_UNKNOWN};
use windows_sys::Win32::System::Threading::{IsWow64Process2, QueueUserAPC};
use windows_sys::core::{s, w};

/// The layer's name in the session's folder.
pub const LAYER_FILE: &str = "clreplay_layer.dll";
/// A file of the session's folder that is there if the layer is to be injected, and so to inject itself further.
pub const INJECTION_FILE: &str = "injected";

/// Whether a library's name is that of a loader: `OpenCL.dll`, or a copy that a Python package has renamed.
pub fn is_named_like_a_loader(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name == "opencl.dll" || name.starts_with("opencl-")
}

/// Whether the layer, which is for x86-64, can be loaded into a process.
pub fn fits_the_layer(process: BorrowedHandle) -> bool {
    let (mut emulated, mut native) = (0, 0);
    // SAFETY: an open process, and places for the answers.
    let answered = unsafe { IsWow64Process2(process.as_raw_handle(), &mut emulated, &mut native) } != 0;
    answered && emulated == IMAGE_FILE_MACHINE_UNKNOWN && native == IMAGE_FILE_MACHINE_AMD64
}

/// Has a suspended process load a library: on its first thread, after the libraries that it imports, and before its
/// own code.
pub fn inject(process: BorrowedHandle, first_thread: BorrowedHandle, library: &Path) -> io::Result<()> {
    if !fits_the_layer(process) {
        return Err(io::Error::other("clreplay captures only 64-bit programs on x86-64, and no 32-bit or Arm ones"));
    }
    let name = copy_into(process, library)?;

    // SAFETY: kernel32 lies at one address in all such processes, and its function takes the one word that it gets.
    let queued = unsafe {
        let load_library: PAPCFUNC =
            mem::transmute(GetProcAddress(GetModuleHandleW(w!("kernel32")), s!("LoadLibraryW")));
        QueueUserAPC(load_library, first_thread.as_raw_handle(), name.addr()) != 0
    };
    if queued { Ok(()) } else { Err(io::Error::last_os_error()) }
}

/// Copies a path into another process, and returns its address there.
fn copy_into(process: BorrowedHandle, path: &Path) -> io::Result<*mut c_void> {
    let name: Vec<u16> = path.as_os_str().encode_wide().chain([0]).collect();
    let size = size_of_val(&name[..]);
    let process = process.as_raw_handle();

    // SAFETY: the memory is new, and has that size.
    unsafe {
        let copy = VirtualAllocEx(process, ptr::null(), size, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
        if copy.is_null() || WriteProcessMemory(process, copy, name.as_ptr().cast(), size, ptr::null_mut()) == 0 {
            return Err(io::Error::last_os_error());
        }
        Ok(copy)
    }
}
