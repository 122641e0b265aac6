//! Ties a directive to its header, where the capture's folders alone would lead it to another.
//!
//! That takes one name for two headers: a driver that searches differently for quotes and for angle brackets, or a
//! `..` that goes through a link. The directive then gets a name that no other header has. So does one whose name
//! would fail on another system: with a backslash, with a device's name, or apart from another by its case alone.

use crate::headers::absolute::replace_in_string;
use crate::headers::arrangement::{Arrangement, Systems};
use crate::headers::found::{DirectiveKind, FoundHeaders, Reference};
use crate::headers::respelling::portable_form;
use crate::include_path::{beside, is_absolute, normalize};
use clreplay_format::os::HOLDS_ANY_NAME;
use clreplay_format::portable::is_portable_path;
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
        let name_of = |reference: &Reference| replace_in_string(&reference.name.path, &arrangement.replacements);
        let mut misled: Vec<_> = found.references.iter().map(|reference| (reference, name_of(reference))).collect();
        misled.retain(|(reference, name)| misleads(name, reference, found, arrangement));
        let include_dir = arrangement.next_include_dir();

        let mut pins = Self::default();
        let mut forwarders = Vec::new();
        for (reference, old_name) in misled {
            let includer = reference.directive.includer;
            let text = includer.map_or(source, |header| &found.headers[header].text);
            let (Some(target), Some(span)) = (reference.target, span_of_name(reference, text)) else {
                let name = &reference.name.path;
                pins.problem.get_or_insert(format!("the header {name:?}: a capture cannot tell it from its namesake"));
                continue;
            };

            let mut name = portable_form(&old_name);
            if misleads(&name, reference, found, arrangement) {
                let home = &arrangement.homes[&target.header];
                name = format!("pinned{}/{}", target.header, home.rsplit('/').next().unwrap_or_default());
                forwarders.push((format!("{include_dir}/{name}"), target.header));
            }
            pins.pins.push(Pin { includer, span, name });
        }

        if !forwarders.is_empty() {
            arrangement.paths.extend(forwarders);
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

/// Whether a compiler would give a directive with this name another answer in the capture than the driver gave.
fn misleads(name: &str, reference: &Reference, found: &FoundHeaders, arrangement: &Arrangement) -> bool {
    let candidates = candidate_paths(name, reference, arrangement);
    let in_capture = candidates.iter().find_map(|path| arrangement.paths.get(path).copied());
    let whatever_the_case = candidates.iter().find_map(|path| arrangement.header_without_case(path));
    if arrangement.systems == Systems::ThisOne {
        return is_another_answer(if HOLDS_ANY_NAME { in_capture } else { whatever_the_case }, reference, found);
    }

    // Where these lead depends on more than the path that they end at.
    let is_winding = name.contains("..") || reference.directive.kind == DirectiveKind::Next;
    let is_unportable = !is_portable_path(name) || (is_winding && arrangement.is_respelt);
    if is_unportable && reference.target.is_some() {
        return true;
    }
    is_another_answer(in_capture, reference, found) || is_another_answer(whatever_the_case, reference, found)
}

fn is_another_answer(in_capture: Option<usize>, reference: &Reference, found: &FoundHeaders) -> bool {
    match (reference.directive.kind, reference.target) {
        (DirectiveKind::Include, Some(target)) => {
            in_capture.is_none_or(|header| !found.are_one_file(header, target.header))
        }
        (DirectiveKind::Test, target) => in_capture.is_some() != target.is_some(),
        (DirectiveKind::Include, None) | (DirectiveKind::Next, _) => false,
    }
}

/// The paths of the capture at which a compiler looks for a name, in order.
fn candidate_paths(name: &str, reference: &Reference, arrangement: &Arrangement) -> Vec<String> {
    if is_absolute(name) {
        return Vec::new();
    }

    let mut candidates = Vec::new();
    if let Some(includer) = reference.directive.includer
        && !reference.name.angled
    {
        candidates.push(beside(&arrangement.homes[&includer], name));
    }
    candidates.extend(arrangement.include_dirs.iter().map(|folder| normalize(&format!("{folder}/{name}"))));
    candidates
}

/// Where the name lies in the text, if the directive spells it out in one piece.
fn span_of_name(reference: &Reference, text: &[u8]) -> Option<Range<usize>> {
    let directive = &reference.directive;
    if !directive.can_be_renamed() {
        return None;
    }

    let path = &reference.name.path;
    let spelt = to_bytes(&if reference.name.angled { format!("<{path}>") } else { format!("\"{path}\"") });
    let line = &text[directive.span.clone()];
    let mut places = (0..line.len()).filter(|&at| line[at..].starts_with(&spelt));
    let start = directive.span.start + places.next()?;
    // A condition may ask for one name twice, and a reference does not tell which of them it is.
    if directive.kind == DirectiveKind::Test && places.next().is_some() {
        return None;
    }
    Some(start + 1..start + spelt.len() - 1)
}
