//! The files of the export: the program, `replay.c` with its data, a Makefile and a README.

use super::data::DataWriter;
use super::syntax::{Statements, comment_text, size_list, string_literal};
use super::{arguments, comparison, memory, program, readme};
use crate::basics::error::Result;
use crate::basics::wording::one_line;
use crate::formats::target::{ComparedRegion, ExportTarget};
use clreplay_format::{Code, Dispatch, Program, WorkSizes, names};

const MAKEFILE: &str =
    "CFLAGS ?= -O2 -Wall\n\nreplay: replay.c\n\t$(CC) $(CPPFLAGS) $(CFLAGS) $< -o $@ $(LDFLAGS) -lOpenCL\n";

/// The feature of a dispatch that this format cannot hold, if there is one.
pub(crate) fn refusal(dispatch: &Dispatch) -> Option<&'static str> {
    if !dispatch.earlier.is_empty() {
        return Some("program-scope variables that earlier kernels set");
    }
    if dispatch.reproducer.as_ref().is_some_and(|reproducer| reproducer.needs_guard) {
        return Some("a write out of bounds, which only the guard zones of `validate` show");
    }
    None
}

/// Returns notes on what the program compares otherwise than `validate` does.
pub(crate) fn write(target: &ExportTarget) -> Result<Vec<String>> {
    let program = write_program(target)?;
    let mut data = DataWriter { target, arrays: String::new() };
    let main = main_function(&mut data, &program)?;
    target.write_file("replay.c", render(&data, main).as_bytes())?;
    target.write_file("Makefile", MAKEFILE.as_bytes())?;
    target.write_file("README.md", readme::render(target)?.as_bytes())?;

    let launch = &target.capture.dispatch.launch;
    let tied = target.compared.iter().filter(|one| one.criteria.is_unordered() && !comparison::is_sorted(one));
    let in_order = |one: &ComparedRegion| {
        format!(
            "replay.c compares `{}` in its order, since it cannot sort arguments together",
            one_line(launch.region_name(&one.region))
        )
    };
    Ok(tied.map(in_order).collect())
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

/// A file of the program must not pass for one of the others.
fn may_pass_for_our_own(path: &str) -> bool {
    !path.contains('/') && ![".cl", ".spv", ".bin"].iter().any(|ending| path.ends_with(ending))
}

fn compared<'a>(target: &'a ExportTarget) -> impl Iterator<Item = &'a ComparedRegion> {
    let has_outputs = target.capture.dispatch.outputs_recorded;
    target.compared.iter().filter(move |one| has_outputs && !one.criteria.is_ignored())
}

fn main_function(data: &mut DataWriter, program: &Program) -> Result<Statements> {
    let target = data.target;
    let launch = &target.capture.dispatch.launch;
    let mut main = Statements::default();

    let built = program::build(&mut main, program);
    let [name, renamed] = names::spellings(&launch.kernel).map(|name| string_literal(&name));
    main.add(format!("cl_kernel kernel = NEW(create_kernel({built}, {name}, {renamed}));"));
    main.add_blank_line();

    memory::upload(&mut main, data)?;
    arguments::set(&mut main, launch, &target.value_types);
    enqueue(&mut main, &launch.work);

    memory::download(&mut main, data, &compared(target).map(|one| one.region.view.allocation).collect())?;
    for one in compared(target) {
        comparison::compare(&mut main, data, one)?;
    }
    Ok(main)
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

fn render(data: &DataWriter, main: Statements) -> String {
    let dispatch = &data.target.capture.dispatch;
    let wanted = data.target.trial.as_ref().map_or(&dispatch.device, |trial| &trial.fails_on);
    let part = |text: &'static str, is_needed: bool| if is_needed { text.trim_end() } else { "" };
    let launch = &dispatch.launch;
    let device = &dispatch.device;
    let context = serde_json::json!({
        "kernel": comment_text(&launch.kernel),
        "origin": comment_text(&format!("{} ({}, driver {})", device.name, device.platform, device.driver)),
        "device": string_literal(&wanted.name),
        "device_name": comment_text(&wanted.name),
        "version": opencl_version(dispatch),
        "source": program::inline_source(&dispatch.program),
        "arrays": data.arrays.trim_end(),
        "allocations": launch.allocations.len(),
        "addressed": part(include_str!("addressed.c"), memory::has_addresses(launch)),
        "comparison": part(include_str!("comparison.c"), compared(data.target).next().is_some()),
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
    if memory::has_addresses(&dispatch.launch) { 200 } else { 120 }
}
