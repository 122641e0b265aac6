//! What two runs did otherwise in a dispatch, in words.

use super::couple::RUNS;
use crate::basics::wording::count;
use crate::results::differences::{ArgumentDifference, Aspect, Differences, ProgramDifference, Sides};

/// A dispatch that passes gets only the notes on memory that could not be compared.
pub(super) fn notes_on(differences: &Differences, passes: bool) -> Vec<String> {
    let mut arguments: Vec<_> = differences.arguments.iter().collect();
    let mut notes = Vec::new();
    if passes {
        arguments.retain(|argument| matches!(argument.aspect, Aspect::Presence | Aspect::Size));
    } else {
        notes.extend(differences.program.iter().flat_map(on_program));
        notes.extend(differences.options.as_ref().map(on_options));
        notes.extend(differences.work.as_ref().map(|work| format!("the work sizes differ: {}", both(work))));
    }
    notes.extend(arguments.into_iter().map(on_argument));
    notes
}

fn both(Sides { expected, actual }: &Sides<impl std::fmt::Display>) -> String {
    format!("{expected} in {}, {actual} in the second", RUNS[0])
}

fn on_program(ProgramDifference { form, own_lines, first_line }: &ProgramDifference) -> Vec<String> {
    let Some(first) = first_line else { return vec![format!("the programs differ: {}", both(form))] };

    let quoted = |line: &Option<String>| line.as_ref().map_or("nothing".into(), |line| format!("`{line}`"));
    let lines = Sides::from([&first.text.expected, &first.text.actual].map(quoted));
    let counts =
        Sides::from([own_lines.expected, own_lines.actual].map(|lines| format!("{} only", count(lines, "line"))));
    vec![
        format!("the programs differ: {}", both(&counts)),
        format!("they first differ at {}:{}: {}", first.file, first.line, both(&lines)),
    ]
}

fn on_options(options: &Sides<Vec<String>>) -> String {
    let mut parts = Vec::new();
    for (own, run) in [&options.expected, &options.actual].into_iter().zip(RUNS) {
        if !own.is_empty() {
            parts.push(format!("only {run} has {}", own.join(" ")));
        }
    }
    if parts.is_empty() {
        return "the build options differ in their order".into();
    }
    format!("the build options differ: {}", parts.join("; "))
}

fn on_argument(ArgumentDifference { name, aspect, sides }: &ArgumentDifference) -> String {
    let texts = Sides::from([&sides.expected, &sides.actual].map(|side| side.as_deref().unwrap_or_default()));
    match aspect {
        Aspect::Presence if sides.expected.is_some() => format!("only {} has `{name}` ({})", RUNS[0], texts.expected),
        Aspect::Presence => format!("only {} has `{name}` ({})", RUNS[1], texts.actual),
        Aspect::Name => format!("`{name}` is taken to be `{}` of {}", texts.actual, RUNS[1]),
        Aspect::Type | Aspect::Size | Aspect::Value => format!("`{name}` is {}", both(&texts)),
        Aspect::WorkValue => format!("`{name}` goes with the work sizes: {}", both(&texts)),
        Aspect::Aliasing => format!("`{name}` overlaps {}", both(&texts)),
    }
}
