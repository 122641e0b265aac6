//! What one capture holds, for people.

use crate::console::say;
use clreplay_engine::format::{DeviceRecord, Origin};
use clreplay_engine::wording::{count, one_line};
use clreplay_engine::{ArgSummary, Inspection, MemorySummary};

pub fn print(inspection: &Inspection) {
    say(format!("{}  {}", one_line(&inspection.kernel), one_line(&inspection.path)));
    let rows = [
        ("from", origin(&inspection.origin)),
        ("device", device(&inspection.device)),
        ("work", inspection.work.to_string()),
        ("program", inspection.program.clone()),
        ("options", inspection.options.trim().into()),
        ("edited", inspection.edited.join(", ")),
        ("remarks", remarks(inspection)),
        ("unsupported", inspection.unsupported.join("; ")),
    ];
    for (name, text) in rows {
        if !text.is_empty() {
            say(format!("  {name:12}{}", one_line(text)));
        }
    }
    for arg in &inspection.args {
        print_arg(arg);
    }
    say("");
}

fn origin(origin: &Origin) -> String {
    let mut parts = Vec::new();
    if !origin.application.is_empty() {
        parts.push(origin.application.clone());
    }
    if !origin.process.is_empty() {
        parts.push(format!("process {}", origin.process));
    }
    if !origin.intel_dump {
        parts.push(format!("dispatch {}", origin.dispatch));
    }
    if let Some(number) = origin.intel_enqueue {
        parts.push(format!("Intel enqueue number {number}"));
    }
    parts.push(format!("by {}", origin.tool));
    parts.join(", ")
}

fn device(device: &DeviceRecord) -> String {
    if device.name.is_empty() {
        return String::new();
    }
    format!("{} ({}, driver {})", device.name, device.platform, device.driver)
}

fn remarks(inspection: &Inspection) -> String {
    let mut remarks = Vec::new();
    if !inspection.outputs_recorded {
        remarks.push("INCOMPLETE: it holds inputs only".into());
    }
    if inspection.origin.accepted {
        remarks.push("outputs from clreplay accept".into());
    }
    if inspection.origin.zero_filled {
        remarks.push("new buffers zero-filled".into());
    }
    if inspection.origin.caches_disabled {
        remarks.push("kernel caches off".into());
    }
    if inspection.earlier_dispatches > 0 {
        remarks.push(format!("{} replayed first", count(inspection.earlier_dispatches, "earlier dispatch")));
    }
    remarks.join(", ")
}

fn print_arg(arg: &ArgSummary) {
    let index = arg.index.map_or("-".into(), |index| index.to_string());
    let declared: Vec<_> = arg.type_name.iter().chain(&arg.name).map(one_line).collect();
    let guessed = if arg.guessed { " (a guess)" } else { "" };
    say(format!("  {index:>2}  {} = {}{guessed}", declared.join(" "), one_line(&arg.value)));

    let Some(before) = &arg.before else { return };
    say(format!("        before  {}", contents(before)));

    let Some(after) = &arg.after else { return };
    let shown = if after.hash == before.hash { "unchanged".into() } else { contents(after) };
    say(format!("        after   {shown}"));
}

/// The first elements, and how many numbers are not finite.
fn contents(memory: &MemorySummary) -> String {
    let mut counts = Vec::new();
    if let Some(nans @ 1..) = memory.nans {
        counts.push(count(nans as usize, "NaN"));
    }
    match memory.infinities {
        Some(1) => counts.push("1 infinity".into()),
        Some(infinities @ 2..) => counts.push(format!("{infinities} infinities")),
        _ => {}
    }

    let first = one_line(&memory.first);
    if counts.is_empty() { first } else { format!("{first}  ({})", counts.join(", ")) }
}
