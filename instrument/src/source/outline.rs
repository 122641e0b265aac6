//! The functions of a preprocessed text, found without a parser. Libraries put hundreds into one program, and both
//! clang and the device need to see only those that a kernel reaches.

use super::scan::pieces;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

struct Function<'a> {
    name: &'a str,
    span: Range<usize>,
    /// The words in its body.
    mentions: HashSet<&'a str>,
}

pub(crate) struct Outline<'a> {
    text: &'a str,
    functions: Vec<Function<'a>>,
}

impl<'a> Outline<'a> {
    pub(crate) fn of(text: &'a str) -> Self {
        let mut functions = Vec::new();
        let mut depth = 0usize;
        let mut previous = "";
        let mut declaration_start = None;
        let mut name = None;
        let mut has_initializer = false;
        let mut open: Option<Function> = None;

        for (piece, span) in pieces(text) {
            let start = *declaration_start.get_or_insert(span.start);
            if depth == 0 {
                match piece {
                    "(" if !previous.starts_with("__attribute") => name = Some(previous),
                    "=" => has_initializer = true,
                    "{" if !has_initializer => {
                        open = name.map(|name| Function { name, span: start..start, mentions: HashSet::new() });
                    }
                    _ => {}
                }
            }
            match piece {
                "(" | "[" | "{" => depth += 1,
                ")" | "]" | "}" => depth = depth.saturating_sub(1),
                _ => {}
            }
            if let Some(function) = &mut open {
                function.mentions.insert(piece);
                function.span.end = span.end;
            }

            if depth == 0 && (piece == ";" || open.is_some()) {
                functions.extend(open.take());
                declaration_start = None;
                name = None;
                has_initializer = false;
            }
            previous = piece;
        }
        Self { text, functions }
    }

    /// The text without the other functions. Lines keep their numbers.
    pub(crate) fn keeping(&self, names: &HashSet<String>) -> String {
        let mut kept = String::new();
        let mut at = 0;
        for function in self.functions.iter().filter(|function| !names.contains(function.name)) {
            kept += &self.text[at..function.span.start];
            for line in self.text[function.span.clone()].split_inclusive('\n') {
                if line.trim_start().starts_with('#') {
                    kept += line;
                } else if line.ends_with('\n') {
                    kept.push('\n');
                }
            }
            at = function.span.end;
        }
        kept + &self.text[at..]
    }
}

/// The names of those functions in the outlines that can be reached from some roots.
pub(crate) fn reachable<'a>(outlines: &[Outline<'a>], mut roots: Vec<&'a str>) -> HashSet<String> {
    let mut by_name: HashMap<&str, Vec<&Function>> = HashMap::new();
    for function in outlines.iter().flat_map(|outline| &outline.functions) {
        by_name.entry(function.name).or_default().push(function);
    }

    let mut reached = HashSet::new();
    while let Some(name) = roots.pop() {
        for function in by_name.remove(name).unwrap_or_default() {
            reached.insert(name.to_owned());
            roots.extend(&function.mentions);
        }
    }
    reached
}

#[cfg(test)]
mod tests {
    use super::*;

    fn kept_for_k(text: &str) -> String {
        let outline = [Outline::of(text)];
        outline[0].keeping(&reachable(&outline, vec!["k"]))
    }

    #[test]
    fn drops_what_the_kernel_does_not_reach_and_keeps_the_lines() {
        let text =
            "int a() { return 1; }\n__attribute__((x(1))) int b(int c)\n#line 7\n{ '}'; }\nkernel void k() { a(); }";
        assert_eq!(kept_for_k(text), "int a() { return 1; }\n\n#line 7\n\nkernel void k() { a(); }");
    }

    #[test]
    fn types_and_variables_are_no_functions() {
        let text = "int f(void); struct __attribute__((packed)) s { int a; }; constant int4 t[] = { (int4)(1) };\n\
                    constant struct s u = (struct s) { 1 }; kernel void k() {}";
        assert_eq!(kept_for_k(text), text);
    }
}
