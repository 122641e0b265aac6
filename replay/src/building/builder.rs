//! Building each form that a program can have.

use super::incomplete_source::{is_plainly_broken, with_optional_headers};
use super::missing_headers::lacks_a_header;
use super::portable_options::PortableOptions;
use super::staged_headers::StagedHeaders;
use super::warning::BuildWarning;
use crate::error::{Error, Result};
use crate::opencl::{Declarations, DeviceProgram, OpenDevice, Step};
use crate::requirements::lacks;
use clreplay_format::{Code, Program, Source, text};
use clreplay_reflect::{GroupUse, options};
use log::debug;
use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

const ARG_INFO: &str = "-cl-kernel-arg-info";
const ONLY_A_BINARY: &str = "the capture holds only a device binary, which runs on the kind of device that made it";

/// A built program, with the warnings of its build.
pub(crate) struct Build {
    pub program: DeviceProgram,
    /// The form of the program that it was built from.
    pub form: Program,
    /// What each kernel that was asked about has to do with its groups.
    pub group_uses: RefCell<HashMap<String, Option<GroupUse>>>,
    pub warnings: Vec<BuildWarning>,
    /// The text of each of the warnings.
    pub warning_texts: Vec<String>,
}

/// Builds the first form of a program that this device can use. A source that merely fails to build is never
/// passed over: the user may have edited it, and the next form would hide that.
///
/// Headers are put under `scratch` while the compiler reads them.
pub(crate) fn build_first_usable(device: &OpenDevice, scratch: &Path, forms: &[&Program]) -> Result<Build> {
    let mut first_error = None;
    for (position, form) in forms.iter().enumerate() {
        let error = match build_form(device, scratch, form) {
            Ok((program, mut warnings)) => {
                if first_error.is_some() && forms[0].source().is_some() {
                    warnings.push(BuildWarning::CompiledFormUsed);
                }
                let program = program.with_declarations(Declarations::new(form, &device.info.record));
                let warning_texts = warnings.iter().map(BuildWarning::to_string).collect();
                let form = Program::clone(form);
                return Ok(Build { program, form, group_uses: RefCell::default(), warnings, warning_texts });
            }
            Err(error) => error,
        };

        if let Some(source) = form.source() {
            let is_last = position + 1 == forms.len();
            let builds_trial = |trial: &Source| builds(device, scratch, trial, &form.options);
            if is_last || is_plainly_broken(source) || !lacks_a_header(source, builds_trial) {
                return Err(error);
            }
            if let Some(build) = build_without_missing_headers(device, scratch, source, &form.options) {
                return Ok(build);
            }
        }
        debug!("trying the next form of the program, if there is one, after: {error}");
        first_error = first_error.or(Some(error));
    }
    Err(first_error.unwrap_or_else(|| Error::Replay("there is no program".into())))
}

fn build_without_missing_headers(device: &OpenDevice, scratch: &Path, source: &Source, options: &str) -> Option<Build> {
    let form = Program { options: options.into(), code: Code::Source(with_optional_headers(source)?) };
    let mut build = build_first_usable(device, scratch, &[&form]).ok()?;
    build.warnings.push(BuildWarning::HeadersLeftOut);
    build.warning_texts.push(BuildWarning::HeadersLeftOut.to_string());
    Some(build)
}

/// Builds a program with argument info, or without if the driver cannot. NVIDIA's fails on a kernel with no arguments.
fn build_form(device: &OpenDevice, scratch: &Path, form: &Program) -> Result<(DeviceProgram, Vec<BuildWarning>)> {
    let mut builder = Builder { device, scratch, arg_info: true, warnings: Vec::new() };
    let error = match builder.build(form, Step::Build) {
        Ok(program) => return Ok((program, builder.warnings)),
        Err(error) => error,
    };
    if form.source().is_none() && !matches!(form.code, Code::Linked(_)) {
        return Err(error);
    }

    // All the units are compiled again, since a driver may only fail in the link.
    debug!("building again without {ARG_INFO}, after: {error}");
    let mut builder = Builder { device, scratch, arg_info: false, warnings: Vec::new() };
    let program = builder.build(form, Step::Build)?;
    Ok((program, builder.warnings))
}

fn builds(device: &OpenDevice, scratch: &Path, source: &Source, options: &str) -> bool {
    let mut builder = Builder { device, scratch, arg_info: false, warnings: Vec::new() };
    builder.build_source(source, options, Step::Build).is_ok()
}

struct Builder<'a> {
    device: &'a OpenDevice,
    scratch: &'a Path,
    /// Whether the driver is asked to keep the names and types of parameters.
    arg_info: bool,
    warnings: Vec<BuildWarning>,
}

impl Builder<'_> {
    fn build(&mut self, program: &Program, step: Step) -> Result<DeviceProgram> {
        let options = &program.options;
        match &program.code {
            Code::Source(source) => self.build_source(source, options, step),
            Code::Spirv { file, constants } => {
                if !self.device.info.limits.spirv {
                    return Err(lacks("SPIR-V"));
                }
                DeviceProgram::from_spirv(self.device, &file.bytes, constants)?.finish(self.device, step, options)
            }
            Code::Binary(file) => {
                let built = self.build_binary(&file.bytes, options, step);
                built.map_err(|error| Error::wrong_device(format!("{ONLY_A_BINARY}: {error}")))
            }
            Code::Linked(inputs) => self.link(inputs, options, step),
            Code::Unknown => Err(Error::Replay("the capture holds no program".into())),
        }
    }

    fn build_binary(&self, binary: &[u8], options: &str, step: Step) -> Result<DeviceProgram> {
        let program = DeviceProgram::from_binary(self.device, binary)?;
        match step {
            Step::Build => program.finish(self.device, step, options),
            Step::Compile => Ok(program),
        }
    }

    fn link(&mut self, inputs: &[Program], options: &str, step: Step) -> Result<DeviceProgram> {
        let mut compiled = Vec::new();
        for input in inputs {
            compiled.push(self.build(input, Step::Compile)?);
        }

        // PoCL keeps argument info only if the link asks for it too, and Intel rejects the option there.
        if self.device.info.is_pocl() && step == Step::Build {
            return DeviceProgram::link(self.device, &compiled, &self.with_our_choice_of_arg_info(options));
        }
        DeviceProgram::link(self.device, &compiled, options.trim_ascii())
    }

    /// The application may have asked for argument info too, on a driver that could give it.
    fn with_our_choice_of_arg_info(&self, given: &str) -> String {
        let others = options::without(given, |option| option.flag == ARG_INFO);
        let ours = if self.arg_info { ARG_INFO } else { "" };
        format!("{others} {ours}").trim_ascii().into()
    }

    fn build_source(&mut self, source: &Source, options: &str, step: Step) -> Result<DeviceProgram> {
        let headers = StagedHeaders::of(source, self.scratch)?;
        let header_options = headers.as_ref().map_or("", StagedHeaders::options);
        let attempt = |prelude: &str, options: &str| {
            let code = [&text::to_bytes(prelude), &*source.file.text()].concat();
            let all_options = self.with_our_choice_of_arg_info(&format!("{header_options} {options}"));
            DeviceProgram::from_source(self.device, &code)?.finish(self.device, step, &all_options)
        };

        let error = match attempt("", options) {
            Ok(program) => return Ok(program),
            Err(error) => error,
        };

        let Some(portable) = PortableOptions::of(options) else { return Err(error) };
        debug!("building again without vendors' options and quoted definitions, after: {error}");
        let Ok(program) = attempt(&portable.prelude, &portable.options) else { return Err(error) };
        for flag in portable.dropped_flags {
            self.warnings.push(BuildWarning::OptionDropped { flag });
        }
        Ok(program)
    }
}
