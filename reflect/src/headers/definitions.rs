//! Every definition of every macro, and the headers that an `#include` may name through them.

use crate::headers::name::HeaderName;
use crate::preprocess::{Expander, Macro};
use crate::token::Token;
use std::collections::HashMap;
use std::rc::Rc;

/// The different definitions that are kept of one macro.
const MOST_DEFINITIONS: usize = 256;
/// The combinations of definitions that are tried for one directive.
const MOST_COMBINATIONS: usize = 512;
/// The fuel for expanding all the directives of one source.
const MOST_TOKENS: usize = 2_000_000;

/// The definitions that have been seen so far, whatever conditions they are under.
pub(crate) struct Definitions {
    by_name: HashMap<Rc<str>, Vec<Rc<Macro>>>,
    fuel: usize,
}

impl Definitions {
    pub(crate) fn new() -> Self {
        Self { by_name: HashMap::new(), fuel: MOST_TOKENS }
    }

    pub(crate) fn add(&mut self, definition: Macro) {
        let definition = Rc::new(definition);
        let known = self.by_name.entry(definition.name.clone()).or_default();
        if known.len() < MOST_DEFINITIONS && !known.contains(&definition) {
            known.push(definition);
        }
    }

    /// Every name that a directive can stand for, over all choices among the definitions of its macros.
    pub(crate) fn include_names(&mut self, tokens: &[Token]) -> Vec<HeaderName> {
        if let Some(name) = HeaderName::spelt_by(tokens) {
            return vec![name];
        }

        let mut names = Vec::new();
        let mut combination = Combination::default();
        for _ in 0..MOST_COMBINATIONS {
            let mut lookup = |name: &str| combination.choose(name, self.by_name.get(name)?);
            let expanded = Expander::new(&mut lookup, &mut self.fuel).expand(tokens);
            if let Some(name) = HeaderName::spelt_by(&expanded) {
                names.push(name);
            }
            if !combination.advance() {
                break;
            }
        }

        names.sort();
        names.dedup();
        names
    }
}

/// A choice for each macro that an expansion has met, in the order of meeting.
#[derive(Default)]
struct Combination(Vec<Choice>);

/// Which of its definitions a macro takes.
struct Choice {
    name: String,
    /// The index of the definition. The one past the last means "undefined".
    index: usize,
    definitions: usize,
}

impl Combination {
    /// The definition that is chosen for a macro, which is the first when the macro is met anew.
    fn choose(&mut self, name: &str, definitions: &[Rc<Macro>]) -> Option<Rc<Macro>> {
        if let Some(choice) = self.0.iter().find(|choice| choice.name == name) {
            return definitions.get(choice.index).cloned();
        }
        self.0.push(Choice { name: name.to_owned(), index: 0, definitions: definitions.len() });
        definitions.first().cloned()
    }

    /// Moves on to the next combination, like an odometer. Returns false when all have been tried.
    fn advance(&mut self) -> bool {
        while let Some(last) = self.0.last_mut() {
            if last.index < last.definitions {
                last.index += 1;
                return true;
            }
            self.0.pop();
        }
        false
    }
}
