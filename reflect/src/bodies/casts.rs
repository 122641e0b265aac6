//! Whether a kernel stores into an argument as another type than it declares, and so may keep data in its padding.
//!
//! The search follows the argument's pointer by name, through assignments, calls and results, whatever the order of
//! the statements.

use super::brackets::{closing, text, text_before};
use super::functions::{Function, functions, program_tokens};
use super::uses::{Element, Expression, Sight, Use};
use crate::reflection::Reflection;
use crate::token::Token;
use crate::type_name::element_name;
use crate::variable::Variable;
use clreplay_compare::Type;
use clreplay_format::Dispatch;
use std::collections::HashSet;
use std::ops::Range;

/// Beginnings of the names of the built-ins that take a pointer and store nothing through it.
const READERS: [&str; 9] =
    ["vload", "prefetch", "printf", "sizeof", "atomic_load", "intel_sub_group_block_read", "if", "while", "__typeof"];

/// Whether the dispatch's kernel may store into the memory of this argument through a pointer of another type. None
/// if there is no source to tell.
pub fn stores_through_casts(dispatch: &Dispatch, reflection: &Reflection, arg: usize) -> Option<bool> {
    let kernel = &dispatch.launch.kernel;
    let declared = reflection.kernel(kernel)?.params.get(arg)?.type_name.as_ref()?;
    let resolve = |name: &str| reflection.resolve(kernel, name);
    let element = Element { ty: resolve(&element_name(declared))?, resolve: &resolve };

    let tokens = program_tokens(dispatch);
    let functions = functions(&tokens);

    let function = functions.iter().position(|function| function.name == kernel)?;
    let start = Holder::Variable { function, name: functions[function].param_name(arg)? };
    Some(Search::new(&functions, &element, start).run())
}

/// Whether any function of the program may store into a program-scope variable through a pointer of another type.
pub fn stores_through_casts_into(dispatch: &Dispatch, reflection: &Reflection, variable: &Variable) -> bool {
    let Some(mut ty) = variable.ty.clone() else { return false };
    let is_array = matches!(ty, Type::Array(..));
    while let Type::Array(element, _) = ty {
        ty = *element;
    }
    let resolve = |name: &str| reflection.resolve(&dispatch.launch.kernel, name);
    let element = Element { ty, resolve: &resolve };

    let tokens = program_tokens(dispatch);
    Search::new(&functions(&tokens), &element, Holder::Global { name: &variable.name, is_array }).run()
}

/// Something that holds a pointer into the argument.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder<'a> {
    Variable {
        function: usize,
        name: &'a str,
    },
    /// The memory itself. Its name is a pointer only if it is an array.
    Global {
        name: &'a str,
        is_array: bool,
    },
    /// The member of this name, in any struct.
    Member(&'a str),
    ResultOf(&'a str),
}

impl Holder<'_> {
    /// The expression that gives its pointer, if one has its name at `at` in the body of a function.
    fn expression_at(&self, function: usize, body: &[Token], at: usize) -> Option<Range<usize>> {
        let is_member = |index| matches!(text_before(body, index), "." | "->");
        match *self {
            Self::Variable { function: own, name } if own == function && body[at].is(name) && !is_member(at) => {
                Some(at..at + 1)
            }
            Self::Global { name, .. } if body[at].is(name) && !is_member(at) => Some(at..at + 1),
            Self::Member(name) if body[at].is(name) && is_member(at) => {
                let mut start = at;
                while is_member(start) && start >= 2 {
                    start -= 2;
                }
                Some(start..at + 1)
            }
            Self::ResultOf(name) if body[at].is(name) && text(body, at + 1) == "(" => {
                Some(at..closing(body, at + 1) + 1)
            }
            _ => None,
        }
    }
}

struct Search<'a> {
    functions: &'a [Function<'a>],
    element: &'a Element<'a>,
    seen: HashSet<(Holder<'a>, Sight)>,
    pending: Vec<(Holder<'a>, Sight)>,
}

impl<'a> Search<'a> {
    fn new(functions: &'a [Function<'a>], element: &'a Element<'a>, start: Holder<'a>) -> Self {
        let start = (start, Sight::Elements);
        Self { functions, element, seen: HashSet::from([start]), pending: vec![start] }
    }

    /// Whether any store is made as another type.
    fn run(mut self) -> bool {
        while let Some((holder, sight)) = self.pending.pop() {
            let is_pointer = !matches!(holder, Holder::Global { is_array: false, .. });
            for (index, Function { body, .. }) in self.functions.iter().enumerate() {
                for span in (0..body.len()).filter_map(|at| holder.expression_at(index, body, at)) {
                    if !is_declared(body, &span)
                        && self.take(index, Expression::new(body, span, sight, self.element, is_pointer).follow())
                    {
                        return true;
                    }
                }
            }
        }
        false
    }

    /// Follows one use in a function. Returns whether it is a store as another type.
    fn take(&mut self, function: usize, found: Use<'a>) -> bool {
        let Function { name, body, .. } = self.functions[function];
        match found {
            Use::Harmless => {}
            Use::StoresAsOther => return true,
            Use::Returned(sight) => self.add(Holder::ResultOf(name), sight),
            Use::Assigned(at, sight) if matches!(text_before(body, at), "." | "->") => {
                self.add(Holder::Member(text(body, at)), sight);
            }
            Use::Assigned(at, sight) => self.add_variable(function, text(body, at), sight),
            Use::Passed { function, position, sight } => return self.pass(function, position, sight),
        }
        false
    }

    fn pass(&mut self, callee: &str, position: usize, sight: Sight) -> bool {
        let mut is_defined = false;
        for (index, function) in self.functions.iter().enumerate().filter(|(_, function)| function.name == callee) {
            is_defined = true;
            if let Some(name) = function.param_name(position) {
                self.add_variable(index, name, sight);
            }
        }
        !is_defined && built_in_stores_as_other(callee, position, sight)
    }

    fn add_variable(&mut self, function: usize, name: &'a str, mut sight: Sight) {
        // Compilers convert between pointers with no more than a warning.
        if sight == Sight::Elements
            && let Some(pointee) = self.functions[function].pointee_of(name)
            && !self.element.is_named(&pointee)
        {
            sight = Sight::Other;
        }
        self.add(Holder::Variable { function, name }, sight);
    }

    fn add(&mut self, holder: Holder<'a>, sight: Sight) {
        if self.seen.insert((holder, sight)) {
            self.pending.push((holder, sight));
        }
    }
}

/// Whether a name stands in its own declaration, where `*name =` is no store.
fn is_declared(body: &[Token], span: &Range<usize>) -> bool {
    if text_before(body, span.start) != "*" {
        return false;
    }
    let star = span.start - 1;
    let follows_type =
        star > 0 && body[star - 1].is_name() && !matches!(text(body, star - 1), "return" | "else" | "do");
    let is_first_mention = body[..span.start].iter().all(|token| token.text != body[span.start].text);
    follows_type || (text_before(body, star) == "," && is_first_mention)
}

fn built_in_stores_as_other(name: &str, position: usize, sight: Sight) -> bool {
    if name.starts_with("vstore") {
        return true;
    }
    let is_copy = name.starts_with("async_work_group") || name.ends_with("memcpy");
    let only_reads = READERS.iter().any(|reader| name.starts_with(reader)) || (is_copy && position > 0);
    !only_reads && (sight == Sight::Other || (is_copy && sight == Sight::Member))
}
