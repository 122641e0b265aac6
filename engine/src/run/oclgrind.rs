//! What Oclgrind says while it runs a kernel.

use clreplay_format::DeviceRecord;
use regex::Regex;
use std::fs::OpenOptions;
use std::io::{self, Read};
use std::sync::LazyLock;

/// It lies in a worker's own folder.
const LOG: &str = "oclgrind.log";
pub(crate) const RACES_VARIABLE: &str = "OCLGRIND_DATA_RACES";
/// What it calls the source that it was given.
pub(crate) const OWN_FILE: &str = "input.cl";

/// The variables that every worker starts with. Only Oclgrind reads them.
pub(crate) fn settings() -> Vec<(&'static str, &'static str)> {
    let mut settings = vec![("OCLGRIND_LOG", LOG), ("OCLGRIND_MAX_ERRORS", "10000")];
    if std::env::var_os(RACES_VARIABLE).is_none() {
        settings.push((RACES_VARIABLE, "1"));
    }
    settings
}

pub(crate) fn is_oclgrind(device: &DeviceRecord) -> bool {
    device.platform == "Oclgrind"
}

/// One message of Oclgrind's.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct Complaint {
    pub headline: String,
    /// The lines below that.
    pub details: Vec<String>,
}

/// Takes all that Oclgrind has said in this worker since the last call.
pub(crate) fn take_complaints() -> io::Result<Vec<Complaint>> {
    let mut file = OpenOptions::new().read(true).write(true).open(LOG)?;
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    file.set_len(0)?;
    // Oclgrind writes on from where it was, so what has been taken reads as zeros.
    Ok(parse(String::from_utf8_lossy(&bytes).trim_start_matches('\0')))
}

fn parse(log: &str) -> Vec<Complaint> {
    let mut complaints: Vec<Complaint> = Vec::new();
    for line in log.lines().filter(|line| !line.trim().is_empty()) {
        match complaints.last_mut() {
            Some(last) if line.starts_with('\t') => last.details.push(line[1..].trim_end().into()),
            _ => complaints.push(Complaint { headline: line.trim().into(), details: Vec::new() }),
        }
    }
    complaints
}

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("a valid pattern")
}

impl Complaint {
    pub(crate) fn is_misaligned(&self) -> bool {
        self.headline.contains("not aligned") || self.headline.contains("Unaligned")
    }

    pub(crate) fn is_out_of_bounds(&self) -> bool {
        let is_invalid = self.headline.contains("Invalid ") || self.headline.contains("exceeds static array size");
        is_invalid && !self.is_misaligned()
    }

    /// The files and lines that it names.
    pub(crate) fn lines(&self) -> Vec<(&str, usize)> {
        static LINE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^At line ([1-9]\d*) (?:\(column \d+\) )?of (.*):$"));
        let found = self.details.iter().filter_map(|detail| LINE.captures(detail));
        found.filter_map(|parts| Some((parts.get(2)?.as_str(), parts[1].parse().ok()?))).collect()
    }

    /// The global ids that it names.
    pub(crate) fn work_items(&self) -> Vec<[u64; 3]> {
        static ITEM: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\S.* Global\((\d+),(\d+),(\d+)\)"));
        self.triples(&ITEM)
    }

    pub(crate) fn group(&self) -> Option<[u64; 3]> {
        static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^Work-group: +\((\d+),(\d+),(\d+)\)"));
        self.triples(&GROUP).pop()
    }

    /// Whether all whom it names are of one group.
    pub(crate) fn is_within_a_group(&self) -> bool {
        static GROUP: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\S.* Group\((\d+),(\d+),(\d+)\)"));
        self.triples(&GROUP).windows(2).all(|pair| pair[0] == pair[1])
    }

    fn triples(&self, pattern: &Regex) -> Vec<[u64; 3]> {
        let found = self.details.iter().filter_map(|detail| pattern.captures(detail));
        found.map(|parts| parts.extract().1.map(|number| number.parse().unwrap_or_default())).collect()
    }

    /// The address space, and the offset in a buffer there. An address has its buffer's number in its upper bits.
    pub(crate) fn address(&self) -> Option<(&str, u64)> {
        let (before, address) = self.headline.split_once(" memory address 0x")?;
        let space = before.rsplit(' ').next()?;
        let bits = if space == "private" { 32 } else { 48 };
        Some((space, u64::from_str_radix(address, 16).ok()? % (1 << bits)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const RACE: &str = "\nRead-write data race at local memory address 0x1000000000084\n\tKernel: k\n\t\n\
        \tFirst entity:  Global(1,0,0) Local(1,0,0) Group(0,0,0)\n\t  %1 = load i32\n\tAt line 8 (column 3) of a b.cl:\n\
        \t  // Global(9,9,9)\n\t\n\tSecond entity: Global(33,2,0) Local(33,0,0) Group(0,2,0)\n\tAt line 9 of c.h:\n";

    #[test]
    fn reads_a_race() {
        let complaints = parse(&RACE.repeat(2));
        assert_eq!(complaints.len(), 2);
        assert_eq!(complaints[0].lines(), [("a b.cl", 8), ("c.h", 9)]);
        assert_eq!(complaints[0].work_items(), [[1, 0, 0], [33, 2, 0]]);
        assert!(!complaints[0].is_within_a_group());
        assert_eq!(complaints[0].address(), Some(("local", 0x84)));
    }
}
