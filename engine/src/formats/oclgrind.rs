//! A simulator file for `oclgrind-kernel`, which finds races and bad accesses.

use super::target::ExportTarget;
use crate::basics::error::{Error, Result};
use crate::basics::wording::shell_word;
use clreplay_format::{Binding, Dispatch, ProgramFile, Side, Source, WorkSizes, create_new, text};
use clreplay_reflect::options;
use std::io::{BufWriter, Write};

const SIMULATOR_FILE: &str = "kernel.sim";
/// The largest group to use where the application left the choice to the driver. Oclgrind's own choice, 1, would
/// hide races in local memory.
const LARGEST_CHOSEN_GROUP: u64 = 64;

/// The feature of a dispatch that this format cannot hold, if there is one.
pub(crate) fn refusal(dispatch: &Dispatch) -> Option<&'static str> {
    let launch = &dispatch.launch;
    if dispatch.program.source().is_none() {
        return Some("a program that is not one source");
    }
    if !dispatch.earlier.is_empty() {
        return Some("program-scope variables");
    }
    if launch.args.iter().any(|arg| matches!(arg.binding, Binding::Image { .. } | Binding::Sampler(_))) {
        return Some("images and samplers");
    }
    if launch.allocations.iter().any(|memory| memory.kind.is_addressed()) {
        return Some("SVM and USM");
    }
    if (0..launch.allocations.len()).any(|index| launch.args_on(index).count() > 1) {
        return Some("arguments that share memory");
    }
    if launch.work.offset.iter().flatten().any(|&offset| offset != 0) {
        return Some("a global offset");
    }
    if !launch.kernel.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') {
        return Some("this kernel's name");
    }
    None
}

/// Writes the files, and returns a note on how to run them.
pub(crate) fn write(target: &ExportTarget) -> Result<Vec<String>> {
    let program = &target.capture.dispatch.program;
    let source = program.source().expect("checked by refusal");

    write_program(target, source, &program.options)?;
    target.create_include_dirs(source)?;

    let command = command(source, &program.options);
    write_simulator_file(target, &command)?;
    Ok(vec![format!("next: cd {} && {command}", shell_word(target.folder))])
}

/// Writes the source and its headers. Whichever file Oclgrind names, it quotes the line with that number from the
/// source. So the source keeps its numbers, and each header takes those of a copy that follows the source.
fn write_program(target: &ExportTarget, source: &Source, build_options: &str) -> Result<()> {
    let mut program = text::to_bytes(&prelude(build_options));
    program.extend(with_true_line_numbers(&source.file));

    for header in &source.headers {
        let copy = with_true_line_numbers(header);
        let name = header.path.replace(|c: char| !c.is_ascii_alphanumeric() && !"/.-".contains(c), "_");
        program.extend(format!("\n#if 0 // A copy of {name}, for Oclgrind to quote\n").bytes());

        let first_line = program.iter().filter(|&&byte| byte == b'\n').count() + 1;
        let numbering = format!("#line {first_line} \"{name}, as copied into {}\"\n", Source::FILE);
        target.write_file(&header.path, &[numbering.as_bytes(), &copy].concat())?;

        program.extend(copy);
        program.extend(b"\n#endif\n");
    }
    target.write_file(Source::FILE, &program)
}

/// The directives that let the file run with no further flag. A carriage return ends each, which is a line's end to
/// the compiler, and none to Oclgrind.
fn prelude(build_options: &str) -> String {
    // An optimizer removes the very loads that race, and merges the lines that are to be quoted.
    let mut directives = String::from("#pragma clang optimize off\r");
    for option in options::parse(build_options) {
        if option.flag == "-D" {
            let (name, value) = option.value.split_once('=').unwrap_or((&option.value, "1"));
            directives += &format!("#define {name} {value}\r");
        } else if option.flag == "-U" {
            directives += &format!("#undef {}\r", option.value);
        }
    }
    directives + "#line 1\r"
}

/// A file's text with a line feed after each line, and its `#line` directives turned into comments.
fn with_true_line_numbers(file: &ProgramFile) -> Vec<u8> {
    let text = text::from_bytes(&file.text()).replace("\r\n", "\n");

    let mut lines = String::new();
    for line in text.split_terminator(['\n', '\r']) {
        if sets_the_line_number(line) {
            lines += "// ";
        }
        lines += line;
        lines.push('\n');
    }
    text::to_bytes(&lines)
}

/// Whether a line is `#line 7`, or the `# 7` that a preprocessor leaves.
fn sets_the_line_number(line: &str) -> bool {
    let Some(directive) = line.trim_start().strip_prefix('#') else { return false };
    directive.split_whitespace().next().is_some_and(|word| word == "line" || word.parse::<u64>().is_ok())
}

fn command(source: &Source, build_options: &str) -> String {
    let mut flags: Vec<_> = source.include_dirs.iter().map(|dir| format!("-I {dir}")).collect();
    let others = options::without(build_options, |option| option.flag == "-D" || option.flag == "-U");
    if !others.trim().is_empty() {
        flags.push(others);
    }
    if flags.is_empty() {
        return format!("oclgrind-kernel --data-races {SIMULATOR_FILE}");
    }
    let flags = shell_word(flags.join(" ").replace(char::is_control, " "));
    format!("oclgrind-kernel --data-races --build-options {flags} {SIMULATOR_FILE}")
}

fn write_simulator_file(target: &ExportTarget, command: &str) -> Result<()> {
    let launch = &target.capture.dispatch.launch;
    let path = target.folder.join(SIMULATOR_FILE);
    let mut file = BufWriter::new(create_new(&path)?);
    let mut put = |text: &str| file.write_all(text.as_bytes()).map_err(Error::at(&path));

    put(&format!("# In this folder: {command}\n{}\n{}\n", Source::FILE, launch.kernel))?;
    put(&three_sizes(&launch.work.global))?;
    put(&three_sizes(&local_size(&launch.work)))?;

    // Each names a type, since Oclgrind knows only some of the built-in ones by itself.
    for (index, arg) in launch.args.iter().enumerate() {
        put(&format!("\n# argument {index}\n"))?;
        match &arg.binding {
            Binding::Value(bytes) => put(&format!("<size={} uchar>\n{}", bytes.len(), as_numbers(bytes)))?,
            Binding::Local(size) => put(&format!("<size={size} uchar>\n"))?,
            Binding::Buffer(view) => {
                put(&format!("<size={} uchar>\n", view.size))?;
                let content = target.capture.memory(view.allocation, Side::Before)?;
                target.reader.stream(content, view.range(), |bytes| put(&as_numbers(bytes)))?;
            }
            _ => put("<null uchar>\n")?,
        }
    }
    file.flush().map_err(Error::at(&path))
}

pub(crate) fn local_size(work: &WorkSizes) -> Vec<u64> {
    if let Some(local) = &work.local {
        return local.clone();
    }
    let width = (1..=LARGEST_CHOSEN_GROUP).rfind(|&size| work.global[0].is_multiple_of(size));
    vec![width.unwrap_or(1)]
}

fn three_sizes(sizes: &[u64]) -> String {
    let size = |axis: usize| sizes.get(axis).copied().unwrap_or(1);
    format!("{} {} {}\n", size(0), size(1), size(2))
}

fn as_numbers(bytes: &[u8]) -> String {
    let mut text = String::new();
    for line in bytes.chunks(32) {
        for byte in line {
            text += &format!("{byte} ");
        }
        text.push('\n');
    }
    text
}
