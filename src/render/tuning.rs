//! The candidates of a search and its winner, for people.

use super::bench::{describe, speedup_line};
use super::explanation::TRY_AUTO;
use crate::console::{self, say};
use clreplay_engine::wording::count;
use clreplay_engine::{Trial, Tuning, Winner};

/// The most rows of the fastest candidates, and again of the dropped ones.
const ROWS_SHOWN: usize = 10;

pub fn print(tuning: &Tuning) {
    let (kept, dropped): (Vec<_>, Vec<_>) = tuning.trials.iter().partition(|trial| trial.times.is_some());
    let mut rows = vec![vec!["candidate".into(), "median".into()]];
    rows.extend(kept.iter().take(ROWS_SHOWN).map(|trial| row(trial)));
    rows.extend(dropped.iter().take(ROWS_SHOWN).map(|trial| row(trial)));
    say(console::table(&rows));
    say("");

    let budget = if tuning.finished { "" } else { ", and the budget ended the search" };
    say(format!("tried {}, dropped {}{budget}", count(tuning.trials.len(), "candidate"), dropped.len()));
    if dropped.iter().any(|trial| trial.may_be_rounding) {
        say(format!("hint: {TRY_AUTO}"));
    }
    if tuning.fixed_local {
        say("the kernel fixes its local size with reqd_work_group_size, so no other was tried");
    }
    if let Some(winner) = &tuning.winner {
        print_winner(winner);
    }
}

fn row(trial: &Trial) -> Vec<String> {
    let outcome = match trial.times {
        Some(times) => console::duration(times.median_ns),
        None => format!("dropped: {}", trial.dropped.as_deref().unwrap_or_default()),
    };
    vec![trial.candidate.flags(), outcome]
}

fn print_winner(winner: &Winner) {
    let Trial { candidate, times: Some(times), .. } = &winner.trial else { return };
    say(format!("best: {}", candidate.flags()));
    say(format!("  {}", describe(times)));
    if let Some(original) = &winner.original
        && !candidate.is_original()
    {
        say(speedup_line(times, original));
    }
}
