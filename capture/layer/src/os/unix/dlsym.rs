//! Takes the place of `dlsym`, so that an application that opens its OpenCL library by itself still finds the hooks.
//!
//! The library is the application's own, whatever its name and path, and keeps all its other symbols.

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

pub type Dlsym = unsafe extern "C" fn(*mut c_void, *const c_char) -> *mut c_void;

/// The version of glibc's first `dlsym` on this processor, which every later glibc still has.
#[cfg(target_arch = "x86_64")]
const VERSION: &CStr = c"GLIBC_2.2.5";
#[cfg(target_arch = "aarch64")]
const VERSION: &CStr = c"GLIBC_2.17";

/// The C library's `dlsym`. Sanitizers and allocators come here before they can allocate or lock.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
pub fn system_dlsym() -> Dlsym {
    static FOUND: AtomicUsize = AtomicUsize::new(0);
    let mut address = FOUND.load(Relaxed);
    if address == 0 {
        // SAFETY: two C strings.
        let find = |search| unsafe { libc::dlvsym(search, c"dlsym".as_ptr(), VERSION.as_ptr()) } as usize;
        address = find(libc::RTLD_NEXT);
        if address == 0 {
            // Unless this library is preloaded, the C library may come before it. Ours has no version to match.
            address = find(libc::RTLD_DEFAULT);
        }
        FOUND.store(address, Relaxed);
    }
    // SAFETY: that is the function's type.
    unsafe { std::mem::transmute::<usize, Dlsym>(address) }
}

/// On other processors, nothing takes its place.
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
pub fn system_dlsym() -> Dlsym {
    libc::dlsym
}

/// Whether a handle names a search whose result depends on who asks.
pub fn depends_on_the_caller(handle: *mut c_void) -> bool {
    handle == libc::RTLD_NEXT || handle == libc::RTLD_DEFAULT
}

/// Exports `dlsym`, which calls `$look_up` for the handle of a library.
///
/// The C library tells who asks from the return address, so any other search must reach it by a jump.
macro_rules! export_dlsym {
    ($look_up:path) => {
        extern "C" fn choose_dlsym(handle: *mut std::ffi::c_void) -> $crate::os::dlsym::Dlsym {
            if $crate::os::dlsym::depends_on_the_caller(handle) { $crate::os::dlsym::system_dlsym() } else { $look_up }
        }

        #[cfg(target_arch = "x86_64")]
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn dlsym(_: *mut std::ffi::c_void, _: *const std::ffi::c_char) -> *mut std::ffi::c_void {
            // The third push aligns the stack.
            std::arch::naked_asm!(
                "push rdi", "push rsi", "push rsi",
                "call {choose}",
                "pop rsi", "pop rsi", "pop rdi",
                "jmp rax",
                choose = sym choose_dlsym,
            )
        }

        #[cfg(target_arch = "aarch64")]
        #[unsafe(naked)]
        #[unsafe(no_mangle)]
        unsafe extern "C" fn dlsym(_: *mut std::ffi::c_void, _: *const std::ffi::c_char) -> *mut std::ffi::c_void {
            std::arch::naked_asm!(
                "stp x29, x30, [sp, #-32]!", "stp x0, x1, [sp, #16]",
                "bl {choose}", "mov x16, x0",
                "ldp x0, x1, [sp, #16]", "ldp x29, x30, [sp], #32",
                "br x16",
                choose = sym choose_dlsym,
            )
        }
    };
}
pub(crate) use export_dlsym;
