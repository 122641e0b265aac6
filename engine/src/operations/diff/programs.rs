//! How the programs of two dispatches differ, and their build options.

use crate::results::differences::{LineDifference, ProgramDifference, Sides};
use clreplay_format::{Code, Program};
use clreplay_reflect::options;
use std::collections::HashMap;

/// The most characters of a line that are kept, and how many of them come before its first difference.
const LONGEST_LINE: usize = 100;
const LEAD_IN: usize = 60;

/// None if they have the same options in the same order, however those are spaced.
pub(super) fn option_difference(programs: [&Program; 2]) -> Option<Sides<Vec<String>>> {
    let [ours, theirs] = programs.map(options_of);
    if ours == theirs {
        return None;
    }
    let own = |all: &[String], other: &[String]| all.iter().filter(|one| !other.contains(one)).cloned().collect();
    Some([own(&ours, &theirs), own(&theirs, &ours)].into())
}

/// The options of every step of a build.
fn options_of(program: &Program) -> Vec<String> {
    let mut all = Vec::new();
    if let Code::Linked(inputs) = &program.code {
        all.extend(inputs.iter().flat_map(options_of));
    }
    all.extend(options::parse(&program.options).into_iter().map(|option| option.flag + &option.value));
    all
}

/// None if they differ in no more than their options.
pub(super) fn program_difference(programs: [&Program; 2]) -> Option<ProgramDifference> {
    let [ours, theirs] = programs.map(|program| without_options(program).identity());
    if ours == theirs {
        return None;
    }

    let mut difference =
        ProgramDifference { form: programs.map(form).into(), own_lines: Sides::default(), first_line: None };
    let [ours, theirs] = programs.map(texts);
    if ours.is_empty() || theirs.is_empty() {
        return Some(difference);
    }

    let only_theirs = theirs.iter().filter(|(path, _)| text_at(&ours, path).is_none());
    for (path, _) in ours.iter().chain(only_theirs) {
        let both = [&ours, &theirs].map(|files| text_at(files, path).unwrap_or_default());
        let [expected, actual] = own_lines(both);
        difference.own_lines.expected += expected;
        difference.own_lines.actual += actual;
        difference.first_line = difference.first_line.or_else(|| first_difference(path, both));
    }
    Some(difference)
}

fn without_options(program: &Program) -> Program {
    let code = match &program.code {
        Code::Linked(inputs) => Code::Linked(inputs.iter().map(without_options).collect()),
        code => code.clone(),
    };
    Program { options: String::new(), code }
}

fn form(program: &Program) -> String {
    match &program.code {
        Code::Source(_) => "source".into(),
        Code::Spirv { .. } => "SPIR-V".into(),
        Code::Binary(_) => "binary".into(),
        Code::Linked(inputs) => format!("link of {}", inputs.iter().map(form).collect::<Vec<_>>().join(", ")),
        Code::Unknown => "unknown".into(),
    }
}

/// The path and the text of each source and header.
fn texts(program: &Program) -> Vec<(&str, String)> {
    let files = program.units().into_iter().filter(|unit| unit.source().is_some()).flat_map(Program::files);
    files.map(|file| (file.path.as_str(), String::from_utf8_lossy(&file.text()).into_owned())).collect()
}

fn text_at<'a>(files: &'a [(&str, String)], wanted: &str) -> Option<&'a str> {
    files.iter().find(|(path, _)| *path == wanted).map(|(_, text)| text.as_str())
}

/// How many lines each text has that the other lacks, wherever they stand.
fn own_lines(texts: [&str; 2]) -> [usize; 2] {
    let mut counts: HashMap<&str, [usize; 2]> = HashMap::new();
    for (side, text) in texts.into_iter().enumerate() {
        for line in text.lines() {
            counts.entry(line).or_default()[side] += 1;
        }
    }
    [0, 1].map(|side| counts.values().map(|count| count[side].saturating_sub(count[1 - side])).sum())
}

fn first_difference(path: &str, [ours, theirs]: [&str; 2]) -> Option<LineDifference> {
    let equal = ours.lines().zip(theirs.lines()).take_while(|(ours, theirs)| ours == theirs).count();
    let lines = [ours, theirs].map(|text| text.lines().nth(equal).map(str::trim));
    if lines == [None, None] {
        return None;
    }

    let [ours, theirs] = lines.map(Option::unwrap_or_default);
    let shared = ours.chars().zip(theirs.chars()).take_while(|(ours, theirs)| ours == theirs).count();
    let text = lines.map(|line| line.map(|line| excerpt(line, shared.saturating_sub(LEAD_IN))));
    Some(LineDifference { file: path.into(), line: equal + 1, text: text.into() })
}

fn excerpt(line: &str, start: usize) -> String {
    let part: String = line.chars().skip(start).take(LONGEST_LINE).collect();
    let before = if start > 0 { "..." } else { "" };
    let after = if line.chars().count() > start + LONGEST_LINE { "..." } else { "" };
    format!("{before}{part}{after}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use clreplay_format::Source;

    fn program(text: &str, options: &str) -> Program {
        Program { options: options.into(), code: Code::Source(Source::new(text.into())) }
    }

    #[test]
    fn the_spacing_of_options_is_no_difference() {
        assert_eq!(option_difference([&program("", "-D N=1  -w"), &program("", "-DN=1 -w")]), None);
    }

    #[test]
    fn other_options_are_not_another_program() {
        assert_eq!(program_difference([&program("a", "-w"), &program("a", "")]), None);
    }

    #[test]
    fn an_inserted_line_counts_once() {
        let difference = program_difference([&program("a\nb\nc", ""), &program("a\nnew\nb\nc", "")]).unwrap();
        assert_eq!(difference.own_lines, [0, 1].into());
        assert_eq!(difference.first_line.unwrap().line, 2);
    }

    #[test]
    fn a_long_line_is_shown_where_it_differs() {
        let [ours, theirs] = ["1", "2"].map(|middle| format!("{0}{middle}{0}", "é".repeat(500)));
        let shown = first_difference("k.cl", [&ours, &theirs]).unwrap().text.actual.unwrap();
        assert_eq!(shown, format!("...{}2{}...", "é".repeat(60), "é".repeat(39)));
    }
}
