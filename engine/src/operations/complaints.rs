//! Turns what Oclgrind says into faults.

use crate::basics::wording::triple;
use crate::results::fault::{Fault, FaultKind};
use crate::run::oclgrind::{Complaint, OWN_FILE};
use crate::run::source_line::{SourceLine, SourceMap};
use std::collections::HashMap;

type FileAndLine<'a> = (&'a str, usize);

/// What it takes to put a complaint into the user's terms.
pub(super) struct Interpreter<'a> {
    pub map: SourceMap<'a>,
    pub dimensions: usize,
    /// The real global id of a work-item that Oclgrind ran, and the real id of a group.
    pub work_item: &'a dyn Fn([u64; 3]) -> [u64; 3],
    pub group: &'a dyn Fn([u64; 3]) -> [u64; 3],
    /// The one argument or variable in an address space that some lines all touch, if that is known.
    pub memory_name: &'a dyn Fn(&str, &[FileAndLine]) -> Option<String>,
}

fn kind_of(complaint: &Complaint) -> Option<FaultKind> {
    let says = |words: &str| complaint.headline.contains(words);
    if says("data race") || says("without waiting for events") {
        Some(FaultKind::Race)
    } else if says("divergence") {
        Some(FaultKind::BarrierDivergence)
    } else if says("ninitialized") {
        Some(FaultKind::Uninitialized)
    } else if complaint.is_out_of_bounds() || complaint.is_misaligned() {
        Some(FaultKind::OutOfBounds)
    } else {
        None
    }
}

/// The first sign that Oclgrind gave up on a kernel, as it does on a function that it lacks.
pub(super) fn failure_in(complaints: &[Complaint]) -> Option<String> {
    let at = complaints.iter().position(|complaint| complaint.headline.contains("FATAL ERROR"))?;
    let cause = complaints.get(at + 1).unwrap_or(&complaints[at]);
    Some(format!("the simulation stopped: {}", cause.headline))
}

impl Interpreter<'_> {
    /// One fault for all the complaints of one kind about the same lines.
    pub(super) fn faults(&self, complaints: &[Complaint]) -> Vec<Fault> {
        let mut alike = HashMap::<_, Vec<_>>::new();
        for complaint in complaints {
            let Some(kind) = kind_of(complaint) else { continue };
            let mut lines = complaint.lines();
            lines.sort_unstable();
            alike.entry((kind, lines, complaint.address().map(|(space, _)| space))).or_default().push(complaint);
        }

        let mut faults = Vec::new();
        for ((kind, ..), complaints) in alike {
            // A barrier would mend only those within a group.
            let first = complaints.iter().min_by_key(|one| (one.is_within_a_group(), one.address(), one.group()));
            faults.extend(first.map(|first| self.fault(kind, first)));
        }
        faults.sort_by(|one, other| (one.order(), &one.message).cmp(&(other.order(), &other.message)));
        faults
    }

    fn fault(&self, kind: FaultKind, complaint: &Complaint) -> Fault {
        let lines = complaint.lines();
        let mut places = lines.iter().map(|&(file, line)| self.line(file, line));
        let at = places.next().unwrap_or_default();
        let related = places.next().filter(|other| *other != at);

        let items = complaint.work_items().into_iter().map(self.work_item);
        let items: Vec<_> = items.map(|id| id[..self.dimensions].to_vec()).collect();
        let argument = complaint.address().and_then(|(space, _)| (self.memory_name)(space, &lines));
        let message = match kind {
            FaultKind::Race if complaint.address().is_some() => race(complaint, &items, argument.as_deref()),
            FaultKind::BarrierDivergence => self.divergence(complaint),
            _ if complaint.is_misaligned() => misaligned(&items),
            _ => quoted(complaint, &items),
        };
        let offset = complaint.address().map(|(_, offset)| offset as i64);
        Fault { at, related, work_item: items.first().cloned(), argument, offset, ..Fault::new(kind, message) }
    }

    fn line(&self, file: &str, line: usize) -> SourceLine {
        match self.map.program.source() {
            Some(only) if file == OWN_FILE => self.map.line(&only.file.path, line),
            _ => self.map.line(file, line),
        }
    }

    fn divergence(&self, complaint: &Complaint) -> String {
        let group = triple(&(self.group)(complaint.group().unwrap_or_default())[..self.dimensions]);
        let what = if complaint.headline.contains("barrier") { "barrier" } else { "copy" };
        let shares =
            complaint.details.iter().find_map(|detail| detail.strip_prefix("Only ")?.split_once(" work-items"));
        match shares {
            Some((share, _)) => format!("only {share} work-items of group {group} reach this {what}"),
            None => format!(
                "the work-items of group {group} do not all reach the same {what}, through the same calls, in the same \
                 turn of each loop, and with the same arguments"
            ),
        }
    }
}

fn race(complaint: &Complaint, items: &[Vec<u64>], name: Option<&str>) -> String {
    let (space, offset) = complaint.address().unwrap_or_default();
    let memory = name.map_or(format!("{space} memory"), |name| format!("`{name}`, in {space} memory"));
    let who = match items {
        [one, other] => format!("work-items {} and {}", triple(one), triple(other)),
        _ => "a group's copy and a work-item".into(),
    };
    let act = if complaint.headline.starts_with("Write-write") { "both write" } else { "read and write" };
    let lack = if complaint.is_within_a_group() {
        format!("no barrier with CLK_{}_MEM_FENCE lies between", space.to_uppercase())
    } else {
        "they are of different groups, which no barrier orders".into()
    };
    format!("{who} {act} byte {offset} of {memory}, and {lack}")
}

fn misaligned(items: &[Vec<u64>]) -> String {
    let who = items.first().map_or("the kernel".into(), |item| format!("work-item {}", triple(item)));
    format!("{who} goes through a pointer that is not aligned to its type; for a vector, use vload or vstore")
}

fn quoted(complaint: &Complaint, items: &[Vec<u64>]) -> String {
    let who = items.first().map(|item| format!(" of work-item {}", triple(item))).unwrap_or_default();
    format!("Oclgrind says{who}: {}", complaint.headline)
}
