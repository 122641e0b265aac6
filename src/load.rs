//! Finding and opening the captures that a command was given.

use crate::console;
use crate::exit::{Exit, Result, bad_input};
use clreplay_format::session::NameFilter;
use clreplay_format::{Capture, discover, intel};
use clreplay_reflect::Reflection;
use std::path::{Path, PathBuf};

/// A dispatch's folder, with its kernel's name if the capture can be opened.
#[derive(Debug, Clone)]
pub struct Entry {
    pub folder: PathBuf,
    pub kernel: Option<String>,
}

impl Entry {
    pub fn new(folder: PathBuf) -> Self {
        Self { kernel: Capture::open_manifest(&folder).ok().map(|capture| capture.dispatch.launch.kernel), folder }
    }
}

/// Every dispatch under the paths. A path with none is an error, as it is most likely a mistake.
pub fn find(paths: &[PathBuf]) -> Result<Vec<Entry>> {
    let found = discover(paths)?;
    for link in &found.skipped_links {
        console::warning(&format!(
            "{} is a link, and is not followed; name it to include it",
            console::one_line(link.display())
        ));
    }
    let is_empty = |path: &&PathBuf| {
        !found.folders.iter().any(|folder| folder.starts_with(path))
            && discover(std::slice::from_ref(path)).is_ok_and(|alone| alone.folders.is_empty())
    };
    match paths.iter().find(is_empty) {
        Some(path) => Err(Exit::NothingFound.because(format_args!("no capture found under {}", path.display()))),
        None => Ok(found.folders.into_iter().map(Entry::new).collect()),
    }
}

/// The entries that the patterns match. One that cannot be opened stays: it may be the very one that is meant.
pub fn filter(entries: &[Entry], patterns: &[String]) -> Result<Vec<Entry>> {
    let filter = NameFilter::new(patterns, None).map_err(bad_input)?;
    let names: Vec<&str> = entries.iter().filter_map(|entry| entry.kernel.as_deref()).collect();
    if let Some(pattern) = filter.unmatched(&names).first().filter(|_| names.len() == entries.len()) {
        let message = format!("no captured kernel matches `{pattern}`\nthere are: {}", nearest_first(pattern, &names));
        return Err(Exit::NothingFound.because(message));
    }
    Ok(entries
        .iter()
        .filter(|entry| entry.kernel.as_deref().is_none_or(|name| filter.matches(name)))
        .cloned()
        .collect())
}

/// The only dispatch that the arguments select.
pub fn single(path: &Path, patterns: &[String]) -> Result<Entry> {
    match &filter(&find(&[path.into()])?, patterns)?[..] {
        [only] => Ok(only.clone()),
        several => {
            let folders: String =
                several.iter().take(20).map(|entry| format!("\n{}", entry.folder.display())).collect();
            Err(bad_input(format_args!(
                "{} holds {} dispatches; name one of them, or use -k:{folders}",
                path.display(),
                several.len()
            )))
        }
    }
}

pub fn nearest_first(wanted: &str, names: &[&str]) -> String {
    const MOST_LISTED: usize = 100;
    let mut names = names.to_vec();
    names.sort_unstable();
    names.dedup();
    names.sort_by_cached_key(|name| strsim::damerau_levenshtein(&wanted.to_lowercase(), &name.to_lowercase()));
    let more = names.len().checked_sub(MOST_LISTED + 1).map(|more| format!("and {} more", more + 1));
    names.iter().take(MOST_LISTED).map(console::one_line).chain(more).collect::<Vec<_>>().join(", ")
}

/// Opens a capture where no device will tell its kernel's parameters. For Intel's dumps, the source does.
pub fn without_device(folder: &Path) -> Result<Capture> {
    let mut capture = Capture::open(folder)?;
    if capture.intel_layout {
        let dispatch = &capture.dispatch;
        let reflection = Reflection::of(&dispatch.program, &dispatch.device);
        // The dump's own list of types comes from a driver, which knows better than we do.
        let listed = dispatch.launch.args.iter().any(|arg| arg.type_name.is_some());
        let kernel = reflection
            .kernel(&dispatch.launch.kernel)
            .filter(|k| !listed || k.params.len() == dispatch.launch.args.len());
        let params: Option<Vec<_>> = kernel.map(|kernel| kernel.params.iter().cloned().map(Some).collect());
        intel::settle(&mut capture, params.as_deref())?;
    }
    Ok(capture)
}

/// For a copy, which will no longer show that it was edited.
pub fn for_copying(folder: &Path) -> Result<Capture> {
    let capture = without_device(folder)?;
    for file in &capture.edited {
        notice!(
            "{} was edited after the capture, and the edited file is used",
            console::one_line(folder.join(file).display())
        );
    }
    Ok(capture)
}

/// Runs `visit` on each entry, goes on past failures, and returns the worst of them.
pub fn each(entries: &[Entry], mut visit: impl FnMut(&Entry) -> Result<()>) -> Exit {
    let failures = entries.iter().filter_map(|entry| visit(entry).err());
    failures.inspect(|failure| console::error(&failure.message)).map(|failure| failure.exit).max().unwrap_or_default()
}
