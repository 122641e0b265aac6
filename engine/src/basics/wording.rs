//! Pieces of messages. Names and logs from a capture must stay text wherever they are shown.

use crate::os::{PLAIN_IN_A_SHELL, quoted};
use std::ffi::OsStr;
use std::fmt::Display;

/// Whether a terminal would act on this character, or reorder the text around it.
pub fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}')
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Escapes whatever a terminal or a CI log would take as a command.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        if is_unprintable(character) && character != '\n' && character != '\t' {
            safe.extend(character.escape_default());
            continue;
        }
        if completes_ci_command(&safe, character) {
            safe.push(' ');
        }
        safe.push(character);
    }
    safe
}

/// CI services take `::` at the start of a line, and `##[` or the like of `##vso[` anywhere, for a command.
fn completes_ci_command(before: &str, next: char) -> bool {
    match next {
        ':' => before.strip_suffix(':').is_some_and(ends_in_blank_line),
        '[' => before.trim_end_matches(|letter: char| letter.is_ascii_alphabetic()).ends_with("##"),
        _ => false,
    }
}

fn ends_in_blank_line(text: &str) -> bool {
    let is_invisible = |character: char| character.is_whitespace() || ['\u{200b}', '\u{feff}'].contains(&character);
    let visible = text.trim_end_matches(|character| character != '\n' && is_invisible(character));
    visible.is_empty() || visible.ends_with('\n')
}

/// Like [`printable`], for a name, which must not start a line of its own either.
pub fn one_line(text: impl Display) -> String {
    printable(&text.to_string().replace('\n', "\\n"))
}

/// The first line of a cause, and the next that says the most: a compiler's first error, or else the advice.
pub(crate) fn in_brief(cause: &str) -> String {
    let mut lines = cause.lines();
    let first = lines.next().unwrap_or_default();
    let next = lines.clone().find(|line| line.contains("error")).or(lines.next());
    one_line(match next {
        Some(next) if first.ends_with(':') => format!("{first} {next}"),
        Some(next) => format!("{first}; {next}"),
        None => first.into(),
    })
}

pub(crate) fn first_line(text: impl ToString) -> String {
    text.to_string().lines().next().unwrap_or_default().into()
}

/// The errors of a build log, without the name of the driver's temporary file. With none, its first line.
pub(crate) fn complaints(error: impl Display) -> Vec<String> {
    let text = error.to_string();
    let without_place = |line: &str| {
        let after_label = line.rsplit_once("error: ").map_or(line, |(_, rest)| rest);
        let after_file = after_label.split_once(".cl:").and_then(|(_, rest)| rest.split_once(": "));
        after_file.map_or(after_label, |(_, rest)| rest).to_owned()
    };
    // A log also quotes lines of the source, and counts its errors.
    let lines = || text.lines().skip(1);
    let mut errors: Vec<_> = lines().filter(|line| line.contains("error:")).map(without_place).collect();
    if errors.is_empty() {
        errors.push(lines().find(|line| line.contains("error")).map_or(first_line(&text), without_place));
    }
    errors
}

/// A number with its noun: `1 dispatch`, `2 dispatches`.
pub fn count(number: usize, noun: &str) -> String {
    if number == 1 {
        return format!("1 {noun}");
    }
    let ending = if noun.ends_with("ch") { "es" } else { "s" };
    format!("{number} {noun}{ending}")
}

/// A size: `512 bytes`, `48.00 KiB`.
pub(crate) fn byte_size(size: u64) -> String {
    const LARGEST_EXACT: u64 = 10_239;
    if size <= LARGEST_EXACT {
        return format!("{size} bytes");
    }
    match unit_prefix::NumberPrefix::binary(size as f64) {
        unit_prefix::NumberPrefix::Prefixed(prefix, number) => format!("{number:.2} {prefix}B"),
        unit_prefix::NumberPrefix::Standalone(number) => format!("{number} bytes"),
    }
}

/// Quotes a word for a shell, if it needs that.
pub fn shell_word(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let is_plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || PLAIN_IN_A_SHELL.contains(c));
    if is_plain { word.into() } else { quoted(&word) }
}

/// The first of some names, and how many more there are.
pub fn listed(names: &[String]) -> String {
    const MOST_LISTED: usize = 20;
    let first: Vec<_> = names.iter().take(MOST_LISTED).map(one_line).collect();
    if names.len() > MOST_LISTED {
        return format!("{} and {} more", first.join(", "), names.len() - MOST_LISTED);
    }
    first.join(", ")
}

/// Lists names, beginning with those that look most like the wanted one.
pub(crate) fn nearest_first(wanted: &str, names: &[&str]) -> String {
    const MOST_LISTED: usize = 100;
    let mut names = names.to_vec();
    names.sort_unstable();
    names.dedup();
    names.sort_by_cached_key(|name| strsim::damerau_levenshtein(&wanted.to_lowercase(), &name.to_lowercase()));

    let mut listed: Vec<_> = names.iter().take(MOST_LISTED).map(one_line).collect();
    if names.len() > MOST_LISTED {
        listed.push(format!("and {} more", names.len() - MOST_LISTED));
    }
    listed.join(", ")
}

/// The id of a work-item or a group: `7`, or `(7, 2)`.
pub(crate) fn triple(id: &[u64]) -> String {
    let numbers: Vec<_> = id.iter().map(u64::to_string).collect();
    if id.len() == 1 { numbers.concat() } else { format!("({})", numbers.join(", ")) }
}

/// A path relative to the working folder, if it lies below that.
pub(crate) fn shortened(path: &std::path::Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    path.strip_prefix(here).unwrap_or(path).display().to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn control_characters_are_escaped() {
        assert_eq!(printable("a\x1b[2J\u{202e}\tb\n"), "a\\u{1b}[2J\\u{202e}\tb\n");
    }

    #[test]
    fn ci_commands_are_broken_up() {
        assert_eq!(printable("a::b\n  ::error ##[x"), "a::b\n  : :error ## [x");
        assert_eq!(printable("\u{feff}\t::a ##vso[b x\r::c"), "\u{feff}\t: :a ##vso [b x\\r::c");
    }

    #[test]
    fn a_name_stays_on_its_line() {
        assert_eq!(one_line("a\n::error"), "a\\n::error");
    }

    #[test]
    fn small_sizes_are_exact() {
        assert_eq!([10_239, 10_240, 3 << 20].map(byte_size), ["10239 bytes", "10.00 KiB", "3.00 MiB"]);
    }

    #[test]
    fn the_likeliest_name_comes_first() {
        assert_eq!(nearest_first("Blurr", &["add", "blur", "add"]), "blur, add");
    }
}
