//! Gives each variable that starts with no value, and all local memory, the bytes that the log says.

use super::lvalue::space_of;
use super::scope::Scope;
use super::site::Space;
use crate::clang::ast::{Kind, Node};
use crate::source::rewrite::Snippet;

pub(super) const BARRIER: &str = "barrier(CLK_LOCAL_MEM_FENCE)";
/// What these hold is the implementation's business.
const OPAQUE: [&str; 7] = ["event_t", "clk_event_t", "sampler_t", "queue_t", "reserve_id_t", "ndrange_t", "const"];

pub(super) fn fill_variables(scope: &mut Scope, body: &Node) {
    // A barrier behind an early return is sound only in a kernel that counts on its groups returning as a whole.
    let has_barriers = scope.unit.text.contains("barrier");
    let first_return =
        body.descendants().filter(|node| node.kind == Kind::ReturnStmt).map(|node| node.extent().start).min();

    for variable in body.descendants().filter(|node| lacks_a_value(node)) {
        let Some(object) = scope.program.objects.variable(scope.index, variable) else { continue };
        let is_outermost = || body.children().flat_map(Node::children).any(|declared| declared.id == variable.id);
        let follows_a_return = first_return.is_some_and(|at| at < variable.extent().start);

        if space_of(variable) == Some(Space::Local) && (!is_outermost() || (follows_a_return && !has_barriers)) {
            scope.program.unfilled.push(object);
        } else {
            fill(scope, variable, object);
            scope.program.objects.all[object].is_filled = true;
        }
    }
}

/// The fill comes before the next declarator, which may already write the variable: `float c, s = sincos(x, &c);`.
fn fill(scope: &mut Scope, variable: &Node, object: usize) {
    let name = &variable.name;
    let bytes = format!("CLREPLAY_FILL({object})");
    // What is no number is filled while one more pointer is declared.
    let pointer = format!("clreplay_filled_{object}");
    let declaring = |filling: String| format!(", *{pointer} = ({filling}, (__typeof__({pointer} + 0))0)");

    let code = if space_of(variable) == Some(Space::Local) {
        declaring(format!("clreplay_fill_local((__local char *)&{name}, sizeof {name}, {bytes}), {BARRIER}"))
    } else if let Some(value) = as_number(variable, &bytes) {
        format!("= {value}")
    } else {
        declaring(format!("clreplay_fill_private((__private char *)&{name}, sizeof {name}, {bytes})"))
    };
    let end = scope.unit.end_of_declarator(variable);
    scope.rewrite.replace(end..end + 1, Snippet::new(code + &scope.unit.text[end..end + 1]));
}

fn lacks_a_value(node: &Node) -> bool {
    let is_fresh = matches!(space_of(node), Some(Space::Private | Space::Local)) && node.storage_class.is_empty();
    let is_plain_data = node.ty.plain().contains('*') || !OPAQUE.iter().any(|word| node.ty.has(word));
    node.kind == Kind::VarDecl && node.initializer().is_none() && is_fresh && is_plain_data
}

fn as_number(variable: &Node, fill: &str) -> Option<String> {
    if variable.ty.is_pointer() {
        return Some(format!("(__typeof__({} + 0))(size_t){fill}", variable.name));
    }
    if variable.ty.has("bool") && variable.ty.array_length().is_none() {
        return Some(format!("{fill} != 0"));
    }
    let ty = variable.ty.numeric()?;
    let bits = ["uchar", "ushort", "uint", "ulong"][ty.scalar.size().ilog2() as usize];
    Some(format!("({ty})(as_{}(({bits}){fill}))", ty.lane()))
}
