//! Gives each root of the search a folder of the capture, and each header its paths in there.

use crate::headers::absolute::FolderReplacement;
use crate::headers::found::{FoundHeaders, Reference, Target};
use crate::headers::lookup::{SearchRoot, Way};
use crate::headers::respelling::{Namesake, Respelling};
use crate::include_path::{beside, normalize};
use clreplay_format::os::HOLDS_ANY_NAME;
use clreplay_format::portable::without_case;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;

/// The systems that a capture's headers are laid out for.
#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) enum Systems {
    #[default]
    All,
    /// Each header keeps the name by which it was found.
    ThisOne,
}

/// Where the headers go in a capture.
#[derive(Default)]
pub(crate) struct Arrangement {
    pub include_dirs: Vec<String>,
    /// The index of the header that each path of the capture leads to.
    pub paths: BTreeMap<String, usize>,
    /// For each header, the path that has its text. Its other paths only include that one.
    pub homes: HashMap<usize, String>,
    /// The folders that a name enters, only to leave them with `..`.
    pub passed_folders: BTreeSet<String>,
    pub replacements: Vec<FolderReplacement>,
    pub systems: Systems,
    /// Whether some path is not as the directives spell it.
    pub is_respelt: bool,
    paths_without_case: HashMap<String, usize>,
}

/// What a folder of the capture stands for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Base {
    Root(SearchRoot),
    /// An index into the absolute folders.
    Absolute(usize),
}

/// A base, and the way from there, which may climb out of it.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Location {
    base: Base,
    path: String,
}

/// The locations of the headers, before the bases have their folders.
#[derive(Default)]
struct Placement {
    occupants: HashMap<Location, usize>,
    homes: HashMap<usize, Location>,
    passed_folders: Vec<Location>,
    /// The locations of the directives that cannot be given another name.
    fixed: Vec<Location>,
    others: Vec<Location>,
}

impl Placement {
    /// Puts a header where a reference will look for it.
    fn place(&mut self, found: &FoundHeaders, reference: &Reference, target: Target, absolute_folders: &[String]) {
        for spelt in self.spelt_locations(reference, target.way, absolute_folders) {
            let parts: Vec<&str> = spelt.path.split('/').collect();
            for climb in (0..parts.len()).filter(|&at| parts[at] == "..") {
                self.passed_folders.push(Location { base: spelt.base, path: normalize(&parts[..climb].join("/")) });
            }

            let location = Location { base: spelt.base, path: normalize(&spelt.path) };
            let locations = if reference.directive.can_be_renamed() { &mut self.others } else { &mut self.fixed };
            locations.push(location.clone());

            let occupant = *self.occupants.entry(location.clone()).or_insert(target.header);
            if found.are_one_file(occupant, target.header) {
                self.homes.entry(target.header).or_insert(location);
            }
        }

        // Through a link, a path can lead elsewhere than it seems to, and so seem to be that of another header.
        if !self.homes.contains_key(&target.header) {
            let path = format!("displaced{}/{}", target.header, reference.name.file_name());
            let location = Location { base: Base::Root(SearchRoot::Embedded), path };
            self.others.push(location.clone());
            self.occupants.insert(location.clone(), target.header);
            self.homes.insert(target.header, location);
        }
    }

    /// Where a reference looks, with each `..` that it has.
    fn spelt_locations(&self, reference: &Reference, way: Way, absolute_folders: &[String]) -> Vec<Location> {
        let name = reference.name.path.replace('\\', "/");
        match way {
            Way::From(root) => vec![Location { base: Base::Root(root), path: name }],
            Way::BesideIncluder => {
                let includer = &self.homes[&reference.directive.includer.expect("only a header has neighbours")];
                vec![Location { base: includer.base, path: format!("{}/{name}", beside(&includer.path, "")) }]
            }
            // A macro may put the name together from any of its folders.
            Way::Absolute => {
                let under = |(index, folder): (usize, &String)| {
                    let path = name.strip_prefix(&folder.replace('\\', "/"))?.strip_prefix('/')?;
                    Some(Location { base: Base::Absolute(index), path: path.into() })
                };
                absolute_folders.iter().enumerate().filter_map(under).collect()
            }
        }
    }

    /// The `_` folders that a base needs, so that the paths which climb out of it stay inside. None if it is unused.
    fn padding(&self, base: Base) -> Option<String> {
        let locations = self.occupants.keys().filter(|location| location.base == base);
        let highest_climb = locations.map(|location| levels_climbed(&location.path)).max()?;
        Some("/_".repeat(highest_climb))
    }
}

fn levels_climbed(path: &str) -> usize {
    path.split('/').take_while(|part| *part == "..").count()
}

impl Arrangement {
    pub(crate) fn new(
        found: &FoundHeaders,
        roots: &[SearchRoot],
        absolute_folders: &[String],
        systems: Systems,
    ) -> Self {
        let mut placement = Placement::default();
        for (reference, target) in found.resolved() {
            placement.place(found, reference, target, absolute_folders);
        }

        let mut arrangement = Self { systems, ..Self::default() };
        let folders = arrangement.add_folders(&placement, roots, absolute_folders);
        let as_spelt = |location: &Location| normalize(&format!("{}/{}", folders[&location.base], location.path));
        let in_order = placement.fixed.iter().chain(&placement.others).chain(&placement.passed_folders).map(as_spelt);
        let respelling = match systems {
            Systems::All => Respelling::of(in_order, Namesake::GetsASubstitute),
            Systems::ThisOne if HOLDS_ANY_NAME => Respelling::default(),
            Systems::ThisOne => Respelling::of(in_order, Namesake::JoinsTheEarlier),
        };
        arrangement.is_respelt = respelling.changes_any();
        let path_of = |location: &Location| respelling.apply(&as_spelt(location));

        for location in placement.fixed.iter().chain(&placement.others) {
            arrangement.paths.entry(path_of(location)).or_insert(placement.occupants[location]);
        }
        arrangement.paths_without_case =
            arrangement.paths.iter().map(|(path, &header)| (without_case(path), header)).collect();
        arrangement.homes = placement.homes.iter().map(|(&header, location)| (header, path_of(location))).collect();
        arrangement.passed_folders = placement.passed_folders.iter().map(path_of).collect();
        arrangement
    }

    /// Gives a folder to each base that holds a header.
    fn add_folders(
        &mut self,
        placement: &Placement,
        roots: &[SearchRoot],
        absolute: &[String],
    ) -> HashMap<Base, String> {
        let mut folders = HashMap::new();
        for base in roots.iter().copied().map(Base::Root) {
            if let Some(padding) = placement.padding(base) {
                let folder = self.next_include_dir() + &padding;
                self.include_dirs.push(folder.clone());
                folders.insert(base, folder);
            }
        }

        let shared = self.next_include_dir();
        for (index, folder) in absolute.iter().enumerate() {
            let base = Base::Absolute(index);
            let relative = format!("absolute{index}{}", placement.padding(base).unwrap_or_default());
            folders.insert(base, format!("{shared}/{relative}"));
            self.replacements.push(FolderReplacement { absolute: folder.clone(), relative });
        }
        if !absolute.is_empty() {
            self.include_dirs.push(shared);
        }
        folders
    }

    /// The header that a path leads to on a system which ignores case.
    pub(crate) fn header_without_case(&self, path: &str) -> Option<usize> {
        self.paths_without_case.get(&without_case(path)).copied()
    }

    pub(crate) fn next_include_dir(&self) -> String {
        format!("include/{}", self.include_dirs.len())
    }

    /// Whether a folder will exist, as it holds a header or a folder that is searched.
    pub(crate) fn has_folder(&self, folder: &str) -> bool {
        let mut paths = self.paths.keys().chain(&self.include_dirs);
        paths.any(|path| Path::new(path).starts_with(folder))
    }
}
