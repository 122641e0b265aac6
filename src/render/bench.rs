//! The times of one dispatch, for people.

use super::explanation::{Explanation, title};
use super::terminal::colour;
use crate::console::{self, Stream, say};
use clreplay_engine::wording::count;
use clreplay_engine::{CheckedTimes, TimedDispatch, Times, Verdict};

pub fn print(timed: &TimedDispatch, max_slowdown: f64) {
    let original = &timed.original;
    let context = &original.result.context;
    let device = context.device.as_ref().map(|device| format!("  on {device}")).unwrap_or_default();
    say(format!("{}{device}", title(context)));
    print_checked("  original", original);

    if let Some(variant) = &timed.variant {
        print_checked("  variant ", variant);
        match (variant.times, original.times) {
            (Some(variant), Some(original)) if timed.speedup.is_some() => say(speedup_line(&variant, &original)),
            (Some(_), _) => say("  rejected: the variant's outputs are wrong, so its time does not count"),
            (None, _) => {}
        }
    }

    if let (Some(then), Some(now)) = (timed.baseline, timed.gated_times())
        && original.result.verdict != Verdict::Error
    {
        let change = 100.0 * (then.speedup_over(&now) - 1.0);
        let verdict = if timed.too_slow { "TOO SLOW: the slowdown is beyond" } else { "within" };
        say(format!("  baseline {}; now {change:+.1}%, {verdict} {max_slowdown}% and the noise", describe(&then)));
    }
}

fn print_checked(label: &str, checked: &CheckedTimes) {
    let verdict = checked.result.verdict;
    let times = checked.times.map(|times| format!("{}: ", describe(&times))).unwrap_or_default();

    let mut lines = vec![format!("{times}{}", verdict.words())];
    lines.extend(Explanation::of(&checked.result).lines());
    Stream::Out.labelled(colour(verdict), label, &lines.join("\n  "));
}

pub(super) fn describe(times: &Times) -> String {
    let [median, lower, upper] = [times.median_ns, times.q1_ns, times.q3_ns].map(console::duration);
    format!("median {median}, spread {lower} to {upper} (quartiles), {}", count(times.runs, "run"))
}

pub(super) fn speedup_line(variant: &Times, original: &Times) -> String {
    let noise = if variant.is_within_noise_of(original) { ", which is within the noise" } else { "" };
    format!("  speed-up {:.2}x{noise}", variant.speedup_over(original))
}
