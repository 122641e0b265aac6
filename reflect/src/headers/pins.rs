//! Ties a directive to its header, where the capture's folders alone would lead it to another.
//!
//! That takes one name for two headers: a driver that searches differently for quotes and for angle brackets, or a
//! `..` that goes through a link. The directive then gets a name that no other header has.

use crate::headers::absolute::replace_in_string;
use crate::headers::arrangement::Arrangement;
use crate::headers::found::{DirectiveKind, FoundHeaders, Reference};
use crate::include_path::{beside, normalize};
use clreplay_format::text::to_bytes;
use std::ops::Range;

/// The new names of some directives.
#[derive(Default)]
pub(crate) struct Pins {
    pins: Vec<Pin>,
    /// Why the first directive that is misled has no pin.
    pub problem: Option<String>,
}

struct Pin {
    includer: Option<usize>,
    /// Where the old name lies in the includer.
    span: Range<usize>,
    name: String,
}

impl Pins {
    /// Finds the directives that need a new name, and adds those names to the arrangement.
    pub(crate) fn add_to(arrangement: &mut Arrangement, found: &FoundHeaders, source: &[u8]) -> Self {
        let misled: Vec<_> = found.references.iter().filter(|each| is_misled(each, found, arrangement)).collect();
        let include_dir = arrangement.next_include_dir();

        let mut pins = Self::default();
        for reference in misled {
            let includer = reference.directive.includer;
            let text = includer.map_or(source, |header| &found.headers[header].text);
            let (Some(target), Some(span)) = (reference.target, span_of_name(reference, text)) else {
                let name = &reference.name.path;
                pins.problem.get_or_insert(format!("the header {name:?}: a capture cannot tell it from its namesake"));
                continue;
            };

            let name = format!("pinned{}/{}", target.header, reference.name.file_name());
            arrangement.paths.insert(format!("{include_dir}/{name}"), target.header);
            pins.pins.push(Pin { includer, span, name });
        }

        if !pins.pins.is_empty() {
            arrangement.include_dirs.push(include_dir);
        }
        pins
    }

    /// The text of a header, or with None of the source, with its new names.
    pub(crate) fn apply(&self, includer: Option<usize>, text: &[u8]) -> Vec<u8> {
        let mut text = text.to_vec();
        // From the end, so that the spans of the others stay true.
        for pin in self.pins.iter().rev().filter(|pin| pin.includer == includer) {
            text.splice(pin.span.clone(), to_bytes(&pin.name));
        }
        text
    }
}

/// Whether a compiler would give a directive another answer in the capture than the driver did.
fn is_misled(reference: &Reference, found: &FoundHeaders, arrangement: &Arrangement) -> bool {
    let in_capture = header_in_capture(reference, arrangement);
    match (reference.directive.kind, reference.target) {
        (DirectiveKind::Include, Some(target)) => {
            in_capture.is_none_or(|header| !found.are_one_file(header, target.header))
        }
        (DirectiveKind::Test, target) => in_capture.is_some() != target.is_some(),
        (DirectiveKind::Include, None) | (DirectiveKind::Next, _) => false,
    }
}

fn header_in_capture(reference: &Reference, arrangement: &Arrangement) -> Option<usize> {
    let name = replace_in_string(&reference.name.path, &arrangement.replacements);
    if name.starts_with('/') {
        return None;
    }

    let mut candidates = Vec::new();
    if let Some(includer) = reference.directive.includer
        && !reference.name.angled
    {
        candidates.push(beside(&arrangement.homes[&includer], &name));
    }
    candidates.extend(arrangement.include_dirs.iter().map(|folder| normalize(&format!("{folder}/{name}"))));
    candidates.iter().find_map(|path| arrangement.paths.get(path).copied())
}

/// Where the name lies in the text, if an `#include` spells it out in one piece.
fn span_of_name(reference: &Reference, text: &[u8]) -> Option<Range<usize>> {
    let directive = &reference.directive;
    if directive.kind != DirectiveKind::Include || !directive.is_literal {
        return None;
    }

    let path = &reference.name.path;
    let spelt = to_bytes(&if reference.name.angled { format!("<{path}>") } else { format!("\"{path}\"") });
    let line = &text[directive.span.clone()];
    let start = directive.span.start + line.windows(spelt.len()).position(|window| window == spelt)?;
    Some(start + 1..start + spelt.len() - 1)
}
