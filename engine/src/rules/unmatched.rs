//! Finds the rules that apply to nothing, since their author believes that they do.

use super::config::Config;
use super::criteria::{PRINTED, names_arg, names_region};
use super::section::Section;
use super::source::{SourceRule, names_option};
use crate::basics::error::{Error, Result};
use crate::basics::warning::Warning;
use crate::basics::warning_name::WarningName;
use crate::basics::wording::nearest_first;
use crate::suite::entry::Entry;
use clreplay_format::{Dispatch, Launch, Search};
use clreplay_reflect::{Reflection, options};
use std::cell::LazyCell;
use std::path::Path;

/// Refuses options that name an argument which no dispatch has.
pub(super) fn check_options(sections: &[Section], entries: &[Entry]) -> Result<()> {
    for section in sections {
        if let Some(&arg) = unmatched_args(section, entries).first() {
            return Err(Error::UnknownArgument { kernels: section.kernels.to_string(), arg: arg.into() });
        }
    }
    Ok(())
}

/// Refuses to take away a build option that none of the programs has.
pub(super) fn check_without(rule: &SourceRule, dispatches: &[Dispatch]) -> Result<()> {
    if rule.without.is_empty() {
        return Ok(());
    }
    let mut present = Vec::new();
    for Dispatch { program, .. } in dispatches {
        for step in program.units().into_iter().chain([program]) {
            present.extend(options::parse(&step.options));
        }
    }

    for unwanted in rule.unwanted_options() {
        if !present.iter().any(|option| names_option(&unwanted, option)) {
            let known: Vec<_> = present.iter().map(|option| option.flag.clone() + &option.value).collect();
            let option = unwanted.flag + &unwanted.value;
            let known = nearest_first(&option, &known.iter().map(String::as_str).collect::<Vec<_>>());
            return Err(Error::UnknownOption { option, known });
        }
    }
    Ok(())
}

/// [`check_without`] for captures. One that cannot be opened may have any option.
pub(crate) fn check_without_in(rule: &SourceRule, entries: &[Entry]) -> Result<()> {
    if rule.without.is_empty() {
        return Ok(());
    }
    let Ok(dispatches) = entries.iter().map(Entry::manifest).collect::<Result<Vec<_>>>() else { return Ok(()) };
    check_without(rule, &dispatches)
}

/// The names that a section gives values to, and that none of its kernels has, as far as their names are known.
pub(super) fn unmatched_values(section: &Section, dispatches: &[Dispatch]) -> Vec<String> {
    let launches = dispatches.iter().map(|dispatch| &dispatch.launch);
    let args = launches.filter(|launch| section.kernels.matches(&launch.kernel)).flat_map(|launch| &launch.args);
    let may_exist = |name: &String| args.clone().any(|arg| arg.name.as_ref().is_none_or(|known| known == name));
    section.source.values.iter().map(|value| value.name.clone()).filter(|name| !may_exist(name)).collect()
}

/// Warns of a file's rules that match nothing. Such a rule with a source is an error.
pub(super) fn check_config(config: &Config, given: &[Entry]) -> Result<Vec<Warning>> {
    // Someone who validates one capture of a project has not made its other rules wrong.
    let project = LazyCell::new(|| project_of(config));
    let mut warnings = Vec::new();

    for section in config.sections.iter().rev() {
        let path = config.path.display().to_string();
        let kernels = section.to_string();

        if !matches_any(section, given) && !matches_any(section, &project) {
            if !section.source.is_empty() {
                let cause = format!("no captured kernel matches {kernels}, so that source would go untested");
                return Err(Error::file(&config.path, cause));
            }
            // That warning is about the very kernels that no capture has.
            if !section.allow.contains(&WarningName::NEW_KERNEL) {
                warnings.push(Warning::UnmatchedKernelRule { config: path, kernels });
            }
            continue;
        }
        for arg in unmatched_args(section, given) {
            if unmatched_args(section, &project).contains(&arg) {
                let arg = arg.to_owned();
                warnings.push(Warning::UnmatchedArgumentRule { config: path.clone(), kernels: kernels.clone(), arg });
            }
        }
    }
    Ok(warnings)
}

/// The dispatches under a file's folder that can be opened.
fn project_of(config: &Config) -> Vec<Entry> {
    let folder = Path::new(".").join(config.path.with_file_name(""));
    let found = Search::under(&[folder]);
    found.folders.into_iter().map(Entry::in_folder).filter(|entry| entry.kernel().is_some()).collect()
}

fn matches_any(section: &Section, entries: &[Entry]) -> bool {
    entries.iter().any(|entry| section.may_match(entry))
}

/// The arguments that a section names, and that none of its kernels has.
fn unmatched_args<'a>(section: &'a Section, entries: &[Entry]) -> Vec<&'a str> {
    let mut args: Vec<_> = section.rules.iter().filter_map(|rule| rule.arg.as_deref()).collect();
    for entry in entries.iter().filter(|entry| section.may_match(entry)) {
        if args.is_empty() {
            break;
        }
        // A capture that cannot be opened may have them all.
        let Ok(capture) = entry.open() else { return Vec::new() };
        args.retain(|arg| *arg != PRINTED && !has_arg(&capture.dispatch.launch, arg));
        if capture.dispatch.program_variables && !args.is_empty() {
            let reflection = Reflection::of_dispatch(&capture.dispatch);
            args.retain(|arg| reflection.variables().iter().all(|variable| variable.name != *arg));
        }
    }
    args
}

fn has_arg(launch: &Launch, selector: &str) -> bool {
    (0..launch.args.len()).any(|index| names_arg(selector, launch, index))
        || launch.regions().iter().any(|region| names_region(selector, launch, region))
}
