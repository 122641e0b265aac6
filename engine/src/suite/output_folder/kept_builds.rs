//! The folders in which `check` keeps the files of a build that failed.

use super::paths::{is_taken, names_in, remove_while_empty};
use crate::basics::error::{Error, Result};
use clreplay_format::os::rename;
use clreplay_protocol::FailedBuild;
use std::fs;
use std::path::{Path, PathBuf};

/// Lists the hashes of the files that clreplay wrote, so that it removes no other and no edited one.
const MARK: &str = ".clreplay-build";

pub(crate) fn is_kept_build(folder: &Path) -> bool {
    folder.join(MARK).exists()
}

/// Moves a build's folder into `output`, under the first number that is free.
pub(super) fn move_in(build: &Path, output: &Path) -> Result<PathBuf> {
    let lines: Vec<_> = files_under(build).iter().filter_map(|file| line_for(build, file)).collect();
    fs::write(build.join(MARK), lines.join("\n")).map_err(Error::at(build))?;

    let mut names = (1_u64..).map(|number| output.join(format!("{}{number}", FailedBuild::FOLDER_PREFIX)));
    let target = names.find(|name| !is_taken(name)).expect("the names do not end");
    rename(build, &target).map_err(Error::at(&target))?;
    Ok(target)
}

/// Removes the files of each build in `output` that are as clreplay wrote them.
pub(super) fn remove_all(output: &Path) -> Result<()> {
    for name in names_in(output).iter().filter(|name| name.starts_with(FailedBuild::FOLDER_PREFIX)) {
        let build = output.join(name);
        let Some(mark) = fs::read_to_string(build.join(MARK)).ok().filter(|_| !build.is_symlink()) else { continue };

        let is_ours = |file: &PathBuf| line_for(&build, file).is_some_and(|own| mark.lines().any(|line| line == own));
        for file in files_under(&build).into_iter().filter(is_ours).chain([build.join(MARK)]) {
            fs::remove_file(&file).map_err(Error::at(&file))?;
            remove_while_empty(file.ancestors().skip(1).take_while(|folder| *folder != output));
        }
    }
    Ok(())
}

fn line_for(build: &Path, file: &Path) -> Option<String> {
    Some(format!("{} {}", blake3::hash(&fs::read(file).ok()?), file.strip_prefix(build).ok()?.display()))
}

/// The plain files at any depth. No link is followed.
pub(crate) fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for path in names_in(folder).iter().map(|name| folder.join(name)).filter(|path| !path.is_symlink()) {
        if path.is_dir() {
            files.extend(files_under(&path));
        } else if path.is_file() {
            files.push(path);
        }
    }
    files
}
