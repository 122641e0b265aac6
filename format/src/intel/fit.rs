//! A dump does not say which of its argument files are current. The kernel's signature decides.

use crate::{Arg, Binding, Capture, Error, Launch, Param, ParamKind, Result};

/// Everything that a dump holds for one argument, stale or not.
#[derive(Debug, Clone, Default)]
pub struct Hints {
    pub(super) value: Option<Vec<u8>>,
    pub(super) local_size: Option<u64>,
    /// The file that this argument would need.
    pub(super) lacks: Option<String>,
}

pub(super) fn missing_data(side: &str, index: usize) -> String {
    format!("{side}/Enqueue_*_Arg_{index}_*")
}

/// Fits the arguments of a dump to the kernel's parameters, and refuses a dump that lacks one. Where a parameter,
/// or their number, is not known, the likeliest reading stays. Our own captures are left alone.
pub fn fit_arguments(capture: &mut Capture, params: Option<&[Option<Param>]>) -> Result<()> {
    if !capture.intel_layout {
        return Ok(());
    }
    let launch = &mut capture.dispatch.launch;
    if let Some(params) = params {
        let absent = |index| Hints { lacks: Some(super::VALUE.name(index)), ..Hints::default() };
        launch.args.truncate(params.len());
        let lacking = launch.args.len()..params.len();
        launch.args.extend(lacking.map(|i| Arg { hints: Some(absent(i)), ..Arg::new(Binding::Opaque(String::new())) }));
    }
    for (index, arg) in launch.args.iter_mut().enumerate() {
        let Some(hints) = arg.hints.take() else { continue };
        let param = params.and_then(|params| params[index].as_ref());
        arg.binding = fit(arg, &hints, param.map(|param| param.kind), index).map_err(|name| {
            Error::new(capture.folder.join(name), format!("is missing, so the dump lacks argument {index}"))
        })?;
        arg.guessed = param.is_none() && hints.local_size.is_some_and(|size| size == 8 || hints.value.is_some());
        param.inspect(|param| arg.describe(param));
    }
    drop_unbound_allocations(launch);
    Ok(())
}

/// Fails with the name of the file that is missing.
fn fit(arg: &Arg, hints: &Hints, kind: Option<ParamKind>, index: usize) -> std::result::Result<Binding, String> {
    let is_null = hints.value.as_ref().is_some_and(|handle| handle.iter().all(|&byte| byte == 0));
    let listed_as_pointer = arg.type_name.as_ref().is_some_and(|name| name.ends_with('*'));
    let lacks = || hints.lacks.clone().unwrap_or_else(|| missing_data("Pre", index));
    match (kind, &arg.binding) {
        (Some(ParamKind::Local), _) => hints.local_size.map(Binding::Local).ok_or(super::LOCAL.name(index)),
        (Some(ParamKind::Value), _) => hints.value.clone().map(Binding::Value).ok_or(super::VALUE.name(index)),
        (Some(ParamKind::Opaque), _) => Ok(Binding::Opaque("a pipe or a device queue".into())),
        (Some(ParamKind::Sampler), binding) if binding.kind() != ParamKind::Sampler => Err(super::SAMPLER.name(index)),
        // The data of an earlier buffer stays behind when the argument is set to NULL.
        (Some(ParamKind::Memory), _) if is_null => Ok(Binding::Null),
        (_, Binding::Opaque(_)) => Err(lacks()),
        (Some(ParamKind::Memory), Binding::Local(_)) => Ok(Binding::Null),
        (Some(kind), binding) if kind != binding.kind() => Err(lacks()),
        (None, Binding::Value(_)) if listed_as_pointer => match hints.local_size {
            Some(size) => Ok(Binding::Local(size)),
            None if is_null => Ok(Binding::Null),
            None => Err(lacks()),
        },
        (_, binding) => Ok(binding.clone()),
    }
}

fn drop_unbound_allocations(launch: &mut Launch) {
    let mut kept: Vec<usize> = launch.args.iter().filter_map(|arg| Some(arg.binding.view()?.allocation)).collect();
    kept.sort_unstable();
    kept.dedup();
    for view in launch.args.iter_mut().filter_map(|arg| arg.binding.view_mut()) {
        view.allocation = kept.partition_point(|&other| other < view.allocation);
    }
    launch.allocations = kept.iter().map(|&index| launch.allocations[index].clone()).collect();
}
