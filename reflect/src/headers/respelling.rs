//! Gives the headers paths that every file system can hold, and keeps apart.

use clreplay_format::portable::{portable_name, without_case};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The new form of each path, and of the folders above it. Nearly always, that is the old one.
#[derive(Default)]
pub(crate) struct Respelling {
    paths: BTreeMap<String, String>,
}

impl Respelling {
    pub(crate) fn of(paths: impl Iterator<Item = String>) -> Self {
        let mut with_folders = BTreeSet::new();
        for path in paths {
            with_folders.extend(path.match_indices('/').map(|(slash, _)| path[..slash].to_owned()));
            with_folders.insert(path);
        }

        // A folder sorts before what it holds.
        let mut respelling = Self::default();
        let mut taken = HashSet::new();
        for path in with_folders {
            let wanted = match path.rsplit_once('/') {
                Some((folder, name)) => format!("{}/{}", respelling.apply(folder), portable_name(name)),
                None => portable_name(&path),
            };

            let mut free = wanted.clone();
            let mut number = 1;
            while !taken.insert(without_case(&free)) {
                number += 1;
                free = format!("{wanted}-{number}");
            }
            respelling.paths.insert(path, free);
        }
        respelling
    }

    pub(crate) fn apply(&self, path: &str) -> String {
        self.paths.get(path).map_or(path, String::as_str).into()
    }

    pub(crate) fn changes_any(&self) -> bool {
        self.paths.iter().any(|(old, new)| old != new)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn respelt<const N: usize>(paths: [&str; N]) -> [String; N] {
        let respelling = Respelling::of(paths.into_iter().map(String::from));
        paths.map(|path| respelling.apply(path))
    }

    #[test]
    fn files_and_folders_that_differ_only_in_case_are_kept_apart() {
        assert_eq!(
            respelt(["i/A.h", "i/a.h", "i/Sub/x.h", "i/sub/y.h"]),
            ["i/A.h", "i/a.h-2", "i/Sub/x.h", "i/sub-2/y.h"]
        );
    }

    #[test]
    fn a_new_name_never_takes_the_place_of_another_file() {
        assert_eq!(respelt(["i/aux.h", "i/aux_.h", "i/con/x.h"]), ["i/aux_.h", "i/aux_.h-2", "i/con_/x.h"]);
    }
}
