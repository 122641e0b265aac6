//! Finding the dispatches under some paths.

mod litter;
mod signs;
mod walk;

use crate::error::{Error, Result};
use std::collections::HashMap;
use std::path::PathBuf;
use walk::Walk;

/// What [`discover`] found.
#[derive(Debug, Default)]
pub struct Found {
    /// Dispatch folders, whole or not, each once, with numbers in their names sorted by value.
    pub folders: Vec<PathBuf>,
    /// Links to folders. They are not followed, which the user should know.
    pub skipped_links: Vec<PathBuf>,
}

/// Finds the dispatches in and under each path. A manifest stands for its folder.
///
/// It follows no link below a path, so all that it finds lies inside that. Whatever removes captures relies on this.
pub fn discover(paths: &[PathBuf]) -> Result<Found> {
    let mut walk = Walk::default();
    for path in paths {
        walk.search(path);
    }
    if let Some(problem) = walk.problems.first() {
        return Err(problem.clone());
    }
    Ok(Found { folders: walk.folders(), skipped_links: walk.links_to_folders() })
}

/// A search like [`discover`], which follows links and goes on past a problem.
#[derive(Debug)]
#[non_exhaustive]
pub struct Search {
    /// Dispatch folders, as in [`Found::folders`]. Under one path, a way with no link is preferred.
    pub folders: Vec<PathBuf>,
    /// For a folder that was reached in several ways, the others.
    pub other_paths: HashMap<PathBuf, Vec<PathBuf>>,
    /// The links to a folder above themselves that has further dispatches. They would widen the search to captures
    /// that nobody named, so they are not followed.
    pub skipped_links: Vec<PathBuf>,
    /// Whatever may hide a dispatch, such as a folder that cannot be read, or a link that leads nowhere.
    pub problems: Vec<Error>,
}

impl Search {
    pub fn under(paths: &[PathBuf]) -> Self {
        let mut walk = Walk::default();
        for path in paths {
            walk.search_through_links(path);
        }
        Self {
            folders: walk.folders(),
            other_paths: walk.other_paths(),
            skipped_links: walk.loops_that_hide_dispatches(),
            problems: walk.problems,
        }
    }
}
