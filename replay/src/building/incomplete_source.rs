//! What can still be tested of a source that lacks a header. A compiled form in its place passes any edit of it.

use super::directives::{directives, without_comments};
use clreplay_format::{ProgramFile, Source};

/// Whether a source is wrong whatever its headers hold: its brackets do not pair, or it ends inside a declaration.
pub(super) fn is_plainly_broken(source: &Source) -> bool {
    let Some(code) = unconditional_code(source) else { return false };
    let ends_well = code.trim_end().is_empty() || code.trim_end().ends_with([';', '}', ')']);
    let pairs = |open, close| code.matches(open).count() == code.matches(close).count();

    // A bracket in quotes needs no partner.
    let has_literals = code.contains(['"', '\'']);
    !ends_well || !(has_literals || (pairs('(', ')') && pairs('[', ']') && pairs('{', '}')))
}

/// The source with each `#include` made optional. If that builds, the missing headers gave it nothing.
///
/// None if it has no kernel of its own, or a condition, which a header could have decided the other way.
pub(super) fn with_optional_headers(source: &Source) -> Option<Source> {
    if !unconditional_code(source)?.contains("kernel") {
        return None;
    }

    let mut text = Vec::new();
    for (index, line) in source.file.text().split_inclusive(|&byte| byte == b'\n').enumerate() {
        match directives(line).as_deref() {
            Some([include]) if include.name == "include" => {
                let header = &include.text;
                let next_line = index + 2;
                text.extend(
                    format!("#if __has_include({header})\n#include {header}\n#endif\n#line {next_line}\n").bytes(),
                );
            }
            _ => text.extend(line),
        }
    }
    Some(Source { file: ProgramFile::new(&source.file.path, text), ..source.clone() })
}

/// The source without its comments and directives, unless a condition may leave some of it out.
fn unconditional_code(source: &Source) -> Option<String> {
    let text = source.file.text();
    if directives(&text)?.iter().any(|directive| directive.name.starts_with("if")) {
        return None;
    }
    let joined = String::from_utf8_lossy(&text).replace("\\\r\n", "").replace("\\\n", "");
    let code = without_comments(&joined)?;
    Some(code.lines().filter(|line| !line.trim_start().starts_with('#')).collect::<Vec<_>>().join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn source(code: &str) -> Source {
        Source::new(format!("#include \"gone.h\"\n{code}").into())
    }

    #[test]
    fn a_lost_bracket_or_a_stray_word_is_plainly_broken() {
        for code in ["kernel void k() { f(; }", "kernel void k() {}\nbroken\n"] {
            assert!(is_plainly_broken(&source(code)), "{code}");
        }
    }

    #[test]
    fn what_a_header_could_explain_is_not() {
        let codes = ["", "KERNEL(k) // :(", "#define OPEN \\\n {\n", "constant char c = '(';", "#if A\n{\n#endif"];
        for code in codes {
            assert!(!is_plainly_broken(&source(code)), "{code}");
        }
    }

    #[test]
    fn a_source_that_a_header_may_switch_is_not_built_without_it() {
        assert!(with_optional_headers(&source("kernel void k() {}")).is_some());
        assert!(with_optional_headers(&source("#ifdef FAST\n#endif\nkernel void k() {}")).is_none());
    }
}
