//! Macro definitions and their expansion.

use crate::token::{self, Token};
use std::rc::Rc;

#[derive(Debug, PartialEq)]
pub(crate) struct Macro {
    /// None for a macro without parentheses.
    params: Option<Vec<Rc<str>>>,
    variadic: bool,
    body: Vec<Token>,
}

impl Macro {
    /// Parses what follows `#define`.
    pub(crate) fn parse(tokens: &[Token]) -> Option<(Rc<str>, Rc<Self>)> {
        let (name, mut body) = tokens.split_first().filter(|(name, _)| name.is_name())?;
        let (mut params, mut variadic) = (None, false);
        if body.first().is_some_and(|open| open.is("(") && !open.spaced) {
            let close = body.iter().position(|token| token.is(")"))?;
            let mut names: Vec<_> = body[..close].iter().filter(|t| t.is_name()).map(|t| t.text.clone()).collect();
            variadic = body[close - 1].is("...");
            if variadic && !body[close.saturating_sub(2)].is_name() {
                names.push("__VA_ARGS__".into());
            }
            (params, body) = (Some(names), &body[close + 1..]);
        }
        Some((name.text.clone(), Rc::new(Self { params, variadic, body: body.to_vec() })))
    }

    /// Parses the value of a `-D` option: `NAME`, `NAME=body` or `NAME(x)=body`.
    pub(crate) fn from_option(definition: &str) -> Option<(Rc<str>, Rc<Self>)> {
        let (head, body) = definition.split_once('=').unwrap_or((definition, "1"));
        Self::parse(&token::tokens(&format!("{head} {body}")))
    }
}

enum Pending {
    Token(Token),
    /// The body of the innermost active macro ends here.
    EndOfMacro,
}

const DEEPEST_NESTING: usize = 64;

pub(crate) struct Expander<'a> {
    lookup: &'a mut dyn FnMut(&str) -> Option<Rc<Macro>>,
    /// The tokens that may still be produced, which bounds macros that grow exponentially.
    fuel: &'a mut usize,
    active: Vec<Rc<str>>,
    nesting: usize,
}

impl<'a> Expander<'a> {
    pub(crate) fn new(lookup: &'a mut dyn FnMut(&str) -> Option<Rc<Macro>>, fuel: &'a mut usize) -> Self {
        Self { lookup, fuel, active: Vec::new(), nesting: 0 }
    }

    pub(crate) fn expand(&mut self, tokens: &[Token]) -> Vec<Token> {
        let mut stack: Vec<_> = tokens.iter().rev().cloned().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(mut token) = self.pop(&mut stack) {
            token.painted |= self.active.contains(&token.text);
            let room = *self.fuel > 0 && self.nesting < DEEPEST_NESTING && self.active.len() < 8 * DEEPEST_NESTING;
            let definition = (room && token.is_name() && !token.painted).then(|| (self.lookup)(&token.text)).flatten();
            let Some(mut body) = definition.and_then(|definition| self.invoke(&definition, &mut stack)) else {
                output.push(token);
                continue;
            };
            body.iter_mut().take(1).for_each(|first| first.spaced = token.spaced);
            self.active.push(token.text);
            stack.push(Pending::EndOfMacro);
            stack.extend(body.into_iter().rev().map(Pending::Token));
        }
        output
    }

    fn pop(&mut self, stack: &mut Vec<Pending>) -> Option<Token> {
        loop {
            match stack.pop()? {
                Pending::Token(token) => return Some(token),
                Pending::EndOfMacro => drop(self.active.pop()),
            }
        }
    }

    /// Takes the macro's arguments off the stack, and returns its body. None if it needs arguments and has none.
    fn invoke(&mut self, definition: &Macro, stack: &mut Vec<Pending>) -> Option<Vec<Token>> {
        let mut arguments = vec![Vec::new()];
        if let Some(params) = &definition.params {
            let next = stack.iter().rev().find(|pending| matches!(pending, Pending::Token(_)));
            if !matches!(next, Some(Pending::Token(open)) if open.is("(")) {
                return None;
            }
            self.pop(stack);
            let mut depth = 0usize;
            while let Some(token) = self.pop(stack).filter(|token| depth > 0 || !token.is(")")) {
                depth = depth + usize::from(token.is("(")) - usize::from(token.is(")"));
                *self.fuel = self.fuel.saturating_sub(1);
                if depth == 0 && token.is(",") && !(definition.variadic && arguments.len() >= params.len()) {
                    arguments.push(Vec::new());
                } else {
                    arguments.last_mut()?.push(token);
                }
            }
        }
        Some(self.substitute(definition, &arguments))
    }

    fn substitute(&mut self, definition: &Macro, arguments: &[Vec<Token>]) -> Vec<Token> {
        let argument = |token: &Token| {
            let position = definition.params.as_ref()?.iter().position(|param| *param == token.text)?;
            Some(arguments.get(position).map_or(&[][..], Vec::as_slice))
        };
        let (mut output, mut body) = (Vec::<Token>::new(), definition.body.iter().peekable());
        let (mut pasting, mut left_is_empty) = (false, true);
        while let Some(token) = body.next().filter(|_| *self.fuel > 0) {
            if token.is("##") {
                pasting = true;
                continue;
            }
            let quoted = body.next_if(|next| token.is("#") && argument(next).is_some()).and_then(argument);
            let mut piece = match (quoted, argument(token)) {
                (Some(quoted), _) => {
                    vec![Token::new(&format!("\"{}\"", token::spell(quoted).replace('"', "\\\"")), false)]
                }
                (_, Some(raw)) if pasting || body.peek().is_some_and(|next| next.is("##")) => raw.to_vec(),
                (_, Some(raw)) => {
                    self.nesting += 1;
                    let expanded = self.expand(raw);
                    self.nesting -= 1;
                    expanded
                }
                _ => vec![token.clone()],
            };
            *self.fuel =
                self.fuel.saturating_sub(piece.iter().map(|token| 1 + token.text.len() / 16).sum::<usize>() + 1);
            piece.iter_mut().take(1).for_each(|first| first.spaced = token.spaced);
            let is_empty = piece.is_empty();
            match output.last_mut() {
                Some(left) if pasting && left.is(",") => drop(output.pop_if(|_| is_empty)),
                Some(left) if pasting && !left_is_empty && !is_empty => {
                    *left = Token::new(&format!("{}{}", left.text, piece.remove(0).text), left.spaced);
                    *self.fuel = self.fuel.saturating_sub(left.text.len() / 16);
                }
                _ => {}
            }
            left_is_empty = is_empty && (left_is_empty || !pasting);
            pasting = false;
            output.append(&mut piece);
        }
        output
    }
}
