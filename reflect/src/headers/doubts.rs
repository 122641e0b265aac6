//! Whether two orders of search lead a build to different headers.

use crate::headers::found::{DirectiveKind, FoundHeaders, Reference};
use crate::headers::name::HeaderName;
use std::collections::{HashMap, HashSet};

/// The text of the header that asks, or None for the source, and the name that it asks for.
type Question<'a> = (Option<&'a [u8]>, &'a HeaderName);

/// The first name to which the other search gives another answer. Copies of a header are the same answer.
pub(crate) fn first_disagreement<'a>(taken: &FoundHeaders, other: &'a FoundHeaders) -> Option<&'a HeaderName> {
    let mut answers: HashMap<Question, HashSet<Option<&[u8]>>> = HashMap::new();
    for reference in &taken.references {
        answers.entry(question(taken, reference)).or_default().insert(answer(taken, reference));
    }

    for reference in &other.references {
        // A driver that does not find what it must include builds nothing.
        if reference.target.is_none() && reference.directive.kind != DirectiveKind::Test {
            continue;
        }
        if let Some(known) = answers.get(&question(other, reference))
            && !known.contains(&answer(other, reference))
        {
            return Some(&reference.name);
        }
    }
    None
}

fn question<'a>(found: &'a FoundHeaders, reference: &'a Reference) -> Question<'a> {
    let includer = reference.directive.includer.map(|header| found.headers[header].text.as_slice());
    (includer, &reference.name)
}

fn answer<'a>(found: &'a FoundHeaders, reference: &Reference) -> Option<&'a [u8]> {
    Some(&found.headers[reference.target?.header].text)
}
