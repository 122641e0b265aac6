//! Reads `clreplay.toml`.

use super::allowance::{Allowance, ToleranceMode};
use super::criteria::{Criteria, Rule};
use super::numbers::{parse_non_negative, parse_share};
use super::section::{Folders, Section};
use super::source::{GivenValue, SourceRule};
use super::type_spec::TypeSpec;
use crate::basics::error::{self, Error};
use crate::basics::warning_name::WarningName;
use clreplay_compare::Tolerance;
use clreplay_format::{read_limited, text};
use serde::de::Error as _;
use serde::{Deserialize, Deserializer};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

const LARGEST: u64 = 4 << 20;

#[derive(Debug)]
pub(super) struct Config {
    pub path: PathBuf,
    /// The `[[kernel]]` tables, the strongest first: a later table wins over an earlier one.
    pub sections: Vec<Section>,
    /// The top of the file, which any table wins over.
    pub everywhere: Rule,
    /// The warnings that the top of the file acknowledges.
    pub allow: Vec<WarningName>,
}

impl Config {
    pub(super) fn read(path: &Path) -> error::Result<Self> {
        let text = text::decode(&read_limited(path, LARGEST)?);
        let file: TopTable = toml::from_str(&text).map_err(Error::at(path))?;

        let folder = path.with_file_name("");
        for table in &file.kernel {
            table.check().map_err(Error::at(path))?;
        }

        let sections = file.kernel.iter().rev().map(|table| table.section(&folder)).collect();
        let everywhere = Rule::for_all(file.allowance(), file.native_ulp);
        Ok(Self { path: path.into(), sections, everywhere, allow: file.allow })
    }
}

/// Serde cannot both share fields between tables and refuse unknown ones, so this macro shares them.
macro_rules! table_with_tolerance {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty,)* }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct $name {
            $($(#[$attribute])* $field: $ty,)*
            tolerance: Option<ToleranceMode>,
            #[serde(default, alias = "peak-tol", deserialize_with = "share")]
            peak_tol: Option<f64>,
            ulp: Option<u64>,
            #[serde(default, deserialize_with = "non_negative")]
            rtol: Option<f64>,
            #[serde(default, deserialize_with = "non_negative")]
            atol: Option<f64>,
            #[serde(alias = "int-tol")]
            int_tol: Option<u64>,
            #[serde(default, deserialize_with = "share")]
            outliers: Option<f64>,
        }

        impl $name {
            fn allowance(&self) -> Allowance {
                let Self { tolerance, peak_tol, ulp, rtol, atol, int_tol, outliers, .. } = *self;
                Allowance::new(Tolerance { ulp, rtol, atol, int: int_tol, outliers }, peak_tol, tolerance)
            }
        }
    };
}

table_with_tolerance!(TopTable {
    #[serde(default)]
    kernel: Vec<KernelTable>,
    #[serde(alias = "native-ulp")]
    native_ulp: Option<u32>,
    #[serde(default, deserialize_with = "warning_names")]
    allow: Vec<WarningName>,
});

table_with_tolerance!(KernelTable {
    #[serde(default, deserialize_with = "pattern")]
    name: Option<glob::Pattern>,
    #[serde(default, deserialize_with = "pattern")]
    folder: Option<glob::Pattern>,
    #[serde(default, deserialize_with = "one_or_more")]
    source: Vec<String>,
    #[serde(default, deserialize_with = "one_or_more")]
    without: Vec<String>,
    #[serde(default, deserialize_with = "warning_names")]
    allow: Vec<WarningName>,
    nondeterministic: Option<bool>,
    #[serde(default)]
    include: Vec<PathBuf>,
    #[serde(default)]
    define: Vec<String>,
    #[serde(default)]
    args: BTreeMap<String, ArgTable>,
    #[serde(alias = "native-ulp")]
    native_ulp: Option<u32>,
});

table_with_tolerance!(ArgTable {
    #[serde(default, rename = "type", deserialize_with = "type_spec")]
    ty: Option<TypeSpec>,
    ignore: Option<bool>,
    unordered: Option<bool>,
    tie: Option<String>,
    #[serde(default, deserialize_with = "value_text")]
    value: Option<String>,
});

impl KernelTable {
    fn check(&self) -> Result<(), String> {
        if self.name.is_none() && self.folder.is_none() {
            return Err("a [[kernel]] needs a `name` or a `folder`".into());
        }
        if self.folder.is_some() && self.allow.contains(&WarningName::NEW_KERNEL) {
            return Err("a new kernel has no folder, so allow `new_kernel` in a [[kernel]] with only a `name`".into());
        }
        for (arg, table) in &self.args {
            if table.value.is_some() && table.rule(arg).criteria != Criteria::default() {
                return Err(format!("`{arg}` has a `value`, so it is no memory, and takes no rules for comparing"));
            }
        }
        Ok(())
    }

    /// Its paths are relative to `folder`.
    fn section(&self, folder: &Path) -> Section {
        let mut section = self.name.clone().map_or_else(Section::for_all_kernels, Section::for_kernels);
        section.folders = self.folder.clone().map(|pattern| Folders::under(folder, pattern));
        section.allow.clone_from(&self.allow);
        section.source = SourceRule {
            files: self.source.iter().map(|file| folder.join(file)).collect(),
            include: self.include.iter().map(|include| folder.join(include)).collect(),
            define: self.define.clone(),
            without: self.without.clone(),
            ..SourceRule::default()
        };

        for (arg, table) in &self.args {
            match table.value.clone() {
                Some(text) => section.source.values.push(GivenValue { name: arg.clone(), text, folder: folder.into() }),
                None => section.rules.push(table.rule(arg)),
            }
        }
        let mut for_all = Rule::for_all(self.allowance(), self.native_ulp);
        for_all.criteria.nondeterministic = self.nondeterministic;
        section.rules.push(for_all);
        section
    }
}

impl ArgTable {
    fn rule(&self, arg: &str) -> Rule {
        let criteria = Criteria {
            ty: self.ty.clone(),
            allowance: self.allowance(),
            ignore: self.ignore,
            unordered: if self.tie.is_some() { Some(true) } else { self.unordered },
            tie: self.tie.clone(),
            ..Criteria::default()
        };
        Rule { arg: Some(arg.into()), criteria }
    }
}

fn pattern<'de, D: Deserializer<'de>>(input: D) -> Result<Option<glob::Pattern>, D::Error> {
    String::deserialize(input)?.parse().map(Some).map_err(D::Error::custom)
}

fn texts<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "write a string, or a list of strings")]
    enum Texts {
        One(String),
        Several(Vec<String>),
    }
    match Texts::deserialize(input)? {
        Texts::One(text) => Ok(vec![text]),
        Texts::Several(texts) => Ok(texts),
    }
}

/// An empty list of sources would leave the captured one under test.
fn one_or_more<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<String>, D::Error> {
    let texts = texts(input)?;
    if texts.is_empty() { Err(D::Error::custom("the list is empty")) } else { Ok(texts) }
}

fn warning_names<'de, D: Deserializer<'de>>(input: D) -> Result<Vec<WarningName>, D::Error> {
    texts(input)?.iter().map(|name| name.parse().map_err(D::Error::custom)).collect()
}

/// A number or a list of them, as `--arg` takes it.
fn value_text<'de, D: Deserializer<'de>>(input: D) -> Result<Option<String>, D::Error> {
    match serde_json::Value::deserialize(input)? {
        serde_json::Value::String(text) => Ok(Some(text)),
        numbers => Ok(Some(numbers.to_string())),
    }
}

fn type_spec<'de, D: Deserializer<'de>>(input: D) -> Result<Option<TypeSpec>, D::Error> {
    String::deserialize(input)?.parse().map(Some).map_err(D::Error::custom)
}

fn non_negative<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    let number = f64::deserialize(input)?;
    parse_non_negative(&number.to_string()).map(Some).map_err(D::Error::custom)
}

fn share<'de, D: Deserializer<'de>>(input: D) -> Result<Option<f64>, D::Error> {
    #[derive(Deserialize)]
    #[serde(untagged, expecting = "write a share such as 0.001 or \"0.1%\"")]
    enum Share {
        Number(f64),
        Text(String),
    }
    let text = match Share::deserialize(input)? {
        Share::Number(number) => number.to_string(),
        Share::Text(text) => text,
    };
    parse_share(&text).map(Some).map_err(D::Error::custom)
}
