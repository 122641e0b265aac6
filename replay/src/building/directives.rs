//! The preprocessing directives of a source.

/// The spellings that could hide a directive or feign one: a digraph, two trigraphs and a raw string.
const RARE_SPELLINGS: [&str; 4] = ["%:", "??=", "??/", "R\""];

/// A directive, such as `#include "a.h"`.
#[derive(Debug, PartialEq)]
pub(super) struct Directive {
    pub name: String,
    /// What follows the name, without comments and outer blanks.
    pub text: String,
}

/// Every directive, whether its conditions hold or not. None if the source is too unusual to be sure of them.
pub(super) fn directives(source: &[u8]) -> Option<Vec<Directive>> {
    let code = without_comments(&join_continued_lines(&String::from_utf8_lossy(source)))?;

    let mut directives = Vec::new();
    for line in code.lines() {
        if let Some(rest) = line.trim_start().strip_prefix('#') {
            let (name, text) = split_name(rest.trim_start());
            directives.push(Directive { name: name.into(), text: text.trim().into() });
        }
    }
    Some(directives)
}

/// The identifier at the start of a text, and the rest.
fn split_name(text: &str) -> (&str, &str) {
    let end = text.find(|character: char| !character.is_ascii_alphanumeric() && character != '_');
    text.split_at(end.unwrap_or(text.len()))
}

fn join_continued_lines(source: &str) -> String {
    let mut joined = String::new();
    for line in source.replace("\r\n", "\n").split(['\n', '\r']) {
        if let Some(continued) = line.trim_end().strip_suffix('\\') {
            joined += continued;
        } else {
            joined += line;
            joined.push('\n');
        }
    }
    joined
}

/// The source with a blank for each comment. None if a comment does not end, or the code has a rare spelling.
pub(super) fn without_comments(source: &str) -> Option<String> {
    let mut code = String::new();
    let mut rest = source;
    while let Some(first) = rest.chars().next() {
        if RARE_SPELLINGS.iter().any(|spelling| rest.starts_with(spelling)) {
            return None;
        }

        if rest.starts_with("//") {
            rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let (_, after) = comment.split_once("*/")?;
            code.push(' ');
            rest = after;
        } else {
            let length = if matches!(first, '"' | '\'') { literal_length(rest.as_bytes()) } else { first.len_utf8() };
            code += &rest[..length];
            rest = &rest[length..];
        }
    }
    Some(code)
}

/// The bytes of the string or character at the start of a text. One that is not closed ends with its line.
fn literal_length(text: &[u8]) -> usize {
    let quote = text[0];
    let mut position = 1;
    while position < text.len() && text[position] != b'\n' {
        if text[position] == quote {
            return position + 1;
        }
        position += if text[position] == b'\\' { 2 } else { 1 };
    }
    position.min(text.len())
}
