//! Refuses a new source whose parameters would give the stored arguments another meaning.

use crate::basics::error::{Error, Result};
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::Type;
use clreplay_format::{Arg, Code, Dispatch, Param, ParamKind};
use clreplay_reflect::Reflection;

/// Holds the parameters of today's program against the captured arguments.
pub(super) fn check_signature(
    types: &TypeResolver,
    captured: &Dispatch,
    today: &Dispatch,
    params: &[Option<Param>],
) -> Result<()> {
    let args = &captured.launch.args;
    if params.len() != args.len() {
        let how = format!("it takes {} arguments, and the capture has {}", params.len(), args.len());
        return Err(Error::SignatureChanged { how, new_values: new_values(args, params) });
    }

    // SPIR-V does not keep the signs of integers.
    let types_are_comparable = !has_spirv(captured) && !has_spirv(today);

    for (index, (old, param)) in captured.launch.args.iter().zip(params).enumerate() {
        let Some(param) = param else { continue };
        let name = param.name.as_deref().unwrap_or_default();

        // A binary has no typedefs that would tell.
        let kind = old.binding.kind();
        let may_be_sampler = kind == ParamKind::Sampler && Reflection::may_hide_its_kind(param);
        if param.kind != kind && !may_be_sampler {
            return changed(format!("argument {index} `{name}` takes {}, and the capture has {kind}", param.kind));
        }

        let former = captured.launch.args.iter().position(|arg| arg.name.as_deref() == Some(name));
        if let Some(former) = former
            && former != index
        {
            return changed(format!("`{name}` was argument {former}, and is now argument {index}"));
        }
        if !types_are_comparable {
            continue;
        }

        let new = Arg { type_name: param.type_name.clone(), ..old.clone() };
        let Some(old_type) = types.of_arg(captured, old, Authority::Program) else { continue };
        let Some(new_type) = types.of_arg(today, &new, Authority::Program) else { continue };
        if !old_type.same_layout(&new_type) {
            let was = describe(old, &old_type);
            let is = describe(&new, &new_type);
            return changed(format!("argument {index} `{name}` was {was}, and is now {is}"));
        }
        if let Some(field) = moved_field(&old_type, &new_type) {
            return changed(format!("in argument {index} `{name}`, the field `{field}` has moved"));
        }
    }
    Ok(())
}

/// The names of the parameters that the arguments lack, if they are all passed by value and make up for the number.
fn new_values(args: &[Arg], params: &[Option<Param>]) -> Vec<String> {
    let new_values = params.iter().flatten().filter(|param| is_new_value(param, args));
    let names: Vec<_> = new_values.filter_map(|param| param.name.clone()).collect();
    if args.len() + names.len() == params.len() { names } else { Vec::new() }
}

/// Whether a parameter is passed by value, and no argument has its name.
pub(super) fn is_new_value(param: &Param, args: &[Arg]) -> bool {
    param.kind == ParamKind::Value && args.iter().all(|arg| arg.name != param.name)
}

fn changed(how: String) -> Result<()> {
    Err(Error::SignatureChanged { how, new_values: Vec::new() })
}

fn has_spirv(dispatch: &Dispatch) -> bool {
    dispatch.program.units().iter().any(|unit| matches!(unit.code, Code::Spirv { .. }))
}

fn describe(arg: &Arg, ty: &Type) -> String {
    format!("`{}` ({ty}, {} bytes)", arg.type_name.as_deref().unwrap_or_default(), ty.size())
}

/// The first field that lies elsewhere than it did. A field may get a new name, but not the place of another.
fn moved_field(old: &Type, new: &Type) -> Option<String> {
    if let (Type::Array(old, _), Type::Array(new, _)) = (old, new) {
        return moved_field(old, new);
    }
    let (Type::Struct(old), Type::Struct(new)) = (old, new) else { return None };

    for old_field in &old.fields {
        let Some(new_field) = new.fields.iter().find(|field| field.name == old_field.name) else { continue };
        if new_field.offset != old_field.offset {
            return Some(old_field.name.clone());
        }
        if let Some(inner) = moved_field(&old_field.ty, &new_field.ty) {
            return Some(format!("{}.{inner}", old_field.name));
        }
    }
    None
}
