//! Build options. Drivers differ in how they unquote them, so edits leave every other byte as it was.

use std::iter::Peekable;
use std::ops::Range;
use std::str::CharIndices;

/// The options that leave precision to the vendor.
const IMPRECISE: [&str; 6] = [
    "-cl-fast-relaxed-math",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-denorms-are-zero",
];

/// One option, with its value if it takes one.
#[derive(Debug, Clone, PartialEq)]
pub struct BuildOption {
    /// `-D`, `-I`, or a whole option such as `-cl-std=CL2.0`.
    pub flag: String,
    /// The value, without quotes.
    pub value: String,
    /// Where the flag and the value lie in the options.
    pub span: Range<usize>,
}

/// What lies between two blanks outside quotes.
struct Word {
    /// The word without its quotes and escapes.
    text: String,
    span: Range<usize>,
}

fn words(options: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let mut characters = options.char_indices().peekable();
    while let Some(&(start, first)) = characters.peek() {
        if first.is_ascii_whitespace() {
            characters.next();
            continue;
        }
        let is_a_folder = options[start..].starts_with("-I") || words.last().is_some_and(|last| last.text == "-I");
        let text = take_word(&mut characters, is_a_folder);
        let end = characters.peek().map_or(options.len(), |&(end, _)| end);
        words.push(Word { text, span: start..end });
    }
    words
}

fn take_word(characters: &mut Peekable<CharIndices>, is_a_folder: bool) -> String {
    let mut word = String::new();
    let mut open_quote = None;
    while let Some((_, character)) = characters.next_if(|(_, next)| open_quote.is_some() || !next.is_ascii_whitespace())
    {
        if character == '\\' && is_a_folder && characters.next_if(|&(_, next)| next == '\\').is_some() {
            // The pair may end a folder of Windows, or start a server's name, and escapes nothing.
            word.push_str(r"\\");
        } else if character == '\\'
            && let Some((_, escaped)) = characters.next_if(|(_, next)| matches!(next, '"' | ' '))
        {
            word.push(escaped);
        } else if open_quote == Some(character) {
            open_quote = None;
        } else if open_quote.is_none() && opens_quote(character, &word) {
            open_quote = Some(character);
        } else {
            word.push(character);
        }
    }
    word
}

/// Whether a character opens a quote. A single quote does so only before a whole word or a path: `-DC='x'` keeps it.
fn opens_quote(character: char, word_so_far: &str) -> bool {
    character == '"' || (character == '\'' && matches!(word_so_far, "" | "-I"))
}

/// Every option, in order.
pub fn parse(options: &str) -> Vec<BuildOption> {
    let mut parsed = Vec::new();
    let mut words = words(options).into_iter();
    while let Some(word) = words.next() {
        let mut option = BuildOption { flag: word.text, value: String::new(), span: word.span };
        if matches!(option.flag.as_str(), "-D" | "-I" | "-U" | "-s") {
            if let Some(value) = words.next() {
                option.value = value.text;
                option.span.end = value.span.end;
            }
        } else if matches!(option.flag.get(..2), Some("-D" | "-I" | "-U")) {
            option.value = option.flag.split_off(2);
        }
        parsed.push(option);
    }
    parsed
}

/// The values of every option with this flag.
pub fn values(options: &str, flag: &str) -> Vec<String> {
    parse(options).into_iter().filter(|option| option.flag == flag).map(|option| option.value).collect()
}

/// The options, less the unwanted ones.
pub fn without(options: &str, unwanted: impl Fn(&BuildOption) -> bool) -> String {
    let mut kept = options.to_owned();
    // From the end, so that the spans of the others stay true.
    for option in parse(options).into_iter().rev() {
        if unwanted(&option) {
            kept.replace_range(option.span, "");
        }
    }
    if kept.len() == options.len() { kept } else { kept.trim_ascii().into() }
}

/// Sets a macro, given as `NAME` or `NAME=value`, in place of any earlier definition.
pub fn define(options: &str, definition: &str) -> String {
    let others = without(options, |option| option.flag == "-D" && macro_name(&option.value) == macro_name(definition));
    let definition = match definition.split_once('=') {
        Some((name, value)) if value.contains(char::is_whitespace) => format!("{name}=\"{value}\""),
        _ => definition.into(),
    };
    format!("{others} -D{definition}").trim_start().into()
}

/// The `NAME` of `NAME`, `NAME=value` or `NAME(x)=value`.
pub fn macro_name(definition: &str) -> &str {
    definition.split(['=', '(']).next().unwrap_or_default()
}

/// The version of the language that the options ask for: 120 for OpenCL C 1.2, which is also the default, and so on.
pub fn language_version(options: &str) -> u32 {
    parse(options).iter().rev().find_map(|option| version_asked_by(&option.flag)).unwrap_or(120)
}

/// The version that a `-cl-std` option asks for. One that has no plain number, such as `CLC++`, counts as 2.0.
fn version_asked_by(flag: &str) -> Option<u32> {
    let flag = flag.to_ascii_uppercase();
    let standard = flag.strip_prefix("-CL-STD=")?;
    match standard.strip_prefix("CL").and_then(|number| number.parse::<f32>().ok()) {
        Some(number) => Some((number * 100.0).round() as u32),
        None => Some(200),
    }
}

/// Those of the options that leave precision to the vendor.
pub(crate) fn imprecise(options: &str) -> impl Iterator<Item = String> {
    parse(options).into_iter().map(|option| option.flag).filter(|flag| IMPRECISE.contains(&flag.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SPELLINGS: &str = r#" -I a -Ib -I "c d" -I"é f" -I 'g h' -I i\ j -DX="(1 + 2)" -cl-std=CL3.0"#;

    #[test]
    fn finds_values_in_every_spelling() {
        assert_eq!(values(SPELLINGS, "-I"), ["a", "b", "c d", "é f", "g h", "i j"]);
    }

    #[test]
    fn a_folder_of_windows_keeps_its_backslashes_and_leaves_the_next_option_alone() {
        let options = r#"-I C:\a\\ -DA -I"C:\b c\\" -DB -I \\server\d -I C:\e"#;
        assert_eq!(values(options, "-I"), [r"C:\a\\", r"C:\b c\\", r"\\server\d", r"C:\e"]);
        assert_eq!(values(options, "-D"), ["A", "B"]);
    }

    #[test]
    fn removing_options_leaves_the_others_as_they_were_spelt() {
        assert_eq!(without(SPELLINGS, |option| option.flag == "-I"), r#"-DX="(1 + 2)" -cl-std=CL3.0"#);
    }

    #[test]
    fn only_a_blank_of_ascii_ends_a_value() {
        assert_eq!(values("-I a\u{3000}b -Ic\u{a0}d", "-I"), ["a\u{3000}b", "c\u{a0}d"]);
    }

    #[test]
    fn finds_the_language_version() {
        assert_eq!(language_version(SPELLINGS), 300);
    }

    #[test]
    fn a_definition_replaces_only_its_own_macro() {
        assert_eq!(define("-D N=1 -DNN=2", "N=3 + 4"), "-DNN=2 -DN=\"3 + 4\"");
    }
}
