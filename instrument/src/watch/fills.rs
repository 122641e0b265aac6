//! Gives each variable that starts with no value, and all local memory, the bytes that the log says.

use super::lvalue::space_of;
use super::scope::Scope;
use super::site::Space;
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;

pub(super) const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE);";
/// What these hold is the implementation's business.
const OPAQUE: [&str; 7] = ["event_t", "clk_event_t", "sampler_t", "queue_t", "reserve_id_t", "ndrange_t", "const"];

pub(super) fn fill_variables(scope: &mut Scope, body: &Node) {
    // A barrier behind an early return is sound only in a kernel that counts on its groups returning as a whole.
    let has_barriers = scope.unit.text.contains("barrier");
    let first_return =
        body.descendants().filter(|node| node.kind == Kind::ReturnStmt).map(|node| node.extent().start).min();

    for parent in body.descendants() {
        for statement in parent.children().filter(|child| child.kind == Kind::DeclStmt) {
            let follows_a_return = first_return.is_some_and(|at| at < statement.extent().start);
            let place = Place {
                takes_statements: parent.kind == Kind::CompoundStmt,
                takes_a_barrier: parent.id == body.id && (has_barriers || !follows_a_return),
            };
            fill_declared(scope, statement, place);
        }
    }
}

/// What may follow a declaration.
#[derive(Clone, Copy)]
struct Place {
    takes_statements: bool,
    takes_a_barrier: bool,
}

fn fill_declared(scope: &mut Scope, statement: &Node, place: Place) {
    let mut following = String::new();
    let mut needs_a_barrier = false;
    for variable in statement.children().filter(|node| lacks_a_value(node)) {
        let Some(object) = scope.program.objects.variable(scope.index, variable) else { continue };
        let name = &variable.name;
        let fill = format!("CLREPLAY_FILL({object})");
        // In `float c, s = sincos(x, &c);` the statement's end is too late.
        let is_used_at_once =
            statement.descendants().any(|node| node.named().is_some_and(|used| used.id == variable.id));

        if space_of(variable) == Some(Space::Local) {
            if !place.takes_a_barrier || is_used_at_once {
                continue;
            }
            following += &format!("clreplay_fill_local((__local char *)&{name}, sizeof {name}, {fill});");
            needs_a_barrier = true;
        } else if let Some(value) = as_initializer(scope, variable, &fill) {
            scope.rewrite.replace(variable.name_span(), Snippet::new(format!("{name} = {value}")));
        } else if place.takes_statements && !is_used_at_once {
            following += &format!("clreplay_fill_private((__private char *)&{name}, sizeof {name}, {fill});");
        } else {
            continue;
        }
        scope.program.objects.all[object].is_filled = true;
    }

    if needs_a_barrier {
        following += BARRIER;
    }
    if !following.is_empty() {
        let end = statement.extent().end;
        scope.rewrite.replace(end - 1..end, Snippet::new(format!("; {following}")));
    }
}

fn lacks_a_value(node: &Node) -> bool {
    let is_fresh = matches!(space_of(node), Some(Space::Private | Space::Local)) && node.storage_class.is_empty();
    let is_plain_data = !node.ty.plain().contains('*') && !OPAQUE.iter().any(|word| node.ty.has(word));
    node.kind == Kind::VarDecl && node.initializer().is_none() && is_fresh && is_plain_data
}

/// The fill as a value for a number, unless an attribute stands where that would go.
fn as_initializer(scope: &Scope, variable: &Node, fill: &str) -> Option<String> {
    if !scope.unit.text[variable.name_span().end..].trim_start().starts_with([',', ';']) {
        return None;
    }
    if variable.ty.has("bool") && variable.ty.array_length().is_none() {
        return Some(format!("{fill} != 0"));
    }
    let ty = variable.ty.numeric()?;
    let bits = ["uchar", "ushort", "uint", "ulong"][ty.scalar.size().ilog2() as usize];
    Some(format!("({ty})(as_{}(({bits}){fill}))", ty.lane()))
}
