//! Replaces the absolute folders in directives and options, so that a capture builds on any machine.

use crate::headers::found::FoundHeaders;
use crate::scanner;
use clreplay_format::text::{from_bytes, to_bytes};
use std::ops::Range;

/// An absolute folder, and the relative one that stands for it in the capture.
pub(crate) struct FolderReplacement {
    pub absolute: String,
    pub relative: String,
}

/// For each absolute name, the longest of its folders that the options or a directive spell out. Longest first.
pub(crate) fn absolute_folders(found: &FoundHeaders, source: &[u8], build_options: &str) -> Vec<String> {
    let names = found.resolved().map(|(reference, _)| &reference.name);
    let names: Vec<_> = names.filter(|name| name.is_absolute()).collect();
    if names.is_empty() {
        return Vec::new();
    }

    let mut spelt = build_options.to_owned();
    for text in found.headers.iter().map(|header| header.text.as_slice()).chain([source]) {
        for span in directive_spans(text) {
            spelt += &from_bytes(&text[span]);
        }
    }

    let mut folders: Vec<_> = names.iter().filter_map(|name| longest_folder_in(&spelt, &name.path)).collect();
    folders.sort_by(|left, right| right.len().cmp(&left.len()).then(left.cmp(right)));
    folders.dedup();
    folders
}

/// The longest of the folders above `path` that occurs in the text.
fn longest_folder_in(text: &str, path: &str) -> Option<String> {
    let mut folders = path.rmatch_indices(['/', '\\']).map(|(slash, _)| &path[..slash]);
    let longest = folders
        .find(|folder| !folder.is_empty() && occurrences(text.as_bytes(), folder.as_bytes()).next().is_some())?;
    Some(longest.to_owned())
}

/// A file with the folders replaced in its directives, and nowhere else.
pub(crate) fn replace_in_directives(text: &[u8], replacements: &[FolderReplacement]) -> Vec<u8> {
    let mut rewritten = text.to_vec();
    if replacements.is_empty() {
        return rewritten;
    }

    // From the end, so that the spans of the others stay true.
    for span in directive_spans(text).into_iter().rev() {
        let directive = replace_folders(&text[span.clone()], replacements);
        rewritten.splice(span, directive);
    }
    rewritten
}

/// Build options or a name, with the folders replaced.
pub(crate) fn replace_in_string(text: &str, replacements: &[FolderReplacement]) -> String {
    from_bytes(&replace_folders(&to_bytes(text), replacements))
}

fn replace_folders(text: &[u8], replacements: &[FolderReplacement]) -> Vec<u8> {
    let mut text = text.to_vec();
    for FolderReplacement { absolute, relative } in replacements {
        let absolute = to_bytes(absolute);
        let starts: Vec<usize> = occurrences(&text, &absolute).collect();
        // Occurrences may overlap, and then the later one wins.
        let mut untouched = text.len();
        for start in starts.into_iter().rev() {
            let end = start + absolute.len();
            if end <= untouched {
                text.splice(start..end, relative.bytes());
                untouched = start;
            }
        }
    }
    text
}

fn directive_spans(text: &[u8]) -> Vec<Range<usize>> {
    scanner::lines(text).filter(|line| line.directive().is_some()).map(|line| line.span).collect()
}

/// Where `folder` stands in the text as the start of a path, and not as a part of a longer name.
fn occurrences(text: &[u8], folder: &[u8]) -> impl Iterator<Item = usize> {
    (0..text.len()).filter(move |&at| {
        text[at..].starts_with(folder)
            && !text[..at].last().is_some_and(is_in_file_name)
            && !text.get(at + folder.len()).is_some_and(is_in_file_name)
    })
}

fn is_in_file_name(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii() || b"_.-".contains(byte)
}
