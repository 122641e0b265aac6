//! How the caller's options and the configuration files combine.

use super::config::Config;
use super::criteria::Rules;
use super::nearest::{ConfigFinder, Nearest};
use super::numbers::check_tolerance;
use super::options::{ConfigChoice, RuleOptions};
use super::section::Section;
use super::source::SourceRule;
use super::unmatched;
use crate::basics::error::{Error, Result};
use crate::basics::progress::Progress;
use crate::basics::warning::Warning;
use crate::basics::warning_name::WarningName;
use crate::suite::entry::Entry;
use crate::suite::find::Suite;
use clreplay_format::Dispatch;
use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

/// The rules for each dispatch of a suite.
///
/// The options win over a file. In a file, a later `[[kernel]]` wins over an earlier one, an argument over its
/// kernel, and any table over the top of the file.
#[derive(Debug)]
pub struct RuleBook {
    /// The options' sections, the strongest first.
    given: Vec<Section>,
    configs: BTreeMap<PathBuf, Config>,
    /// The file's path, if one applies, by the path of each dispatch of the suite.
    config_paths: HashMap<PathBuf, Option<PathBuf>>,
    warnings: Vec<Warning>,
    /// Whether the programs are an application's of today, and not the captured ones.
    has_todays_programs: bool,
}

/// What a [`RuleBook`] says about one dispatch.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct EntryRules {
    /// How to [`compare`](crate::compare()) its outputs.
    pub rules: Rules,
    /// What to change in its program. A run without this is of the captured source, and not of today's.
    pub source: SourceRule,
}

impl RuleBook {
    /// Reads the files that apply, and checks every rule against the whole suite.
    pub fn open(options: &RuleOptions, suite: &Suite) -> Result<Self> {
        Self::open_for(options, suite, false)
    }

    /// The book of the same run for other dispatches.
    pub(crate) fn open_again(&self, options: &RuleOptions, suite: &Suite) -> Result<Self> {
        Self::open_for(options, suite, self.has_todays_programs)
    }

    fn open_for(options: &RuleOptions, suite: &Suite, has_todays_programs: bool) -> Result<Self> {
        check_tolerance(&options.tolerance, options.peak_tolerance)?;
        options.source.check_files()?;
        let mut book = Self {
            given: options.sections(),
            configs: BTreeMap::new(),
            config_paths: HashMap::new(),
            warnings: Vec::new(),
            has_todays_programs,
        };
        let mut finder = ConfigFinder::new();
        for entry in &suite.entries {
            match &options.config {
                ConfigChoice::Nearest => {
                    let other_paths = suite.other_paths.get(entry.path()).map_or(&[][..], Vec::as_slice);
                    book.use_nearest(entry, finder.find(entry.path(), other_paths)?)?;
                }
                ConfigChoice::File(path) => book.use_config(entry, Some(path.clone()))?,
                ConfigChoice::None => book.use_config(entry, None)?,
            }
        }

        unmatched::check_options(&book.given, &suite.entries)?;
        for config in book.configs.values() {
            book.warnings.extend(unmatched::check_config(config, &suite.entries)?);
        }
        if !has_todays_programs {
            unmatched::check_without_in(&options.source, &suite.entries)?;
        }
        Ok(book)
    }

    /// Opens the book at the start of an operation, and returns it with every warning about the whole run.
    pub(crate) fn open_reporting<T: ?Sized>(
        options: &RuleOptions,
        suite: &Suite,
        progress: &mut dyn Progress<T>,
    ) -> Result<(Self, Vec<Warning>)> {
        Self::open_reporting_for(options, suite, false, progress)
    }

    /// The same for programs that may be an application's of today. A file's `source` then gives way to those.
    pub(crate) fn open_reporting_for<T: ?Sized>(
        options: &RuleOptions,
        suite: &Suite,
        has_todays_programs: bool,
        progress: &mut dyn Progress<T>,
    ) -> Result<(Self, Vec<Warning>)> {
        if has_todays_programs && !options.source.files.is_empty() {
            return Err(Error::Usage("today's programs come from a source or from the application, not both".into()));
        }
        // The suite's may explain an error in the rules.
        let book =
            Self::open_for(options, suite, has_todays_programs).inspect_err(|_| suite.report_warnings(progress))?;

        let warnings = book.report_unless_allowed([&suite.warnings[..], &book.warnings[..]].concat(), progress);
        Ok((book, warnings))
    }

    /// Tells and returns those of some warnings about the whole run that are not acknowledged.
    pub(crate) fn report_unless_allowed<T: ?Sized>(
        &self,
        mut warnings: Vec<Warning>,
        progress: &mut dyn Progress<T>,
    ) -> Vec<Warning> {
        warnings.retain(|warning| !self.allows_everywhere(warning));
        for warning in &warnings {
            progress.warning(warning);
        }
        warnings
    }

    /// Checks the rules that are about today's programs. A flag that matches none is an error.
    pub(crate) fn check_against(&self, today: &[Dispatch]) -> Result<Vec<Warning>> {
        for section in &self.given {
            unmatched::check_without(&section.source, today)?;
            if let Some(arg) = unmatched::unmatched_values(section, today).pop() {
                return Err(Error::UnknownArgument { kernels: section.kernels.to_string(), arg });
            }
        }

        let mut warnings = Vec::new();
        for config in self.configs.values() {
            // Today's launches may be those of a few kernels.
            let in_use = config
                .sections
                .iter()
                .filter(|section| today.iter().any(|dispatch| section.kernels.matches(&dispatch.launch.kernel)));
            for section in in_use {
                for arg in unmatched::unmatched_values(section, today) {
                    let config = config.path.display().to_string();
                    warnings.push(Warning::UnmatchedArgumentRule { config, kernels: section.to_string(), arg });
                }
            }
        }
        Ok(warnings)
    }

    fn use_nearest(&mut self, entry: &Entry, nearest: Option<Nearest>) -> Result<()> {
        let Some(Nearest { applies, shadowed }) = nearest else { return self.use_config(entry, None) };
        self.use_config(entry, Some(applies.clone()))?;
        if self.has_todays_programs || !self.source_for(entry).files.is_empty() {
            return Ok(());
        }

        for path in shadowed {
            let sections = Config::read(&path)?.sections;
            let names_a_source =
                sections.iter().any(|section| section.may_match(entry) && !section.source.files.is_empty());
            let warning =
                Warning::ShadowedConfig { config: path.display().to_string(), applied: applies.display().to_string() };
            if names_a_source && !self.warnings.contains(&warning) {
                self.warnings.push(warning);
            }
        }
        Ok(())
    }

    fn use_config(&mut self, entry: &Entry, path: Option<PathBuf>) -> Result<()> {
        self.config_paths.insert(entry.path().into(), path.clone());
        let Some(path) = path else { return Ok(()) };

        if !self.configs.contains_key(&path) {
            log::debug!("reading {}", path.display());
            self.configs.insert(path.clone(), Config::read(&path)?);
        }
        Ok(())
    }

    /// The rules of the files that match nothing, or that give way to another file.
    pub fn warnings(&self) -> &[Warning] {
        &self.warnings
    }

    /// The rules for a dispatch of the suite. Any other is refused, since its file has not been read.
    pub fn for_entry(&self, entry: &Entry) -> Result<EntryRules> {
        if !self.config_paths.contains_key(entry.path()) {
            let path = entry.path().display();
            return Err(Error::Usage(format!("{path} is not in the suite that the rules were opened for")));
        }
        Ok(EntryRules { rules: self.rules_for(entry), source: self.source_for(entry) })
    }

    /// How to compare a dispatch's outputs.
    pub(crate) fn rules_for(&self, entry: &Entry) -> Rules {
        let mut rules: Vec<_> = self.sections_for(entry).flat_map(|section| section.rules.clone()).collect();
        if let Some(config) = self.config_for(entry) {
            rules.push(config.everywhere.clone());
        }
        Rules { rules, ..Rules::default() }
    }

    /// What to change in a dispatch's program.
    pub(crate) fn source_for(&self, entry: &Entry) -> SourceRule {
        let merged = |sections: &[Section]| {
            let matching = sections.iter().filter(|section| section.may_match(entry));
            matching.fold(SourceRule::default(), |source, section| source.or(&section.source))
        };
        // A file's rules are for the kernel that a reproducer was made from.
        let config = self.config_for(entry).filter(|_| !entry.is_reproducer());
        let mut configured = config.map(|config| merged(&config.sections)).unwrap_or_default();
        if self.has_todays_programs {
            // Its source, folders and macros would hide the application's own.
            configured = SourceRule { without: configured.without.clone(), ..configured.only_values() };
        }
        merged(&self.given).or(&configured).absolute()
    }

    /// The warnings that are acknowledged for a dispatch.
    pub(crate) fn allowed_for(&self, entry: &Entry) -> Vec<WarningName> {
        let everywhere = self.config_for(entry).into_iter().flat_map(|config| &config.allow);
        self.sections_for(entry).flat_map(|section| &section.allow).chain(everywhere).copied().collect()
    }

    /// Whether a warning about the whole run is acknowledged: by the options, or at the top of every file in use.
    fn allows_everywhere(&self, warning: &Warning) -> bool {
        // A run that broke off has not shown today's programs.
        if warning.is_application_failure() {
            return false;
        }

        let is_in = |allow: &[WarningName]| allow.iter().any(|name| name.is_of(warning));
        let is_in_every_file = !self.configs.is_empty() && self.configs.values().all(|config| is_in(&config.allow));
        is_in_every_file || self.given.iter().any(|section| is_in(&section.allow))
    }

    /// Whether a `[[kernel]]` acknowledges that the baseline lacks a kernel.
    pub(crate) fn allows_new_kernel(&self, kernel: &str) -> bool {
        let mut sections = self.configs.values().flat_map(|config| &config.sections);
        sections.any(|section| section.kernels.matches(kernel) && section.allow.contains(&WarningName::NEW_KERNEL))
    }

    /// The file that applies to a dispatch.
    pub(crate) fn config_path_for(&self, entry: &Entry) -> Option<&Path> {
        self.config_paths.get(entry.path())?.as_deref()
    }

    fn config_for(&self, entry: &Entry) -> Option<&Config> {
        self.configs.get(self.config_path_for(entry)?)
    }

    /// The sections that apply to a dispatch, the strongest first.
    fn sections_for<'a>(&'a self, entry: &'a Entry) -> impl Iterator<Item = &'a Section> {
        let from_file = self.config_for(entry).map_or(&[][..], |config| &config.sections);
        self.given.iter().chain(from_file).filter(|section| section.may_match(entry))
    }
}
