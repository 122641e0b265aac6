//! Checks the accesses that expressions make, and notes where variables lie.

use super::library::Candidates;
use super::lvalue::{Step, accessed_by, address_taken_by, is_lanes, space_behind, space_of, step, whole_variable};
use super::provenance::{Origin, Origins};
use super::scope::{STATE, Scope};
use super::site::{Space, Subject, Verb};
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;
use crate::source::unit::SourceUnit;
use std::collections::{BTreeSet, HashSet};

/// The check of one access, as `common.cl`'s macros take it.
pub(super) struct Check {
    /// The function, and the qualifier of its pointer.
    head: String,
    /// The verb and the site.
    tail: String,
}

impl Check {
    /// A pointer, with the size of the access behind it.
    pub(super) fn pointer(&self, pointer: Snippet, size: Snippet) -> Snippet {
        Snippet::fill(&format!("CLREPLAY_POINTER({}, ({{}}), ({{}}), {})", self.head, self.tail), [pointer, size])
    }
}

pub(super) struct Bounds<'a> {
    /// The ids of the arrays that are only given a constant index. They keep no address, and so stay in registers.
    safe_decays: HashSet<&'a str>,
    /// Whether members may be misaligned, so that a pointer to one would not do.
    has_packed_structs: bool,
}

impl<'a> Bounds<'a> {
    pub(super) fn new(unit: &SourceUnit) -> Self {
        let has_packed_structs = unit.text.contains("#pragma pack") || unit.mentions(&["packed", "__packed__"]);
        Self { safe_decays: HashSet::new(), has_packed_structs }
    }

    /// Rewrites one node. Its parent comes first.
    pub(super) fn visit(&mut self, scope: &mut Scope<'a, '_>, node: &'a Node) {
        if let Some((lvalue, verb)) = accessed_by(node) {
            self.access(scope, lvalue, verb);
        }
        if let Some(mention) = address_taken_by(node).and_then(whole_variable)
            && !self.safe_decays.contains(node.id.as_str())
        {
            note(scope, mention);
        }
    }

    fn access(&mut self, scope: &mut Scope<'a, '_>, lvalue: &'a Node, verb: Verb) {
        check_indices(scope, lvalue, verb);

        let mut target = lvalue;
        while target.kind == Kind::ParenExpr || is_lanes(target) || self.may_be_misaligned(target) {
            match step(target) {
                Step::Part(base) => target = base,
                Step::Through(pointer) => return whole_pointee(scope, pointer, verb),
                _ => break,
            }
        }

        let origins = scope.program.provenance.of_lvalue(&scope.program.objects, scope.index, target);
        let traced = scope.program.traced;
        let is_traced = verb != Verb::Write && traced.iter().any(|&object| origins.contains(&Origin::Object(object)));
        let mut decays = Vec::new();
        if is_surely_within(target, &mut decays) && !is_traced {
            self.safe_decays.extend(decays);
            return;
        }

        if let Some(check) = check_of(scope, target, space_of(target), origins, verb) {
            scope.wrap(target, &format!("CLREPLAY_LVALUE({}, ({{}}), {})", check.head, check.tail));
        }
        if let Some(mention) = whole_variable(target) {
            note(scope, mention);
        }
    }

    fn may_be_misaligned(&self, lvalue: &Node) -> bool {
        self.has_packed_structs && lvalue.kind == Kind::MemberExpr
    }
}

/// Whether an lvalue is a part of a variable that constant indices lead to. `decays` gets the arrays on the way.
fn is_surely_within<'a>(lvalue: &'a Node, decays: &mut Vec<&'a str>) -> bool {
    match step(lvalue) {
        Step::Variable(_) | Step::Nameless => true,
        Step::Part(base) => is_surely_within(base, decays),
        Step::Element { decay, index } => {
            decays.push(&decay.id);
            let array = &decay.inner[0];
            is_constant_below(index, array.ty.array_length().unwrap_or(0)) && is_surely_within(array, decays)
        }
        Step::Through(_) => false,
    }
}

fn is_constant_below(index: &Node, length: u64) -> bool {
    let literal = Some(index.bare()).filter(|index| index.kind == Kind::IntegerLiteral);
    let value = literal.and_then(Node::number::<u64>);
    value.is_some_and(|value| value < length)
}

/// Checks the indices into rows, members and vectors. An array of one element stands for one of any length.
fn check_indices(scope: &mut Scope, lvalue: &Node, verb: Verb) {
    let (whole, index, length) = match step(lvalue) {
        Step::Part(base) => (base, lvalue.inner.get(1), base.ty.numeric().map(|vector| vector.lanes as u64)),
        Step::Element { decay, index } => {
            let array = &decay.inner[0];
            let is_a_part = matches!(array.bare().kind, Kind::MemberExpr | Kind::ArraySubscriptExpr);
            (array, Some(index), array.ty.array_length().filter(|&length| is_a_part && length > 1))
        }
        _ => return,
    };
    if let (Some(index), Some(length)) = (index, length)
        && !is_constant_below(index, length)
    {
        let site = scope.site(lvalue, Subject::Index { verb, array: scope.quote(whole), length });
        scope.wrap(index, &format!("clreplay_index(({{}}), {length}, {site}, {STATE})"));
    }
    check_indices(scope, whole, verb);
}

/// Makes a mention of a variable also note where it lies.
fn note(scope: &mut Scope, mention: &Node) {
    let Some(object) = scope.program.objects.mentioned(scope.index, mention) else { return };
    let name = scope.program.objects.all[object].name.clone();
    let space = scope.program.objects.all[object].space.qualifier();
    let size = if mention.ty.plain().contains("[]") { "~0ul".into() } else { format!("sizeof {name}") };

    let note = scope.program.library.note(object);
    let code = format!("(*({note}(({space} char *)&{name}, 0, {size}, {STATE}), &{name}))");
    scope.rewrite.replace(scope.unit.span(mention), Snippet::new(code));
}

/// Checks all of what a pointer points to.
pub(super) fn whole_pointee(scope: &mut Scope, pointer: &Node, verb: Verb) {
    if let Some(check) = check_of_pointer(scope, pointer, verb) {
        let size = Snippet::fill("sizeof *({})", [scope.code(pointer)]);
        scope.rewrite.replace(scope.unit.span(pointer), check.pointer(scope.code(pointer), size));
    }
}

pub(super) fn check_of_pointer(scope: &mut Scope, pointer: &Node, verb: Verb) -> Option<Check> {
    let origins = scope.program.provenance.of_pointer(&scope.program.objects, scope.index, pointer);
    check_of(scope, pointer, space_behind(pointer), origins, verb)
}

/// None if the bounds cannot be known.
fn check_of(scope: &mut Scope, node: &Node, space: Option<Space>, origins: Origins, verb: Verb) -> Option<Check> {
    let Some(candidates) = space.and_then(|space| candidates(scope, space, origins)) else {
        scope.leave_unchecked(node);
        return None;
    };
    let qualifier = candidates.space.qualifier();
    let site = scope.site(node, Subject::Access { verb, objects: candidates.objects.clone() });
    let function = scope.program.library.check(candidates);
    Some(Check { head: format!("{function}, {qualifier}"), tail: format!("{}, {site}", verb as u8) })
}

fn candidates(scope: &Scope, space: Space, origins: Origins) -> Option<Candidates> {
    let known = &scope.program.objects;
    let may_be_any = origins.is_empty() || origins.contains(&Origin::Any);
    let is_open = may_be_any && known.open_spaces.iter().any(|&open| space.includes(open));
    if is_open || origins.contains(&Origin::Nameless) {
        return None;
    }

    let mut objects = if may_be_any { known.addressed.clone() } else { BTreeSet::new() };
    objects.retain(|&object| space.includes(known.all[object].space));
    for origin in origins {
        match origin {
            Origin::Object(object) if space.includes(known.all[object].space) => _ = objects.insert(object),
            // A typedef has hidden its space, or a cast has changed that.
            Origin::Object(_) => return None,
            Origin::Any | Origin::Nameless => {}
        }
    }
    let reaches_further = may_be_any && space.includes(Space::Global);
    Some(Candidates { space, objects: objects.into_iter().collect(), reaches_further })
}
