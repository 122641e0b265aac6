//! Creating images.

use super::memory_objects::{note_lent, track_fresh, track_memory, track_view};
use super::tracking::if_created;
use super::zero_fill::{create_from_zeros, starts_undefined};
use crate::boundary::image_info::{ImageShape, UnsupportedObject, image_of};
use crate::boundary::memory_info::MemoryInfo;
use crate::boundary::table::next;
use crate::boundary::types::{Handle, ImageDesc, ImageFormat, VoidPointer};
use crate::objects::fresh::Layout;
use crate::objects::{memory, unmodelled};
use crate::recording::recorder;
use opencl_sys::*;
use std::ptr::null;

/// What the application said about a new image.
struct NewImage {
    properties: *const u64,
    flags: u64,
    format: *const ImageFormat,
    host: VoidPointer,
    layout: ImageLayout,
}

enum ImageLayout {
    /// Memory of its own, with no pitch, mipmaps or samples.
    Packed(ImageShape),
    /// A view of this buffer or image.
    ViewOf(Handle),
    Other,
}

impl ImageLayout {
    unsafe fn of(desc: *const ImageDesc) -> Self {
        let Some(desc) = desc.as_ref() else { return Self::Other };
        if !desc.buffer.is_null() {
            return Self::ViewOf(desc.buffer as Handle);
        }
        if desc.num_mip_levels != 0 || desc.num_samples != 0 {
            return Self::Other;
        }

        let shape = ImageShape {
            kind: desc.image_type,
            width: desc.image_width,
            height: desc.image_height,
            depth: desc.image_depth,
            layers: desc.image_array_size,
        };
        Self::with_pitches(shape, desc.image_row_pitch, desc.image_slice_pitch)
    }

    fn with_pitches(shape: ImageShape, row_pitch: usize, slice_pitch: usize) -> Self {
        if row_pitch == 0 && slice_pitch == 0 { Self::Packed(shape) } else { Self::Other }
    }
}

/// Creates an image. `create` makes the application's call, with these flags and this host memory.
unsafe fn create_image(new: NewImage, create: impl Fn(u64, VoidPointer) -> Handle) -> Handle {
    let NewImage { properties, flags, format, host, layout } = new;
    if let ImageLayout::Packed(shape) = layout
        && starts_undefined(properties, flags, host)
        && let Some(format) = format.as_ref()
        && let Some(image) = shape.image(format, flags)
    {
        let size = image.size() as usize;
        let cleared = if recorder::zero_fills() { create_from_zeros(size, flags, &create) } else { None };
        let object = cleared.unwrap_or_else(|| track_memory(create(flags, host), false));

        let slice_size = image.row_size().saturating_mul(image.region[1]);
        let sizes = [image.pixel_size(), image.row_size(), slice_size].map(|size| size as usize);
        track_fresh(object, size, Layout::Pixels(sizes));
        return object;
    }

    note_lent(flags, host);
    let object = create(flags, host);
    let ImageLayout::ViewOf(parent) = layout else { return track_memory(object, false) };
    track_memory(object, memory::hides_copy_flag(parent));
    track_view(object, parent, 0..usize::MAX, Layout::Unknown);
    if_created(object, || {
        if is_a_plane(object, parent) {
            unmodelled::add_object(object, "a plane of an image (as with cl_intel_planar_yuv)".into());
        }
    })
}

/// Whether an image shows only a part of the image that it was made from. The core only lets it change the order of
/// the channels.
fn is_a_plane(image: Handle, parent: Handle) -> bool {
    let (Ok(image), Ok(parent)) = (MemoryInfo::query(image), MemoryInfo::query(parent)) else { return false };
    if parent.is_buffer() {
        return false;
    }
    match (image_of(&image), image_of(&parent)) {
        (Ok(image), Ok(parent)) => image.region != parent.region || image.pixel_size() != parent.pixel_size(),
        (_, Err(UnsupportedObject::VendorFormat)) => true,
        _ => false,
    }
}

pub unsafe extern "C" fn clCreateImage(
    context: Handle,
    flags: u64,
    format: *const ImageFormat,
    desc: *const ImageDesc,
    host: VoidPointer,
    status: *mut i32,
) -> Handle {
    let new = NewImage { properties: null(), flags, format, host, layout: ImageLayout::of(desc) };
    create_image(new, |flags, host| next::clCreateImage(context, flags, format, desc, host, status))
}

pub unsafe extern "C" fn clCreateImageWithProperties(
    context: Handle,
    properties: *const u64,
    flags: u64,
    format: *const ImageFormat,
    desc: *const ImageDesc,
    host: VoidPointer,
    status: *mut i32,
) -> Handle {
    let new = NewImage { properties, flags, format, host, layout: ImageLayout::of(desc) };
    create_image(new, |flags, host| {
        next::clCreateImageWithProperties(context, properties, flags, format, desc, host, status)
    })
}

pub unsafe extern "C" fn clCreateImage2D(
    context: Handle,
    flags: u64,
    format: *const ImageFormat,
    width: usize,
    height: usize,
    row_pitch: usize,
    host: VoidPointer,
    status: *mut i32,
) -> Handle {
    let shape = ImageShape { kind: CL_MEM_OBJECT_IMAGE2D, width, height, depth: 0, layers: 0 };
    let layout = ImageLayout::with_pitches(shape, row_pitch, 0);
    let new = NewImage { properties: null(), flags, format, host, layout };
    create_image(new, |flags, host| {
        next::clCreateImage2D(context, flags, format, width, height, row_pitch, host, status)
    })
}

pub unsafe extern "C" fn clCreateImage3D(
    context: Handle,
    flags: u64,
    format: *const ImageFormat,
    width: usize,
    height: usize,
    depth: usize,
    row_pitch: usize,
    slice_pitch: usize,
    host: VoidPointer,
    status: *mut i32,
) -> Handle {
    let shape = ImageShape { kind: CL_MEM_OBJECT_IMAGE3D, width, height, depth, layers: 0 };
    let layout = ImageLayout::with_pitches(shape, row_pitch, slice_pitch);
    let new = NewImage { properties: null(), flags, format, host, layout };
    create_image(new, |flags, host| {
        next::clCreateImage3D(context, flags, format, width, height, depth, row_pitch, slice_pitch, host, status)
    })
}
