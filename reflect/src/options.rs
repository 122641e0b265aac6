//! Build options. Drivers differ in how they unquote them, so edits leave every other byte as it was.

use std::ops::Range;

/// One option, with its value if it takes one.
#[derive(Debug, Clone, PartialEq)]
pub struct BuildOption {
    /// `-D`, `-I`, or a whole option such as `-cl-std=CL2.0`.
    pub flag: String,
    /// Without quotes.
    pub value: String,
    pub span: Range<usize>,
}

/// Splits at blanks outside quotes.
fn words(options: &str) -> Vec<(String, Range<usize>)> {
    let (mut words, mut characters) = (Vec::new(), options.char_indices().peekable());
    while let Some(&(start, first)) = characters.peek() {
        if first.is_whitespace() {
            characters.next();
            continue;
        }
        let (mut word, mut quote) = (String::new(), None);
        while let Some((_, character)) = characters.next_if(|(_, c)| quote.is_some() || !c.is_whitespace()) {
            match character {
                '\\' => word.push(characters.next_if(|(_, c)| matches!(c, '"' | ' ')).map_or('\\', |(_, c)| c)),
                '"' if quote.is_none() => quote = Some(character),
                '\'' if quote.is_none() && matches!(word.as_str(), "" | "-I") => quote = Some(character),
                _ if quote == Some(character) => quote = None,
                _ => word.push(character),
            }
        }
        words.push((word, start..characters.peek().map_or(options.len(), |(end, _)| *end)));
    }
    words
}

pub fn parse(options: &str) -> Vec<BuildOption> {
    let (mut parsed, mut words) = (Vec::new(), words(options).into_iter());
    while let Some((word, span)) = words.next() {
        parsed.push(match word.as_str() {
            "-D" | "-I" | "-U" | "-s" => {
                let (value, last) = words.next().unwrap_or((String::new(), span.clone()));
                BuildOption { flag: word, value, span: span.start..last.end }
            }
            _ if ["-D", "-I", "-U"].iter().any(|flag| word.starts_with(flag)) => {
                BuildOption { flag: word[..2].into(), value: word[2..].into(), span }
            }
            _ => BuildOption { flag: word, value: String::new(), span },
        });
    }
    parsed
}

/// The values of every option with this flag.
pub fn values(options: &str, flag: &str) -> Vec<String> {
    parse(options).into_iter().filter(|option| option.flag == flag).map(|option| option.value).collect()
}

pub fn without(options: &str, unwanted: impl Fn(&BuildOption) -> bool) -> String {
    let mut kept = options.to_owned();
    parse(options).into_iter().rev().filter(unwanted).for_each(|option| kept.replace_range(option.span, ""));
    if kept.len() == options.len() { kept } else { kept.trim().into() }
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

pub fn macro_name(definition: &str) -> &str {
    definition.split(['=', '(']).next().unwrap_or_default()
}

/// 120 for OpenCL C 1.2, which is also the default, and so on.
pub fn language_version(options: &str) -> u32 {
    let asked = parse(options).into_iter().rev().find_map(|option| {
        let version = option.flag.to_ascii_uppercase().strip_prefix("-CL-STD=")?.to_owned();
        let number = version.strip_prefix("CL").and_then(|number| number.parse::<f32>().ok());
        Some(number.map_or(200, |number| (number * 100.0).round() as u32))
    });
    asked.unwrap_or(120)
}

pub(crate) fn imprecise(options: &str) -> impl Iterator<Item = String> {
    const LOOSE: [&str; 6] = [
        "-cl-fast-relaxed-math",
        "-cl-unsafe-math-optimizations",
        "-cl-finite-math-only",
        "-cl-mad-enable",
        "-cl-no-signed-zeros",
        "-cl-denorms-are-zero",
    ];
    parse(options).into_iter().map(|option| option.flag).filter(|flag| LOOSE.contains(&flag.as_str()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_values_in_every_spelling() {
        let options = r#" -I a -Ib -I "c d" -I"é f" -I 'g h' -I i\ j -DX="(1 + 2)" -cl-std=CL3.0"#;
        assert_eq!(values(options, "-I"), ["a", "b", "c d", "é f", "g h", "i j"]);
        assert_eq!(without(options, |option| option.flag == "-I"), r#"-DX="(1 + 2)" -cl-std=CL3.0"#);
        assert_eq!(language_version(options), 300);
    }

    #[test]
    fn a_definition_replaces_only_its_own_macro() {
        assert_eq!(define("-D N=1 -DNN=2", "N=3 + 4"), "-DNN=2 -DN=\"3 + 4\"");
    }
}
