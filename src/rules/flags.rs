//! The flags that say how to compare, and how they combine with configuration files.

use super::config::{Config, FILE_NAME, Section};
use super::{Rule, Rules, Settings, SourceRule, TypeSpec, names_arg, names_region};
use crate::exit::{Result, bad_input};
use crate::load::{self, Entry};
use clreplay_compare::Tolerance;
use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Comparison")]
pub struct RuleFlags {
    /// Let finite floats differ by this many units in the last place
    #[arg(long, value_name = "N")]
    ulp: Option<u64>,
    /// Let finite floats differ by atol + rtol * |expected|
    #[arg(long, value_name = "X", value_parser = non_negative, allow_negative_numbers = true)]
    rtol: Option<f64>,
    /// See --rtol
    #[arg(long, value_name = "X", value_parser = non_negative, allow_negative_numbers = true)]
    atol: Option<f64>,
    /// Let integers differ by this much
    #[arg(long, value_name = "N")]
    int_tol: Option<u64>,
    /// Let this share of an argument's numbers lie outside the tolerance: 0.001, or 0.1%
    #[arg(long, value_name = "SHARE", value_parser = share)]
    outliers: Option<f64>,
    #[command(flatten)]
    types: TypeFlags,
    /// Do not compare this argument
    #[arg(long, value_name = "[KERNEL:]ARG", value_parser = arg_name)]
    ignore: Vec<ArgName>,
    /// Compare this argument's elements in any order
    #[arg(long, value_name = "[KERNEL:]ARG", value_parser = arg_name)]
    unordered: Vec<ArgName>,
    #[command(flatten)]
    file: ConfigFlags,
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct TypeFlags {
    /// Take an argument as this type, with a shape if wanted: dst=float[120][161]
    #[arg(long = "type", value_name = "[KERNEL:]ARG=TYPE", value_parser = typed_arg)]
    given: Vec<(ArgName, TypeSpec)>,
}

#[derive(Debug, Clone, Default, clap::Args)]
pub struct ConfigFlags {
    /// Use this file, and not the nearest clreplay.toml above each capture
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
    /// Use no clreplay.toml
    #[arg(long, conflicts_with = "config")]
    no_config: bool,
}

#[derive(Debug, Clone)]
struct ArgName {
    kernels: glob::Pattern,
    arg: String,
}

fn arg_name(text: &str) -> std::result::Result<ArgName, String> {
    let (kernels, arg) = text.rsplit_once(':').unwrap_or(("*", text));
    let kernels = glob::Pattern::new(kernels).map_err(|error| error.to_string())?;
    if arg.is_empty() {
        Err("name an argument, or give its index".into())
    } else {
        Ok(ArgName { kernels, arg: arg.into() })
    }
}

fn typed_arg(text: &str) -> std::result::Result<(ArgName, TypeSpec), String> {
    let (name, ty) = text.split_once('=').ok_or("write ARG=TYPE, such as dst=float")?;
    Ok((arg_name(name.trim())?, ty.parse()?))
}

pub fn non_negative(text: &str) -> std::result::Result<f64, String> {
    let number = text.parse().ok().filter(|number: &f64| number.is_finite() && *number >= 0.0);
    number.ok_or(format!("`{text}` is not a finite number of at least 0"))
}

pub(super) fn share(text: &str) -> std::result::Result<f64, String> {
    let share =
        text.strip_suffix('%').map_or(non_negative(text), |percent| non_negative(percent.trim()).map(|p| p / 100.0))?;
    if share < 1.0 {
        Ok(share)
    } else {
        Err(format!("`{text}` would excuse every number; write a share such as 0.001 or 0.1%"))
    }
}

/// The rules of one command, checked against its whole set of captures.
pub struct RuleBook {
    flags: Vec<Section>,
    configs: BTreeMap<PathBuf, Config>,
    config_of: HashMap<PathBuf, PathBuf>,
    /// Rules in a file that match nothing.
    pub warnings: Vec<String>,
}

impl RuleFlags {
    /// For commands that compare nothing.
    pub fn only(file: ConfigFlags) -> Self {
        Self { file, ..Self::default() }
    }

    pub fn with_types(self, types: TypeFlags) -> Self {
        Self { types, ..self }
    }

    fn sections(&self, source: SourceRule) -> Vec<Section> {
        let section = |name: &ArgName, settings| Section {
            kernels: name.kernels.clone(),
            rules: vec![Rule { arg: Some(name.arg.clone()), settings }],
            source: SourceRule::default(),
        };
        let Self { ulp, rtol, atol, int_tol: int, outliers, .. } = *self;
        let settings = Settings { tolerance: Tolerance { ulp, rtol, atol, int, outliers }, ..Settings::default() };
        let everywhere = Section {
            kernels: "*".parse().expect("a valid pattern"),
            rules: vec![Rule { arg: None, settings }],
            source,
        };
        let types = self
            .types
            .given
            .iter()
            .rev()
            .map(|(name, ty)| section(name, Settings { ty: Some(ty.clone()), ..Settings::default() }));
        let ignored =
            self.ignore.iter().map(|name| section(name, Settings { ignore: Some(true), ..Settings::default() }));
        let unordered =
            self.unordered.iter().map(|name| section(name, Settings { unordered: Some(true), ..Settings::default() }));
        types.chain(ignored).chain(unordered).chain([everywhere]).collect()
    }

    /// `entries` is the whole set, before any `-k` or shard.
    pub fn open(&self, source: SourceRule, entries: &[Entry]) -> Result<RuleBook> {
        source.check_files()?;
        let mut book = RuleBook {
            flags: self.sections(source),
            configs: BTreeMap::new(),
            config_of: HashMap::new(),
            warnings: Vec::new(),
        };
        for entry in entries.iter().filter(|_| !self.file.no_config) {
            let Some(path) = self.file.config.clone().or_else(|| nearest_config(&entry.folder)) else { continue };
            if !book.configs.contains_key(&path) {
                book.configs.insert(path.clone(), Config::read(&path)?);
            }
            book.config_of.insert(entry.folder.clone(), path);
        }
        if let Some((section, arg)) =
            book.flags.iter().find_map(|section| Some((section, *unmatched_args(section, entries).first()?)))
        {
            let kernels = if section.kernels.as_str() == "*" {
                String::new()
            } else {
                format!(" matching `{}`", section.kernels)
            };
            return Err(bad_input(format_args!(
                "no kernel{kernels} has an argument `{arg}`\nclreplay inspect shows the arguments"
            )));
        }
        for config in book.configs.values() {
            book.warnings.extend(check_config(config, entries)?);
        }
        Ok(book)
    }
}

fn nearest_config(capture: &Path) -> Option<PathBuf> {
    let found = capture
        .canonicalize()
        .ok()?
        .ancestors()
        .map(|folder| folder.join(FILE_NAME))
        .find(|path| path.symlink_metadata().is_ok())?;
    let shorter = std::env::current_dir().ok().and_then(|here| Some(found.strip_prefix(here).ok()?.to_owned()));
    Some(shorter.unwrap_or(found))
}

/// A capture that cannot be opened may be the one that is meant, and fails the run anyway.
fn may_match(section: &Section, entry: &Entry) -> bool {
    entry.kernel.as_deref().is_none_or(|kernel| section.kernels.matches(kernel))
}

fn unmatched_args<'a>(section: &'a Section, entries: &[Entry]) -> Vec<&'a str> {
    let mut args: Vec<&str> = section.rules.iter().filter_map(|rule| rule.arg.as_deref()).collect();
    for entry in entries.iter().filter(|entry| may_match(section, entry)) {
        if args.is_empty() {
            break;
        }
        let Ok(capture) = load::without_device(&entry.folder) else { return Vec::new() };
        let launch = &capture.dispatch.launch;
        let (regions, indices) = (launch.regions(), 0..launch.args.len());
        args.retain(|arg| {
            !regions.iter().any(|r| names_region(arg, launch, r)) && !indices.clone().any(|i| names_arg(arg, launch, i))
        });
    }
    args
}

fn check_config(config: &Config, given: &[Entry]) -> Result<Vec<String>> {
    // Someone who validates one capture of a project has not made its other rules wrong.
    let project = LazyCell::new(|| {
        let found =
            clreplay_format::discover(&[Path::new(".").join(config.path.with_file_name(""))]).unwrap_or_default();
        found.folders.into_iter().map(Entry::new).filter(|entry| entry.kernel.is_some()).collect::<Vec<_>>()
    });
    let mut warnings = Vec::new();
    for section in config.sections.iter().rev() {
        let (path, kernels) = (config.path.display(), &section.kernels);
        let matches = |entries: &[Entry]| entries.iter().any(|entry| may_match(section, entry));
        if matches(given) || matches(&project) {
            let unmatched = unmatched_args(section, given)
                .into_iter()
                .filter(|arg| unmatched_args(section, &project).contains(arg));
            warnings
                .extend(unmatched.map(|arg| format!("{path}: no kernel matching `{kernels}` has an argument `{arg}`")));
        } else if section.source.is_empty() {
            warnings.push(format!("{path}: no captured kernel matches `{kernels}`"));
        } else {
            let cause = "so that source would go untested";
            return Err(bad_input(format_args!("{path}: no captured kernel matches `{kernels}`, {cause}")));
        }
    }
    Ok(warnings)
}

impl RuleBook {
    pub fn rules_for(&self, entry: &Entry) -> Rules {
        let config = self.config_of.get(&entry.folder).map(|path| &self.configs[path]);
        let sections = self.flags.iter().chain(config.iter().flat_map(|config| &config.sections));
        let sections: Vec<_> = sections.filter(|section| may_match(section, entry)).collect();
        let rules = sections.iter().flat_map(|section| &section.rules).chain(config.map(|config| &config.everywhere));
        let source = sections.iter().fold(SourceRule::default(), |stronger, section| stronger.or(&section.source));
        Rules {
            rules: rules.cloned().collect(),
            source: source.absolute(),
            config: config.map(|config| config.path.display().to_string()),
        }
    }
}
