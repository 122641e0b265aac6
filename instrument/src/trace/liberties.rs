//! The places where two correct compilers may give different results, as far as the text shows.

use crate::clang::ast::{Kind, Node};
use crate::editing::{evaluated, is_atomic, quoted, sources};
use crate::error::Result;
use crate::parsed::Parsed;
use crate::source::places::FileLine;
use crate::source::unit::SourceUnit;
use clreplay_compare::Type;
use serde::{Deserialize, Serialize};

/// A place whose result the language leaves open.
#[derive(Debug, Clone)]
pub struct Liberty {
    pub kind: LibertyKind,
    pub at: FileLine,
    /// What happens there, as a sentence.
    pub what: String,
}

#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum LibertyKind {
    /// An address becomes data.
    Address,
    /// The result of an atomic depends on which work-item comes first.
    Order,
    /// Each device has its own result.
    UpToTheDevice,
    /// It may be undefined, so that even optimization may change the result.
    Doubtful,
    /// A run has shown it to be undefined.
    Undefined,
}

/// Those in the code that the kernels reach, in the order of the text.
pub fn liberties(parsed: &Parsed) -> Result<Vec<Liberty>> {
    let mut found = Vec::new();
    for unit in sources(parsed)? {
        for (node, parent) in evaluated(unit) {
            let liberty = match node.call() {
                Some((callee, _)) if parsed.defined.contains(&callee.name) => None,
                Some((callee, args)) => of_call(&callee.name, args, parent),
                None => of_operation(unit, node),
            };
            found.extend(liberty.map(|(kind, what)| Liberty { kind, at: unit.places.at(node.extent().start), what }));
        }
    }
    Ok(found)
}

/// The code that the kernels reach, as the device's macros leave it. It is the same where those play no part.
pub fn plain_code(parsed: &Parsed) -> Result<String> {
    let lines = sources(parsed)?.into_iter().flat_map(|unit| unit.text.lines());
    Ok(lines.filter(|line| !line.trim_start().starts_with('#')).flat_map(str::split_whitespace).collect())
}

fn of_call(name: &str, args: &[Node], parent: &Node) -> Option<(LibertyKind, String)> {
    if is_atomic(name) {
        let is_used = !parent.ty.plain().is_empty() || parent.kind == Kind::ReturnStmt;
        let replaces = ["xchg", "exchange", "store", "load"].iter().any(|part| name.contains(part));
        let adds_floats = args.iter().any(|arg| arg.ty.float().is_some());
        if name.contains("fence") || name.contains("init") || !(is_used || replaces || adds_floats) {
            return None;
        }
        return Some((LibertyKind::Order, format!("the effect of `{name}` depends on which work-item comes first")));
    }

    let what = if name.contains("sub_group") {
        "depends on the size of a sub-group"
    } else if ["native_", "half_", "fast_"].iter().any(|start| name.starts_with(start)) {
        "has the precision and the range that each vendor chooses"
    } else if name.starts_with("read_image") {
        "is up to the device outside the image, and in how it filters"
    } else {
        return None;
    };
    Some((LibertyKind::UpToTheDevice, format!("`{name}` {what}")))
}

fn of_operation(unit: &SourceUnit, node: &Node) -> Option<(LibertyKind, String)> {
    if node.kind == Kind::GCCAsmStmt {
        return Some((LibertyKind::Doubtful, "what an assembler statement does is not known".into()));
    }
    if node.cast_kind == "PointerToIntegral" {
        return Some((LibertyKind::Address, format!("{} makes a number of an address", quoted(unit, node))));
    }
    if let Some((left, _)) = node.assignment()
        && let Some((_, space)) = left.ty.plain().rsplit_once('*')
        && space.contains("__global")
    {
        return Some((LibertyKind::Address, format!("{} is given an address", quoted(unit, left))));
    }
    if node.kind == Kind::CStyleCastExpr && changes_pointee(node) {
        return Some((LibertyKind::Doubtful, format!("{} takes memory for another type", quoted(unit, node))));
    }
    None
}

/// The name of the type that a pointer leads to.
pub(super) fn pointee(pointer: &Node) -> Option<String> {
    let (before, _) = pointer.ty.plain().rsplit_once('*')?;
    let is_qualifier = |word: &&str| word.starts_with("__") || matches!(*word, "const" | "volatile");
    Some(before.split_whitespace().filter(|word| !is_qualifier(word)).collect::<Vec<_>>().join(" "))
}

/// Whether a cast may break the rules of aliasing. Bytes, another sign and more lanes do not.
fn changes_pointee(cast: &Node) -> bool {
    let (Some(to), Some(from)) = (pointee(cast), cast.inner.first().and_then(pointee)) else { return false };
    let number_of = |name: &str| match Type::builtin(name)? {
        Type::Scalar(scalar) | Type::Vector(scalar, _) => Some((scalar.size(), scalar.is_float())),
        _ => None,
    };
    let is_raw = |name: &str| name == "void" || number_of(name) == Some((1, false));
    let is_alike = to == from || (number_of(&to).is_some() && number_of(&to) == number_of(&from));
    !is_alike && !is_raw(&to) && !is_raw(&from)
}
