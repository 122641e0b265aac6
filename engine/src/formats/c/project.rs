//! The files of the export: the program, its data, `replay.c` and a Makefile.

use super::syntax::{Statements, comment_text, size_list, string_literal};
use super::{arguments, memory, program};
use crate::basics::error::Result;
use crate::formats::target::{ExportTarget, write_content};
use clreplay_format::{Code, Dispatch, Program, WorkSizes, names};

const MAKEFILE: &str =
    "CFLAGS ?= -O2 -Wall\n\nreplay: replay.c\n\t$(CC) $(CPPFLAGS) $(CFLAGS) $< -o $@ $(LDFLAGS) -lOpenCL\n";

/// The feature of a dispatch that this format cannot hold, if there is one.
pub(crate) fn refusal(dispatch: &Dispatch) -> Option<&'static str> {
    if dispatch.launch.allocations.iter().any(|memory| memory.kind.is_usm()) {
        return Some("USM");
    }
    if !dispatch.earlier.is_empty() {
        return Some("program-scope variables that earlier kernels set");
    }
    None
}

pub(crate) fn write(target: &ExportTarget) -> Result<()> {
    let program = write_program(target)?;
    write_memory(target)?;
    let main = main_function(target, &program);
    target.write_file("replay.c", render(&target.capture.dispatch, main).as_bytes())?;
    target.write_file("Makefile", MAKEFILE.as_bytes())
}

/// Writes the program's files, and returns the program with the paths that they got.
fn write_program(target: &ExportTarget) -> Result<Program> {
    let mut program = target.capture.dispatch.program.clone();
    if program.files().iter().any(|file| may_pass_for_our_own(&file.path)) {
        program.move_into("program");
    }
    for file in program.files() {
        target.write_file(&file.path, &file.bytes)?;
    }
    for source in program.units().into_iter().filter_map(Program::source) {
        target.create_include_dirs(source)?;
    }
    Ok(program)
}

/// A file of the program must not pass for the Makefile or the C file.
fn may_pass_for_our_own(path: &str) -> bool {
    !path.contains('/') && ![".cl", ".spv", ".bin"].iter().any(|ending| path.ends_with(ending))
}

fn write_memory(target: &ExportTarget) -> Result<()> {
    for (index, allocation) in target.capture.dispatch.launch.allocations.iter().enumerate() {
        for &side in target.sides() {
            let path = target.folder.join(memory::file_name(index, side));
            write_content(&path, &[], target.reader, target.capture.memory(index, side)?, 0..allocation.size as usize)?;
        }
    }
    Ok(())
}

fn main_function(target: &ExportTarget, program: &Program) -> Statements {
    let dispatch = &target.capture.dispatch;
    let launch = &dispatch.launch;
    let mut main = Statements::default();

    let built = program::build(&mut main, program);
    let [name, renamed] = names::spellings(&launch.kernel).map(|name| string_literal(&name));
    main.add(format!("cl_kernel kernel = NEW(create_kernel({built}, {name}, {renamed}));"));
    main.add_blank_line();

    memory::upload(&mut main, launch);
    arguments::set(&mut main, launch);
    enqueue(&mut main, &launch.work);
    if dispatch.outputs_recorded {
        memory::download(&mut main, launch);
        memory::compare(&mut main, launch, &target.regions);
    }
    main
}

fn enqueue(main: &mut Statements, work: &WorkSizes) {
    let dimensions = work.global.len();
    let offset = work.offset.as_deref().map_or("NULL".into(), size_list);
    let global = size_list(&work.global);
    let local = work.local.as_deref().map_or("NULL".into(), size_list);

    main.add_blank_line();
    main.add(format!(
        "OK(clEnqueueNDRangeKernel(queue, kernel, {dimensions}, {offset}, {global}, {local}, 0, NULL, NULL));"
    ));
    main.add("OK(clFinish(queue));");
    main.add_blank_line();
}

fn render(dispatch: &Dispatch, main: Statements) -> String {
    let launch = &dispatch.launch;
    let device = &dispatch.device;
    let context = serde_json::json!({
        "kernel": comment_text(&launch.kernel),
        "origin": comment_text(&format!("{} ({}, driver {})", device.name, device.platform, device.driver)),
        "device": string_literal(&device.name),
        "version": opencl_version(dispatch),
        "svm": if memory::has_svm(launch) { launch.allocations.len() } else { 0 },
        "memory": !launch.allocations.is_empty(),
        "checked": dispatch.outputs_recorded,
        "main": main.into_text(),
    });
    let template = include_str!("replay.c.jinja");
    let text = minijinja::Environment::new().render_str(template, minijinja::value::Serde(context));
    text.expect("the template fits its context") + "\n"
}

/// The oldest version of the headers that has every call.
fn opencl_version(dispatch: &Dispatch) -> u32 {
    if dispatch.program.units().iter().any(|unit| matches!(unit.code, Code::Spirv { .. })) {
        return 220;
    }
    if memory::has_svm(&dispatch.launch) { 200 } else { 120 }
}
