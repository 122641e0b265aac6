//! The words on a result, which every report quotes.

use super::device_names::DeviceNames;
use super::faults::{cause_lines, coverage, fault_lines};
use clreplay_engine::wording::one_line;
use clreplay_engine::{
    ArgResult, Cause, CheckRun, Context, DispatchResult, Error, Fault, NoiseFit, Number, Report, Verdict, Warning,
    Whose,
};
use std::collections::HashMap;

pub(super) const TRY_AUTO: &str = "to tell rounding from a bug, add --tolerance auto";

pub fn title(context: &Context) -> String {
    one_line(format!("{}  {}", context.kernel.as_deref().unwrap_or("?"), context.path))
}

/// Everything that there is to say about a dispatch beyond its verdict.
pub struct Explanation<'a> {
    pub context: &'a Context,
    pub error: Option<&'a Error>,
    pub args: &'a [ArgResult],
    pub faults: &'a [Fault],
    pub checks: &'a [CheckRun],
    pub cause: Option<&'a Cause>,
    pub notes: &'a [String],
    pub warnings: &'a [Warning],
}

impl<'a> Explanation<'a> {
    pub fn of(result: &'a DispatchResult) -> Self {
        let DispatchResult { context, error, args, faults, checks, cause, notes, warnings, .. } = result;
        let checks = checks.as_deref().unwrap_or_default();
        Self { context, error: error.as_ref(), args, faults, checks, cause: cause.as_ref(), notes, warnings }
    }

    pub fn lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        if let Some(error) = self.error {
            lines.extend(error.to_string().lines().map(String::from));
        }
        lines.extend(program_line(self.context));
        lines.extend(self.faults.iter().flat_map(fault_lines));
        lines.extend(coverage(self.checks));
        for arg in self.args {
            if arg.verdict != Verdict::Identical || !arg.notes.is_empty() {
                lines.push(headline(arg));
                lines.extend(facts(arg).iter().map(|fact| format!("  {}", one_line(fact))));
            }
        }
        lines.extend(self.notes.iter().map(|note| format!("note: {}", one_line(note))));
        lines.extend(self.warnings.iter().map(|warning| format!("warning: {}", one_line(warning))));
        match self.cause {
            Some(cause) => lines.extend(cause_lines(cause)),
            None => lines.extend(hint(self.args).map(|hint| format!("hint: {hint}"))),
        }
        lines
    }

    /// The lines, below the dispatch's title.
    pub fn with_title(&self) -> String {
        let mut lines = self.lines();
        lines.insert(0, title(self.context));
        lines.join("\n")
    }
}

/// Where its program came from, unless that is the capture.
pub(super) fn program_line(context: &Context) -> Option<String> {
    let origin = match context.program? {
        Whose::Capture => return None,
        Whose::Source => return Some(format!("source: {}", one_line(context.sources.join(" + ")))),
        Whose::Application | Whose::OtherCaptures => context.partner.as_ref()?,
    };
    let state = match context.program_changed {
        Some(true) => " (changed)",
        Some(false) => " (as in the baseline)",
        None => "",
    };
    Some(format!("program: from {}{state}", one_line(origin)))
}

/// One line on an argument: `dst (argument 1, float): 3 of 64 elements differ`.
pub(super) fn headline(arg: &ArgResult) -> String {
    let index = arg.index.map(|index| format!("argument {index}, ")).unwrap_or_default();
    let type_name = arg.type_name.as_deref().unwrap_or("unknown type");
    one_line(format!("{} ({index}{type_name}): {}", arg.name, outcome(arg)))
}

fn outcome(arg: &ArgResult) -> String {
    if arg.differing == 0 {
        return arg.verdict.words().into();
    }
    let unit = if arg.type_name.is_some() { "elements" } else { "bytes" };
    let differ = format!("{} of {} {unit} differ", arg.differing, arg.numbers);
    if arg.mismatches == 0 {
        return format!("{differ}, all within tolerance");
    }
    if arg.mismatches == arg.differing && !arg.verdict.passes() {
        return differ;
    }
    format!("{differ}, {} beyond the tolerance", arg.mismatches)
}

pub(super) fn largest_errors(arg: &ArgResult) -> Option<String> {
    if arg.differing == 0 {
        return None;
    }
    let ulp = arg.max_ulp.map(|ulp| format!("{ulp} ULP, ")).unwrap_or_default();
    Some(format!("{ulp}absolute {}, relative {}", show_error(arg.max_abs?), show_error(arg.max_rel?)))
}

fn show_error(Number(error): Number) -> String {
    let is_small_integer = error.fract() == 0.0 && error < 1e9;
    if is_small_integer { error.to_string() } else { format!("{error:.3e}") }
}

/// How an argument's differences stand to the rounding noise.
pub(super) fn against_noise(arg: &ArgResult) -> Vec<String> {
    let mut lines = Vec::new();
    let Some(NoiseFit { times, without_noise, .. }) = arg.noise else { return lines };
    if let Some(times) = times {
        lines.push(format!("the worst is {} times this kernel's rounding noise", show_times(times)));
    }
    if without_noise > 0 {
        let verb = if without_noise == 1 { "differs" } else { "differ" };
        lines.push(format!("{without_noise} {verb} where this kernel's rounding noise does not reach"));
    }
    lines
}

fn show_times(times: f64) -> String {
    match times {
        ..0.01 => format!("{times:.0e}"),
        ..1.0 => format!("{times:.2}"),
        ..10.0 => format!("{times:.1}"),
        ..1e9 => format!("{times:.0}"),
        _ => format!("{times:.1e}"),
    }
}

/// The next step after a failure that may be no more than rounding.
pub(super) fn hint(args: &[ArgResult]) -> Option<&'static str> {
    if args.iter().any(|arg| arg.may_be_rounding) { Some(TRY_AUTO) } else { None }
}

fn facts(arg: &ArgResult) -> Vec<String> {
    let mut facts = Vec::new();
    if let Some(errors) = largest_errors(arg) {
        facts.push(format!("largest errors: {errors}"));
    }
    facts.extend(against_noise(arg));
    if !arg.verdict.passes() {
        facts.push(format!("expected hash {}", arg.expected_hash));
        facts.push(format!("actual hash   {}", arg.actual_hash));
        for place in &arg.places {
            facts.push(format!("{}: expected {}, actual {}", place.at, place.expected, place.actual));
        }
    }
    facts.extend_from_slice(&arg.notes);
    facts
}

/// One row for each dispatch and one column for each device, if there are several devices.
pub(super) fn device_table(report: &Report) -> Option<Vec<Vec<String>>> {
    let devices = DeviceNames::of(report);
    if !devices.are_several() {
        return None;
    }
    let (indices, names): (Vec<_>, Vec<_>) = devices.numbered().unzip();
    let mut heading = vec!["kernel".to_owned(), "capture".to_owned()];
    let first_device_column = heading.len();
    heading.extend(names);

    let mut rows = vec![heading];
    let mut row_of = HashMap::new();
    // A device may have been named twice, and two paths may read alike. No verdict may cover another.
    let mut seen = HashMap::new();
    for DispatchResult { context, verdict, .. } in &report.dispatches {
        let occurrence = seen.entry((&context.path, context.device_index)).or_insert(0);
        *occurrence += 1;

        let row = *row_of.entry((&context.path, *occurrence)).or_insert(rows.len());
        if row == rows.len() {
            let mut cells = vec![context.kernel.clone().unwrap_or_default(), context.path.clone()];
            cells.resize(first_device_column + indices.len(), "-".into());
            rows.push(cells);
        }
        if let Some(column) = indices.iter().position(|&index| Some(index) == context.device_index) {
            rows[row][first_device_column + column] = verdict.words().into();
        }
    }
    Some(rows)
}
