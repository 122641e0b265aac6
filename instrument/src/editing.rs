//! What passes over a source share: which code runs, and how a rewritten program is put together.

use crate::clang::ast::{Kind, Node};
use crate::error::{Error, Result};
use crate::parsed::{Parsed, Unit};
use crate::source::build_options::drop_options;
use crate::source::parameter::OwnFunctions;
use crate::source::rewrite::Rewrite;
use crate::source::unit::SourceUnit;
use clreplay_format::{Code, Program, Source};
use std::collections::HashSet;

/// The parameter that every function gains.
pub(crate) const LOG: &str = "clreplay_log";
pub(crate) const LOG_TYPE: &str = "__global ulong *";

pub(crate) const EXTENSIONS: &str = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n\
                          #ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n#endif\n";

/// The functions that a rewritten unit calls.
pub(crate) struct Helpers {
    /// Linked units must not share names.
    unit: usize,
    /// Each has `NAME` in place of its name.
    definitions: Vec<String>,
}

impl Helpers {
    /// The name of the function with this definition, in which `NAME` stands for it.
    pub(crate) fn define(&mut self, definition: String) -> String {
        let index = self.definitions.iter().position(|known| *known == definition).unwrap_or(self.definitions.len());
        if index == self.definitions.len() {
            self.definitions.push(definition);
        }
        self.name(index)
    }

    fn name(&self, index: usize) -> String {
        format!("clreplay_helper_{}_{index}", self.unit)
    }

    fn text(&self) -> String {
        let named = self.definitions.iter().enumerate().map(|(index, text)| text.replace("NAME", &self.name(index)));
        EXTENSIONS.to_owned() + &named.collect::<Vec<_>>().join("\n") + "\n"
    }
}

/// One unit on its way through a pass.
pub(crate) struct Editor<'a> {
    pub unit: &'a SourceUnit,
    pub own_functions: OwnFunctions<'a>,
    pub constants: Constants<'a>,
    pub rewrite: Rewrite,
    pub helpers: Helpers,
}

pub(crate) fn sources(parsed: &Parsed) -> Result<Vec<&SourceUnit>> {
    let mut sources = Vec::new();
    for unit in &parsed.units {
        let Unit::Source(source) = unit else { return Err(Error::Unsupported("SPIR-V")) };
        sources.push(source);
    }
    Ok(sources)
}

/// The program with each unit as `edit` leaves it, and with the log as the last parameter of every function.
pub(crate) fn rewritten(parsed: &Parsed, edit: impl FnMut(&mut Editor)) -> Result<Program> {
    with_parameter(parsed, &format!("{LOG_TYPE} {LOG}"), LOG, edit)
}

/// The same with another last parameter, for which each call gives `argument`.
pub(crate) fn with_parameter(
    parsed: &Parsed,
    declaration: &str,
    argument: &str,
    mut edit: impl FnMut(&mut Editor),
) -> Result<Program> {
    let mut program = parsed.program.clone();
    for (index, (unit, output)) in sources(parsed)?.into_iter().zip(program.units_mut()).enumerate() {
        let mut editor = Editor {
            unit,
            own_functions: OwnFunctions::of(unit, &parsed.defined),
            constants: Constants::of(unit),
            rewrite: Rewrite::default(),
            helpers: Helpers { unit: index, definitions: Vec::new() },
        };
        edit(&mut editor);
        editor.own_functions.add_parameter_as(unit, |_| declaration.into(), argument, &mut editor.rewrite);

        // This pragma must come first in its block, and only bears on rounding.
        let text = editor.rewrite.apply(&unit.text).replace("#pragma OPENCL FP_CONTRACT", "//");
        output.code = Code::Source(Source::new((editor.helpers.text() + &text).into()));
    }
    drop_options(&mut program, &[]);
    Ok(program)
}

/// All that a unit does at run time, each node with its parent, and before its children.
pub(crate) fn evaluated(unit: &SourceUnit) -> Vec<(&Node, &Node)> {
    let mut pending: Vec<_> = unit.functions().filter_map(|function| Some((function.body()?, function))).collect();
    pending.reverse();

    let mut nodes = Vec::new();
    while let Some((node, parent)) = pending.pop() {
        if node.is_static() {
            continue;
        }
        nodes.push((node, parent));
        let children: Vec<_> = node.children().map(|child| (child, node)).collect();
        pending.extend(children.into_iter().rev());
    }
    nodes
}

/// The variables that a compiler may take for constants, by their ids.
pub(crate) struct Constants<'a>(HashSet<&'a str>);

impl<'a> Constants<'a> {
    pub(crate) fn of(unit: &'a SourceUnit) -> Self {
        let mut variables: Vec<_> = unit.declarations.iter().flat_map(Node::descendants).collect();
        variables.retain(|node| node.ty.has("const") || node.ty.has("__constant"));
        variables.sort_by_key(|variable| variable.extent().start);

        let mut constants = Self(HashSet::new());
        for variable in variables {
            if variable.initializer().is_some_and(|value| constants.make_up(value)) {
                constants.0.insert(&variable.id);
            }
        }
        constants
    }

    pub(crate) fn contains(&self, variable: &Node) -> bool {
        self.0.contains(variable.id.as_str())
    }

    /// Whether an expression has nothing else in it. A compiler may need such a value, as for the size of an array.
    pub(crate) fn make_up(&self, expression: &Node) -> bool {
        let mut names = expression.descendants().filter_map(|node| node.referenced_decl.as_deref());
        names.all(|name| name.kind == Kind::EnumConstantDecl || self.contains(name))
    }
}

pub(crate) fn is_atomic(function: &str) -> bool {
    function.starts_with("atomic_") || function.starts_with("atom_")
}

/// An expression's text, with single blanks.
pub(crate) fn on_one_line(unit: &SourceUnit, node: &Node) -> String {
    let lines = unit.text[unit.span(node)].lines().filter(|line| !line.trim_start().starts_with('#'));
    lines.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

/// An expression as a message quotes it.
pub(crate) fn quoted(unit: &SourceUnit, node: &Node) -> String {
    const LONGEST: usize = 60;
    let text = on_one_line(unit, node);
    if text.chars().count() > LONGEST {
        return format!("`{}...`", text.chars().take(LONGEST).collect::<String>());
    }
    format!("`{text}`")
}
