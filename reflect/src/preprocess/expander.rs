//! Expands macros.

use crate::preprocess::macros::{Macro, MacroParams};
use crate::token::{self, Token};
use std::rc::Rc;

/// How deep macros may nest in each other's arguments, which takes room on the stack.
const DEEPEST_ARGUMENT: usize = 64;
/// How deep macros may nest in each other's bodies.
const MOST_ACTIVE: usize = 512;
/// The bytes of a long token that cost as much fuel as one more token.
const BYTES_PER_FUEL: usize = 16;

/// An entry of the stack of what is still to be read.
enum Pending {
    Token(Token),
    /// The body of the innermost active macro ends here.
    EndOfMacro,
}

pub(crate) struct Expander<'a> {
    lookup: &'a mut dyn FnMut(&str) -> Option<Rc<Macro>>,
    /// The tokens that may still be produced, which bounds macros that grow exponentially.
    fuel: &'a mut usize,
    /// The macros whose bodies are being read, outermost first.
    active: Vec<Rc<str>>,
    argument_depth: usize,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(lookup: &'a mut dyn FnMut(&str) -> Option<Rc<Macro>>, fuel: &'a mut usize) -> Self {
        Self { lookup, fuel, active: Vec::new(), argument_depth: 0 }
    }

    pub(crate) fn expand(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut stack: Vec<_> = tokens.iter().rev().cloned().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(mut token) = self.pop(&mut stack) {
            token.never_expands |= self.active.contains(&token.text);
            let Some(mut body) = self.invoke(&token, &mut stack) else {
                output.push(token);
                continue;
            };

            inherit_spacing(&mut body, &token);
            self.active.push(token.text);
            stack.push(Pending::EndOfMacro);
            stack.extend(body.into_iter().rev().map(Pending::Token));
        }
        output
    }

    fn pop(&mut self, stack: &mut Vec<Pending>) -> Option<Token> {
        loop {
            if let Pending::Token(token) = stack.pop()? {
                return Some(token);
            }
            self.active.pop();
        }
    }

    fn spend(&mut self, fuel: usize) {
        *self.fuel = self.fuel.saturating_sub(fuel);
    }

    /// The body of the macro that a token names, with the arguments that it takes off the stack. None if the token
    /// stays as it is: it names no macro, or one that needs arguments and has none, or a limit is reached.
    fn invoke(&mut self, token: &Token, stack: &mut Vec<Pending>) -> Option<Vec<Token>> {
        let within_limits = *self.fuel > 0 && self.argument_depth < DEEPEST_ARGUMENT && self.active.len() < MOST_ACTIVE;
        if !within_limits || !token.is_name() || token.never_expands {
            return None;
        }

        let definition = (self.lookup)(&token.text)?;
        let arguments = match &definition.params {
            Some(params) => self.take_arguments(params, stack)?,
            None => Arguments::default(),
        };
        Some(self.substitute(&definition.body, &arguments))
    }

    /// Takes a list in parentheses off the stack. None if there is no such list.
    fn take_arguments<'m>(&mut self, params: &'m MacroParams, stack: &mut Vec<Pending>) -> Option<Arguments<'m>> {
        if !next_token(stack)?.is("(") {
            return None;
        }
        self.pop(stack);

        let mut values = Vec::new();
        let mut value = Vec::new();
        let mut depth = 0usize;
        while let Some(token) = self.pop(stack) {
            match &*token.text {
                ")" if depth == 0 => break,
                ")" => depth -= 1,
                "(" => depth += 1,
                _ => {}
            }
            self.spend(1);

            let takes_the_rest = params.variadic && values.len() + 1 >= params.names.len();
            if depth == 0 && token.is(",") && !takes_the_rest {
                values.push(std::mem::take(&mut value));
            } else {
                value.push(token);
            }
        }
        values.push(value);
        Some(Arguments { names: &params.names, values })
    }

    /// A macro's body, with its parameters replaced, and its `#` and `##` carried out.
    fn substitute(&mut self, mut body: &[Token], arguments: &Arguments) -> Vec<Token> {
        let mut output = Vec::new();
        let mut pasting = false;
        let mut left_is_empty = true;
        while let Some(token) = body.split_off_first()
            && *self.fuel > 0
        {
            if token.is("##") {
                pasting = true;
                continue;
            }

            let mut piece = self.replacement(token, &mut body, arguments, pasting);
            self.spend(cost(&piece));
            inherit_spacing(&mut piece, token);

            let piece_is_empty = piece.is_empty();
            if pasting {
                self.paste(&mut output, &mut piece, left_is_empty);
                left_is_empty &= piece_is_empty;
            } else {
                left_is_empty = piece_is_empty;
            }
            pasting = false;
            output.append(&mut piece);
        }
        output
    }

    /// What stands for one token of a body. A `#` also takes its parameter off the `rest` of the body.
    fn replacement(&mut self, token: &Token, rest: &mut &[Token], arguments: &Arguments, pasting: bool) -> Vec<Token> {
        let next = rest.first();
        if token.is("#")
            && let Some(argument) = next.and_then(|name| arguments.value_of(name))
        {
            rest.split_off_first();
            return vec![stringify(argument)];
        }

        let Some(argument) = arguments.value_of(token) else {
            return vec![token.clone()];
        };
        if pasting || next.is_some_and(|next| next.is("##")) {
            return argument.to_vec();
        }

        self.argument_depth += 1;
        let expanded = self.expand(argument);
        self.argument_depth -= 1;
        expanded
    }

    /// Carries out a `##` between the end of `output` and the start of `right`.
    fn paste(&mut self, output: &mut Vec<Token>, right: &mut Vec<Token>, left_is_empty: bool) {
        let Some(left) = output.last_mut() else {
            return;
        };
        if left.is(",") {
            // `, ## __VA_ARGS__` joins nothing, and drops the comma if there are no arguments.
            if right.is_empty() {
                output.pop();
            }
        } else if !left_is_empty && !right.is_empty() {
            let joined = format!("{}{}", left.text, right.remove(0).text);
            *left = Token::new(&joined, left.spaced);
            self.spend(joined.len() / BYTES_PER_FUEL);
        }
    }
}

/// The arguments of one use of a macro.
#[derive(Default)]
struct Arguments<'a> {
    names: &'a [Rc<str>],
    values: Vec<Vec<Token>>,
}

impl Arguments<'_> {
    /// The argument that a token names, which is empty if it was left out. None if the token is no parameter.
    fn value_of(&self, token: &Token) -> Option<&[Token]> {
        let index = self.names.iter().position(|name| *name == token.text)?;
        Some(self.values.get(index).map_or(&[], Vec::as_slice))
    }
}

fn next_token(stack: &[Pending]) -> Option<&Token> {
    stack.iter().rev().find_map(|pending| match pending {
        Pending::Token(token) => Some(token),
        Pending::EndOfMacro => None,
    })
}

/// The fuel that it takes to produce these tokens. It is never zero, or empty macros could multiply without end.
fn cost(tokens: &[Token]) -> usize {
    1 + tokens.iter().map(|token| 1 + token.text.len() / BYTES_PER_FUEL).sum::<usize>()
}

fn inherit_spacing(replacement: &mut [Token], replaced: &Token) {
    if let Some(first) = replacement.first_mut() {
        first.spaced = replaced.spaced;
    }
}

fn stringify(tokens: &[Token]) -> Token {
    let escaped = token::spell(tokens).replace('"', "\\\"");
    Token::new(&format!("\"{escaped}\""), false)
}
