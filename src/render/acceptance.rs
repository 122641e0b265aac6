//! What `accept` did, for people.

use super::explanation::Explanation;
use super::warnings::WarningTally;
use crate::console::{Colour, Stream, say};
use clreplay_engine::wording::count;
use clreplay_engine::{AcceptOutcome, AcceptResult, Accepted};

pub fn print(result: &AcceptResult, tally: &mut WarningTally) {
    let (colour, error) = match &result.outcome {
        AcceptOutcome::Unchanged => (Colour::Green, None),
        AcceptOutcome::Failed(error) => (Colour::Red, Some(error)),
        _ => (Colour::Yellow, None),
    };
    let AcceptResult { context, notes, .. } = result;
    let warnings = &tally.add(context, &result.warnings);
    let explanation = Explanation { context, error, args: &[], faults: &[], checks: &[], cause: None, notes, warnings };
    Stream::Out.labelled(colour, &format!("{:10}", word(&result.outcome)), &explanation.with_title());
}

pub fn print_summary(accepted: &Accepted, tally: &WarningTally) {
    let mut words: Vec<_> = accepted.dispatches.iter().map(|result| word(&result.outcome)).collect();
    words.sort_unstable();
    let counts: Vec<_> =
        words.chunk_by(|one, next| one == next).map(|same| format!("{} {}", same.len(), same[0])).collect();

    say("");
    for line in tally.lines() {
        say(line);
    }
    say(format!("{}: {}", count(words.len(), "dispatch"), counts.join(", ")));
}

fn word(outcome: &AcceptOutcome) -> &'static str {
    match outcome {
        AcceptOutcome::Replaced => "accepted",
        AcceptOutcome::CapturedAgain => "recaptured",
        AcceptOutcome::Added => "added",
        AcceptOutcome::Unchanged => "unchanged",
        AcceptOutcome::Failed(_) => "error",
    }
}
