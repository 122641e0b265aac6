//! Reads `clreplay.toml`.

use super::flags::{non_negative, share};
use super::{Rule, Settings, SourceRule, TypeSpec};
use crate::exit::{Result, at};
use clreplay_compare::Tolerance;
use clreplay_format::{read_limited, text};
use serde::{Deserialize, Deserializer, de::Error};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub const FILE_NAME: &str = "clreplay.toml";
const LARGEST: u64 = 4 << 20;

/// Serde cannot both share fields between tables and refuse unknown ones, so this macro shares them.
macro_rules! table_with_tolerances {
    ($name:ident { $($(#[$attribute:meta])* $field:ident: $ty:ty,)* }) => {
        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct $name {
            $($(#[$attribute])* $field: $ty,)*
            ulp: Option<u64>,
            #[serde(default, deserialize_with = "tolerance")]
            rtol: Option<f64>,
            #[serde(default, deserialize_with = "tolerance")]
            atol: Option<f64>,
            #[serde(alias = "int-tol")]
            int_tol: Option<u64>,
            #[serde(default, deserialize_with = "outliers")]
            outliers: Option<f64>,
        }

        impl $name {
            fn settings(&self) -> Settings {
                let Self { ulp, rtol, atol, int_tol: int, outliers, .. } = *self;
                Settings { tolerance: Tolerance { ulp, rtol, atol, int, outliers }, ..Settings::default() }
            }
        }
    };
}

table_with_tolerances!(File {
    #[serde(default)]
    kernel: Vec<KernelTable>,
});

table_with_tolerances!(KernelTable {
    #[serde(deserialize_with = "parsed")]
    name: glob::Pattern,
    source: Option<PathBuf>,
    #[serde(default)]
    include: Vec<PathBuf>,
    #[serde(default)]
    define: Vec<String>,
    #[serde(default)]
    args: BTreeMap<String, ArgTable>,
});

table_with_tolerances!(ArgTable {
    #[serde(default, rename = "type", deserialize_with = "type_spec")]
    ty: Option<TypeSpec>,
    ignore: Option<bool>,
    unordered: Option<bool>,
});

type Parsed<'de, T, D> = std::result::Result<T, <D as Deserializer<'de>>::Error>;

fn parsed<'de, T: std::str::FromStr<Err: std::fmt::Display>, D: Deserializer<'de>>(input: D) -> Parsed<'de, T, D> {
    String::deserialize(input)?.parse().map_err(D::Error::custom)
}

fn type_spec<'de, D: Deserializer<'de>>(input: D) -> Parsed<'de, Option<TypeSpec>, D> {
    parsed(input).map(Some)
}

fn tolerance<'de, D: Deserializer<'de>>(input: D) -> Parsed<'de, Option<f64>, D> {
    non_negative(&f64::deserialize(input)?.to_string()).map(Some).map_err(D::Error::custom)
}

fn outliers<'de, D: Deserializer<'de>>(input: D) -> Parsed<'de, Option<f64>, D> {
    let value = toml::Value::deserialize(input)?;
    share(&value.as_str().map_or(value.to_string(), String::from)).map(Some).map_err(D::Error::custom)
}

/// The rules for the kernels that one pattern matches.
pub(super) struct Section {
    pub kernels: glob::Pattern,
    pub rules: Vec<Rule>,
    pub source: SourceRule,
}

pub(super) struct Config {
    pub path: PathBuf,
    /// The strongest first: a later table wins over an earlier one, and any table over the top of the file.
    pub sections: Vec<Section>,
    pub everywhere: Rule,
}

impl Config {
    pub(super) fn read(path: &Path) -> Result<Self> {
        let file: File = toml::from_str(&text::decode(&read_limited(path, LARGEST)?)).map_err(at(path))?;
        let beside = |relative: &PathBuf| path.with_file_name("").join(relative);
        let section = |table: &KernelTable| {
            let arg_rule = |(arg, table): (&String, &ArgTable)| {
                let settings = Settings {
                    ty: table.ty.clone(),
                    ignore: table.ignore,
                    unordered: table.unordered,
                    ..table.settings()
                };
                Rule { arg: Some(arg.clone()), settings }
            };
            let source = SourceRule {
                file: table.source.as_ref().map(beside),
                include: table.include.iter().map(beside).collect(),
                define: table.define.clone(),
                options: None,
            };
            let rules =
                table.args.iter().map(arg_rule).chain([Rule { arg: None, settings: table.settings() }]).collect();
            Section { kernels: table.name.clone(), rules, source }
        };
        let everywhere = Rule { arg: None, settings: file.settings() };
        Ok(Self { path: path.into(), sections: file.kernel.iter().rev().map(section).collect(), everywhere })
    }
}
