//! Replacements that nest, as expressions do.

use crate::clang::preprocess::REINTERPRET;
use std::cmp::Reverse;
use std::ops::Range;

/// New code: text, and stretches of the old code with the replacements that lie in them.
#[derive(Debug, Clone, Default)]
pub(crate) struct Snippet(Vec<Part>);

#[derive(Debug, Clone)]
enum Part {
    New(String),
    Old(Range<usize>),
}

impl Snippet {
    pub(crate) fn new(text: impl ToString) -> Self {
        Self(vec![Part::New(text.to_string())])
    }

    pub(crate) fn old(span: Range<usize>) -> Self {
        Self(vec![Part::Old(span)])
    }

    /// A pattern with a snippet in place of each `{}`.
    pub(crate) fn fill(pattern: &str, snippets: impl IntoIterator<Item = Self>) -> Self {
        let mut parts = Vec::new();
        let mut snippets = snippets.into_iter();
        for text in pattern.split("{}") {
            parts.push(Part::New(text.into()));
            parts.extend(snippets.next().unwrap_or_default().0);
        }
        Self(parts)
    }

    /// `function(a, b, c)`. With no function, that is the comma operator.
    pub(crate) fn call(function: &str, args: Vec<Self>) -> Self {
        let places = vec!["{}"; args.len()];
        Self::fill(&format!("{function}({})", places.join(", ")), args)
    }
}

/// The changes to one text. Two of them either lie apart, or one lies within the other.
#[derive(Default)]
pub(crate) struct Rewrite {
    replacements: Vec<(Range<usize>, Snippet)>,
    innermost: Vec<(Range<usize>, Snippet)>,
}

impl Rewrite {
    /// Of two replacements with one span, the earlier is the outer.
    pub(crate) fn replace(&mut self, span: Range<usize>, with: Snippet) {
        self.replacements.push((span, with));
    }

    /// For a replacement that takes its span apart, and so would leave none for a later one with that span.
    pub(crate) fn replace_innermost(&mut self, span: Range<usize>, with: Snippet) {
        self.innermost.push((span, with));
    }

    /// The changed text, for a device to build.
    pub(crate) fn apply(mut self, text: &str) -> String {
        self.replacements.append(&mut self.innermost);
        self.replacements.sort_by_key(|(span, _)| (span.start, Reverse(span.end)));
        let mut output = format!("#define {REINTERPRET}(value, type) as_##type(value)\n");
        write(text, 0..text.len(), &self.replacements, &mut output);
        output
    }
}

fn write(text: &str, span: Range<usize>, replacements: &[(Range<usize>, Snippet)], output: &mut String) {
    let mut at = span.start;
    let mut pending = starting_from(replacements, at);
    while let Some(((replaced, snippet), later)) = pending.split_first()
        && replaced.start < span.end
    {
        // It starts here, and is around what is being written.
        if replaced.end > span.end {
            pending = later;
            continue;
        }

        output.push_str(&text[at..replaced.start]);
        // `return(a) * b` has no blank to keep a keyword from a new name.
        output.push(' ');
        for part in &snippet.0 {
            match part {
                Part::New(new) => output.push_str(new),
                Part::Old(old) => write(text, old.clone(), later, output),
            }
        }
        at = replaced.end;
        pending = starting_from(later, at);
    }
    output.push_str(&text[at..span.end]);
}

fn starting_from(replacements: &[(Range<usize>, Snippet)], offset: usize) -> &[(Range<usize>, Snippet)] {
    &replacements[replacements.partition_point(|(span, _)| span.start < offset)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    fn call(function: &str, spans: &[Range<usize>]) -> Snippet {
        Snippet::call(function, spans.iter().cloned().map(Snippet::old).collect())
    }

    fn last_line(rewrite: Rewrite, text: &str) -> String {
        rewrite.apply(text).lines().last().unwrap().replace(' ', "")
    }

    #[test]
    fn inner_replacements_go_wherever_the_outer_puts_their_code() {
        let mut rewrite = Rewrite::default();
        rewrite.replace(0..3, call("mul", &[0..1, 2..3]));
        rewrite.replace(0..5, call("add", &[4..5, 0..3, 0..3]));
        assert_eq!(last_line(rewrite, "a*b+c;"), "add(c,mul(a,b),mul(a,b));");
    }

    #[test]
    fn the_earlier_of_two_with_one_span_is_the_outer() {
        let mut rewrite = Rewrite::default();
        for function in ["outer", "inner"] {
            rewrite.replace(0..1, Snippet::call(function, vec![Snippet::old(0..1)]));
        }
        assert_eq!(last_line(rewrite, "a;"), "outer(inner(a));");
    }
}
