//! The builds that have failed or never ended, and the line that a log complains of.

use super::case::{Case, Subject};
use super::watched::Watched;
use crate::basics::warning::Warning;
use crate::results::fault::{Fault, FaultKind};
use crate::run::source_line::SourceLine;
use crate::suite::output_folder::files_under;
use clreplay_format::Source;
use clreplay_protocol::{FailedBuild, Moment};
use std::fs;
use std::path::Path;

pub(super) fn failed(watched: &Watched, build: &FailedBuild, mut fault: Fault) -> Case {
    let Some(folder) = build.folder.as_ref().map(|name| watched.folder.join(name)) else {
        return Case::with_fault(&build.moment, Subject::Call { kernel: None }, fault);
    };
    if let Some((name, line)) = build.first_error.as_deref().and_then(place_in) {
        fault.at = line_in(&folder, name, line).unwrap_or_default();
    }
    Case::with_fault(&build.moment, Subject::Build(folder), fault)
}

/// The builds that were under way when their process ended: a case if the application failed, and else a doubt.
pub(super) fn unfinished(watched: &Watched) -> (Vec<Case>, Vec<Warning>) {
    let mut folders: Vec<_> = fs::read_dir(&watched.folder).into_iter().flatten().flatten().collect();
    folders.retain(|entry| entry.file_name().to_string_lossy().starts_with(FailedBuild::FOLDER_PREFIX));
    folders.retain(|entry| !entry.path().join(FailedBuild::LOG).exists());
    if folders.is_empty() {
        return (Vec::new(), Vec::new());
    }
    if watched.has_succeeded() || watched.ended.exit.was_signalled() {
        let what = "the end of a build that was under way when its process ended".into();
        return (Vec::new(), vec![Warning::NotWatched { what }]);
    }

    let last = Moment { process: String::new(), dispatch: u64::MAX };
    let message = format!("the application ended with {} while this program was being built", watched.status());
    let fault = Fault::new(FaultKind::Build, message);
    let cases = folders.iter().map(|entry| Case::with_fault(&last, Subject::Build(entry.path()), fault.clone()));
    (cases.collect(), Vec::new())
}

/// The `name` and the `line` of the first `name:line:column` in a line of a log.
fn place_in(error: &str) -> Option<(&str, usize)> {
    let parts: Vec<_> = error.split(':').collect();
    parts.windows(3).find_map(|parts| {
        parts[2].parse::<usize>().ok()?;
        Some((parts[0].trim(), parts[1].parse().ok()?))
    })
}

/// A line of the file that a compiler calls `name`. Each has a name of its own for the source itself.
fn line_in(folder: &Path, name: &str, line: usize) -> Option<SourceLine> {
    let name = Path::new(name);
    let parts_in_common = |file: &Path| file.iter().rev().zip(name.iter().rev()).take_while(|(a, b)| a == b).count();
    let header = files_under(folder).into_iter().filter(|file| parts_in_common(file) > 0);
    if let Some(header) = header.max_by_key(|file| parts_in_common(file)) {
        return Some(SourceLine::of_file(&header, &fs::read(&header).ok()?, line));
    }

    let source = folder.join(Source::FILE);
    let bytes = fs::read(&source).ok()?;
    let text = String::from_utf8_lossy(&bytes);
    let mut renumberings = text.lines().filter(|line| line.trim_start().starts_with("#line")).peekable();
    if renumberings.peek().is_none() {
        // A header that is not kept is one of the driver's own.
        let is_a_header = name.extension().is_some_and(|extension| extension == "h");
        return if is_a_header { None } else { Some(SourceLine::of_file(&source, &bytes, line)) };
    }
    let is_named = renumberings.any(|directive| directive.contains(&format!("\"{}\"", name.display())));
    if is_named { Some(SourceLine::of_file(name, &fs::read(name).unwrap_or_default(), line)) } else { None }
}

#[cfg(test)]
mod tests {
    use super::place_in;

    #[test]
    fn each_driver_puts_the_place_elsewhere() {
        assert_eq!(place_in("error: /tmp/x_1.cl:3:28: no such name"), Some(("/tmp/x_1.cl", 3)));
        assert_eq!(place_in("1:4:2: error: no such name"), Some(("1", 4)));
        assert_eq!(place_in("<kernel>:5:1: error: no such name"), Some(("<kernel>", 5)));
        assert_eq!(place_in("error: undefined symbol: f"), None);
    }
}
