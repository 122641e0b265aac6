//! Fitting a dump's arguments to its kernel. A dump does not say which of its files are current, so the kernel's
//! signature decides.

use super::arguments::{Hints, LACKING, SharedObjects, read_arguments};
use super::dump::Dump;
use super::file_names::{IMAGE, LOCAL, PRE, SAMPLER, VALUE, data_pattern};
use super::image_kind::{fit_image, kind_of_type};
use crate::capture::Capture;
use crate::error::{Error, Result};
use crate::model::{Arg, Binding, Launch, Param, ParamKind};
use std::path::Path;

/// The bytes of a handle, such as a `cl_mem`.
const HANDLE_SIZE: u64 = 8;

/// A binding, or the name of the file that is missing for it.
type Fitted = std::result::Result<Binding, String>;

/// Fits the arguments of a dump to the kernel's parameters, and refuses a dump that lacks one. Where a parameter,
/// or their number, is not known, the likeliest reading stays. Our own captures are left alone.
///
/// It reads the dump's folder again. An argument that is no longer as the folder has it, since it was fitted before
/// or the caller has changed it, stays as it is.
pub fn fit_arguments(capture: &mut Capture, params: Option<&[Option<Param>]>) -> Result<()> {
    if !capture.intel_layout {
        return Ok(());
    }
    let source = capture.dispatch.program.source();
    let launch = &mut capture.dispatch.launch;
    let mut hints = hints_of_unfitted(&capture.folder, &launch.args)?;

    if let Some(params) = params {
        launch.args.truncate(params.len());
        for index in launch.args.len()..params.len() {
            launch.args.push(Arg::new(LACKING));
            hints.push(Some(Hints { lacks: Some(VALUE.name(index)), ..Hints::default() }));
        }
    }

    for (index, arg) in launch.args.iter_mut().enumerate() {
        let Some(hints) = &hints[index] else { continue };
        let param = params.and_then(|params| params[index].as_ref());
        let listed_type = arg.type_name.clone();
        if let Err(file_name) = fit_argument(arg, index, hints, param) {
            let cause = format!("is missing, so the dump lacks argument {index}");
            return Err(Error::new(capture.folder.join(file_name), cause));
        }

        let mut type_names = arg.type_name.iter().chain(&listed_type);
        if arg.binding.kind() == ParamKind::Image
            && let Some(kind) = type_names.find_map(|name| kind_of_type(name, source))
        {
            let fitted = fit_image(&mut arg.binding, kind, &mut launch.allocations);
            fitted.map_err(Error::at(&capture.folder.join(IMAGE.name(index))))?;
        }
    }

    drop_unbound_allocations(launch);
    Ok(())
}

/// One entry for each argument: its hints, if it is still as the dump in `folder` has it.
fn hints_of_unfitted(folder: &Path, args: &[Arg]) -> Result<Vec<Option<Hints>>> {
    let dumped = read_arguments(&Dump::list(folder), SharedObjects::Trust)?;
    let mut hints = vec![None; args.len()];
    for (index, (arg, as_dumped)) in args.iter().zip(&dumped.args).enumerate() {
        if is_unfitted(arg, as_dumped) {
            hints[index] = Some(dumped.hints[index].clone());
        }
    }
    Ok(hints)
}

fn is_unfitted(arg: &Arg, as_dumped: &Arg) -> bool {
    arg.binding == as_dumped.binding && arg.type_name == as_dumped.type_name && arg.name.is_none() && !arg.guessed
}

/// Fits one argument, or fails with the name of the file that is missing.
fn fit_argument(arg: &mut Arg, index: usize, hints: &Hints, param: Option<&Param>) -> std::result::Result<(), String> {
    if let Some(param) = param {
        arg.binding = binding_of_kind(param.kind, &arg.binding, index, hints)?;
        arg.describe(param);
    } else {
        arg.binding = likeliest_binding(arg, index, hints)?;
        // Local memory of a handle's size may be a NULL buffer, and beside a value either file may be stale.
        arg.guessed = hints.local_size.is_some_and(|size| size == HANDLE_SIZE || hints.value.is_some());
    }
    Ok(())
}

fn binding_of_kind(kind: ParamKind, dumped: &Binding, index: usize, hints: &Hints) -> Fitted {
    match kind {
        ParamKind::Local => hints.local_size.map(Binding::Local).ok_or_else(|| LOCAL.name(index)),
        ParamKind::Value => hints.value.clone().map(Binding::Value).ok_or_else(|| VALUE.name(index)),
        ParamKind::Opaque => Ok(Binding::Opaque("a pipe or a device queue".into())),
        ParamKind::Sampler => {
            if dumped.kind() == kind {
                Ok(dumped.clone())
            } else {
                Err(SAMPLER.name(index))
            }
        }
        ParamKind::Memory | ParamKind::Image => {
            // The data of an earlier buffer stays behind when the argument is set to NULL.
            let was_set_to_null = hints.is_null() || dumped.kind() == ParamKind::Local;
            if kind == ParamKind::Memory && was_set_to_null {
                Ok(Binding::Null)
            } else if dumped.kind() == kind {
                Ok(dumped.clone())
            } else {
                Err(missing_file(index, hints))
            }
        }
    }
}

fn likeliest_binding(arg: &Arg, index: usize, hints: &Hints) -> Fitted {
    let is_listed_as_pointer = arg.type_name.as_ref().is_some_and(|name| name.ends_with('*'));
    match &arg.binding {
        Binding::Opaque(_) => Err(missing_file(index, hints)),
        Binding::Value(_) if is_listed_as_pointer => {
            if let Some(size) = hints.local_size {
                Ok(Binding::Local(size))
            } else if hints.is_null() {
                Ok(Binding::Null)
            } else {
                Err(missing_file(index, hints))
            }
        }
        binding => Ok(binding.clone()),
    }
}

fn missing_file(index: usize, hints: &Hints) -> String {
    hints.lacks.clone().unwrap_or_else(|| data_pattern(PRE, index))
}

fn drop_unbound_allocations(launch: &mut Launch) {
    let views = launch.args.iter().filter_map(|arg| arg.binding.view());
    let mut kept: Vec<usize> = views.map(|view| view.allocation).collect();
    kept.sort_unstable();
    kept.dedup();

    for view in launch.args.iter_mut().filter_map(|arg| arg.binding.view_mut()) {
        view.allocation = kept.partition_point(|&other| other < view.allocation);
    }
    launch.allocations = kept.iter().map(|&index| launch.allocations[index].clone()).collect();
}
