//! The text files and file names of a dump.

use crate::{Access, Addressing, ChannelOrder, ChannelType, Filter, Image, ImageKind, Sampler, WorkSizes};

type Parsed<T> = Result<T, String>;

/// The lines that say something, without the NULs and blanks that Windows, git or an editor left.
pub(super) fn lines(bytes: &[u8]) -> Vec<String> {
    let text = crate::text::decode(bytes).replace(['\0', '\u{feff}', '\u{1a}'], "");
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

fn numbers(text: &str) -> Parsed<Vec<u64>> {
    text.split_whitespace().map(|word| word.parse().map_err(|_| format!("{word:?} is not a number"))).collect()
}

pub(super) fn one_line(lines: &[String]) -> Parsed<String> {
    match lines {
        [line] => Ok(line.clone()),
        _ => Err(format!("has {} lines, and should have one", lines.len())),
    }
}

pub(super) fn one_number(lines: &[String]) -> Parsed<u64> {
    let line = one_line(lines)?;
    line.parse().map_err(|_| format!("{line:?} is not a number"))
}

pub(super) fn work_sizes(lines: &[String]) -> Parsed<WorkSizes> {
    let [global, local, offset] = lines else {
        return Err(format!("has {} lines, and should have three: global, local and offset", lines.len()));
    };
    let unless_zeros = |line: &str| numbers(line).map(|sizes| sizes.iter().any(|&size| size != 0).then_some(sizes));
    let work = WorkSizes { global: numbers(global)?, local: unless_zeros(local)?, offset: unless_zeros(offset)? };
    work.check().map(|()| work)
}

pub(super) fn sampler(lines: &[String]) -> Parsed<Sampler> {
    let mut sampler = Sampler::default();
    let text = lines.join(",");
    for property in text.split(',').map(str::trim).filter(|property| !matches!(*property, "" | "NULL")) {
        let unknown = || format!("{property:?} is not a sampler property");
        let (key, value) = property.split_once('=').ok_or_else(unknown)?;
        match (key.trim(), value.trim()) {
            ("CL_SAMPLER_NORMALIZED_COORDS", value @ ("CL_TRUE" | "CL_FALSE")) => {
                sampler.normalized = value == "CL_TRUE"
            }
            ("CL_SAMPLER_ADDRESSING_MODE", value) => {
                sampler.addressing = Addressing::from_name(value).ok_or_else(unknown)?
            }
            ("CL_SAMPLER_FILTER_MODE", value) => sampler.filter = Filter::from_name(value).ok_or_else(unknown)?,
            _ => return Err(unknown()),
        }
    }
    Ok(sampler)
}

pub(super) fn image(lines: &[String]) -> Parsed<Image> {
    let values = numbers(&lines.join(" "))?;
    let [width, height, depth, _, _, _, channel_type, order, kind] = values[..] else {
        return Err(format!("has {} numbers, and should have nine", values.len()));
    };
    fn known<T>(value: u64, from_value: fn(u32) -> Option<T>, what: &str) -> Parsed<T> {
        u32::try_from(value).ok().and_then(from_value).ok_or(format!("{value} is not a known {what}"))
    }
    Ok(Image {
        kind: known(kind, ImageKind::from_value, "image type")?,
        order: known(order, ChannelOrder::from_value, "channel order")?,
        channel_type: known(channel_type, ChannelType::from_value, "channel type")?,
        // The dump does not say.
        access: Access::ReadWrite,
        region: [width, height.max(1), depth.max(1)],
        row_pitch: None,
    })
}

/// The name of a file in `Pre/` or `Post/`.
#[derive(Debug, PartialEq)]
pub(super) struct DataName {
    pub arg: usize,
    pub is_image: bool,
    /// Equal for arguments that share an object.
    pub object: u64,
}

/// Reads from the end, since a kernel's name may itself contain `_Arg_`.
pub(super) fn data_name(name: &str) -> Option<DataName> {
    let stem = name.strip_suffix(".bin").or(name.strip_suffix(".raw"))?;
    let words: Vec<&str> = stem.rsplit_once("_Arg_")?.1.split('_').collect();
    let (&[arg, kind @ "Buffer", object] | &[arg, kind @ "Image", object, _, _]) = &words[..] else { return None };
    Some(DataName { arg: arg.parse().ok()?, is_image: kind == "Image", object: object.parse().ok()? })
}
