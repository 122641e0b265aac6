//! The report for people. JUnit and GitHub quote its text.

use super::{ArgResult, DispatchResult, Number, Report, Verdict};
use crate::console::{self, Colour, Stream, one_line};
use crate::exit::Exit;

pub fn colour(verdict: Verdict) -> Colour {
    match verdict {
        Verdict::Ignored => Colour::Yellow,
        _ if verdict.passes() => Colour::Green,
        _ => Colour::Red,
    }
}

pub(super) fn context(result: &DispatchResult) -> String {
    let device = result.device.as_ref().zip(result.device_choice.as_ref());
    let device = device.map(|(device, choice)| format!("device: {} ({choice})", one_line(device)));
    let config = result.config.as_ref().map(|config| format!("config: {}", one_line(config)));
    device.into_iter().chain(config).collect::<Vec<_>>().join("\n")
}

pub fn title(result: &DispatchResult) -> String {
    one_line(format_args!("{}  {}", result.kernel.as_deref().unwrap_or("?"), result.path))
}

pub fn print_dispatch(stream: Stream, result: &DispatchResult) {
    let text = [title(result)].into_iter().chain(explanation(result)).collect::<Vec<_>>().join("\n");
    stream.labelled(colour(result.verdict), &format!("{:16}", result.verdict.words()), &text);
}

/// Everything there is to say about a dispatch beyond its verdict.
pub fn explanation(result: &DispatchResult) -> Vec<String> {
    let mut lines: Vec<String> = result.error.iter().flat_map(|error| error.lines()).map(String::from).collect();
    lines.extend(result.source.iter().map(|source| format!("source: {}", one_line(source))));
    for arg in result.args.iter().filter(|arg| arg.verdict != Verdict::Identical || !arg.notes.is_empty()) {
        lines.push(headline(arg));
        lines.extend(facts(arg).iter().map(|fact| format!("  {}", one_line(fact))));
    }
    lines.extend(result.notes.iter().map(|note| format!("note: {}", one_line(note))));
    lines.extend(result.warnings.iter().map(|warning| format!("warning: {}", one_line(warning))));
    lines
}

pub(super) fn headline(arg: &ArgResult) -> String {
    let index = arg.index.map(|index| format!("argument {index}, ")).unwrap_or_default();
    let unit = if arg.type_name.is_some() { "elements" } else { "bytes" };
    let outcome = match (arg.differing, arg.mismatches) {
        (0, _) => arg.verdict.words().into(),
        (differing, 0) => format!("{differing} of {} {unit} differ, all within tolerance", arg.numbers),
        (differing, failing) if differing == failing && !arg.verdict.passes() => {
            format!("{differing} of {} {unit} differ", arg.numbers)
        }
        (differing, failing) => format!("{differing} of {} {unit} differ, {failing} beyond the tolerance", arg.numbers),
    };
    one_line(format_args!("{} ({index}{}): {outcome}", arg.name, arg.type_name.as_deref().unwrap_or("unknown type")))
}

pub(super) fn largest_errors(arg: &ArgResult) -> Option<String> {
    let show = |Number(error): Number| {
        if error.fract() == 0.0 && error < 1e9 { error.to_string() } else { format!("{error:.3e}") }
    };
    let ulp = arg.max_ulp.map(|ulp| format!("{ulp} ULP, ")).unwrap_or_default();
    let (abs, rel) = arg.max_abs.zip(arg.max_rel).filter(|_| arg.differing > 0)?;
    Some(format!("{ulp}absolute {}, relative {}", show(abs), show(rel)))
}

fn facts(arg: &ArgResult) -> Vec<String> {
    let mut facts: Vec<_> = largest_errors(arg).map(|errors| format!("largest errors: {errors}")).into_iter().collect();
    if !arg.verdict.passes() {
        facts.extend([format!("expected hash {}", arg.expected_hash), format!("actual hash   {}", arg.actual_hash)]);
        facts.extend(
            arg.places
                .iter()
                .map(|place| format!("{}: expected {}, actual {}", place.at, place.expected, place.actual)),
        );
    }
    facts.extend((!arg.passes_with.is_empty()).then(|| format!("would pass with: {}", arg.passes_with.join("  or  "))));
    facts.extend(arg.notes.iter().cloned());
    facts
}

/// One row for each dispatch and one column for each device, if there are several.
pub(super) fn device_table(report: &Report) -> Option<Vec<Vec<String>>> {
    let mut devices: Vec<_> =
        report.dispatches.iter().filter_map(|result| result.device_index.zip(result.device.as_ref())).collect();
    devices.sort();
    devices.dedup();
    let heading = ["kernel".into(), "capture".into()]
        .into_iter()
        .chain(devices.iter().map(|(index, name)| format!("{index}: {name}")));
    let mut rows: Vec<Vec<String>> = vec![heading.collect()];
    let mut row_of = std::collections::HashMap::new();
    for result in &report.dispatches {
        let row = *row_of.entry(&result.path).or_insert_with(|| {
            rows.push(
                [vec![result.kernel.clone().unwrap_or_default(), result.path.clone()], vec!["-".into(); devices.len()]]
                    .concat(),
            );
            rows.len() - 1
        });
        if let Some(column) = devices.iter().position(|(index, _)| Some(*index) == result.device_index) {
            rows[row][2 + column] = result.verdict.words().into();
        }
    }
    (devices.len() > 1).then_some(rows)
}

/// What follows from all the results together.
pub(super) fn conclusions(report: &Report) -> Vec<String> {
    let first =
        report.first_divergence.as_ref().and_then(|path| report.dispatches.iter().find(|result| result.path == *path));
    let first = first.map(|result| format!("first divergence: {}", title(result)));
    let tolerance = crate::judge::combined_tolerance(&report.dispatches)
        .map(|flags| format!("all that differ would pass with: {flags}"));
    first.into_iter().chain(tolerance).collect()
}

pub(super) fn print_summary(stream: Stream, report: &Report) {
    stream.line("");
    device_table(report).inspect(|rows| stream.line(&(console::table(rows) + "\n")));
    conclusions(report).iter().for_each(|line| stream.line(line));
    let (colour, word) =
        if report.exit() == Exit::Success { (Colour::Green, "passed") } else { (Colour::Red, "FAILED") };
    stream.labelled(colour, word, &report.summary());
}
