//! Shows how `reduce` gets on, and what it has made.

use super::report_file::{Format, ReportFiles};
use super::{html, junit, terminal};
use crate::console::{self, Stream, notice, say};
use crate::flags::report::ReportFlags;
use clreplay_engine::wording::{count, one_line, shell_word};
use clreplay_engine::{Ending, FailureKind, Milestone, Progress, Reduction, Result, Status};
use indicatif::ProgressBar;
use std::time::Duration;

/// Does a run. The report files get the validation that it starts from.
pub fn report(
    flags: &ReportFlags,
    run: impl FnOnce(&mut dyn Progress<Milestone>) -> Result<Reduction>,
) -> Result<Status> {
    let files = ReportFiles::named_by(flags, None);
    files.around(|| {
        let mut log = Log(ProgressBar::new_spinner());
        log.0.enable_steady_tick(Duration::from_millis(200));
        let outcome = run(&mut log);
        log.0.finish_and_clear();

        let reduction = outcome?;
        if flags.json {
            console::json(&reduction);
        } else {
            print(&reduction);
        }
        let validation = &reduction.validation;
        files.write(
            |format| if format == Format::Junit { junit::render(validation) } else { html::render(validation) },
        )?;
        Ok(reduction.status())
    })
}

/// Writes each milestone to standard error, above a spinner if that is a terminal.
struct Log(ProgressBar);

impl Progress<Milestone> for Log {
    fn starting(&mut self, what: &str) {
        self.0.set_message(one_line(what));
    }

    fn finished(&mut self, milestone: &Milestone) {
        let seconds = self.0.elapsed().as_secs();
        self.0.suspend(|| match milestone {
            Milestone::Validated(result) if !result.verdict.passes() => terminal::print_dispatch(Stream::Err, result),
            Milestone::Opened { failure, fails_on, reference } => {
                notice(format!("it {} on {}", failure.words(), one_line(fails_on)));
                notice(format!("reference: {}", one_line(reference.as_deref().unwrap_or("none"))));
            }
            Milestone::Left(size) => notice(format!("{seconds:4} s  {size}")),
            _ => {}
        });
    }
}

fn print(reduction: &Reduction) {
    let Reduction { kernel, failure, before, after, .. } = reduction;
    say(format!(
        "reduced `{}` with {} in {:.0} s",
        one_line(kernel),
        count(reduction.candidates as usize, "candidate"),
        reduction.seconds
    ));
    say(format!("  from {before}\n  to   {after}"));
    if let Some(driver) = &reduction.fails_on {
        say(format!("it still {} on {}", failure.words(), one_line(driver)));
    }
    for symptom in &reduction.symptoms {
        say(format!("  {}", one_line(symptom)));
    }
    if let Some(reference) = &reduction.reference {
        say(format!("it expects the outputs of {}", one_line(reference)));
    }

    for note in &reduction.notes {
        say(format!("note: {}", one_line(note)));
    }
    match reduction.ending {
        Ending::Finished => {}
        Ending::BudgetSpent => say("the budget ran out; to go on, reduce the result"),
        Ending::Interrupted => say("the search was interrupted; to go on, reduce the result"),
    }
    for warning in &reduction.warnings {
        console::warning(warning);
    }
    say(format!("wrote {}", one_line(&reduction.path)));
    if reduction.failure != FailureKind::OutOfBounds {
        say(format!("for a bug report: clreplay export {} --format c -o reproducer", shell_word(&reduction.path)));
    }
}
