//! Looks a name up in the places of a search, in a driver's order.

use crate::headers::name::HeaderName;
use crate::headers::respelling::is_respelt_from;
use crate::headers::rules::{Area, SearchOrder};
use crate::headers::search::HeaderSearch;
use crate::include_path::{beside, normalize};
use clreplay_format::os::real_path;
use clreplay_format::portable::without_case;
use clreplay_format::{ProgramFile, text};
use std::fs;
use std::path::{Path, PathBuf};

/// Where the search for a name begins.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum SearchRoot {
    Embedded,
    WorkingFolder,
    /// An index into [`HeaderSearch::folders`].
    Folder(usize),
    /// An index into the folders of [`HeaderSearch::fallback`].
    Fallback(usize),
}

/// How a name leads to a header.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Way {
    BesideIncluder,
    From(SearchRoot),
    Absolute,
}

/// Where a header really is.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    /// An index into [`HeaderSearch::embedded`].
    Embedded(usize),
    /// A path with no link among its folders. The file itself may be one, and then its neighbours are the link's.
    Disk(PathBuf),
    /// An index into the headers of [`HeaderSearch::fallback`].
    Fallback(usize),
}

#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub(crate) struct Hit {
    pub way: Way,
    pub origin: Origin,
}

#[derive(Clone, Copy)]
pub(crate) struct Lookup<'a> {
    pub search: &'a HeaderSearch,
    pub order: &'a SearchOrder,
    pub working_folder: Option<&'a Path>,
    /// Whether a name fits a file in any case, even where the system tells them apart.
    pub ignores_case: bool,
}

impl Lookup<'_> {
    /// Every header that a name fits, in the order of the search. The includer is None for the source itself.
    pub(crate) fn hits(&self, includer: Option<&Origin>, name: &HeaderName) -> Vec<Hit> {
        if name.is_absolute() {
            let origin = self.on_disk(Path::new("/"), &name.path);
            return Vec::from_iter(origin.map(|origin| Hit { way: Way::Absolute, origin }));
        }

        let mut hits = Vec::new();
        if let Some(includer) = includer
            && !name.angled
            && let Some(origin) = self.beside(includer, &name.path)
        {
            hits.push(Hit { way: Way::BesideIncluder, origin });
        }

        let areas = match includer {
            _ if name.angled => self.order.angled.to_vec(),
            Some(_) => self.order.quoted.to_vec(),
            None => [self.order.beside_source, self.order.quoted].concat(),
        };
        for root in self.roots_of(&areas) {
            if let Some(origin) = self.under(root, &name.path) {
                hits.push(Hit { way: Way::From(root), origin });
            }
        }
        hits
    }

    /// The file that only Windows would take for a name which a captured build has found. Without it, the captured
    /// header would hide the edits of that file.
    pub(crate) fn hit_in_another_case(&self, includer: Option<&Origin>, name: &HeaderName) -> Option<Hit> {
        let mut captured_names = self.fallback_headers().iter().filter_map(|header| header.path.rsplit('/').next());
        if !captured_names.any(|captured| is_respelt_from(captured, name.file_name())) {
            return None;
        }

        let first_of_today = |lookup: Self| {
            let first = lookup.hits(includer, name).into_iter().next();
            first.filter(|hit| !matches!(hit.origin, Origin::Fallback(_)))
        };
        if first_of_today(*self).is_some() {
            return None;
        }
        first_of_today(Self { ignores_case: true, ..*self })
    }

    /// Every root, in the order that suits the most names.
    pub(crate) fn roots(&self) -> Vec<SearchRoot> {
        let mut areas = self.order.quoted.to_vec();
        areas.extend(self.order.beside_source.iter().filter(|area| !self.order.quoted.contains(area)));
        self.roots_of(&areas)
    }

    /// The roots of some areas, and then those of the fallback.
    fn roots_of(&self, areas: &[Area]) -> Vec<SearchRoot> {
        let mut roots = Vec::new();
        for area in areas {
            match area {
                Area::Embedded => roots.push(SearchRoot::Embedded),
                Area::WorkingFolder => roots.push(SearchRoot::WorkingFolder),
                Area::Folders => roots.extend((0..self.search.folders.len()).map(SearchRoot::Folder)),
            }
        }
        if let Some(fallback) = &self.search.fallback {
            roots.extend((0..fallback.include_dirs.len()).map(SearchRoot::Fallback));
        }
        roots
    }

    fn under(&self, root: SearchRoot, name: &str) -> Option<Origin> {
        match root {
            SearchRoot::Embedded => self.embedded(&normalize(name)),
            SearchRoot::WorkingFolder => {
                self.embedded_in_working_folder(name).or_else(|| self.on_disk(self.working_folder?, name))
            }
            SearchRoot::Folder(index) => self.on_disk(&self.search.folders[index], name),
            SearchRoot::Fallback(index) => {
                let folder = &self.search.fallback.as_ref()?.include_dirs[index];
                self.in_fallback(&normalize(&format!("{folder}/{name}")))
            }
        }
    }

    fn beside(&self, includer: &Origin, name: &str) -> Option<Origin> {
        match includer {
            Origin::Embedded(index) => {
                let path = beside(&self.search.embedded[*index].0, name);
                let embedded = self.embedded(&path);
                if embedded.is_none() && self.order.embeds_in_working_folder {
                    return self.on_disk(self.working_folder?, &path);
                }
                embedded
            }
            Origin::Disk(path) => self.embedded_beside(path, name).or_else(|| self.on_disk(path.parent()?, name)),
            Origin::Fallback(index) => self.in_fallback(&beside(&self.fallback_headers()[*index].path, name)),
        }
    }

    fn embedded_in_working_folder(&self, name: &str) -> Option<Origin> {
        if self.order.embeds_in_working_folder { self.embedded(&normalize(name)) } else { None }
    }

    /// The embedded header that the driver sees beside a file of the working folder.
    fn embedded_beside(&self, file: &Path, name: &str) -> Option<Origin> {
        let inside = file.strip_prefix(real_path(self.working_folder?).ok()?).ok()?;
        self.embedded_in_working_folder(&beside(&text::from_bytes(inside.as_os_str().as_encoded_bytes()), name))
    }

    fn embedded(&self, path: &str) -> Option<Origin> {
        let mut headers = self.search.embedded.iter();
        let fits = |(name, _): &(String, Vec<u8>)| normalize(name) == path;
        let index = if self.order.last_embedded_wins { headers.rposition(fits) } else { headers.position(fits) };
        index.map(Origin::Embedded)
    }

    fn in_fallback(&self, path: &str) -> Option<Origin> {
        self.fallback_headers().iter().position(|header| is_respelt_from(&header.path, path)).map(Origin::Fallback)
    }

    pub(crate) fn fallback_headers(&self) -> &[ProgramFile] {
        self.search.fallback.as_ref().map_or(&[], |source| &source.headers)
    }

    /// The file that a name leads to from a folder. The file system resolves `..`, which goes through links.
    fn on_disk(&self, folder: &Path, name: &str) -> Option<Origin> {
        let mut path = Path::new(".").join(folder).join(text::to_path(&name.replace('\\', "/")));
        if self.ignores_case {
            path = in_the_case_on_disk(&path)?;
        }
        if !path.is_file() {
            return None;
        }
        let real_folder = real_path(path.parent()?).ok()?;
        Some(Origin::Disk(real_folder.join(path.file_name()?)))
    }
}

/// The path that exists, and differs from this one at most in its case.
fn in_the_case_on_disk(path: &Path) -> Option<PathBuf> {
    if path.exists() {
        return Some(path.into());
    }
    let folder = in_the_case_on_disk(path.parent()?)?;
    let as_spelt = folder.join(path.components().next_back()?);
    if as_spelt.exists() {
        return Some(as_spelt);
    }

    let wanted = without_case(&as_spelt.to_string_lossy());
    let neighbours = fs::read_dir(folder).ok()?.flatten().map(|entry| entry.path());
    neighbours.filter(|neighbour| without_case(&neighbour.to_string_lossy()) == wanted).min()
}
