//! Joins the operators that the preprocessor has no use for, and so leaves in pieces.

use crate::token::Token;

const JOINED: [&str; 13] = ["->", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// The tokens with whole operators, and without the preprocessor's marks.
pub(super) fn with_whole_operators(tokens: impl Iterator<Item = Token>) -> Vec<Token> {
    let mut whole: Vec<Token> = Vec::new();
    for token in tokens.filter(|token| !token.text.starts_with('@')) {
        if let Some(last) = whole.last_mut()
            && !token.spaced
            && let Some(joined) = JOINED.iter().find(|joined| joined.strip_prefix(&*last.text) == Some(&token.text))
        {
            *last = Token::new(joined, last.spaced);
        } else {
            whole.push(token);
        }
    }
    whole
}
