//! Changes, for people.

use super::departure::{Change, Departure, spellings};
use super::edits::Edit;
use crate::basics::wording::count;
use crate::operations::explain::conclusion::at_place;
use crate::operations::explain::trial::Trial;
use crate::results::cause::{Cause, CauseKind};
use crate::run::source_line::SourceLine;
use clreplay_format::WorkSizes;

const MOST_NAMED: usize = 4;
const LONGEST_QUOTE: usize = 100;

/// That these changes bring about a failure.
pub(super) fn cause_of(departure: &Departure, changes: &[Change], failure: &Trial) -> Cause {
    let kind = match changes.first() {
        Some(Change::Option(_)) => CauseKind::Options,
        Some(Change::WorkSizes) => CauseKind::GroupSize,
        _ => CauseKind::Source,
    };
    let are = if changes.len() == 1 { "is" } else { "are" };
    let mut cause = Cause::new(kind, format!("{} {are} what changes the result", in_brief(departure, changes)));
    if !failure.has_outputs() {
        cause.message = format!("{} {are} why it fails: {}", in_brief(departure, changes), failure.in_words());
    }

    // A line that was changed says more than one that has come or gone with it.
    let edits = changes.iter().filter_map(Change::edit);
    let Some(edit) = edits.min_by_key(|edit| (edit.lines.is_empty(), edit.old.is_empty())) else { return cause };
    if let [old] = &edit.old[..] {
        let old: String = String::from_utf8_lossy(old).trim().chars().take(LONGEST_QUOTE).collect();
        cause = cause.and(format!("the captured line was `{old}`"));
    }
    cause.at(line_of(departure, edit))
}

pub(super) fn in_brief(departure: &Departure, changes: &[Change]) -> String {
    let mut named: Vec<_> = changes.iter().take(MOST_NAMED).map(|change| in_words(departure, change)).collect();
    if changes.len() > MOST_NAMED {
        named.push(count(changes.len() - MOST_NAMED, "more change"));
    }
    match named.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => named.concat(),
    }
}

fn line_of(departure: &Departure, edit: &Edit) -> SourceLine {
    departure.today.line(&edit.file, edit.lines.start + 1)
}

fn line_of_end(departure: &Departure, edit: &Edit) -> usize {
    departure.today.line(&edit.file, edit.lines.end).line.unwrap_or_default()
}

fn in_words(departure: &Departure, change: &Change) -> String {
    let Departure { today, captured } = departure;
    match change {
        Change::Code => "the new code".into(),
        Change::Edit(edit) if edit.lines.is_empty() => format!("the removal{}", at_place(&line_of(departure, edit))),
        Change::Edit(edit) if edit.lines.len() > 1 => {
            format!("the edit{}-{}", at_place(&line_of(departure, edit)), line_of_end(departure, edit))
        }
        Change::Edit(edit) => format!("the edit{}", at_place(&line_of(departure, edit))),
        Change::Option(name) => {
            let [old, new] = [&captured.program, &today.dispatch.program].map(|program| spellings(program, name).pop());
            match (old, new) {
                (Some(old), Some(new)) => format!("the change of {old} to {new}"),
                (Some(old), None) => format!("the removal of {old}"),
                (None, new) => format!("the added option {}", new.unwrap_or_default()),
            }
        }
        Change::WorkSizes => {
            let (old, new) = (&captured.launch.work, today.work());
            if (&old.global, &old.offset) != (&new.global, &new.offset) {
                return format!("the change of {old} to {new}");
            }
            let [old, new] = [old, &new].map(|work| work.local.as_deref().map_or("auto".into(), WorkSizes::list));
            format!("the change of the local size from {old} to {new}")
        }
    }
}
