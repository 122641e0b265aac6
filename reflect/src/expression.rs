//! Integer constant expressions, for `#if`, array sizes and enumerators.

use crate::token::Token;

const DEEPEST_EXPRESSION: usize = 100;

/// The binary operators, from the loosest to the tightest.
pub const OPERATOR_LEVELS: [&[&str]; 10] = [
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

/// The value of an expression, in which `value_of` gives that of a name. None if the tokens are not understood.
///
/// As in C, a name is not looked up in an operand that `&&`, `||` or `?:` passes over.
pub(crate) fn evaluate(tokens: &[Token], value_of: &mut dyn FnMut(&str) -> Option<i64>) -> Option<i64> {
    let mut evaluator = Evaluator { tokens, value_of, passes_over: false };
    let value = evaluator.conditional(0)?;
    if evaluator.tokens.is_empty() { Some(value) } else { None }
}

struct Evaluator<'a> {
    /// The tokens that are not yet read.
    tokens: &'a [Token],
    value_of: &'a mut dyn FnMut(&str) -> Option<i64>,
    /// Whether the value of the current operand is of no account.
    passes_over: bool,
}

impl<'a> Evaluator<'a> {
    /// Takes the next token if it is one of these.
    fn take(&mut self, wanted: &[&str]) -> Option<&'a str> {
        let (first, rest) = self.tokens.split_first()?;
        if !wanted.contains(&&*first.text) {
            return None;
        }
        self.tokens = rest;
        Some(&first.text)
    }

    /// Reads an operand, and passes over it unless it counts.
    fn operand(&mut self, counts: bool, read: impl FnOnce(&mut Self) -> Option<i64>) -> Option<i64> {
        let passed_over_before = self.passes_over;
        self.passes_over |= !counts;
        let value = read(self);
        self.passes_over = passed_over_before;
        value
    }

    fn conditional(&mut self, depth: usize) -> Option<i64> {
        let condition = self.binary(0, depth)?;
        if self.take(&["?"]).is_none() {
            return Some(condition);
        }

        let if_true = self.operand(condition != 0, |this| this.conditional(depth + 1))?;
        self.take(&[":"])?;
        let if_false = self.operand(condition == 0, |this| this.conditional(depth + 1))?;
        Some(if condition != 0 { if_true } else { if_false })
    }

    fn binary(&mut self, level: usize, depth: usize) -> Option<i64> {
        let Some(operators) = OPERATOR_LEVELS.get(level) else {
            return self.unary(depth);
        };

        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = self.take(operators) {
            let is_decided = (operator == "&&" && left == 0) || (operator == "||" && left != 0);
            let right = self.operand(!is_decided, |this| this.binary(level + 1, depth))?;
            left = apply(operator, left, right);
        }
        Some(left)
    }

    fn unary(&mut self, depth: usize) -> Option<i64> {
        if depth >= DEEPEST_EXPRESSION {
            return None;
        }

        let first = self.tokens.split_off_first()?;
        match &*first.text {
            "!" => self.unary(depth + 1).map(|value| (value == 0).into()),
            "~" => self.unary(depth + 1).map(|value| !value),
            "-" => self.unary(depth + 1).map(i64::wrapping_neg),
            "+" => self.unary(depth + 1),
            "(" => {
                let value = self.conditional(depth + 1)?;
                self.take(&[")"])?;
                Some(value)
            }
            _ if first.is_name() && self.passes_over => Some(0),
            name if first.is_name() => (self.value_of)(name),
            text => literal(text),
        }
    }
}

/// The result of one of the operators of [`OPERATOR_LEVELS`]. As in C, a truth is 1 or 0.
fn apply(operator: &str, left: i64, right: i64) -> i64 {
    match operator {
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
    }
}

fn literal(text: &str) -> Option<i64> {
    if let [b'\'', character, b'\''] = text.as_bytes() {
        return Some((*character).into());
    }

    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']).to_ascii_lowercase();
    let value = if let Some(hex_digits) = digits.strip_prefix("0x") {
        u64::from_str_radix(hex_digits, 16)
    } else if let Some(binary_digits) = digits.strip_prefix("0b") {
        u64::from_str_radix(binary_digits, 2)
    } else if digits.starts_with('0') {
        u64::from_str_radix(&digits, 8)
    } else {
        digits.parse()
    };
    Some(value.ok()? as i64)
}
