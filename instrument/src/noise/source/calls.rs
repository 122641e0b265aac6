//! Calls of built-in functions.

use super::images;
use super::site::{Site, assign, in_turn, with_seed};
use crate::clang::ast::Node;
use crate::noise::step::Step;
use crate::numeric::Numeric;
use crate::source::rewrite::Snippet;

/// The noisy form of a call, unless its result is the same everywhere.
pub(super) fn noisy(site: &mut Site, call: &Node, name: &str, args: &[Node]) -> Option<Snippet> {
    if name.starts_with("read_image") || name.starts_with("write_image") {
        return images::noisy(site, call, name, args);
    }
    site.library.traits.has_atomics |= name.starts_with("atom");

    let ty = call.ty.float()?;
    let first_type = args.first()?.ty.float();
    let on_each_lane = |site: &mut Site, step| {
        let operands = args.iter().map(|arg| site.operand(arg, ty)).collect();
        Some(site.step(&step, ty, operands))
    };
    let whole_args = |site: &Site, ty| args.iter().map(|arg| site.operand(arg, ty)).collect();

    match (name, args) {
        ("mad", _) => on_each_lane(site, Step::Mad),
        ("fma", _) => on_each_lane(site, Step::Fma),
        ("mix", _) => on_each_lane(site, Step::Mix),
        ("dot", _) => Some(with_seed(&site.library.dot(first_type?), whole_args(site, first_type?))),
        ("cross", _) => Some(with_seed(&site.library.cross(ty), whole_args(site, ty))),
        ("sincos", [angle, cosine]) => sincos(site, ty, angle, cosine),
        ("fmin" | "fmax" | "min" | "max" | "clamp", _) => {
            site.library.traits.calculates = true;
            None
        }
        _ if is_atomic_sum(name) => atomic_sum(site, ty, name, args),
        _ if is_group_sum(name) => Some(group_sum(site, ty, name, args)),
        _ => bounded(site, ty, name, args),
    }
}

fn bounded(site: &mut Site, ty: Numeric, name: &str, args: &[Node]) -> Option<Snippet> {
    let step = site.library.result_of(name, ty.scalar)?;
    let mut flushed = Vec::new();
    for arg in args {
        flushed.push(match arg.ty.float() {
            Some(its_type) => {
                let operand = site.operand(arg, its_type);
                site.step(&Step::Flush, its_type, vec![operand])
            }
            None => site.code(arg),
        });
    }
    Some(site.step(&step, ty, vec![Snippet::call(name, flushed)]))
}

fn sincos(site: &mut Site, ty: Numeric, angle: &Node, cosine: &Node) -> Option<Snippet> {
    let after_sine = site.library.result_of("sin", ty.scalar)?;
    let after_cosine = site.library.result_of("cos", ty.scalar)?;
    let plain_sine = site.temporary(ty);
    let plain_cosine = site.temporary(ty);

    let call = Snippet::fill("sincos({}, &{})", [site.operand(angle, ty), plain_cosine.clone()]);
    let target = Snippet::fill("*({})", [site.code(cosine)]);
    Some(in_turn(vec![
        assign(&plain_sine, call),
        assign(&target, site.step(&after_cosine, ty, vec![plain_cosine])),
        site.step(&after_sine, ty, vec![plain_sine]),
    ]))
}

fn is_atomic_sum(name: &str) -> bool {
    name.starts_with("atom") && (name.contains("_add") || name.contains("_sub"))
}

/// The hardware rounds such a sum, so the noise goes in with a second atomic.
fn atomic_sum(site: &mut Site, ty: Numeric, name: &str, args: &[Node]) -> Option<Snippet> {
    let [pointer, term, ordering @ ..] = args else { return None };
    if pointer.may_have_effects() && !only_asks_for_ids(pointer) {
        return None;
    }
    let atomic = |site: &Site, term| {
        let mut args = vec![site.code(pointer), term];
        args.extend(ordering.iter().map(|arg| site.code(arg)));
        Snippet::call(name, args)
    };

    let kept_term = site.temporary(ty);
    let old = site.temporary(ty);
    let sign = if name.contains("_sub") { "-{}" } else { "{}" };
    let error = site.step(&Step::AddError, ty, vec![old.clone(), Snippet::fill(sign, [kept_term.clone()])]);
    Some(in_turn(vec![
        assign(&kept_term, site.operand(term, ty)),
        assign(&old, atomic(site, kept_term.clone())),
        atomic(site, Snippet::fill(sign, [error])),
        old,
    ]))
}

fn only_asks_for_ids(node: &Node) -> bool {
    node.descendants().all(|node| match node.call() {
        Some((callee, _)) => callee.name.starts_with("get_"),
        None => !node.changes_its_operand(),
    })
}

fn is_group_sum(name: &str) -> bool {
    let is_collective = name.starts_with("work_group_") || name.starts_with("sub_group_");
    is_collective && (name.ends_with("_add") || name.ends_with("_mul"))
}

fn group_sum(site: &mut Site, ty: Numeric, name: &str, args: &[Node]) -> Snippet {
    let step = if name.starts_with("work_group_") { Step::OverGroup } else { Step::OverSubGroup };
    let term = site.operand(&args[0], ty);

    let mut all = vec![site.step(&step, ty, vec![term])];
    all.extend(args[1..].iter().map(|arg| site.code(arg)));
    site.step(&step, ty, vec![Snippet::call(name, all)])
}
