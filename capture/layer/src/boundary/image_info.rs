//! Turns OpenCL's description of an image into the format's.

use super::memory_info::MemoryInfo;
use super::query::{query, value};
use super::types::{Handle, ImageFormat};
use crate::error::LayerError;
use clreplay_format::{Access, ChannelOrder, ChannelType, Image, ImageKind};
use opencl_sys::*;
use std::fmt;

/// An image's type and extents, as OpenCL gives them. Those that the type does not have mean nothing.
#[derive(Clone, Copy)]
pub struct ImageShape {
    pub kind: u32,
    pub width: usize,
    pub height: usize,
    pub depth: usize,
    pub layers: usize,
}

impl ImageShape {
    /// The image of this shape. None for a type or a format that only a vendor defines.
    pub fn image(self, format: &ImageFormat, flags: u64) -> Option<Image> {
        let Self { kind, width, height, depth, layers } = self;
        let kind = ImageKind::from_value(kind)?;
        let region = match kind {
            ImageKind::OneD | ImageKind::OneDBuffer => [width, 1, 1],
            ImageKind::OneDArray => [width, layers, 1],
            ImageKind::TwoD => [width, height, 1],
            ImageKind::TwoDArray => [width, height, layers],
            ImageKind::ThreeD => [width, height, depth],
        };

        let access = flags & (CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY);
        Some(Image {
            kind,
            order: ChannelOrder::from_value(format.image_channel_order)?,
            channel_type: ChannelType::from_value(format.image_channel_data_type)?,
            access: Access::from_value(access as u32).unwrap_or(Access::ReadWrite),
            region: region.map(|extent| extent as u64),
            row_pitch: None,
        })
    }
}

/// What a memory object is, if it is neither a buffer nor an image that can be recorded.
pub enum UnsupportedObject {
    Pipe,
    VendorObject,
    MipmapsOrSamples,
    VendorFormat,
    Unknown(LayerError),
}

impl fmt::Display for UnsupportedObject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Pipe => f.write_str("a pipe"),
            Self::VendorObject => f.write_str("a vendor object"),
            Self::MipmapsOrSamples => f.write_str("an image with mipmaps or several samples"),
            Self::VendorFormat => f.write_str("an image in a vendor's format"),
            Self::Unknown(error) => error.fmt(f),
        }
    }
}

/// The image that a memory object is.
pub fn image_of(object: &MemoryInfo) -> Result<Image, UnsupportedObject> {
    let handle = object.handle;
    if object.kind == CL_MEM_OBJECT_PIPE {
        return Err(UnsupportedObject::Pipe);
    }
    if ImageKind::from_value(object.kind).is_none() {
        return Err(UnsupportedObject::VendorObject);
    }
    if count(handle, CL_IMAGE_NUM_MIP_LEVELS) > 1 || count(handle, CL_IMAGE_NUM_SAMPLES) > 1 {
        return Err(UnsupportedObject::MipmapsOrSamples);
    }

    let [image_channel_order, image_channel_data_type] =
        value(query!(clGetImageInfo(handle, CL_IMAGE_FORMAT))).map_err(UnsupportedObject::Unknown)?;
    let format = ImageFormat { image_channel_order, image_channel_data_type };
    let shape = ImageShape {
        kind: object.kind,
        width: size(handle, CL_IMAGE_WIDTH),
        height: size(handle, CL_IMAGE_HEIGHT),
        depth: size(handle, CL_IMAGE_DEPTH),
        layers: size(handle, CL_IMAGE_ARRAY_SIZE),
    };

    let mut image = shape.image(&format, object.flags).ok_or(UnsupportedObject::VendorFormat)?;
    if image.pixel_size() != size(handle, CL_IMAGE_ELEMENT_SIZE) as u64 {
        return Err(UnsupportedObject::VendorFormat);
    }

    if image.kind == ImageKind::TwoD && object.parent.as_deref().is_some_and(MemoryInfo::is_buffer) {
        let row_pitch = size(handle, CL_IMAGE_ROW_PITCH);
        if row_pitch != 0 {
            image.row_pitch = Some(row_pitch as u64);
        }
    }
    Ok(image)
}

fn size(image: Handle, name: u32) -> usize {
    value(query!(clGetImageInfo(image, name))).unwrap_or(0)
}

fn count(image: Handle, name: u32) -> u32 {
    value(query!(clGetImageInfo(image, name))).unwrap_or(0)
}
