//! Parsing the text files of a dump.

use crate::model::{Access, Addressing, ChannelOrder, ChannelType, Filter, Image, ImageKind, Sampler, WorkSizes};
use crate::text;

/// A value, or what is wrong with the file.
pub(super) type Parsed<T> = Result<T, String>;

/// The lines that say something, without the NULs and blanks that Windows, git or an editor left.
pub(super) fn lines(bytes: &[u8]) -> Vec<String> {
    lines_of(&text::decode(bytes))
}

/// Build options, which keep every byte that a compiler would see.
pub(super) fn options(bytes: &[u8]) -> String {
    lines_of(&text::from_bytes(&text::plain_bytes(bytes))).join(" ")
}

fn lines_of(text: &str) -> Vec<String> {
    let text = text.replace(['\0', '\u{feff}', '\u{1a}'], "");
    text.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).map(String::from).collect()
}

fn number(word: &str) -> Parsed<u64> {
    word.parse().map_err(|_| format!("{word:?} is not a number"))
}

fn numbers(text: &str) -> Parsed<Vec<u64>> {
    text.split_whitespace().map(number).collect()
}

pub(super) fn one_line(lines: &[String]) -> Parsed<String> {
    match lines {
        [line] => Ok(line.clone()),
        _ => Err(format!("has {} lines, and should have one", lines.len())),
    }
}

pub(super) fn one_number(lines: &[String]) -> Parsed<u64> {
    number(&one_line(lines)?)
}

pub(super) fn work_sizes(lines: &[String]) -> Parsed<WorkSizes> {
    let [global, local, offset] = lines else {
        return Err(format!("has {} lines, and should have three: global, local and offset", lines.len()));
    };
    let work = WorkSizes { global: numbers(global)?, local: optional_sizes(local)?, offset: optional_sizes(offset)? };
    work.check()?;
    Ok(work)
}

/// The sizes in a line. A line of zeros means that the application gave none.
fn optional_sizes(line: &str) -> Parsed<Option<Vec<u64>>> {
    let sizes = numbers(line)?;
    if sizes.iter().all(|&size| size == 0) { Ok(None) } else { Ok(Some(sizes)) }
}

pub(super) fn sampler(lines: &[String]) -> Parsed<Sampler> {
    let mut sampler = Sampler::default();
    for property in lines.join(",").split(',').map(str::trim) {
        if matches!(property, "" | "NULL") {
            continue;
        }
        sampler = with_property(sampler, property).ok_or_else(|| format!("{property:?} is not a sampler property"))?;
    }
    Ok(sampler)
}

fn with_property(mut sampler: Sampler, property: &str) -> Option<Sampler> {
    let (key, value) = property.split_once('=')?;
    let value = value.trim();
    match key.trim() {
        "CL_SAMPLER_NORMALIZED_COORDS" if value == "CL_TRUE" => sampler.normalized = true,
        "CL_SAMPLER_NORMALIZED_COORDS" if value == "CL_FALSE" => sampler.normalized = false,
        "CL_SAMPLER_ADDRESSING_MODE" => sampler.addressing = Addressing::from_name(value)?,
        "CL_SAMPLER_FILTER_MODE" => sampler.filter = Filter::from_name(value)?,
        _ => return None,
    }
    Some(sampler)
}

pub(super) fn image(lines: &[String]) -> Parsed<Image> {
    let values = numbers(&lines.join(" "))?;
    let [width, height, depth, _, _, _, channel_type, order, kind] = values[..] else {
        return Err(format!("has {} numbers, and should have nine", values.len()));
    };
    Ok(Image {
        kind: opencl_constant(kind, ImageKind::from_value, "image type")?,
        order: opencl_constant(order, ChannelOrder::from_value, "channel order")?,
        channel_type: opencl_constant(channel_type, ChannelType::from_value, "channel type")?,
        // The dump does not say.
        access: Access::ReadWrite,
        region: [width, height.max(1), depth.max(1)],
        row_pitch: None,
    })
}

fn opencl_constant<T>(value: u64, from_value: fn(u32) -> Option<T>, what: &str) -> Parsed<T> {
    let known = u32::try_from(value).ok().and_then(from_value);
    known.ok_or_else(|| format!("{value} is not a known {what}"))
}
