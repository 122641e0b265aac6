//! Reads `clreplay.toml`.

use super::allowance::{Allowance, ToleranceMode};
use super::criteria::{Criteria, Rule};
use super::numbers::{parse_non_negative, parse_share};
use super::section::Section;
use super::source::SourceRule;
use super::type_spec::TypeSpec;
use crate::basics::error::{self, Error};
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
}

impl Config {
    pub(super) fn read(path: &Path) -> error::Result<Self> {
        let text = text::decode(&read_limited(path, LARGEST)?);
        let file: TopTable = toml::from_str(&text).map_err(Error::at(path))?;

        let folder = path.with_file_name("");
        let sections = file.kernel.iter().rev().map(|table| table.section(&folder)).collect();
        Ok(Self { path: path.into(), sections, everywhere: Rule::for_all(file.allowance(), file.native_ulp) })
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
});

table_with_tolerance!(KernelTable {
    #[serde(deserialize_with = "pattern")]
    name: glob::Pattern,
    source: Option<PathBuf>,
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
});

impl KernelTable {
    /// Its paths are relative to `folder`.
    fn section(&self, folder: &Path) -> Section {
        let mut rules: Vec<_> = self.args.iter().map(|(arg, table)| table.rule(arg)).collect();
        rules.push(Rule::for_all(self.allowance(), self.native_ulp));

        let source = SourceRule {
            file: self.source.as_ref().map(|file| folder.join(file)),
            include: self.include.iter().map(|include| folder.join(include)).collect(),
            define: self.define.clone(),
            options: None,
        };
        Section { kernels: self.name.clone(), rules, source }
    }
}

impl ArgTable {
    fn rule(&self, arg: &str) -> Rule {
        let criteria = Criteria {
            ty: self.ty.clone(),
            allowance: self.allowance(),
            native_ulp: None,
            ignore: self.ignore,
            unordered: if self.tie.is_some() { Some(true) } else { self.unordered },
            tie: self.tie.clone(),
        };
        Rule { arg: Some(arg.into()), criteria }
    }
}

fn pattern<'de, D: Deserializer<'de>>(input: D) -> Result<glob::Pattern, D::Error> {
    String::deserialize(input)?.parse().map_err(D::Error::custom)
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
