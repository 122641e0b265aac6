//! Macro definitions.

use crate::scanner;
use crate::token::Token;
use std::collections::HashMap;
use std::rc::Rc;

/// One definition of a macro.
#[derive(Debug, PartialEq)]
pub(crate) struct Macro {
    pub name: Rc<str>,
    /// The parameters. None for a macro without parentheses.
    pub params: Option<MacroParams>,
    pub body: Vec<Token>,
}

/// What stands between the parentheses of a definition.
#[derive(Debug, PartialEq)]
pub(crate) struct MacroParams {
    pub names: Vec<Rc<str>>,
    /// Whether the last name takes all further arguments.
    pub variadic: bool,
}

impl Macro {
    /// Parses what follows `#define`.
    pub(crate) fn parse(tokens: &[Token]) -> Option<Self> {
        let (name, rest) = tokens.split_first()?;
        if !name.is_name() {
            return None;
        }

        let name = name.text.clone();
        let has_params = rest.first().is_some_and(|open| open.is("(") && !open.spaced);
        if !has_params {
            return Some(Self { name, params: None, body: rest.to_vec() });
        }

        let close = rest.iter().position(|token| token.is(")"))?;
        let params = MacroParams::parse(&rest[1..close]);
        Some(Self { name, params: Some(params), body: rest[close + 1..].to_vec() })
    }

    /// Parses the value of a `-D` option: `NAME`, `NAME=body` or `NAME(x)=body`.
    pub(crate) fn from_option(definition: &str) -> Option<Self> {
        let (head, body) = definition.split_once('=').unwrap_or((definition, "1"));
        Self::parse(&scanner::tokens(&format!("{head} {body}")))
    }
}

impl MacroParams {
    fn parse(tokens: &[Token]) -> Self {
        let mut names: Vec<_> = tokens.iter().filter(|token| token.is_name()).map(|name| name.text.clone()).collect();
        let variadic = tokens.last().is_some_and(|last| last.is("..."));
        let names_the_rest = matches!(tokens, [.., name, _] if name.is_name());
        if variadic && !names_the_rest {
            names.push("__VA_ARGS__".into());
        }
        Self { names, variadic }
    }
}

/// The macros that are defined at one point of a source.
#[derive(Default)]
pub(crate) struct MacroTable {
    /// The definition of each name. None for one that was undefined, which takes it from the compiler too.
    current: HashMap<Rc<str>, Option<Rc<Macro>>>,
    /// The entries that `#pragma push_macro` has saved, the latest last.
    saved: HashMap<String, Vec<Entry>>,
}

/// What the table has for a name, if anything.
type Entry = Option<Option<Rc<Macro>>>;

impl MacroTable {
    pub(crate) fn define(&mut self, definition: Macro) {
        self.current.insert(definition.name.clone(), Some(Rc::new(definition)));
    }

    /// Defines a macro as a `-D` option with this value does.
    pub(crate) fn define_option(&mut self, value: &str) {
        if let Some(definition) = Macro::from_option(value) {
            self.define(definition);
        }
    }

    pub(crate) fn undefine(&mut self, name: &str) {
        self.current.insert(name.into(), None);
    }

    pub(crate) fn push(&mut self, name: &str) {
        let entry = self.current.get(name).cloned();
        self.saved.entry(name.into()).or_default().push(entry);
    }

    pub(crate) fn pop(&mut self, name: &str) {
        let Some(entry) = self.saved.get_mut(name).and_then(Vec::pop) else {
            return;
        };
        match entry {
            Some(definition) => self.current.insert(name.into(), definition),
            None => self.current.remove(name),
        };
    }

    pub(crate) fn is_defined(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// Whether a name has been either defined or undefined.
    pub(crate) fn is_decided(&self, name: &str) -> bool {
        self.current.contains_key(name)
    }

    pub(crate) fn get(&self, name: &str) -> Option<Rc<Macro>> {
        self.current.get(name)?.clone()
    }
}
