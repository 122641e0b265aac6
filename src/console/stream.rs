//! Standard output, which has the results, and standard error, which has all else.

use clreplay_engine::wording::{is_unprintable, printable};
use clreplay_engine::{Error, Warning};
use std::io::{self, IsTerminal, Write};

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Out,
    Err,
}

/// The colours of labels, with their ANSI codes.
#[derive(Clone, Copy)]
pub enum Colour {
    Red = 31,
    Green = 32,
    Yellow = 33,
}

impl Stream {
    /// Writes text as it is. A reader that has gone away is no reason to change the exit code.
    pub fn raw(self, text: &str) {
        let _ = match self {
            Self::Out => io::stdout().write_all(text.as_bytes()),
            Self::Err => io::stderr().write_all(text.as_bytes()),
        };
    }

    pub fn line(self, text: &str) {
        self.raw(&(printable(text) + "\n"));
    }

    /// Writes a line that starts with a coloured word. Its further lines are indented.
    pub fn labelled(self, colour: Colour, label: &str, text: &str) {
        let text = printable(text).replace('\n', "\n  ");
        if self.wants_colour() {
            self.raw(&format!("\x1b[1;{}m{label}\x1b[0m {text}\n", colour as u8));
        } else {
            self.raw(&format!("{label} {text}\n"));
        }
    }

    fn wants_colour(self) -> bool {
        let is_terminal = match self {
            Self::Out => io::stdout().is_terminal(),
            Self::Err => io::stderr().is_terminal(),
        };
        is_terminal && std::env::var_os("NO_COLOR").is_none_or(|value| value.is_empty())
    }
}

/// Prints a line of results.
pub fn say(text: impl AsRef<str>) {
    Stream::Out.line(text.as_ref());
}

/// Prints a line of progress, or a note.
pub fn notice(text: impl AsRef<str>) {
    Stream::Err.line(text.as_ref());
}

pub fn error(error: &Error) {
    Stream::Err.labelled(Colour::Red, "error:", &error.to_string());
}

pub fn warning(warning: &Warning) {
    Stream::Err.labelled(Colour::Yellow, "warning:", &warning.to_string());
}

pub fn json(value: &impl serde::Serialize) {
    let json = serde_json::to_string_pretty(value).expect("results have only string keys");

    // JSON escapes only the lowest control characters by itself.
    let mut safe = String::with_capacity(json.len() + 1);
    for character in json.chars() {
        if character > '~' && is_unprintable(character) {
            safe += &format!("\\u{:04x}", character as u32);
        } else {
            safe.push(character);
        }
    }
    safe.push('\n');
    Stream::Out.raw(&safe);
}
