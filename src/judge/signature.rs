//! Refuses a new source whose parameters would give the stored arguments another meaning.

use super::Types;
use crate::exit::{Exit, Result};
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
        if let Some((was, is)) = types.of_arg(old, arg, None).zip(types.of_arg(new, &now, None))
            && comparable
            && !was.same_layout(&is)
        {
            let spell = |arg: &Arg, ty: &clreplay_compare::Type| {
                format!("`{}` ({ty}, {} bytes)", arg.type_name.as_deref().unwrap_or_default(), ty.size())
            };
            return changed(format!(
                "argument {index} `{name}` was {}, and is now {}",
                spell(arg, &was),
                spell(&now, &is)
            ));
        }
    }
    Ok(())
}
