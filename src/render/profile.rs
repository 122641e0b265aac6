//! An application's kernels by their time, for people.

use crate::console::{self, say};
use clreplay_engine::KernelProfile;

const HEADING: [&str; 8] = ["kernel", "program", "time", "share", "count", "mean", "dispatches", "work sizes"];
const NUMBERS_SHOWN: usize = 4;

pub fn print(kernels: &[KernelProfile]) {
    let Some(hottest) = kernels.first() else { return };
    let total_ns = kernels.iter().map(|profile| profile.total_ns).sum::<u64>().max(1);

    let mut rows = vec![HEADING.map(String::from).to_vec()];
    rows.extend(kernels.iter().map(|profile| row(profile, total_ns)));
    say(console::table(&rows));
    say(format!("\nto capture the hottest:\n  {}", hottest.capture_command));
}

fn row(profile: &KernelProfile, total_ns: u64) -> Vec<String> {
    let time = profile.total_ns as f64;
    vec![
        profile.kernel.clone(),
        profile.program.clone(),
        console::duration(time),
        format!("{:.1}%", 100.0 * time / total_ns as f64),
        profile.count.to_string(),
        console::duration(time / profile.count as f64),
        abridged(&profile.dispatches, NUMBERS_SHOWN, profile.count as usize),
        abridged(&profile.work_sizes, 1, profile.work_sizes.len()),
    ]
}

/// Lists the first `shown` of `count` items.
fn abridged(items: impl IntoIterator<Item: ToString>, shown: usize, count: usize) -> String {
    let mut listed: Vec<_> = items.into_iter().take(shown).map(|item| item.to_string()).collect();
    if count > shown {
        listed.push("...".into());
    }
    listed.join(", ")
}
