//! Reading a dump in place.

use super::arguments::{SharedObjects, read_arguments};
use super::dump::Dump;
use super::fields;
use super::file_names::{BINARY, BUILD_OPTIONS, ENQUEUE_NUMBER, KERNEL_NAME, SOURCE, SPIRV, WORK_SIZES};
use crate::error::{Error, Result};
use crate::model::{Code, DeviceRecord, Dispatch, Launch, Origin, Program, ProgramFile, Source};
use crate::{limits, text};
use std::path::Path;

/// Whether a folder is a dump. One that has lost files counts too, so that it is refused and not overlooked.
pub(crate) fn is_dump(folder: &Path) -> bool {
    number_in_name(folder).is_some() || folder.join(KERNEL_NAME).exists() || folder.join(WORK_SIZES).exists()
}

/// The number in `Enqueue_<number>_<kernel>`.
fn number_in_name(folder: &Path) -> Option<u64> {
    let name = folder.file_name()?.to_str()?;
    let (number, _kernel) = name.strip_prefix("Enqueue_")?.split_once('_')?;
    number.parse().ok()
}

pub(crate) fn read(folder: &Path) -> Result<Dispatch> {
    let dump = Dump::list(folder);
    let origin = read_origin(&dump)?;
    let launch = read_launch(&dump)?;
    let mut programs = read_programs(&dump)?.into_iter();
    let Some(program) = programs.next() else {
        let cause = "the dump has no program: kernel.cl is missing or empty, as are kernel.spv and DeviceBinary0.bin";
        return Err(Error::new(folder, cause));
    };

    let mut dispatch = Dispatch::new(origin, DeviceRecord::default(), program, launch);
    // The compiled forms are of the source as it was dumped, and would pass an edit untested.
    if dispatch.program.source().is_none() || !dump.was_changed_later(SOURCE) {
        dispatch.alternatives = programs.collect();
    }
    dispatch.outputs_recorded = true;
    dispatch.check().map_err(Error::at(folder))?;
    Ok(dispatch)
}

fn read_origin(dump: &Dump) -> Result<Origin> {
    let number = dump.optional(ENQUEUE_NUMBER, fields::one_number)?;
    Ok(Origin {
        tool: "Intel's Intercept Layer".into(),
        application: application_of(dump.folder).unwrap_or_default(),
        dispatch: number.unwrap_or(0),
        intel_enqueue: number,
        intel_dump: true,
        ..Origin::default()
    })
}

/// The process in `CLIntercept_Dump/<process>/Replay/<dispatch>`.
fn application_of(folder: &Path) -> Option<String> {
    let process = folder.parent()?.parent()?;
    if !process.parent()?.ends_with("CLIntercept_Dump") {
        return None;
    }
    let name = process.file_name()?.to_string_lossy();
    Some(name.strip_suffix(".exe").unwrap_or(&name).into())
}

fn read_launch(dump: &Dump) -> Result<Launch> {
    let kernel = dump.required(KERNEL_NAME, fields::one_line)?;
    let work = dump.required(WORK_SIZES, fields::work_sizes)?;
    let arguments = read_arguments(dump, SharedObjects::Compare)?;
    Ok(Launch { kernel, work, args: arguments.args, allocations: arguments.allocations })
}

/// The forms of the program that are not empty: source, then SPIR-V, then binaries.
fn read_programs(dump: &Dump) -> Result<Vec<Program>> {
    let options = fields::options(&dump.text_file(BUILD_OPTIONS)?);
    let mut bytes_left = limits::PROGRAM_BYTES;
    let mut codes = Vec::new();

    let mut source = text::plain_bytes(&read_program_file(dump, SOURCE, &mut bytes_left)?).into_owned();
    source.retain(|&byte| byte != 0);
    if !source.trim_ascii().is_empty() {
        codes.push(Code::Source(Source::new(source)));
    }

    let module = read_program_file(dump, SPIRV, &mut bytes_left)?;
    if !module.is_empty() {
        codes.push(Program::spirv(module).code);
    }

    for number in dump.numbers(BINARY) {
        let name = BINARY.name(number);
        let binary = read_program_file(dump, &name, &mut bytes_left)?;
        if !binary.is_empty() {
            codes.push(Code::Binary(ProgramFile::new(name, binary)));
        }
    }
    Ok(codes.into_iter().map(|code| Program { options: options.clone(), code }).collect())
}

/// Reads a file within the bytes that are left for the program. A missing one is empty.
fn read_program_file(dump: &Dump, name: &str, bytes_left: &mut u64) -> Result<Vec<u8>> {
    let bytes = dump.optional_bytes(name, *bytes_left)?.unwrap_or_default();
    *bytes_left -= bytes.len() as u64;
    Ok(bytes)
}
