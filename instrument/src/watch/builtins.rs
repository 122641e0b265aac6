//! Checks the accesses that built-in functions make.

use super::bounds::{check_of_pointer, whole_pointee};
use super::scope::{STATE, Scope};
use super::site::{Subject, Verb};
use crate::clang::ast::Node;
use crate::source::rewrite::Snippet;

/// These give a second result through their last argument.
const WITH_TWO_RESULTS: [&str; 6] = ["sincos", "fract", "frexp", "modf", "remquo", "lgamma_r"];
/// These take pointers, and do nothing with them that has bounds.
const HARMLESS: [&str; 7] =
    ["printf", "prefetch", "wait_group_events", "to_global", "to_local", "to_private", "get_fence"];

/// For each kind of image, the functions that give its size along each axis.
const IMAGE_AXES: [(&str, &[&str]); 6] = [
    ("image1d_t", &["width"]),
    ("image1d_buffer_t", &["width"]),
    ("image1d_array_t", &["width", "array_size"]),
    ("image2d_t", &["width", "height"]),
    ("image2d_array_t", &["width", "height", "array_size"]),
    ("image3d_t", &["width", "height", "depth"]),
];

pub(super) fn visit(scope: &mut Scope, call: &Node) {
    let Some((name, args)) = scope.builtin(call) else { return };
    match args {
        [offset, pointer] if name.starts_with("vload") => vector(scope, name, offset, pointer, Verb::Read),
        [_, offset, pointer] if name.starts_with("vstore") => vector(scope, name, offset, pointer, Verb::Write),
        [target, source, count, rest @ ..] if name.starts_with("async_work_group_") && rest.len() <= 2 => {
            let stride = rest.first().filter(|_| rest.len() == 2);
            copy(scope, [target, source], count, stride);
        }
        [image, coordinate] if name.starts_with("read_image") => pixel(scope, image, coordinate, Verb::Read),
        [image, coordinate, _] if name.starts_with("write_image") => pixel(scope, image, coordinate, Verb::Write),
        [pointer, ..] if name.starts_with("atom") && pointer.ty.is_pointer() => {
            let only_writes = name.starts_with("atomic_store") || name == "atomic_init";
            whole_pointee(scope, pointer, if only_writes { Verb::Write } else { Verb::Update });
        }
        [.., pointer] if WITH_TWO_RESULTS.contains(&name) => whole_pointee(scope, pointer, Verb::Write),
        _ if args.iter().any(|arg| arg.ty.is_pointer()) && !HARMLESS.contains(&name) => scope.leave_unchecked(call),
        _ => {}
    }
}

/// The offset goes into the pointer, which can then be moved.
fn vector(scope: &mut Scope, name: &str, offset: &Node, pointer: &Node, verb: Verb) {
    let Some(check) = check_of_pointer(scope, pointer, verb) else { return };
    let digits: String = name.chars().filter(char::is_ascii_digit).collect();
    let lanes: usize = digits.parse().unwrap_or(1);
    let is_aligned = name.starts_with("vloada") || name.starts_with("vstorea");
    let stride = if is_aligned { lanes.next_power_of_two() } else { lanes };

    let first =
        Snippet::fill(&format!("({{}}) + (size_t)({{}}) * {stride}"), [scope.code(pointer), scope.code(offset)]);
    let size = if name.contains("_half") {
        Snippet::new(2 * lanes)
    } else {
        Snippet::fill(&format!("{lanes} * sizeof *({{}})"), [scope.code(pointer)])
    };
    let both = scope.unit.span(offset).start..scope.unit.span(pointer).end;
    scope.rewrite.replace(both, Snippet::fill("0, {}", [check.pointer(first, size)]));
}

/// A copy that does not fit is left out.
fn copy(scope: &mut Scope, pointers: [&Node; 2], count: &Node, stride: Option<&Node>) {
    if !pointers.into_iter().chain([count]).chain(stride).all(|arg| scope.is_repeatable(arg)) {
        return scope.leave_unchecked(count);
    }

    let mut conditions = vec![scope.code(count)];
    for (pointer, verb) in pointers.into_iter().zip([Verb::Write, Verb::Read]) {
        let Some(check) = check_of_pointer(scope, pointer, verb) else { return };
        let stride = stride.filter(|_| pointer.ty.has("__global")).map_or(Snippet::new(1), |stride| scope.code(stride));
        let size = Snippet::fill(
            "(((size_t)({}) - 1) * ({}) + 1) * sizeof *({})",
            [scope.code(count), stride, scope.code(pointer)],
        );
        conditions.push(Snippet::fill("{} == ({})", [check.pointer(scope.code(pointer), size), scope.code(pointer)]));
    }

    // The pointers stand before the count, so they are within this replacement too.
    let pieces = pointers.map(|pointer| scope.code(pointer)).into_iter().chain(conditions).chain([scope.code(count)]);
    let all = scope.unit.span(pointers[0]).start..scope.unit.span(count).end;
    scope.rewrite.replace(all, Snippet::fill("{}, {}, ({}) && {} && {} ? ({}) : 0", pieces));
}

fn pixel(scope: &mut Scope, image: &Node, coordinate: &Node, verb: Verb) {
    let Some((_, axes)) = IMAGE_AXES.iter().find(|(kind, _)| image.ty.has(kind)) else { return };
    let name = scope.quote(image);
    let sizes: Vec<_> = axes.iter().map(|axis| format!("get_image_{axis}({name})")).collect();
    let site = scope.site(coordinate, Subject::Pixel { verb, image: name });
    scope.wrap(coordinate, &format!("clreplay_pixel{}(({{}}), {}, {site}, {STATE})", axes.len(), sizes.join(", ")));
}
