//! Has every work-item report the operations that it gives operands for which the language defines no result.

use super::liberties::{Liberty, LibertyKind, pointee};
use crate::clang::ast::{Kind, Node};
use crate::editing::{Editor, LOG, LOG_TYPE, evaluated, quoted, rewritten};
use crate::error::Result;
use crate::numeric::Numeric;
use crate::parsed::Parsed;
use crate::source::rewrite::Snippet;
use clreplay_compare::{Scalar, Type};
use clreplay_format::Program;

/// A program whose kernels take [`Self::log`] after their own arguments.
pub struct DomainChecks {
    pub program: Program,
    sites: Vec<Liberty>,
}

impl DomainChecks {
    /// Whether the program has no operation that could be undefined.
    pub fn is_empty(&self) -> bool {
        self.sites.is_empty()
    }

    /// A word for each site, and one more, since no buffer is empty.
    pub fn log(&self) -> Vec<u8> {
        vec![0; 8 * (self.sites.len() + 1)]
    }

    /// The operations that a run has found to be undefined.
    pub fn found(self, log: &[u8]) -> Vec<Liberty> {
        self.sites.into_iter().zip(log.chunks(8)).filter(|(_, word)| word[0] != 0).map(|(site, _)| site).collect()
    }
}

pub fn add_domain_checks(parsed: &Parsed) -> Result<DomainChecks> {
    let mut sites = Vec::new();
    let program = rewritten(parsed, |editor| {
        for (node, _) in evaluated(editor.unit) {
            if let Some(check) = check_of(node, editor).filter(|_| !editor.constants.make_up(node)) {
                let what = format!("{} {}", quoted(editor.unit, node), check.fault);
                check.insert(editor, sites.len());
                sites.push(Liberty {
                    kind: LibertyKind::Undefined,
                    at: editor.unit.places.at(node.extent().start),
                    what,
                });
            }
        }
    })?;
    Ok(DomainChecks { program, sites })
}

/// A call in place of an expression. The operands are `a`, `b` and `c` in it.
struct Check<'a> {
    replaced: &'a Node,
    /// What goes around the call, which takes the place of its last `{}`. An earlier one is the first operand.
    around: &'static str,
    ty: Numeric,
    operands: Vec<&'a Node>,
    is_undefined: String,
    result: String,
    fault: &'static str,
}

impl<'a> Check<'a> {
    /// One that only looks at an operand.
    fn of_operand(operand: &'a Node, ty: Numeric, is_undefined: String, fault: &'static str) -> Self {
        Self { replaced: operand, around: "{}", ty, operands: vec![operand], is_undefined, result: "a".into(), fault }
    }

    fn insert(self, editor: &mut Editor, site: usize) {
        let Self { ty, is_undefined, result, .. } = &self;
        let params: String =
            ["a", "b", "c"][..self.operands.len()].iter().map(|name| format!("{ty} {name}, ")).collect();
        let any = if ty.lanes > 1 { "any" } else { "" };
        let helper = editor.helpers.define(format!(
            "{ty} NAME({params}uint site, {LOG_TYPE} found) {{ if ({any}({is_undefined})) found[site] = 1; return {result}; }}"
        ));

        let old = |node: &Node| Snippet::old(editor.unit.span(node));
        let mut args: Vec<_> =
            self.operands.iter().map(|node| Snippet::fill(&format!("({ty})({{}})"), [old(node)])).collect();
        args.extend([Snippet::new(site), Snippet::new(LOG)]);
        let mut parts = vec![old(self.operands[0]); self.around.matches("{}").count() - 1];
        parts.push(Snippet::call(&helper, args));
        editor.rewrite.replace(editor.unit.span(self.replaced), Snippet::fill(self.around, parts));
    }
}

fn check_of<'a>(node: &'a Node, editor: &Editor) -> Option<Check<'a>> {
    if let Some((callee, args)) = node.call() {
        return if editor.own_functions.contains(callee) { None } else { of_call(node, &callee.name, args) };
    }
    match &node.inner[..] {
        [operand] if node.cast_kind == "FloatingToIntegral" => of_conversion(operand, node.ty.numeric()?.scalar),
        [pointer] if node.kind == Kind::CStyleCastExpr => of_pointer_cast(node, pointer),
        [left, right] if node.kind == Kind::BinaryOperator => of_arithmetic(node, node.ty.numeric()?, left, right),
        [left, right] if node.kind == Kind::CompoundAssignOperator => {
            let check = of_arithmetic(node, node.compute_result_type.numeric()?, left, right)?;
            if check.operands.len() == 1 {
                return Some(check);
            }
            // The left side is evaluated twice.
            if left.descendants().any(Node::changes_its_operand) {
                None
            } else {
                Some(Check { around: "({} = {})", ..check })
            }
        }
        _ => None,
    }
}

fn of_arithmetic<'a>(node: &'a Node, ty: Numeric, left: &'a Node, right: &'a Node) -> Option<Check<'a>> {
    // A difference of pointers is a number too.
    if ty.scalar.is_float() || left.ty.plain().contains('*') {
        return None;
    }
    let operator = node.opcode.trim_end_matches('=');
    if matches!(operator, "/" | "%") && right.bare().kind != Kind::IntegerLiteral {
        return Some(Check::of_operand(right, ty, "a == 0".into(), "divides by zero"));
    }
    if !matches!(ty.scalar, Scalar::I32 | Scalar::I64) {
        return None;
    }

    let result = format!("as_{ty}(as_u{ty}(a) {operator} as_u{ty}(b))");
    let is_undefined = match operator {
        "+" => format!("((a ^ {result}) & (b ^ {result})) < 0"),
        "-" => format!("((a ^ b) & (a ^ {result})) < 0"),
        "*" => format!("mul_hi(a, b) != {result} >> {}", 8 * ty.scalar.size() - 1),
        _ => return None,
    };
    let fault = "overflows a signed integer";
    Some(Check { replaced: node, around: "{}", ty, operands: vec![left, right], is_undefined, result, fault })
}

fn of_conversion(operand: &Node, to: Scalar) -> Option<Check<'_>> {
    let ty = operand.ty.float().filter(|ty| ty.scalar != Scalar::F16 && !to.is_float())?;
    let bits = 8 * to.size();
    let (least, end) = if to.is_unsigned() {
        ("0.0f".into(), format!("0x1p{bits}f"))
    } else {
        (format!("-0x1p{}f", bits - 1), format!("0x1p{}f", bits - 1))
    };
    let is_undefined = format!("!(trunc(a) >= ({ty})({least}) && a < ({ty})({end}))");
    Some(Check::of_operand(operand, ty, is_undefined, "converts a number that the integer cannot hold"))
}

fn of_pointer_cast<'a>(cast: &Node, pointer: &'a Node) -> Option<Check<'a>> {
    let alignment = Type::builtin(&pointee(cast)?)?.align();
    if alignment == 1 || pointee(pointer)? == pointee(cast)? {
        return None;
    }
    let is_undefined = format!("a % {alignment} != 0");
    Some(Check::of_operand(pointer, Numeric::scalar(Scalar::U64), is_undefined, "is not aligned for its type"))
}

fn of_call<'a>(call: &'a Node, name: &str, args: &'a [Node]) -> Option<Check<'a>> {
    let ty = call.ty.numeric()?;
    if let [operand] = args
        && name.starts_with("convert_")
        && !name.contains("_sat")
    {
        return of_conversion(operand, ty.scalar);
    }

    let is_undefined = match (name, args.len()) {
        ("clamp", 3) => "b > c",
        ("smoothstep", 3) => "a >= b",
        ("min" | "max", 2) if ty.scalar.is_float() => "isnan(a) || isnan(b)",
        ("mul24", 2) | ("mad24", 3) => "a << 8 >> 8 != a || b << 8 >> 8 != b",
        _ => return None,
    };
    Some(Check {
        replaced: call,
        around: "{}",
        ty,
        operands: args.iter().collect(),
        is_undefined: is_undefined.into(),
        result: format!("{name}({})", ["a", "b", "c"][..args.len()].join(", ")),
        fault: "has arguments for which it is not defined",
    })
}
