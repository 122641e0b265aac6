//! One value, for a parameter of any kind.

use super::contents::{parse_contents, parse_value};
use super::image::{parse_image, parse_sampler};
use super::parameter::Parameter;
use crate::basics::error::Result;
use clreplay_format::{Allocation, AllocationKind, Arg, Binding, Data, Launch, ParamKind, View};
use std::sync::Arc;

/// Appends an argument to a launch, and its allocation if it has one.
pub fn bind_argument(parameter: &Parameter, text: &str, launch: &mut Launch) -> Result<()> {
    let mut arg = match parameter.param.kind {
        ParamKind::Value => Arg::new(Binding::Value(parse_value(parameter, text)?)),
        ParamKind::Local => Arg::new(local_memory(parameter, text)?),
        ParamKind::Memory => buffer(parameter, text, launch)?,
        ParamKind::Image => {
            let (image, bytes) = parse_image(parameter, text)?;
            Arg::new(Binding::Image { view: allocate(launch, AllocationKind::Image, bytes), image })
        }
        ParamKind::Sampler => Arg::new(Binding::Sampler(parse_sampler(parameter, text)?)),
        ParamKind::Opaque => return Err(parameter.error("pipes and device queues cannot be given")),
    };
    arg.describe(parameter.param);
    launch.args.push(arg);
    Ok(())
}

fn local_memory(parameter: &Parameter, text: &str) -> Result<Binding> {
    let extents = parameter.parse_extents(text.strip_prefix("local:").unwrap_or(text))?;
    Ok(Binding::Local(parameter.size_of(&extents, parameter.element_size())? as u64))
}

fn buffer(parameter: &Parameter, text: &str, launch: &mut Launch) -> Result<Arg> {
    if text.eq_ignore_ascii_case("null") {
        return Ok(Arg::new(Binding::Null));
    }
    let contents = parse_contents(parameter, text)?;
    let mut arg = Arg::new(Binding::Buffer(allocate(launch, AllocationKind::Buffer, contents.bytes)));
    if contents.shape.len() > 1 {
        arg.shape = contents.shape;
    }
    Ok(arg)
}

pub(super) fn allocate(launch: &mut Launch, kind: AllocationKind, bytes: Vec<u8>) -> View {
    let view = View { allocation: launch.allocations.len(), offset: 0, size: bytes.len() as u64 };
    launch.allocations.push(Allocation::new(kind, view.size, Data::Bytes(Arc::new(bytes))));
    view
}
