//! Has one work-item note each value that it assigns, tests, passes on or returns.

use super::log::{self, TraceLog, TracedValue};
use super::stores;
use crate::clang::ast::{Kind, Node};
use crate::editing::{Editor, LOG, evaluated, is_atomic, quoted, rewritten};
use crate::error::Result;
use crate::numeric::Numeric;
use crate::parsed::Parsed;
use crate::source::places::FileLine;
use crate::source::rewrite::Snippet;
use clreplay_compare::Scalar;
use clreplay_format::Program;

/// A place whose values are noted.
#[derive(Debug, Clone)]
pub struct TraceSite {
    pub at: FileLine,
    /// What tells it from others on its line, whatever the macros: a variable's name, or its role.
    pub name: String,
    /// The names in its expression.
    pub reads: Vec<String>,
    /// The start of its expression, as the macros leave it.
    pub code: String,
    /// The value, for people.
    pub what: String,
    pub scalar: Scalar,
    pub lanes: usize,
}

/// A program whose kernels take a [`TraceLog`] after their own arguments.
#[derive(Debug, Clone)]
pub struct Traced {
    pub program: Program,
    pub sites: Vec<TraceSite>,
}

impl Traced {
    /// The values of the followed work-item, in their order.
    pub fn values(&self, log: &TraceLog) -> Vec<TracedValue> {
        log.values(|site| Some(self.sites.get(site)?.lanes))
    }
}

/// `watched` is the parameter of `kernel` in which [`TraceLog::watching`] counts its offset.
pub fn add_trace(parsed: &Parsed, kernel: &str, watched: Option<usize>) -> Result<Traced> {
    let mut sites = Vec::new();
    let program = rewritten(parsed, |editor| {
        if let Some(param) = watched {
            stores::tell_address(editor, kernel, param);
        }
        for (node, parent) in evaluated(editor.unit) {
            Tracer { editor, sites: &mut sites }.visit(node, parent);
            stores::watch(editor, node);
        }
    })?;
    Ok(Traced { program, sites })
}

struct Tracer<'a, 'b> {
    editor: &'a mut Editor<'b>,
    sites: &'a mut Vec<TraceSite>,
}

impl Tracer<'_, '_> {
    fn visit(&mut self, node: &Node, parent: &Node) {
        match (node.kind, &node.inner[..]) {
            (Kind::IfStmt | Kind::WhileStmt, [condition, ..])
            | (Kind::DoStmt, [_, condition])
            | (Kind::ForStmt, [_, _, condition, ..]) => self.note_condition(condition),
            (Kind::SwitchStmt, [value, ..]) => self.note(value, "switch", quoted(self.editor.unit, value)),
            (Kind::ReturnStmt, [value]) => self.note(value, "return", "the returned value".into()),
            (Kind::DeclStmt, _) => self.note_initial_values(node, parent),
            _ => {}
        }
        if let Some((left, _)) = node.assignment() {
            self.note_assignment(node, left);
        }
        if let Some((callee, args)) = node.call() {
            self.note_arguments(callee, args);
        }
    }

    fn note_assignment(&mut self, assignment: &Node, left: &Node) {
        let name = left.root_variable().map_or("", |variable| &variable.name);
        self.note(assignment, name, quoted(self.editor.unit, left));
        if let (Kind::ArraySubscriptExpr, [array, index]) = (left.bare().kind, &left.bare().inner[..])
            && !self.editor.constants.make_up(index)
        {
            self.note(index, &format!("{name}[]"), format!("the index into {}", quoted(self.editor.unit, array)));
        }
    }

    fn note_arguments(&mut self, callee: &Node, args: &[Node]) {
        let name = &callee.name;
        let stores = name.starts_with("vstore") || name.starts_with("write_image") || is_atomic(name);
        if !stores && !self.editor.own_functions.contains(callee) {
            return;
        }
        for (index, arg) in args.iter().enumerate() {
            // Some built-in functions insist on a constant.
            if !stores || !self.editor.constants.make_up(arg) {
                self.note(arg, &format!("{name}({index})"), format!("argument {} of `{name}`", index + 1));
            }
        }
    }

    fn note_initial_values(&mut self, declarations: &Node, parent: &Node) {
        let mut afterwards = String::new();
        for variable in &declarations.inner {
            let Some(value) = variable.initializer() else { continue };
            if variable.ty.has("__constant") || variable.storage_class == "static" {
                continue;
            }

            let name = &variable.name;
            let must_stay = value.bare().kind == Kind::InitListExpr
                || (variable.ty.has("const") && self.editor.constants.make_up(value));
            if !must_stay {
                self.note(value, name, format!("`{name}`"));
            } else if let Some(ty) = variable.ty.numeric()
                && parent.kind == Kind::CompoundStmt
            {
                afterwards += &(self.add_site(value, ty, name, format!("`{name}`")).replace("{}", name) + ";");
            }
        }

        if !afterwards.is_empty() {
            let end = declarations.extent().end;
            self.editor.rewrite.replace(end - 1..end, Snippet::new(format!("; {afterwards}")));
        }
    }

    fn note_condition(&mut self, condition: &Node) {
        // A `for` may have none.
        if condition.ty.plain().is_empty() {
            return;
        }
        let what = format!("the condition {}", quoted(self.editor.unit, condition));
        let pattern = self.add_site(condition, Numeric::scalar(Scalar::I32), "if", what);
        self.wrap(condition, &pattern.replace("{}", "({}) ? 1 : 0"));
    }

    fn note(&mut self, value: &Node, name: &str, what: String) {
        if let Some(ty) = value.ty.numeric() {
            let pattern = self.add_site(value, ty, name, what);
            self.wrap(value, &pattern);
        }
    }

    /// Returns the call that notes a value, which goes in place of its `{}`.
    fn add_site(&mut self, value: &Node, ty: Numeric, name: &str, what: String) -> String {
        let call = format!("{}(({{}}), {}, {LOG})", self.editor.helpers.define(log::noting(ty)), self.sites.len());
        let at = self.editor.unit.places.at(value.extent().start);
        let reads = value.descendants().filter_map(|node| Some(node.referenced_decl.as_ref()?.name.clone())).collect();
        let code = quoted(self.editor.unit, value);
        self.sites.push(TraceSite { at, name: name.into(), reads, code, what, scalar: ty.scalar, lanes: ty.lanes });
        call
    }

    fn wrap(&mut self, value: &Node, pattern: &str) {
        let span = self.editor.unit.span(value);
        self.editor.rewrite.replace(span.clone(), Snippet::fill(pattern, [Snippet::old(span)]));
    }
}
