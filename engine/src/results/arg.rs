//! The result for one region of memory.

use super::verdict::Verdict;
use crate::basics::wording::count;
use clreplay_compare::Tolerance;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// How an argument's memory, or other memory that the kernel can reach, compares.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ArgResult {
    /// None for memory that is no argument.
    pub index: Option<usize>,
    pub name: String,
    /// What it was compared as. None if that is not known.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    pub verdict: Verdict,
    pub expected_hash: String,
    pub actual_hash: String,
    /// The numbers that lie outside the tolerance.
    pub mismatches: u64,
    pub max_ulp: Option<u64>,
    pub max_abs: Option<Number>,
    pub max_rel: Option<Number>,
    /// Its size in bytes.
    pub size: u64,
    /// The numbers that differ at all.
    pub differing: u64,
    /// The numbers that were compared one by one: 0 if equal hashes settled it.
    pub numbers: u64,
    /// The first mismatches.
    pub places: Vec<Mismatch>,
    /// How its differences stand to the kernel's rounding noise, if that was measured.
    pub noise: Option<NoiseFit>,
    /// Whether it fails by numbers that nobody has held against the rounding noise.
    pub may_be_rounding: bool,
    /// Flags, each set of which would make it pass. They would pass a bug of that size too, so no report shows them.
    pub passes_with: Vec<String>,
    pub smallest_tolerance: Option<Tolerance>,
    pub notes: Vec<String>,
    /// Only if it was asked for, and something differs.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
}

impl ArgResult {
    /// How it fails, line by line, for a bug report.
    pub(crate) fn symptoms(&self) -> Vec<String> {
        let mut lines = vec![format!("`{}` differs in {}", self.name, count(self.mismatches as usize, "number"))];
        for Mismatch { at, expected, actual, .. } in &self.places {
            lines.push(format!("{at}: expected {expected}, got {actual}"));
        }
        lines
    }

    /// Fails it for a cause that no tolerance would mend.
    pub(crate) fn fail_beyond_tolerance(&mut self, verdict: Verdict, note: String) {
        self.verdict = self.verdict.max(verdict);
        self.may_be_rounding = false;
        self.smallest_tolerance = None;
        self.passes_with.clear();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

/// The worst verdict of some arguments. A kernel with no memory is identical.
pub(crate) fn worst_verdict(args: &[ArgResult]) -> Verdict {
    args.iter().map(|arg| arg.verdict).max().unwrap_or(Verdict::Identical)
}

/// An argument's differences, measured in its rounding noise.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct NoiseFit {
    /// The largest difference, in multiples of that number's own noise. If any fail, it is the largest of those.
    pub times: Option<f64>,
    /// The numbers that fail, and that no multiple of their noise would explain.
    pub without_noise: u64,
    /// Further failures, of which noise says nothing: what is not finite, pointers, and bytes of unknown type.
    pub not_numbers: u64,
}

/// One number that lies outside the tolerance.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Mismatch {
    /// Where it is: `particles[17].vel.y`.
    pub at: String,
    /// In bytes from the start of the argument. None for what is printed.
    #[serde(default)]
    pub offset: Option<u64>,
    pub expected: String,
    pub actual: String,
}

/// How the differences are spread, for charts and pictures.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Detail {
    /// The differences by their size.
    pub histogram: Vec<Bar>,
    /// The same by how many times their rounding noise they are, if that was measured.
    pub against_noise: Vec<Bar>,
    /// The differences in each stretch of the buffer.
    pub map: Vec<Counts>,
    /// The expected picture, the actual one and their difference, as data URLs.
    pub pictures: Option<[String; 3]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bar {
    pub label: String,
    pub counts: Counts,
}

/// Numbers that differ, by whether the tolerance allows it.
#[derive(Debug, Clone, Copy, Default, Serialize, Deserialize)]
pub struct Counts {
    pub passing: u64,
    pub failing: u64,
}

impl Counts {
    pub fn total(self) -> u64 {
        self.passing + self.failing
    }

    pub(crate) fn add(&mut self, fails: bool) {
        if fails {
            self.failing += 1;
        } else {
            self.passing += 1;
        }
    }
}

/// An error's size. JSON has no numbers that are not finite, so those are the strings `NaN`, `inf` and `-inf`.
#[derive(Debug, Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() { serializer.serialize_f64(self.0) } else { serializer.collect_str(&self.0) }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let number = match serde_json::Value::deserialize(deserializer)? {
            serde_json::Value::String(text) => text.parse().ok(),
            other => other.as_f64(),
        };
        Ok(Self(number.unwrap_or(f64::NAN)))
    }
}
