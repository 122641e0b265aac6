//! The rules that a caller gives directly. They win over any `clreplay.toml`.

use super::allowance::{Allowance, ToleranceMode};
use super::criteria::{Criteria, Rule};
use super::section::Section;
use super::source::{GivenValue, SourceRule};
use super::type_spec::TypeSpec;
use crate::basics::warning_name::WarningName;
use clreplay_compare::Tolerance;
use std::path::PathBuf;
use std::str::FromStr;

/// How to compare, and which source to use. The default leaves everything to the nearest `clreplay.toml`.
#[derive(Debug, Clone, Default)]
pub struct RuleOptions {
    /// The tolerance for all the memory of every kernel.
    pub tolerance: Tolerance,
    /// With [`ToleranceMode::Auto`], what the captured program's own rounding explains passes too.
    pub mode: Option<ToleranceMode>,
    /// The share of an argument's largest expected magnitude by which its finite floats may differ.
    pub peak_tolerance: Option<f64>,
    /// The bound that `Auto` assumes for `native_*`, `half_*` and `fast_*` functions, and under fast math.
    pub native_ulp: Option<u32>,
    /// Types to take arguments as. A later one wins over an earlier one.
    pub types: Vec<(ArgName, TypeSpec)>,
    /// Arguments that are not compared.
    pub ignore: Vec<ArgName>,
    /// Arguments whose elements may come in any order. Those that one name lists, as `key,value`, keep their pairing.
    pub unordered: Vec<ArgName>,
    /// Warnings that are acknowledged, and so fail no strict run.
    pub allow: Vec<WarningName>,
    pub source: SourceRule,
    /// The values of the by-value arguments that kernels have gained. A later one wins over an earlier one.
    pub values: Vec<(ArgName, String)>,
    pub config: ConfigChoice,
}

/// Which `clreplay.toml` applies.
#[derive(Debug, Clone, Default)]
pub enum ConfigChoice {
    /// For each dispatch, the nearest one in or above its folder.
    #[default]
    Nearest,
    File(PathBuf),
    None,
}

/// An argument of some kernels, written `ARG` or `KERNEL:ARG`. `KERNEL` is a name or a glob, and `ARG` is a name, an
/// index or `indirect<j>`, or several with commas between them.
#[derive(Debug, Clone)]
pub struct ArgName {
    kernels: glob::Pattern,
    arg: String,
}

impl FromStr for ArgName {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (kernels, arg) = text.rsplit_once(':').unwrap_or(("*", text));
        let kernels = glob::Pattern::new(kernels).map_err(|error| error.to_string())?;
        if arg.split(',').all(|one| one.trim().is_empty()) {
            return Err("name an argument, or give its index".into());
        }
        Ok(Self { kernels, arg: arg.into() })
    }
}

impl ArgName {
    fn section(&self, criteria: Criteria) -> Section {
        let args = self.arg.split(',').map(str::trim).filter(|arg| !arg.is_empty());
        let rules = args.map(|arg| Rule { arg: Some(arg.into()), criteria: criteria.clone() }).collect();
        Section { rules, ..Section::for_kernels(self.kernels.clone()) }
    }

    fn section_with_value(&self, text: &str) -> Section {
        let mut section = Section::for_kernels(self.kernels.clone());
        section.source.values.push(GivenValue { name: self.arg.clone(), text: text.into(), folder: PathBuf::new() });
        section
    }
}

impl RuleOptions {
    /// These options as sections, the strongest first.
    pub(super) fn sections(&self) -> Vec<Section> {
        let mut sections = Vec::new();
        for (name, ty) in self.types.iter().rev() {
            sections.push(name.section(Criteria { ty: Some(ty.clone()), ..Criteria::default() }));
        }
        for name in &self.ignore {
            sections.push(name.section(Criteria { ignore: Some(true), ..Criteria::default() }));
        }
        for name in &self.unordered {
            let tie = if name.arg.contains(',') { Some(name.arg.clone()) } else { None };
            sections.push(name.section(Criteria { unordered: Some(true), tie, ..Criteria::default() }));
        }
        for (name, text) in self.values.iter().rev() {
            sections.push(name.section_with_value(text));
        }
        sections.push(Section {
            rules: vec![Rule::for_all(Allowance::new(self.tolerance, self.peak_tolerance, self.mode), self.native_ulp)],
            source: self.source.clone(),
            allow: self.allow.clone(),
            ..Section::for_all_kernels()
        });
        sections
    }
}
