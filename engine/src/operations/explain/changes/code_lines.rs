//! A source as lines of code, so that comments and layout count as no edit.

pub(super) type Line = Vec<u8>;

/// Each line without its comments. They keep their numbers.
pub(super) fn code_lines(text: &[u8]) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut in_comment = false;
    for line in text.split(|&byte| byte == b'\n') {
        let line = line.strip_suffix(b"\r").unwrap_or(line);
        for line in line.split(|&byte| byte == b'\r') {
            lines.push(without_comments(line, &mut in_comment));
        }
    }
    lines
}

fn without_comments(line: &[u8], in_comment: &mut bool) -> Line {
    let mut code = Line::new();
    let mut quote = None;
    let mut rest = line;
    while let Some(&first) = rest.first() {
        let mut length = 1;
        if *in_comment {
            if rest.starts_with(b"*/") {
                *in_comment = false;
                length = 2;
            }
        } else if quote.is_none() && rest.starts_with(b"//") {
            break;
        } else if quote.is_none() && rest.starts_with(b"/*") {
            *in_comment = true;
            code.push(b' ');
            length = 2;
        } else {
            match quote {
                Some(_) if first == b'\\' => length = rest.len().min(2),
                Some(open) if first == open => quote = None,
                None if matches!(first, b'"' | b'\'') => quote = Some(first),
                _ => {}
            }
            code.extend(&rest[..length]);
        }
        rest = &rest[length..];
    }

    // A macro goes on behind a comment.
    if *in_comment && line.ends_with(b"\\") {
        code.push(b'\\');
    }
    code
}

pub(super) fn is_in_word(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || byte == b'_'
}

/// Each word, and each other byte.
pub(super) fn pieces(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.chunk_by(|&one, &next| is_in_word(one) && is_in_word(next))
}

pub(super) fn tokens(line: &[u8]) -> Vec<&[u8]> {
    pieces(line).filter(|piece| !piece[0].is_ascii_whitespace()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_go_and_strings_stay() {
        let lines = code_lines(b"a /* b\r\nc */ d // e\n\"// \\\" /*\" f");
        assert_eq!(lines, [&b"a  "[..], b" d ", b"\"// \\\" /*\" f"]);
    }
}
