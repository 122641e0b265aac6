//! From the lines of programs to those of the user's own files. Equal texts are one file, whichever captures hold them.

use super::counting::ProgramText;
use super::line_directives::directive;
use super::own_sources::{OwnSources, Piece, length_of, read_lines};
use crate::basics::wording::shortened;
use clreplay_format::Hash;
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

/// A line of one of [`Placer::files`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Spot {
    pub file: usize,
    /// From 1.
    pub line: usize,
}

pub(super) struct SourceFile {
    pub name: String,
    pub is_on_disk: bool,
    pub lines: Vec<String>,
}

/// Where the texts of one dispatch's program may have come from.
pub(super) struct Origin<'a> {
    pub kernel: &'a str,
    /// The files that a rule has joined into it.
    pub sources: &'a [PathBuf],
    /// Whether it is the captured program, whose lines keep the numbers that they have in the capture.
    pub is_as_captured: bool,
    /// Its capture, and that of any partner.
    pub captures: Vec<PathBuf>,
}

pub(super) struct Placer {
    pub files: Vec<SourceFile>,
    by_text: HashMap<Hash, usize>,
    own: LazyLock<OwnSources>,
}

impl Placer {
    pub(super) fn new() -> Self {
        Self { files: Vec::new(), by_text: HashMap::new(), own: LazyLock::new(OwnSources::find) }
    }

    pub(super) fn text_at(&self, spot: Spot) -> &str {
        &self.files[spot.file].lines[spot.line - 1]
    }

    /// The spot of each line of a text.
    pub(super) fn place(&mut self, text: &ProgramText, origin: &Origin) -> Vec<Spot> {
        let is_todays = |path: &&PathBuf| !origin.captures.iter().any(|capture| path.starts_with(capture));
        let named = origin.sources.iter().chain(text.on_disk.iter().filter(is_todays));

        let mut spots = vec![None; text.lines.len()];
        self.take_pieces(named.flat_map(|path| Piece::all_of(path, &text.lines)).collect(), &mut spots);
        if spots.iter().zip(&text.lines).any(|(spot, line)| spot.is_none() && !line.trim().is_empty()) {
            let mut pieces = self.own.pieces_of(&text.lines, text.path.as_ref());
            pieces.retain(|piece| !origin.is_as_captured || piece.within == (0..length_of(&text.lines)));
            self.take_pieces(pieces, &mut spots);
            self.follow_directives(&text.lines, &mut spots);
        }

        let file = self.as_captured(text, origin);
        (1..).zip(spots).map(|(line, spot)| spot.unwrap_or(Spot { file, line })).collect()
    }

    fn take_pieces(&mut self, pieces: Vec<Piece>, spots: &mut [Option<Spot>]) {
        for Piece { path, lines, within } in pieces {
            let stretch = &mut spots[within];
            if stretch.iter().all(Option::is_none) {
                let file = self.file_on_disk(&path, lines);
                for (line, spot) in (1..).zip(stretch) {
                    *spot = Some(Spot { file, line });
                }
            }
        }
    }

    /// Heeds each `#line` that names a file of the user's, as far as that file is long.
    fn follow_directives(&mut self, lines: &[String], spots: &mut [Option<Spot>]) {
        let mut file = None;
        let mut line = 0;
        for (text, spot) in lines.iter().zip(spots) {
            if let Some((next, name)) = directive(text) {
                line = next;
                if let Some(name) = name {
                    let path = self.own.called(&name).cloned();
                    file = path.and_then(|path| Some(self.file_on_disk(&path, read_lines(&path)?)));
                }
                continue;
            }
            if let Some(file) = file.filter(|&file| (1..=self.files[file].lines.len()).contains(&line)) {
                spot.get_or_insert(Spot { file, line });
            }
            line += 1;
        }
    }

    /// The file for what is in none of the user's.
    fn as_captured(&mut self, text: &ProgramText, origin: &Origin) -> usize {
        let in_captures = origin.captures.iter().map(|capture| capture.join(&text.path));
        let has_the_text = |path: &PathBuf| read_lines(path).is_some_and(|lines| lines == text.lines);
        if let Some(path) = text.on_disk.clone().into_iter().chain(in_captures).find(has_the_text) {
            return self.file_on_disk(&path, text.lines.clone());
        }
        let name = format!("{:.100}-{:.8}.cl", origin.kernel, hash_of(&text.lines).to_hex());
        self.file(SourceFile { name, is_on_disk: false, lines: text.lines.clone() })
    }

    fn file_on_disk(&mut self, path: &Path, lines: Vec<String>) -> usize {
        self.file(SourceFile { name: shortened(path), is_on_disk: true, lines })
    }

    fn file(&mut self, file: SourceFile) -> usize {
        *self.by_text.entry(hash_of(&file.lines)).or_insert_with(|| {
            self.files.push(file);
            self.files.len() - 1
        })
    }
}

fn hash_of(lines: &[String]) -> Hash {
    blake3::hash(lines.join("\n").as_bytes())
}
