//! Gives their values to the by-value arguments that a kernel has gained since its capture.

use super::signature::is_new_value;
use crate::arguments::contents::parse_value;
use crate::arguments::parameter::Parameter;
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::rules::source::GivenValue;
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_format::{Arg, Binding, Dispatch, Param, ParamKind, limits};
use clreplay_reflect::element_name;

/// The arguments that a capture lacks, each with its place among today's parameters, in their order.
#[derive(Default)]
pub(super) struct NewArguments {
    placed: Vec<(usize, Arg)>,
    pub notes: Vec<String>,
    pub warnings: Vec<Warning>,
}

impl NewArguments {
    /// `dispatch` has today's program, which takes `params`, and still the captured arguments.
    pub(super) fn find(
        dispatch: &Dispatch,
        params: &[Option<Param>],
        values: &[GivenValue],
        types: &TypeResolver,
    ) -> Result<Self> {
        let captured = &dispatch.launch.args;
        let mut new = Self::default();
        for (index, param) in params.iter().enumerate() {
            let Some(param) = param.as_ref().filter(|param| param.kind == ParamKind::Value) else { continue };
            let Some(value) = values.iter().find(|value| param.name.as_ref() == Some(&value.name)) else { continue };
            let arg = read(value, param, dispatch, types)?;

            let is_lacking = captured.len() + new.placed.len() < params.len();
            if is_lacking && is_new_value(param, captured) {
                new.notes.push(format!("the new argument `{}` is given as {}", value.name, value.text));
                new.placed.push((index, arg));
            } else if captured.get(index - new.placed.len()).is_none_or(|old| old.binding != arg.binding) {
                new.warnings.push(Warning::ValueUnused { arg: value.name.clone() });
            }
        }
        Ok(new)
    }

    /// Gives them to every launch of the dispatch's kernel.
    pub(super) fn add_to(&self, dispatch: &mut Dispatch) {
        let kernel = dispatch.launch.kernel.clone();
        for launch in dispatch.launches_mut().filter(|launch| launch.kernel == kernel) {
            for (index, arg) in &self.placed {
                launch.args.insert(launch.args.len().min(*index), arg.clone());
            }
        }
    }

    /// Takes their places out of a list that has an item for each of today's parameters.
    pub(super) fn remove_from<T>(&self, items: &mut Vec<T>) {
        for (index, _) in self.placed.iter().rev() {
            items.remove(*index);
        }
    }
}

fn read(value: &GivenValue, param: &Param, dispatch: &Dispatch, types: &TypeResolver) -> Result<Arg> {
    let ty = param.type_name.as_ref().and_then(|name| types.resolve(dispatch, &element_name(name), Authority::Device));
    let parameter = Parameter { param, ty, folder: &value.folder, largest_allocation: limits::VALUE_BYTES as u64 };

    let mut arg = Arg::new(Binding::Value(parse_value(&parameter, &value.text)?));
    arg.describe(param);
    Ok(arg)
}
