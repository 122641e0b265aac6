//! Decides the condition of an `#if`.
//!
//! Each `defined(NAME)` of the compiler's, and each call such as `__has_feature(x)`, is first made into one token that
//! counts as a name. So only those that the outcome depends on become doubts.

use crate::expression;
use crate::preprocess::doubts::{Doubt, Suppositions};
use crate::preprocess::macros::MacroTable;
use crate::preprocess::predefined::{Definedness, LANGUAGE_VERSION, Predefined};
use crate::preprocess::sources::Sources;
use crate::preprocess::standard_names::{is_reserved, resembles_reserved};
use crate::token::{self, Token};

/// The macros whose values depend on the source that they stand in.
const OF_THEIR_PLACE: [&str; 3] = ["__LINE__", "__COUNTER__", "__has_include"];
/// What an unknown number is taken for in the likeliest reading. Most are versions, and compilers are recent.
const LIKELY_NUMBER: i64 = 9999;

/// All that is known of names at one point of a source.
pub(super) struct Names<'a> {
    pub macros: &'a MacroTable,
    pub predefined: &'a Predefined<'a>,
    pub sources: &'a Sources<'a>,
}

impl Names<'_> {
    /// Whether a name's meaning is up to the compiler: the program has neither defined it nor taken it away.
    fn is_the_compilers(&self, name: &str) -> bool {
        is_reserved(name) && !self.macros.is_decided(name) && !self.sources.is_include_guard(name)
    }

    /// Whether a condition as it is written has a name that nothing defines, and that looks like a compiler's.
    pub(super) fn may_mention_the_compiler(&self, condition: &[Token]) -> bool {
        let is_the_programs = |name: &str| self.macros.is_decided(name) || self.sources.is_include_guard(name);
        condition.iter().any(|token| resembles_reserved(&token.text) && !is_the_programs(&token.text))
    }

    /// Whether a folded condition asks about the compiler.
    pub(super) fn mentions_the_compiler(&self, condition: &[Token]) -> bool {
        condition.iter().any(|token| self.is_the_compilers(macro_name(&token.text)))
    }

    /// A condition with one token in place of each `defined NAME` and `defined(NAME)`.
    pub(super) fn fold_defined(&self, condition: &[Token]) -> Vec<Token> {
        let mut folded = Vec::new();
        let mut tokens = condition.iter().peekable();
        while let Some(token) = tokens.next() {
            if !token.is("defined") {
                folded.push(token.clone());
                continue;
            }

            let bracketed = tokens.next_if(|open| open.is("(")).is_some();
            folded.extend(tokens.next().map(|name| self.defined(name)));
            if bracketed {
                tokens.next();
            }
        }
        folded
    }

    /// The token that stands for `defined(name)`.
    pub(super) fn defined(&self, name: &Token) -> Token {
        if name.is_name() && self.is_the_compilers(&name.text) {
            return Token::new(&format!("defined({})", name.text), true);
        }
        // What is no name was a macro, and was expanded together with another macro that holds the `defined`.
        truth(!name.is_name() || self.macros.is_defined(&name.text))
    }

    /// An expanded condition in which the only names left are the compiler's, each in one token with its arguments.
    pub(super) fn fold_names(&self, mut condition: &[Token]) -> Vec<Token> {
        let mut folded = Vec::new();
        while let Some(token) = condition.split_off_first() {
            if !token.is_name() || operand_of_defined(&token.text).is_some() {
                folded.push(token.clone());
            } else if token.is("true") || token.is("false") || !self.is_the_compilers(&token.text) {
                folded.push(truth(token.is("true")));
            } else {
                let arguments = token::spell(take_arguments(&mut condition));
                folded.push(Token::new(&format!("{}{arguments}", token.text), true));
            }
        }
        folded
    }

    /// Whether a folded condition holds in the reading that makes these suppositions.
    pub(super) fn decide(&self, condition: &[Token], suppositions: &mut Suppositions) -> bool {
        if let Some(holds) = self.outcome_in_every_version(condition, suppositions) {
            return holds;
        }

        let likely = expression::evaluate(condition, &mut |name| Some(self.likely_value(name)));
        let depends_on_place = condition.iter().any(|token| OF_THEIR_PLACE.contains(&callee(&token.text)));
        let doubt = Doubt { condition: token::spell(condition), can_be_asked: likely.is_some() && !depends_on_place };
        suppositions.decide(doubt, likely.is_some_and(|value| value != 0))
    }

    /// The outcome, if it is the same whichever version of the language the compiler chose, and needs no other number.
    fn outcome_in_every_version(&self, condition: &[Token], suppositions: &mut Suppositions) -> Option<bool> {
        let mut outcome = None;
        for version in self.predefined.possible_versions() {
            let holds = expression::evaluate(condition, &mut |name| self.value(name, version, suppositions))? != 0;
            if *outcome.get_or_insert(holds) != holds {
                return None;
            }
        }
        outcome
    }

    /// The value of a folded name. None if only the compiler knows.
    fn value(&self, name: &str, version: u32, suppositions: &mut Suppositions) -> Option<i64> {
        let macro_name = macro_name(name);
        let is_defined = match self.predefined.definedness(macro_name) {
            Definedness::Sure(is_defined) => is_defined,
            Definedness::Likely(likely) => {
                suppositions.decide(Doubt { condition: format!("defined({macro_name})"), can_be_asked: true }, likely)
            }
        };
        if operand_of_defined(name).is_some() || !is_defined {
            return Some(is_defined.into());
        }
        if name == LANGUAGE_VERSION { Some(version.into()) } else { self.predefined.value(name) }
    }

    fn likely_value(&self, name: &str) -> i64 {
        if let Some(tested) = operand_of_defined(name) {
            let (Definedness::Sure(is_defined) | Definedness::Likely(is_defined)) = self.predefined.definedness(tested);
            return is_defined.into();
        }
        match name {
            LANGUAGE_VERSION | "__OPENCL_VERSION__" if self.predefined.value(name).is_none() => {
                self.predefined.likely_version().into()
            }
            _ if name.starts_with("__has_include") => 0,
            _ => self.predefined.value(name).unwrap_or(LIKELY_NUMBER),
        }
    }
}

pub(super) fn truth(holds: bool) -> Token {
    Token::new(if holds { "1" } else { "0" }, true)
}

/// The `NAME` of a folded `defined(NAME)`.
fn operand_of_defined(folded: &str) -> Option<&str> {
    folded.strip_prefix("defined(")?.strip_suffix(')')
}

/// A folded name without its arguments.
fn callee(folded: &str) -> &str {
    folded.split('(').next().unwrap_or_default()
}

/// The macro that a folded name tests, calls or is.
fn macro_name(folded: &str) -> &str {
    operand_of_defined(folded).unwrap_or(callee(folded))
}

/// Takes a list in parentheses off the tokens, if they start with one.
pub(super) fn take_arguments<'a>(tokens: &mut &'a [Token]) -> &'a [Token] {
    let mut depth = 0usize;
    for (index, token) in tokens.iter().enumerate() {
        match &*token.text {
            "(" => depth += 1,
            _ if depth == 0 => break,
            ")" if depth == 1 => return tokens.split_off(..=index).unwrap_or_default(),
            ")" => depth -= 1,
            _ => {}
        }
    }
    &[]
}
