//! Objects that belong to another API or to a vendor's extension.

use super::tracking::if_created;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, VoidPointer};
use crate::objects::memory::{MEMORY_OBJECTS, SAMPLERS};
use crate::objects::unmodelled;

/// Notes an object that a capture cannot hold, by the name of the function that made it. Returns the object.
pub fn track_foreign(object: Handle, function: &str) -> Handle {
    if_created(object, || {
        // A vendor may have made it through the core functions, or reused a handle.
        MEMORY_OBJECTS.with(object, |known| known.fresh = None);
        SAMPLERS.remove_if(object, |_| true);
        unmodelled::add_object(object, format!("an object from {function}"));
    })
}

macro_rules! creating {
    ($($name:ident($($arg:ident: $type:ty),*);)*) => {$(
        pub unsafe extern "C" fn $name(context: Handle, $($arg: $type,)* status: *mut i32) -> Handle {
            track_foreign(next::$name(context, $($arg,)* status), stringify!($name))
        }
    )*};
}

creating! {
    clCreateFromGLBuffer(flags: u64, buffer: u32);
    clCreateFromGLRenderbuffer(flags: u64, renderbuffer: u32);
    clCreateFromGLTexture(flags: u64, target: u32, mip_level: i32, texture: u32);
    clCreateFromGLTexture2D(flags: u64, target: u32, mip_level: i32, texture: u32);
    clCreateFromGLTexture3D(flags: u64, target: u32, mip_level: i32, texture: u32);
    clCreateFromEGLImageKHR(display: Handle, image: Handle, flags: u64, properties: *const u64);
    clCreateFromD3D10BufferKHR(flags: u64, resource: Handle);
    clCreateFromD3D10Texture2DKHR(flags: u64, resource: Handle, subresource: u32);
    clCreateFromD3D10Texture3DKHR(flags: u64, resource: Handle, subresource: u32);
    clCreateFromD3D11BufferKHR(flags: u64, resource: Handle);
    clCreateFromD3D11Texture2DKHR(flags: u64, resource: Handle, subresource: u32);
    clCreateFromD3D11Texture3DKHR(flags: u64, resource: Handle, subresource: u32);
    clCreateFromDX9MediaSurfaceKHR(flags: u64, kind: u32, surface: VoidPointer, plane: u32);
}
