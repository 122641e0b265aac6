//! Integer constant expressions, for `#if`, array sizes and enumerators.

use crate::token::Token;

const DEEPEST: usize = 100;

/// `name` gives the value of an identifier. None if the tokens are not understood.
pub(crate) fn evaluate(tokens: &[Token], name: &dyn Fn(&str) -> Option<i64>) -> Option<i64> {
    let mut parser = Parser { tokens, name };
    parser.conditional(0).filter(|_| parser.tokens.is_empty())
}

struct Parser<'a> {
    tokens: &'a [Token],
    name: &'a dyn Fn(&str) -> Option<i64>,
}

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl<'a> Parser<'a> {
    fn take(&mut self, options: &[&str]) -> Option<&'a str> {
        let (first, rest) = self.tokens.split_first().filter(|(first, _)| options.contains(&&*first.text))?;
        self.tokens = rest;
        Some(&first.text)
    }

    fn conditional(&mut self, depth: usize) -> Option<i64> {
        let condition = self.binary(0, depth)?;
        if self.take(&["?"]).is_none() {
            return Some(condition);
        }
        let yes = self.conditional(depth + 1)?;
        self.take(&[":"])?;
        self.conditional(depth + 1).map(|no| if condition != 0 { yes } else { no })
    }

    fn binary(&mut self, level: usize, depth: usize) -> Option<i64> {
        let Some(operators) = LEVELS.get(level) else { return self.unary(depth) };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = self.take(operators) {
            let right = self.binary(level + 1, depth)?;
            left = match operator {
                "||" => (left != 0 || right != 0).into(),
                "&&" => (left != 0 && right != 0).into(),
                "|" => left | right,
                "^" => left ^ right,
                "&" => left & right,
                "==" => (left == right).into(),
                "!=" => (left != right).into(),
                "<" => (left < right).into(),
                ">" => (left > right).into(),
                "<=" => (left <= right).into(),
                ">=" => (left >= right).into(),
                "<<" => left.wrapping_shl(right as u32),
                ">>" => left.wrapping_shr(right as u32),
                "+" => left.wrapping_add(right),
                "-" => left.wrapping_sub(right),
                "*" => left.wrapping_mul(right),
                // A division by zero can only be in a branch that is not taken.
                "/" => left.checked_div(right).unwrap_or(0),
                _ => left.checked_rem(right).unwrap_or(0),
            };
        }
        Some(left)
    }

    fn unary(&mut self, depth: usize) -> Option<i64> {
        let (first, rest) = self.tokens.split_first().filter(|_| depth < DEEPEST)?;
        self.tokens = rest;
        match &*first.text {
            "!" => self.unary(depth + 1).map(|value| (value == 0).into()),
            "~" => self.unary(depth + 1).map(|value| !value),
            "-" => self.unary(depth + 1).map(i64::wrapping_neg),
            "+" => self.unary(depth + 1),
            "(" => self.conditional(depth + 1).filter(|_| self.take(&[")"]).is_some()),
            text if first.is_name() => (self.name)(text),
            text => literal(text),
        }
    }
}

fn literal(text: &str) -> Option<i64> {
    if let [b'\'', character, b'\''] = text.as_bytes() {
        return Some((*character).into());
    }
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']).to_ascii_lowercase();
    let (digits, radix) = match digits.strip_prefix("0x") {
        Some(hex) => (hex, 16),
        None => (digits.as_str(), if digits.starts_with('0') { 8 } else { 10 }),
    };
    u64::from_str_radix(digits, radix).ok().map(|value| value as i64)
}
