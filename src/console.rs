//! Everything that is printed goes through here, so that names and logs from a capture stay text.

use std::fmt::Display;
use std::io::{IsTerminal, Write};

/// Prints a line of results.
macro_rules! say {
    ($($format:tt)*) => { $crate::console::Stream::Out.line(&format!($($format)*)) };
}

/// Prints a line of progress or a notice.
macro_rules! notice {
    ($($format:tt)*) => { $crate::console::Stream::Err.line(&format!($($format)*)) };
}

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
}

impl Stream {
    /// A reader that has gone away is no reason to change the exit code.
    pub fn raw(self, text: &str) {
        let _ = match self {
            Self::Out => std::io::stdout().write_all(text.as_bytes()),
            Self::Err => std::io::stderr().write_all(text.as_bytes()),
        };
    }

    pub fn line(self, text: &str) {
        self.raw(&(printable(text) + "\n"));
    }

    /// A line that starts with a coloured word. Its further lines are indented.
    pub fn labelled(self, colour: Colour, label: &str, text: &str) {
        let terminal =
            if self == Self::Out { std::io::stdout().is_terminal() } else { std::io::stderr().is_terminal() };
        let coloured = terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let label = if coloured { format!("\x1b[1;{}m{label}\x1b[0m", colour as u8) } else { label.into() };
        self.raw(&format!("{label} {}\n", printable(text).replace('\n', "\n  ")));
    }
}

pub fn error(message: &str) {
    Stream::Err.labelled(Colour::Red, "error:", message);
}

pub fn warning(message: &str) {
    Stream::Err.labelled(Colour::Yellow, "warning:", message);
}

pub fn json(value: &impl serde::Serialize) {
    let text = serde_json::to_string_pretty(value).expect("results have only string keys");
    // JSON escapes only the lowest control characters by itself.
    let escaped = |c: char| if c > '~' && is_unprintable(c) { format!("\\u{:04x}", c as u32) } else { c.into() };
    Stream::Out.raw(&(if text.is_ascii() { text } else { text.chars().map(escaped).collect() } + "\n"));
}

fn is_unprintable(character: char) -> bool {
    character.is_control()
        || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}')
}

/// Escapes whatever a terminal or a CI log would take as a command.
pub fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for character in text.chars() {
        match character {
            '\n' | '\t' => safe.push(character),
            _ if is_unprintable(character) => safe.extend(character.escape_default()),
            ':' if safe
                .strip_suffix(':')
                .is_some_and(|before| before.rsplit('\n').next().is_some_and(|line| line.trim().is_empty())) =>
            {
                safe.push_str(" :");
            }
            '[' if safe.ends_with("##") => safe.push_str(" ["),
            _ => safe.push(character),
        }
    }
    safe
}

/// For a name, which must not start a line of its own either.
pub fn one_line(text: impl Display) -> String {
    printable(&text.to_string().replace('\n', "\\n"))
}

/// `1 dispatch`, `2 dispatches`.
pub fn count(number: usize, noun: &str) -> String {
    let ending = if number == 1 {
        ""
    } else if noun.ends_with("ch") {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

pub fn bytes(size: u64) -> String {
    match size {
        0..10_240 => format!("{size} bytes"),
        _ => indicatif::HumanBytes(size).to_string(),
    }
}

pub fn duration(nanoseconds: f64) -> String {
    format!("{:.2?}", std::time::Duration::from_nanos(nanoseconds as u64))
}

/// Quotes a word for a shell, if it needs that.
pub fn shell_word(word: impl AsRef<std::ffi::OsStr>) -> String {
    let word = word.as_ref().to_string_lossy();
    let plain = !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "_-./=,:+@%".contains(c));
    if plain { word.into() } else { format!("'{}'", word.replace('\'', r"'\''")) }
}

/// Lines up the columns. The first row is the heading.
pub fn table(rows: &[Vec<String>]) -> String {
    let rows: Vec<Vec<String>> = rows.iter().map(|row| row.iter().map(one_line).collect()).collect();
    let width = |column: usize| rows.iter().filter_map(|row| row.get(column)).map(|cell| cell.chars().count()).max();
    let widths: Vec<usize> = (0..).map_while(width).map(|width| width.min(200)).collect();
    let line =
        |row: &Vec<String>| row.iter().zip(&widths).map(|(cell, width)| format!("{cell:width$}  ")).collect::<String>();
    rows.iter().map(|row| line(row).trim_end().to_owned()).collect::<Vec<_>>().join("\n")
}
