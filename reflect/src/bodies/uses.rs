//! What one expression does with a pointer into an argument.

use super::brackets::{closing, opening, scan_left, scan_right, text, text_before};
use super::functions::pointee;
use crate::token::Token;
use clreplay_compare::Type;
use std::ops::Range;

/// What a pointer takes the argument's memory for.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Sight {
    /// The elements that the argument declares.
    Elements,
    /// Those of an array inside one.
    InnerArray,
    /// One member. Any step from there leaves it.
    Member,
    /// Something else.
    Other,
}

/// The end of an expression around a pointer.
#[derive(Debug, PartialEq)]
pub(super) enum Use<'a> {
    /// It reads, or stores as the declared type.
    Harmless,
    StoresAsOther,
    /// The pointer goes into the variable or the member at this index.
    Assigned(usize, Sight),
    Passed {
        function: &'a str,
        position: usize,
        sight: Sight,
    },
    Returned(Sight),
}

/// The type of an argument's elements.
pub(super) struct Element<'a> {
    pub ty: Type,
    pub resolve: &'a dyn Fn(&str) -> Option<Type>,
}

impl Element<'_> {
    pub(super) fn is_named(&self, name: &str) -> bool {
        (self.resolve)(name).is_some_and(|ty| ty.same_layout(&self.ty))
    }
}

fn has_array_named(ty: &Type, name: &str) -> bool {
    match ty {
        Type::Array(element, _) => has_array_named(element, name),
        Type::Struct(record) => record.fields.iter().any(|field| {
            (field.name == name && matches!(field.ty, Type::Array(..))) || has_array_named(&field.ty, name)
        }),
        _ => false,
    }
}

/// An expression that grows outwards from a pointer.
pub(super) struct Expression<'a> {
    tokens: &'a [Token],
    element: &'a Element<'a>,
    span: Range<usize>,
    /// For a place in memory, it is that of a pointer to the place.
    sight: Sight,
    is_pointer: bool,
}

impl<'a> Expression<'a> {
    pub(super) fn new(
        tokens: &'a [Token],
        span: Range<usize>,
        sight: Sight,
        element: &'a Element,
        is_pointer: bool,
    ) -> Self {
        Self { tokens, element, span, sight, is_pointer }
    }

    fn before(&self) -> &'a str {
        text_before(self.tokens, self.span.start)
    }

    fn after(&self) -> &'a str {
        text(self.tokens, self.span.end)
    }

    pub(super) fn follow(mut self) -> Use<'a> {
        while self.take_postfix() || self.take_prefix() || self.take_parentheses() || self.take_arithmetic() {}
        if self.is_pointer {
            return self.destination();
        }

        let is_changed = is_assignment(self.after()) || is_step(self.after()) || is_step(self.before());
        if is_changed && self.sight == Sight::Other { Use::StoresAsOther } else { Use::Harmless }
    }

    fn step_away(&mut self) {
        if self.sight == Sight::Member {
            self.sight = Sight::Other;
        }
    }

    fn take_postfix(&mut self) -> bool {
        match self.after() {
            "[" => {
                let is_first =
                    text(self.tokens, self.span.end + 1) == "0" && text(self.tokens, self.span.end + 2) == "]";
                if self.is_pointer && !is_first {
                    self.step_away();
                }
                self.is_pointer = false;
                self.span.end = closing(self.tokens, self.span.end) + 1;
            }
            "." | "->" => {
                let member = text(self.tokens, self.span.end + 1);
                self.is_pointer = has_array_named(&self.element.ty, member);
                if self.sight != Sight::Other {
                    self.sight = if self.is_pointer { Sight::InnerArray } else { Sight::Member };
                }
                self.span.end += 2;
            }
            step if self.is_pointer && is_step(step) => {
                self.step_away();
                self.span.end += 1;
            }
            _ => return false,
        }
        true
    }

    fn take_prefix(&mut self) -> bool {
        let Some(operator) = self.span.start.checked_sub(1) else { return false };
        match self.before() {
            "*" if self.is_pointer => self.is_pointer = false,
            "&" if !self.ends_operand(operator) => self.is_pointer = true,
            step if self.is_pointer && is_step(step) => self.step_away(),
            ")" if self.is_pointer && self.is_cast(operator) => {
                self.take_cast(operator);
                return true;
            }
            _ => return false,
        }
        self.span.start = operator;
        true
    }

    /// Whether the token in front of `index` ends an operand, which makes an operator there a binary one.
    fn ends_operand(&self, index: usize) -> bool {
        match text_before(self.tokens, index) {
            ")" => !self.is_cast(index - 1) || text_before(self.tokens, index - 1) != "*",
            "]" => true,
            word => is_word(word) && !is_keyword(word),
        }
    }

    /// Whether a closing parenthesis in front of an operand is not that of an `if` or a loop.
    fn is_cast(&self, close: usize) -> bool {
        !matches!(text_before(self.tokens, opening(self.tokens, close)), "if" | "for" | "while" | "switch")
    }

    fn take_cast(&mut self, close: usize) {
        let open = opening(self.tokens, close);
        let is_own_type = pointee(&self.tokens[open..close]).is_some_and(|name| self.element.is_named(&name));
        // After steps in bytes, as by a row's pitch, only its alignment keeps an element in its place.
        let stays_in_place = self.sight == Sight::Elements || self.element.ty.size() == self.element.ty.align();

        self.sight = if is_own_type && stays_in_place { Sight::Elements } else { Sight::Other };
        self.span.start = open;
    }

    fn take_parentheses(&mut self) -> bool {
        if self.before() != "(" || self.after() != ")" {
            return false;
        }
        let open = self.span.start - 1;
        self.span.start = match text_before(self.tokens, open) {
            "to_global" => open - 1,
            word if is_word(word) && !is_keyword(word) => return false,
            _ => open,
        };
        self.span.end += 1;
        true
    }

    /// Takes the sum or the choice that a pointer is a part of.
    fn take_arithmetic(&mut self) -> bool {
        let is_sum = [self.before(), self.after()].iter().any(|operator| matches!(*operator, "+" | "-"));
        let is_choice = matches!(self.before(), "?" | ":") && self.after() != "=";
        if !self.is_pointer || !(is_sum || is_choice) {
            return false;
        }
        if is_sum {
            self.step_away();
        }

        let ends = |text: &str| matches!(text, "," | ";" | "return") || is_assignment(text);
        self.span = scan_left(self.tokens, self.span.start, ends)..scan_right(self.tokens, self.span.end, ends);
        true
    }

    /// Where the pointer goes.
    fn destination(&self) -> Use<'a> {
        let sight = self.sight;
        if matches!(self.after(), "+=" | "-=") && sight == Sight::Member {
            return Use::Assigned(self.span.end - 1, Sight::Other);
        }
        let is_in_a_chain = self.before() == "=" && self.after() == "=";
        if !is_in_a_chain && !matches!(self.after(), "," | ";" | ")" | "}") {
            return Use::Harmless;
        }

        match self.before() {
            "return" => Use::Returned(sight),
            "=" => Use::Assigned(self.assigned_name(), sight),
            "(" | "," | "{" => self.in_list(),
            _ => Use::Harmless,
        }
    }

    /// The index of the name on the left of the `=`, which may be that of an array of pointers.
    fn assigned_name(&self) -> usize {
        let mut end = self.span.start - 1;
        while text_before(self.tokens, end) == "]" {
            end = opening(self.tokens, end - 1);
        }
        end.saturating_sub(1)
    }

    fn in_list(&self) -> Use<'a> {
        let first = scan_left(self.tokens, self.span.start, |text| text == ";");
        if text_before(self.tokens, first) != "(" {
            // An initializer hides where it goes.
            return if self.sight == Sight::Other { Use::StoresAsOther } else { Use::Harmless };
        }

        let mut position = 0;
        let mut comma = scan_right(self.tokens, first, |text| text == ",");
        while comma < self.span.start {
            position += 1;
            comma = scan_right(self.tokens, comma + 1, |text| text == ",");
        }
        Use::Passed { function: text_before(self.tokens, first - 1), position, sight: self.sight }
    }
}

fn is_word(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphanumeric() || first == '_')
}

/// Whether an expression may start after this word.
fn is_keyword(word: &str) -> bool {
    matches!(word, "return" | "else" | "do")
}

fn is_step(text: &str) -> bool {
    matches!(text, "++" | "--")
}

fn is_assignment(text: &str) -> bool {
    text.ends_with('=') && !matches!(text, "==" | "!=" | "<=" | ">=")
}
