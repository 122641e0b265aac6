//! What `validate` and `diff` find. The JSON report is this model as it stands.

use crate::exit::{Exit, Failure};
use clreplay_compare::Tolerance;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

/// From the best to the worst.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Verdict {
    Ignored,
    Identical,
    WithinTolerance,
    Different,
    Nondeterministic,
    /// Until something better is known.
    #[default]
    Error,
}

impl Verdict {
    pub fn words(self) -> &'static str {
        ["ignored", "identical", "within tolerance", "different", "nondeterministic", "error"][self as usize]
    }

    pub fn passes(self) -> bool {
        self <= Self::WithinTolerance
    }
}

#[derive(Debug, Serialize)]
pub struct Report {
    pub version: u32,
    pub command: &'static str,
    pub strict: bool,
    /// Those that belong to no dispatch.
    pub warnings: Vec<String>,
    pub dispatches: Vec<DispatchResult>,
    /// For `diff`: the path of the first dispatch whose inputs agree and whose outputs do not.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub first_divergence: Option<String>,
}

impl Report {
    pub fn exit(&self) -> Exit {
        let own = if self.strict && !self.warnings.is_empty() { Exit::Different } else { Exit::Success };
        self.dispatches.iter().map(|result| result.exit(self.strict)).fold(own, Exit::max)
    }

    pub fn fails(&self, result: &DispatchResult) -> bool {
        result.exit(self.strict) != Exit::Success
    }

    /// `3 dispatches: 2 identical, 1 different; 1 warning`.
    pub fn summary(&self) -> String {
        let mut verdicts: Vec<_> = self.dispatches.iter().map(|result| result.verdict).collect();
        verdicts.sort();
        let counts: Vec<_> =
            verdicts.chunk_by(|a, b| a == b).map(|same| format!("{} {}", same.len(), same[0].words())).collect();
        let warnings = self.warnings.len() + self.dispatches.iter().map(|result| result.warnings.len()).sum::<usize>();
        let mut text = crate::console::count(verdicts.len(), "dispatch");
        text.extend((!counts.is_empty()).then(|| format!(": {}", counts.join(", "))));
        text.extend((warnings > 0).then(|| format!("; {}", crate::console::count(warnings, "warning"))));
        text + if warnings > 0 && self.strict { ", which --strict makes a failure" } else { "" }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct DispatchResult {
    pub path: String,
    pub kernel: Option<String>,
    pub device: Option<String>,
    pub verdict: Verdict,
    pub error: Option<String>,
    pub warnings: Vec<String>,
    pub args: Vec<ArgResult>,
    /// Tells a damaged capture from one that could not be replayed.
    pub error_kind: Option<Exit>,
    pub notes: Vec<String>,
    pub device_index: Option<usize>,
    /// Why it ran on that device.
    pub device_choice: Option<String>,
    /// The file that stood in for the captured program.
    pub source: Option<String>,
    pub config: Option<String>,
    pub seconds: f64,
    /// For `diff`: the dispatch of the other run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub partner: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub divergence: Option<Divergence>,
}

/// How a dispatch of one run stands to the other run.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Divergence {
    /// Its inputs agree, and its outputs do not.
    Origin,
    /// Its inputs already differ.
    Inherited,
    NoPartner,
}

impl DispatchResult {
    pub fn fail(&mut self, failure: Failure) {
        (self.verdict, self.error, self.error_kind) = (Verdict::Error, Some(failure.message), Some(failure.exit));
    }

    /// Takes the worst verdict of the arguments.
    pub fn conclude(&mut self) {
        self.verdict = self.args.iter().map(|arg| arg.verdict).max().unwrap_or(Verdict::Identical);
    }

    pub fn exit(&self, strict: bool) -> Exit {
        match self.verdict {
            Verdict::Error => self.error_kind.unwrap_or(Exit::CannotReplay),
            verdict if !verdict.passes() || (strict && !self.warnings.is_empty()) => Exit::Different,
            _ => Exit::Success,
        }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct ArgResult {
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
    /// In bytes.
    pub size: u64,
    /// The numbers that differ at all, and how many there are. Both are 0 if equal hashes settled it.
    pub differing: u64,
    pub numbers: u64,
    pub places: Vec<Place>,
    /// Flags, each set of which would make it pass.
    pub passes_with: Vec<String>,
    pub smallest_tolerance: Option<Tolerance>,
    pub notes: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub detail: Option<Detail>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Place {
    pub at: String,
    pub expected: String,
    pub actual: String,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Detail {
    pub histogram: Vec<Bar>,
    /// For each stretch of the buffer: how many numbers differ and pass, and how many fail.
    pub map: Vec<[u64; 2]>,
    /// Expected, actual and difference, as data URLs.
    pub pictures: Option<[String; 3]>,
}

#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Bar {
    pub label: String,
    pub passing: u64,
    pub failing: u64,
}

/// JSON has no numbers that are not finite, so those are the strings `NaN`, `inf` and `-inf`.
#[derive(Debug, Clone, Copy)]
pub struct Number(pub f64);

impl Serialize for Number {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        if self.0.is_finite() { serializer.serialize_f64(self.0) } else { serializer.collect_str(&self.0) }
    }
}

impl<'de> Deserialize<'de> for Number {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = serde_json::Value::deserialize(deserializer)?;
        Ok(Self(value.as_f64().or_else(|| value.as_str()?.parse().ok()).unwrap_or(f64::NAN)))
    }
}
