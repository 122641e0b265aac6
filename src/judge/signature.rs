//! Refuses a new source whose parameters would give the stored arguments another meaning.

use super::Types;
use crate::exit::{Exit, Result};
use clreplay_compare::Type;
use clreplay_format::{Arg, Dispatch, Param};

/// `old` is as it was captured, and `new` has today's program, whose parameters are `params`. Their number and
/// their kinds are known to fit.
pub fn check_signature(types: &mut Types, old: &Dispatch, new: &Dispatch, params: &[Option<Param>]) -> Result<()> {
    let changed = |how: String| {
        Err(Exit::CannotReplay.because(format!("the kernel's signature has changed: {how}\ncapture it again")))
    };
    // SPIR-V does not keep the signs of integers.
    let comparable = [old, new].iter().all(|dispatch| {
        dispatch.program.units().iter().all(|unit| !matches!(unit.code, clreplay_format::Code::Spirv { .. }))
    });
    for (index, (arg, param)) in old.launch.args.iter().zip(params).enumerate() {
        let Some(param) = param else { continue };
        let name = param.name.as_deref().unwrap_or_default();
        if let Some(former) =
            old.launch.args.iter().position(|arg| arg.name.as_deref() == Some(name)).filter(|&former| former != index)
        {
            return changed(format!("`{name}` was argument {former}, and is now argument {index}"));
        }
        let now = Arg { type_name: param.type_name.clone(), ..arg.clone() };
        let Some((was, is)) = types.of_arg(old, arg, None).zip(types.of_arg(new, &now, None)) else { continue };
        if comparable && !was.same_layout(&is) {
            let spell = |arg: &Arg, ty: &Type| {
                format!("`{}` ({ty}, {} bytes)", arg.type_name.as_deref().unwrap_or_default(), ty.size())
            };
            return changed(format!(
                "argument {index} `{name}` was {}, and is now {}",
                spell(arg, &was),
                spell(&now, &is)
            ));
        }
        if let Some(field) = moved_field(&was, &is).filter(|_| comparable) {
            return changed(format!("in argument {index} `{name}`, the field `{field}` has moved"));
        }
    }
    Ok(())
}

/// A field may get a new name, but not the place of another.
fn moved_field(was: &Type, is: &Type) -> Option<String> {
    match (was, is) {
        (Type::Array(was, _), Type::Array(is, _)) => moved_field(was, is),
        (Type::Struct(was), Type::Struct(is)) => was.fields.iter().find_map(|old| {
            let new = is.fields.iter().find(|new| new.name == old.name)?;
            match new.offset == old.offset {
                true => moved_field(&old.ty, &new.ty).map(|inner| format!("{}.{inner}", old.name)),
                false => Some(old.name.clone()),
            }
        }),
        _ => None,
    }
}
