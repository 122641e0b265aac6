//! Gives each root of the search a folder of the capture, and each header its paths in there.

use crate::headers::absolute::FolderReplacement;
use crate::headers::finder::FoundHeaders;
use crate::headers::search::{HeaderLocation, SearchRoot};
use crate::include_path::{normalize, relative};
use std::collections::BTreeMap;

/// Where the headers go in a capture.
#[derive(Default)]
pub(crate) struct Arrangement<'a> {
    pub include_dirs: Vec<String>,
    /// The headers, by their paths in the capture.
    pub headers: BTreeMap<String, &'a HeaderLocation>,
    pub replacements: Vec<FolderReplacement>,
}

impl<'a> Arrangement<'a> {
    pub(crate) fn new(found: &'a FoundHeaders, absolute_folders: &[String]) -> Self {
        let mut arrangement = Self::default();
        let locations: Vec<&HeaderLocation> = found.texts.keys().collect();
        for same_root in locations.chunk_by(|left, right| left.root == right.root) {
            let mut include_dir = format!("include/{}", arrangement.include_dirs.len());
            if same_root[0].root == SearchRoot::Absolute {
                arrangement.add_absolute(&include_dir, absolute_folders, same_root);
            } else {
                let padding = arrangement.add(&include_dir, "", same_root);
                include_dir += &padding;
            }
            arrangement.include_dirs.push(include_dir);
        }
        arrangement
    }

    /// Puts the headers that have absolute paths under a folder of `include_dir` for each of the absolute folders.
    fn add_absolute(&mut self, include_dir: &str, absolute_folders: &[String], locations: &[&'a HeaderLocation]) {
        for (index, absolute) in absolute_folders.iter().enumerate() {
            let name = format!("absolute{index}");
            let padding = self.add(&format!("{include_dir}/{name}"), &normalize(absolute), locations);
            self.replacements.push(FolderReplacement { absolute: absolute.clone(), relative: name + &padding });
        }
    }

    /// Puts headers under `folder`, which stands for `start`. Returns the `_` folders that must be added to it, so
    /// that the paths which climb out of `start` with `..` stay inside.
    fn add(&mut self, folder: &str, start: &str, locations: &[&'a HeaderLocation]) -> String {
        let paths: Vec<String> = locations.iter().map(|location| relative(start, &location.path)).collect();
        let highest_climb = paths.iter().map(|path| levels_climbed(path)).max().unwrap_or(0);
        let padding = "/_".repeat(highest_climb);

        for (path, location) in paths.iter().zip(locations) {
            self.headers.insert(normalize(&format!("{folder}{padding}/{path}")), location);
        }
        padding
    }
}

fn levels_climbed(path: &str) -> usize {
    path.split('/').take_while(|part| *part == "..").count()
}
