//! Puts today's source in place of the captured one.

use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::rules::source::{SourceRule, names_option};
use clreplay_format::{Code, DeviceRecord, Dispatch, Program, limits, read_limited, text};
use clreplay_reflect::{HeaderRules, HeaderSearch, Reflection, options};
use std::path::PathBuf;

const SPIRV_MAGIC: [u8; 4] = [0x03, 0x02, 0x23, 0x07];

/// Changes the program, or the unit of a linked program that holds the kernel.
pub(super) fn change_program(dispatch: &mut Dispatch, rule: &SourceRule) -> Result<Vec<Warning>> {
    if rule.is_empty() {
        return Ok(Vec::new());
    }
    dispatch.alternatives.clear();
    remove_options(&mut dispatch.program, rule);

    let Some(index) = unit_with_kernel(dispatch) else {
        return change_unit_of(&dispatch.device, &mut dispatch.program, rule);
    };

    let unit = dispatch.program.units_mut().swap_remove(index);
    let folder = folder_of(unit).unwrap_or(format!("unit{index}"));
    let warnings = change_unit_of(&dispatch.device, unit, rule)?;
    unit.move_into(&folder);
    Ok(warnings)
}

/// Takes the unwanted options from every step of a build, since one such as fast math acts in any.
fn remove_options(program: &mut Program, rule: &SourceRule) {
    let unwanted = rule.unwanted_options();
    program.options = options::without(&program.options, |option| unwanted.iter().any(|one| names_option(one, option)));
    if let Code::Linked(inputs) = &mut program.code {
        for input in inputs {
            remove_options(input, rule);
        }
    }
}

/// The unit that holds the kernel, if the program is linked.
fn unit_with_kernel(dispatch: &Dispatch) -> Option<usize> {
    if !matches!(dispatch.program.code, Code::Linked(_)) {
        return None;
    }
    let reflection = Reflection::of(&dispatch.program, &dispatch.device);
    Some(reflection.kernel(&dispatch.launch.kernel)?.unit)
}

fn folder_of(unit: &Program) -> Option<String> {
    let (folder, _name) = unit.files().first()?.path.rsplit_once('/')?;
    Some(folder.into())
}

/// Makes `unit` what the rule asks for, with the paths of a program on its own.
pub(crate) fn change_unit(unit: &mut Program, rule: &SourceRule) -> Result<Vec<Warning>> {
    change_unit_of(&DeviceRecord::default(), unit, rule)
}

/// [`change_unit`] for a unit that was captured on a device, whose driver has its own order for finding headers.
fn change_unit_of(device: &DeviceRecord, unit: &mut Program, rule: &SourceRule) -> Result<Vec<Warning>> {
    let options = changed_options(&unit.options, rule);
    let code = match (&rule.files[..], unit.source()) {
        ([only], _) => read_limited(only, limits::PROGRAM_BYTES)?,
        (pieces @ [_, ..], _) => read_pieces(pieces)?.concat(),
        ([], Some(source)) => source.file.bytes.to_vec(),
        ([], None) => {
            if !rule.define.is_empty() || !rule.include.is_empty() {
                return Err(Error::NoSourceToChange);
            }
            unit.options = options;
            return Ok(Vec::new());
        }
    };

    if code.starts_with(&SPIRV_MAGIC) {
        put_spirv(unit, code, options);
        return Ok(Vec::new());
    }
    Ok(put_source(unit, text::plain_bytes(&code).into(), &options, rule, device))
}

/// The text of each piece of a source. Each ends its last line, which may be a comment or a directive.
pub(super) fn read_pieces(files: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    let mut pieces = Vec::new();
    for file in files {
        let bytes = read_limited(file, limits::PROGRAM_BYTES)?;
        if bytes.starts_with(&SPIRV_MAGIC) {
            return Err(Error::file(file, "is SPIR-V, which cannot be joined with other sources"));
        }
        let mut piece = text::plain_bytes(&bytes).into_owned();
        if piece.last().is_some_and(|&last| last != b'\n') {
            piece.push(b'\n');
        }
        pieces.push(piece);
    }
    Ok(pieces)
}

/// Adds the line at which each piece starts to a failure of the build, whose log counts the lines of them all.
pub(super) fn with_lines_of_pieces(error: Error, rule: &SourceRule) -> Error {
    let Error::Device(cause) = &error else { return error };
    let pieces = read_pieces(&rule.files).unwrap_or_default();
    if pieces.len() < 2 {
        return error;
    }

    let mut starts = Vec::new();
    let mut line = 1;
    for (file, piece) in rule.files.iter().zip(&pieces) {
        starts.push(format!("{} at line {line}", file.display()));
        line += memchr::memchr_iter(b'\n', piece).count();
    }
    Error::Device(format!("{cause}\nthe joined source has {}", starts.join(", ")))
}

/// Replaces a unit with a module, which inherits any specialization constants.
fn put_spirv(unit: &mut Program, module: Vec<u8>, options: String) {
    let mut new = Program { options, ..Program::spirv(module) };
    if let Code::Spirv { constants: captured, .. } = &unit.code
        && let Code::Spirv { constants, .. } = &mut new.code
    {
        constants.clone_from(captured);
    }
    *unit = new;
}

/// Replaces a unit with a source and its headers. The unit's own headers serve for those that are found nowhere else.
fn put_source(
    unit: &mut Program,
    source: Vec<u8>,
    options: &str,
    rule: &SourceRule,
    device: &DeviceRecord,
) -> Vec<Warning> {
    // The first file's folder stands for the application's working folder. Where a driver skips that, it comes last.
    let own_folders: Vec<_> = rule.files.iter().filter_map(|file| file.parent()).collect();
    let own_folder = own_folders.first().copied();
    let mut folders = rule.include.clone();
    folders.extend(own_folders.iter().map(PathBuf::from));

    let search = HeaderSearch { embedded: Vec::new(), folders, fallback: unit.source().cloned() };
    let gathered = HeaderRules::of(device).without_doubts().gather(source, options, &search, own_folder);
    *unit = gathered.program;

    let problems = gathered.problems.into_iter();
    let mut warnings: Vec<_> = problems.map(|problem| Warning::UnreadableHeader { problem }).collect();
    let wants_todays_headers = !rule.files.is_empty() || !rule.include.is_empty();
    if wants_todays_headers && !gathered.borrowed.is_empty() {
        warnings.push(Warning::StaleHeaders { headers: gathered.borrowed });
    }
    warnings
}

fn changed_options(captured: &str, rule: &SourceRule) -> String {
    let added = rule.options.as_deref().unwrap_or_default();
    let defined = options::values(added, "-D");
    let is_redefined = |value: &str| defined.iter().any(|new| options::macro_name(new) == options::macro_name(value));
    let kept = options::without(captured, |option| option.flag == "-D" && is_redefined(&option.value));

    let mut changed = format!("{kept} {added}").trim().to_owned();
    for definition in &rule.define {
        changed = options::define(&changed, definition);
    }
    changed
}

#[cfg(test)]
mod tests {
    use super::*;

    fn macros_after(captured: &str, rule: &SourceRule) -> Vec<String> {
        options::values(&changed_options(captured, rule), "-D")
    }

    #[test]
    fn a_definition_replaces_the_captured_one() {
        let rule = SourceRule { define: vec!["N=2".into()], ..SourceRule::default() };
        assert_eq!(macros_after("-DN=1 -DM=1", &rule), ["M=1", "N=2"]);
    }

    #[test]
    fn a_definition_wins_over_added_options_and_those_over_the_capture() {
        let options = Some("-DN=2 -DM=2".into());
        let rule = SourceRule { define: vec!["N=3".into()], options, ..SourceRule::default() };
        assert_eq!(macros_after("-DN=1 -DM=1", &rule), ["M=2", "N=3"]);
    }

    fn options_without(captured: &str, without: &str) -> String {
        let mut program = Program { options: captured.into(), ..Program::spirv(Vec::new()) };
        remove_options(&mut program, &SourceRule { without: vec![without.into()], ..SourceRule::default() });
        program.options
    }

    #[test]
    fn an_option_without_a_value_goes_whatever_its_value() {
        assert_eq!(options_without("-D N=1 -DNN=2", "-DN"), "-DNN=2");
        assert_eq!(options_without("-cl-std=CL2.0 -w", "-cl-std"), "-w");
    }

    #[test]
    fn an_option_with_another_value_stays() {
        assert_eq!(options_without("-DN=1 -cl-std=CL2.0", "-DN=2 -cl-std=CL3.0"), "-DN=1 -cl-std=CL2.0");
    }

    #[test]
    fn an_option_goes_from_a_link_and_from_its_units() {
        let unit = Program { options: "-g -w".into(), ..Program::spirv(Vec::new()) };
        let mut program = Program::linked(vec![unit.clone(), unit], "-g".into());
        remove_options(&mut program, &SourceRule { without: vec!["-g".into()], ..SourceRule::default() });

        assert_eq!(program.options, "");
        assert!(program.units().iter().all(|unit| unit.options == "-w"));
    }

    #[test]
    fn a_definition_needs_a_source() {
        let rule = SourceRule { define: vec!["N".into()], ..SourceRule::default() };
        let changed = change_unit(&mut Program::spirv(SPIRV_MAGIC.into()), &rule);
        assert!(matches!(changed, Err(Error::NoSourceToChange)));
    }
}
