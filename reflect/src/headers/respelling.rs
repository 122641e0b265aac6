//! Gives the headers paths that every file system can hold, and keeps apart.

use clreplay_format::portable::{is_portable_name, substitute_name, without_case};
use std::collections::HashMap;

/// What becomes of a name that differs from an earlier one only in its case.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Namesake {
    GetsASubstitute,
    /// That is right only where case does not count.
    JoinsTheEarlier,
}

/// The new form of each path, and of the folders above it. Nearly always, that is the old one.
#[derive(Default)]
pub(crate) struct Respelling {
    new_paths: HashMap<String, String>,
    /// The new paths, by their form without case.
    taken: HashMap<String, String>,
}

impl Respelling {
    pub(crate) fn of(paths: impl Iterator<Item = String>, namesake: Namesake) -> Self {
        let mut respelling = Self::default();
        for path in paths {
            for (slash, _) in path.match_indices('/') {
                respelling.add(&path[..slash], namesake);
            }
            respelling.add(&path, namesake);
        }
        respelling
    }

    /// Adds a path whose folder has been added.
    fn add(&mut self, path: &str, namesake: Namesake) {
        if self.new_paths.contains_key(path) {
            return;
        }
        let (folder, name) = match path.rsplit_once('/') {
            Some((folder, name)) => (self.apply(folder) + "/", name),
            None => (String::new(), path),
        };

        let wanted = format!("{folder}{name}");
        let new = match self.taken.get(&without_case(&wanted)) {
            Some(earlier) if namesake == Namesake::JoinsTheEarlier => earlier.clone(),
            None if is_portable_name(name) => wanted,
            _ => folder + &substitute_name(name),
        };
        self.taken.insert(without_case(&new), new.clone());
        self.new_paths.insert(path.into(), new);
    }

    pub(crate) fn apply(&self, path: &str) -> String {
        self.new_paths.get(path).map_or(path, String::as_str).into()
    }

    pub(crate) fn changes_any(&self) -> bool {
        self.new_paths.iter().any(|(old, new)| old != new)
    }
}

/// Whether a path of a capture is what some respelling has made of another.
pub(crate) fn is_respelt_from(in_capture: &str, spelt: &str) -> bool {
    let stands_for =
        |(stored, name): (&str, &str)| stored == name || (stored.contains('~') && stored == substitute_name(name));
    in_capture.split('/').count() == spelt.split('/').count()
        && in_capture.split('/').zip(spelt.split('/')).all(stands_for)
}

/// A directive's name with slashes, and with a substitute for each part that Windows cannot hold.
pub(crate) fn portable_form(name: &str) -> String {
    let mut parts = Vec::new();
    for part in name.split(['/', '\\']).filter(|part| !part.is_empty()) {
        parts.push(if is_portable_name(part) { part.into() } else { substitute_name(part) });
    }
    parts.join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    const PATHS: [&str; 5] = ["i/A.h", "i/a.h", "i/Sub/x.h", "i/sub/y.h", "i/aux.h"];

    fn respelt(namesake: Namesake) -> [String; 5] {
        let respelling = Respelling::of(PATHS.into_iter().map(String::from), namesake);
        PATHS.map(|path| respelling.apply(path))
    }

    #[test]
    fn later_namesakes_get_substitutes_which_lead_back_to_them_alone() {
        let new = respelt(Namesake::GetsASubstitute);
        assert_eq!([&new[0], &new[2]], ["i/A.h", "i/Sub/x.h"]);
        assert_eq!(new[3], format!("i/{}/y.h", substitute_name("sub")));
        for (index, path) in PATHS.into_iter().enumerate() {
            let found: Vec<_> = (0..new.len()).filter(|&other| is_respelt_from(&new[other], path)).collect();
            assert_eq!(found, [index], "{path}");
        }
    }

    #[test]
    fn namesakes_may_join_instead() {
        assert_eq!(respelt(Namesake::JoinsTheEarlier)[..4], ["i/A.h", "i/A.h", "i/Sub/x.h", "i/Sub/y.h"]);
    }
}
