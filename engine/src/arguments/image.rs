//! Images and samplers.

use super::file_kind::FileKind;
use super::npy_reader;
use super::parameter::{Contents, Parameter};
use crate::basics::error::{Error, Result};
use clreplay_format::{
    Access, Addressing, ChannelOrder, ChannelType, Filter, Image, ImageKind, Sampler, limits, read_limited,
};

/// Reads rows, columns and then 1, 2 or 4 channels, from a `.npy` file or as zeros. A channel type may follow a `:`.
pub(super) fn parse_image(parameter: &Parameter, text: &str) -> Result<(Image, Vec<u8>)> {
    let (channel_type, Contents { bytes, mut shape }) = pixels(parameter, text)?;
    let mut image = Image {
        kind: image_kind(parameter)?,
        order: ChannelOrder::R,
        channel_type,
        access: Access::ReadWrite,
        region: [1; 3],
        row_pitch: None,
    };
    if shape.len() > image.dimensions() {
        image.order = match shape.pop() {
            Some(2) => ChannelOrder::Rg,
            Some(4) => ChannelOrder::Rgba,
            _ => ChannelOrder::R,
        };
    }
    image.region = region_of(&shape);

    if shape.len() != image.dimensions() || image.size() != bytes.len() as u64 {
        let cause = format!("needs {} extents, then 1, 2 or 4 channels of {}", image.dimensions(), channel_type.name());
        return Err(parameter.error(cause));
    }
    Ok((image, bytes))
}

/// The width, height and depth of an array of pixels.
pub(super) fn region_of(shape: &[usize]) -> [u64; 3] {
    let mut region = [1; 3];
    for (extent, &given) in region.iter_mut().zip(shape.iter().rev()) {
        *extent = given as u64;
    }
    region
}

fn pixels(parameter: &Parameter, text: &str) -> Result<(ChannelType, Contents)> {
    let (text, named) = split_channel_type(text);
    if let Some(extents) = text.strip_prefix("zeros:") {
        let channel_type = named.unwrap_or(ChannelType::Float);
        let shape = parameter.parse_extents(extents)?;
        let size = parameter.size_of(&shape, channel_type.size() as usize)?;
        return Ok((channel_type, Contents { bytes: vec![0; size], shape }));
    }

    let path = parameter.folder.join(text);
    let bytes = read_limited(&path, limits::MEMORY_BYTES)?;
    if let Some(what) = FileKind::of(text, &bytes).description() {
        return Err(
            parameter.error(format!("{text} is {what}, and an image needs an array\nsave its pixels with numpy.save"))
        );
    }

    let array = npy_reader::parse(&bytes).map_err(Error::at(&path))?;
    let Some(natural) = natural_channel_type(&array.item.type_name) else {
        return Err(parameter.error(format!("{text} holds {}, which no image does", array.item.type_name)));
    };
    Ok((named.unwrap_or(natural), Contents { bytes: array.bytes, shape: array.shape }))
}

pub(super) fn split_channel_type(text: &str) -> (&str, Option<ChannelType>) {
    if let Some((rest, name)) = text.rsplit_once(':')
        && let Some(channel_type) = ChannelType::from_name(name)
    {
        return (rest, Some(channel_type));
    }
    (text, None)
}

fn natural_channel_type(numpy_name: &str) -> Option<ChannelType> {
    match numpy_name {
        "float32" => Some(ChannelType::Float),
        "float16" => Some(ChannelType::Half),
        "int8" => Some(ChannelType::Signed8),
        "int16" => Some(ChannelType::Signed16),
        "int32" => Some(ChannelType::Signed32),
        "uint8" | "bool" => Some(ChannelType::Unsigned8),
        "uint16" => Some(ChannelType::Unsigned16),
        "uint32" => Some(ChannelType::Unsigned32),
        _ => None,
    }
}

fn image_kind(parameter: &Parameter) -> Result<ImageKind> {
    match ImageKind::from_type_name(parameter.declared()) {
        None | Some(ImageKind::OneDBuffer) => Err(parameter.error("this kind of image cannot be given")),
        Some(kind) => Ok(kind),
    }
}

pub(super) fn parse_sampler(parameter: &Parameter, text: &str) -> Result<Sampler> {
    let mut sampler = Sampler { normalized: false, ..Sampler::default() };
    for word in text.split(',') {
        let word = word.trim().to_uppercase();
        if let Some(addressing) = Addressing::from_name(&format!("CL_ADDRESS_{word}")) {
            sampler.addressing = addressing;
        } else if let Some(filter) = Filter::from_name(&format!("CL_FILTER_{word}")) {
            sampler.filter = filter;
        } else if word == "NORMALIZED" {
            sampler.normalized = true;
        } else {
            return Err(parameter.error("write a sampler like linear,clamp_to_edge,normalized"));
        }
    }
    Ok(sampler)
}
