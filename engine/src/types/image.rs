//! An image's pixels as a type.

use clreplay_compare::{Field, Layout, Scalar, Struct, Type};
use clreplay_format::{ChannelType, Image};
use std::sync::Arc;

pub(super) fn image_layout(image: &Image) -> Layout {
    let extents = [image.row_size() / image.pixel_size(), image.region[1], image.region[2]];
    let shape = extents[..image.dimensions()].iter().rev().map(|&extent| extent as usize).collect();
    Layout { element: pixel_type(image), shape, image: true }
}

fn pixel_type(image: &Image) -> Type {
    let size = image.pixel_size() as usize;
    // A difference of one in a packed pixel's upper channel is no small integer.
    if image.channel_type.is_packed() {
        return Type::Bytes(size);
    }
    let scalar = channel_scalar(image.channel_type);
    let letters = image.order.letters();
    if letters.len() == 1 {
        return Type::Scalar(scalar);
    }

    let mut fields = Vec::new();
    for (index, letter) in letters.chars().enumerate() {
        if letter != 'x' {
            fields.push(Field { name: letter.into(), offset: index * scalar.size(), ty: Type::Scalar(scalar) });
        }
    }
    let name = format!("{}{}", scalar.name(), letters.len());
    Type::Struct(Arc::new(Struct { name, size, align: scalar.size(), fields, uncertain: false }))
}

/// Normalized channels count as the integers that they store.
fn channel_scalar(channel_type: ChannelType) -> Scalar {
    match channel_type {
        ChannelType::Half => Scalar::F16,
        ChannelType::Float => Scalar::F32,
        ChannelType::Snorm8 | ChannelType::Signed8 => Scalar::I8,
        ChannelType::Snorm16 | ChannelType::Signed16 => Scalar::I16,
        ChannelType::Signed32 => Scalar::I32,
        unsigned => Scalar::with(unsigned.size() as usize, false, true).expect("channels have 1, 2 or 4 bytes"),
    }
}
