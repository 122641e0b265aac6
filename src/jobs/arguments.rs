//! Turns the `--arg` values of `clreplay run` into arguments, checked against the kernel's parameters.

use super::npy;
use crate::exit::{Result, bad_input};
use clreplay_compare::{Scalar, Type};
use clreplay_format::{
    Access, Addressing, Allocation, AllocationKind, Arg, Binding, ChannelOrder, ChannelType, Data, Filter, Image,
    ImageKind, Launch, Param, ParamKind, Sampler, View, read_limited,
};
use std::path::Path;
use std::sync::Arc;

pub(super) struct Parameter<'a> {
    pub param: &'a Param,
    /// Of its value, or of what it points to.
    pub ty: Option<Type>,
    /// What relative paths are relative to.
    pub folder: &'a Path,
    pub largest_allocation: u64,
}

/// Bytes, and their extents if they have several.
type Contents = (Vec<u8>, Vec<usize>);

/// The offset and the type of each number in a value, in the order of declaration.
fn numbers_in(ty: &Type) -> Vec<(usize, Scalar)> {
    let runs = ty.runs().into_iter();
    runs.flat_map(|run| (run.offset..run.end()).step_by(run.scalar.size()).map(move |offset| (offset, run.scalar)))
        .collect()
}

impl Parameter<'_> {
    fn declared(&self) -> &str {
        self.param.type_name.as_deref().unwrap_or("?")
    }

    fn wrong(&self, cause: impl std::fmt::Display) -> crate::exit::Failure {
        bad_input(format_args!(
            "argument `{}` ({}): {cause}",
            self.param.name.as_deref().unwrap_or("?"),
            self.declared()
        ))
    }

    fn element(&self) -> Result<&Type> {
        self.ty.as_ref().ok_or_else(|| self.wrong("its type is not known, so give it a file"))
    }

    /// Appends the argument, and its allocation if it has one.
    pub(super) fn bind(&self, text: &str, launch: &mut Launch) -> Result<()> {
        let mut allocate = |kind, bytes: Vec<u8>| {
            let view = View { allocation: launch.allocations.len(), offset: 0, size: bytes.len() as u64 };
            launch.allocations.push(Allocation::new(kind, view.size, Data::Bytes(Arc::new(bytes))));
            view
        };
        let mut shape = Vec::new();
        let binding = match self.param.kind {
            ParamKind::Value => Binding::Value(self.value(text)?),
            ParamKind::Local => {
                let count = self.extents(text.strip_prefix("local:").unwrap_or(text))?;
                Binding::Local(self.size_of(&count, self.ty.as_ref().map_or(1, Type::size))? as u64)
            }
            ParamKind::Memory if text.eq_ignore_ascii_case("null") => Binding::Null,
            ParamKind::Memory => {
                let bytes;
                (bytes, shape) = self.contents(text)?;
                Binding::Buffer(allocate(AllocationKind::Buffer, bytes))
            }
            ParamKind::Image => {
                let (image, bytes) = self.image(text)?;
                Binding::Image { view: allocate(AllocationKind::Image, bytes), image }
            }
            ParamKind::Sampler => Binding::Sampler(self.sampler(text)?),
            ParamKind::Opaque => return Err(self.wrong("pipes and device queues cannot be given")),
        };
        let mut arg = Arg { shape: if shape.len() > 1 { shape } else { Vec::new() }, ..Arg::new(binding) };
        arg.describe(self.param);
        launch.args.push(arg);
        Ok(())
    }

    fn extents(&self, text: &str) -> Result<Vec<usize>> {
        let extents: Option<_> =
            text.split(['x', ',']).map(|extent| extent.trim().parse().ok().filter(|&extent| extent > 0)).collect();
        extents.ok_or_else(|| self.wrong(format_args!("`{text}` is no count; write one like 1024 or 480x640")))
    }

    fn size_of(&self, extents: &[usize], element_size: usize) -> Result<usize> {
        let (size, most) =
            (extents.iter().fold(element_size, |size, &extent| size.saturating_mul(extent)), self.largest_allocation);
        if size as u64 <= most {
            Ok(size)
        } else {
            Err(self.wrong(format_args!("{size} bytes, and the device allows {most}")))
        }
    }

    fn value(&self, text: &str) -> Result<Vec<u8>> {
        let lanes =
            self.ty.as_ref().filter(|ty| matches!(ty, Type::Vector(..)) && text.parse::<f64>().is_ok()).map(numbers_in);
        let (bytes, _) = self.contents(&lanes.map_or(text.into(), |lanes| vec![text; lanes.len()].join(",")))?;
        match &self.ty {
            Some(ty) if ty.size() != bytes.len() => {
                Err(self.wrong(format_args!("takes one value, and got {}", bytes.len() / ty.size())))
            }
            _ => Ok(bytes),
        }
    }

    fn contents(&self, text: &str) -> Result<Contents> {
        let numeric = |text: &str| {
            text.split(',').all(|word| Scalar::F64.parse(word.trim()).is_some() || word.trim().starts_with("0x"))
        };
        let list = text.replace(['[', ']', '(', ')', '{', '}'], "");
        match text.split_once(':') {
            Some(("zeros", extents)) => {
                let shape = self.extents(extents)?;
                Ok((vec![0; self.size_of(&shape, self.element()?.size())?], shape))
            }
            Some(("range", bounds)) => self.range(bounds),
            Some(("local", _)) => Err(self.wrong(format_args!("takes {}, not local memory", self.param.kind))),
            _ if numeric(&list) => Ok((self.pack(list.split(',').map(|word| word.trim().to_owned()))?, Vec::new())),
            _ => self.file(text.strip_prefix('@').unwrap_or(text)),
        }
    }

    /// `range:32` is 0 to 31, and `range:5..8` is 5 to 8, as with `capture -n`.
    fn range(&self, bounds: &str) -> Result<Contents> {
        let per_element = numbers_in(self.element()?).len().max(1);
        let (first, shape) =
            match bounds.split_once("..").map(|(first, last)| (first.parse::<i64>(), last.parse::<i64>())) {
                None => (0, self.extents(bounds)?),
                Some((Ok(first), Ok(last)))
                    if first <= last && (last.abs_diff(first) as usize) % per_element == per_element - 1 =>
                {
                    (first, vec![(last.abs_diff(first) as usize).saturating_add(1).div_ceil(per_element)])
                }
                Some(_) => {
                    return Err(self.wrong(format_args!(
                        "`{bounds}` is no range of whole elements; write range:32 or range:1..32"
                    )));
                }
            };
        let count = self.size_of(&shape, self.element()?.size())? / self.element()?.size() * per_element;
        Ok((self.pack((0..count).map(|index| (i128::from(first) + index as i128).to_string()))?, shape))
    }

    fn pack(&self, words: impl Iterator<Item = String>) -> Result<Vec<u8>> {
        let (element, mut bytes, mut count) = (self.element()?, Vec::new(), 0);
        let numbers = numbers_in(element);
        for (word, &(offset, scalar)) in words.zip(numbers.iter().cycle()) {
            let number =
                scalar.parse(&word).ok_or_else(|| self.wrong(format_args!("`{word}` is no {}", scalar.name())))?;
            let start = count / numbers.len() * element.size();
            bytes.resize(start + element.size(), 0);
            bytes[start + offset..][..number.len()].copy_from_slice(&number);
            count += 1;
        }
        match count > 0 && count % numbers.len() == 0 {
            true => Ok(bytes),
            false => {
                Err(self.wrong(format_args!("each {element} takes {} numbers, and there are {count}", numbers.len())))
            }
        }
    }

    fn file(&self, name: &str) -> Result<Contents> {
        let path = self.folder.join(name);
        if !path.exists() {
            return Err(self.wrong(format_args!("`{name}` is no file, and no list of numbers, zeros:N or range:N")));
        }
        if !name.ends_with(".npy") {
            let (bytes, size) = (read_limited(&path, self.largest_allocation)?, self.ty.as_ref().map_or(1, Type::size));
            return match !bytes.is_empty() && bytes.len().is_multiple_of(size) {
                true => Ok((bytes, Vec::new())),
                false => Err(self.wrong(format_args!(
                    "{name} has {} bytes, which is no number of {size}-byte elements",
                    bytes.len()
                ))),
            };
        }
        let array = npy::read(&path)?;
        let Some(element) = &self.ty else { return Ok((array.bytes, Vec::new())) };
        let (wanted, given) =
            (numbers_in(element), array.runs.iter().map(|run| (run.offset, run.scalar)).collect::<Vec<_>>());
        if (&wanted, element.size()) == (&given, array.item_size) {
            return Ok((array.bytes, array.shape));
        }
        let mismatch = || {
            self.wrong(format_args!(
                "{name} holds {}, and the kernel takes {} ({element})",
                array.type_name,
                self.declared()
            ))
        };
        let [(0, scalar)] = given[..] else { return Err(mismatch()) };
        // Plain numbers fill the lanes of vectors, and the fields of a struct that has only one kind.
        let (mut shape, dense) = (array.shape.clone(), wanted.len() * scalar.size());
        let with_padding = shape.last().is_some_and(|last| last * scalar.size() == element.size());
        let taken = if with_padding { element.size() } else { dense };
        if wanted.iter().any(|(_, other)| *other != scalar) || dense == 0 || !array.bytes.len().is_multiple_of(taken) {
            return Err(mismatch());
        }
        if shape.pop().is_none_or(|last| last * scalar.size() != taken) {
            shape.clear();
        }
        if taken == element.size() {
            return Ok((array.bytes, shape));
        }
        let mut bytes = vec![0; array.bytes.len() / dense * element.size()];
        for (index, (number, (offset, _))) in array.bytes.chunks(scalar.size()).zip(wanted.iter().cycle()).enumerate() {
            bytes[index / wanted.len() * element.size() + offset..][..number.len()].copy_from_slice(number);
        }
        Ok((bytes, shape))
    }

    /// Rows, columns and then 1, 2 or 4 channels, from a `.npy` file or as zeros. A channel type may follow a `:`.
    fn image(&self, text: &str) -> Result<(Image, Vec<u8>)> {
        let named = text.rsplit_once(':').and_then(|(rest, name)| Some((rest, ChannelType::from_name(name)?)));
        let (text, named) = named.map_or((text, None), |(rest, channel_type)| (rest, Some(channel_type)));
        let (channel_type, mut shape, bytes) = if let Some(extents) = text.strip_prefix("zeros:") {
            let (channel_type, shape) = (named.unwrap_or(ChannelType::Float), self.extents(extents)?);
            (channel_type, shape.clone(), vec![0; self.size_of(&shape, channel_type.size() as usize)?])
        } else {
            let array = npy::read(&self.folder.join(text))?;
            let natural = match array.type_name.as_str() {
                "float32" => ChannelType::Float,
                "float16" => ChannelType::Half,
                name => ChannelType::from_name(&format!(
                    "CL_{}SIGNED_{}",
                    if name.starts_with('u') { "UN" } else { "" },
                    name.trim_start_matches('u').to_uppercase()
                ))
                .ok_or_else(|| self.wrong(format_args!("{text} holds {name}, which no image does")))?,
            };
            (named.unwrap_or(natural), array.shape, array.bytes)
        };
        let kind = match self.declared().rsplit(' ').next().unwrap_or_default() {
            "image1d_t" => ImageKind::OneD,
            "image1d_array_t" => ImageKind::OneDArray,
            "image2d_t" => ImageKind::TwoD,
            "image2d_array_t" => ImageKind::TwoDArray,
            "image3d_t" => ImageKind::ThreeD,
            _ => return Err(self.wrong("this kind of image cannot be given")),
        };
        let mut image = Image {
            kind,
            order: ChannelOrder::R,
            channel_type,
            access: Access::ReadWrite,
            region: [1; 3],
            row_pitch: None,
        };
        image.order = match (shape.len() > image.dimensions()).then(|| shape.pop()).flatten() {
            Some(2) => ChannelOrder::Rg,
            Some(4) => ChannelOrder::Rgba,
            _ => ChannelOrder::R,
        };
        image.region.iter_mut().zip(shape.iter().rev()).for_each(|(extent, &given)| *extent = given as u64);
        match shape.len() == image.dimensions() && image.size() == bytes.len() as u64 {
            true => Ok((image, bytes)),
            false => Err(self.wrong(format_args!(
                "needs {} extents, then 1, 2 or 4 channels of {}",
                image.dimensions(),
                channel_type.name()
            ))),
        }
    }

    fn sampler(&self, text: &str) -> Result<Sampler> {
        text.split(',').try_fold(Sampler { normalized: false, ..Sampler::default() }, |sampler, word| {
            let word = word.trim().to_uppercase();
            let addressing = Addressing::from_name(&format!("CL_ADDRESS_{word}"))
                .map(|addressing| Sampler { addressing, ..sampler });
            let filter = Filter::from_name(&format!("CL_FILTER_{word}")).map(|filter| Sampler { filter, ..sampler });
            let normalized = (word == "NORMALIZED").then_some(Sampler { normalized: true, ..sampler });
            addressing
                .or(filter)
                .or(normalized)
                .ok_or_else(|| self.wrong("write a sampler like linear,clamp_to_edge,normalized"))
        })
    }
}
