//! A dispatch that is made from a program and values alone.

use super::request::{APPLICATION, Request, Start};
use crate::arguments::bind::bind_argument;
use crate::arguments::list::values_in_order;
use crate::arguments::parameter::Parameter;
use crate::basics::error::{Error, Result};
use crate::rules::criteria::Rules;
use crate::run::source::change_unit;
use crate::run::variant::Variant;
use crate::types::resolver::Authority;
use crate::worker::devices::{Devices, ReadyDevice};
use clreplay_compare::Type;
use clreplay_format::{Capture, Code, DeviceRecord, Dispatch, Launch, Origin, Param, ParamKind, Program};
use clreplay_reflect::element_name;
use std::path::Path;

/// Builds the program, and gives its kernel every argument.
pub(super) fn start<'d>(request: &Request, devices: &'d mut Devices) -> Result<Start<'d>> {
    let mut program = Program { options: String::new(), code: Code::Unknown };
    let warnings = change_unit(&mut program, &request.source)?;
    let device = devices.open(request.device.as_deref(), &DeviceRecord::default())?;
    let capture = Capture::new(Path::new(""), make_dispatch(request, device, program)?);

    // As a variant's, the user's own local size is never changed to fit.
    let variant = Variant { local: capture.dispatch.launch.work.local.clone(), ..Variant::default() };
    let mut prepared = device.prepare(&capture, &variant)?;
    prepared.warnings.splice(..0, warnings);
    Ok(Start { device, prepared, capture, rules: Rules::default() })
}

fn make_dispatch(request: &Request, device: &ReadyDevice, program: Program) -> Result<Dispatch> {
    let kernel = choose_kernel(request.kernel.as_deref(), device.replayer.kernel_names(&program)?)?;
    let launch = Launch { kernel, work: request.work.clone(), args: Vec::new(), allocations: Vec::new() };
    let origin = Origin { application: APPLICATION.into(), ..Origin::of_this_tool() };
    let mut dispatch = Dispatch::new(origin, device.replayer.device().record.clone(), program, launch);
    let reflection = device.comparer.types.reflection(&dispatch);
    dispatch.program_variables = reflection.has_variables;
    dispatch.compiler = reflection.compiler().clone();

    let params = params_of(device, &dispatch)?;
    for (param, value) in params.iter().zip(values_in_order(&request.args, &params)?) {
        let parameter = Parameter {
            param,
            ty: element_type(device, &dispatch, param),
            folder: &request.working_folder,
            largest_allocation: device.replayer.device().limits.max_allocation,
        };
        bind_argument(&parameter, value, &mut dispatch.launch)?;
    }
    Ok(dispatch)
}

fn choose_kernel(asked: Option<&str>, known: Vec<String>) -> Result<String> {
    match (asked, &known[..]) {
        (Some(name), _) if known.iter().any(|known| known == name) => Ok(name.into()),
        (Some(name), _) => Err(Error::NoSuchKernel { name: name.into(), known }),
        (None, [only]) => Ok(only.clone()),
        (None, _) => Err(Error::KernelNotChosen { known }),
    }
}

/// The kernel's parameters as the driver tells them, or else as the program does.
fn params_of(device: &ReadyDevice, dispatch: &Dispatch) -> Result<Vec<Param>> {
    let from_driver = device.replayer.params(&dispatch.program, &dispatch.launch.kernel)?;
    if let Some(params) = from_driver.into_iter().collect() {
        return Ok(params);
    }
    let reflection = device.comparer.types.reflection(dispatch);
    let kernel = reflection.kernel(&dispatch.launch.kernel).ok_or(Error::UnknownParameters)?;
    Ok(kernel.params.clone())
}

/// The type of a parameter's value, or of what it points to.
fn element_type(device: &ReadyDevice, dispatch: &Dispatch, param: &Param) -> Option<Type> {
    if matches!(param.kind, ParamKind::Image | ParamKind::Sampler) {
        return None;
    }
    device.comparer.types.resolve(dispatch, &element_name(param.type_name.as_ref()?), Authority::Device)
}
