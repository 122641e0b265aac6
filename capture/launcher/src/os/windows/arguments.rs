//! Hands the application its arguments as they were typed.
//!
//! Each program splits its command line by itself. `cmd`, batch files and others read the quotes that the C library
//! drops, so quoting the words anew would change them.

use std::env;
use std::ffi::OsString;
use std::os::windows::ffi::OsStringExt;
use std::os::windows::process::CommandExt;
use std::path::Path;
use std::process::Command;
use windows_sys::Win32::System::Environment::GetCommandLineW;

/// What would act once more in the `cmd` that runs a batch file, though the user's shell has had it escaped.
const SPECIAL_TO_CMD: [char; 7] = ['&', '|', '<', '>', '^', '\r', '\n'];

/// Adds `args` to a command. Those that end this process's own command line keep their spelling.
pub(crate) fn add_arguments(command: &mut Command, args: &[OsString]) {
    let own_words: Vec<_> = env::args_os().collect();
    let spellings = split_into_words(&own_command_line());
    if spellings.len() != own_words.len() || !own_words.ends_with(args) {
        command.args(args);
        return;
    }

    let runs_in_cmd = is_batch_file(command.get_program().as_ref());
    for (arg, spelling) in args.iter().zip(&spellings[spellings.len() - args.len()..]) {
        if runs_in_cmd && arg.to_string_lossy().contains(SPECIAL_TO_CMD) {
            command.arg(arg);
        } else {
            command.raw_arg(spelling);
        }
    }
}

fn is_batch_file(program: &Path) -> bool {
    let ending = program.extension().unwrap_or_default();
    ending.eq_ignore_ascii_case("bat") || ending.eq_ignore_ascii_case("cmd")
}

fn own_command_line() -> Vec<u16> {
    // SAFETY: the line lasts as long as the process, and ends in a zero.
    unsafe {
        let line = GetCommandLineW();
        (0..).map(|at| *line.add(at)).take_while(|&unit| unit != 0).collect()
    }
}

/// Cuts a line where the C library ends a word. Only one blank goes at each cut, so the pieces join up again.
fn split_into_words(line: &[u16]) -> Vec<OsString> {
    let mut words = Vec::new();
    let mut start = 0;
    let (mut has_begun, mut is_quoted, mut is_escaped) = (false, false, false);
    for (at, &unit) in line.iter().enumerate() {
        let sign = u8::try_from(unit).unwrap_or_default();
        if is_quoted || !matches!(sign, b' ' | b'\t') {
            has_begun = true;
        } else if has_begun {
            words.push(OsString::from_wide(&line[start..at]));
            start = at + 1;
            has_begun = false;
        }

        if sign == b'"' && !is_escaped {
            is_quoted = !is_quoted;
        }
        is_escaped = sign == b'\\' && !is_escaped;
    }

    if has_begun {
        words.push(OsString::from_wide(&line[start..]));
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_keep_their_quotes_and_their_further_blanks() {
        let words =
            ["app", r#"/p:"x y""#, r#"  """#, r#"a\"b"#, r#""c:\d e\\""#, r#""f "" g""#, "日本", r#""open end"#];
        let line: Vec<_> = words.join(" ").encode_utf16().collect();
        assert_eq!(split_into_words(&line), words);
    }

    #[test]
    fn blanks_at_the_end_are_no_word() {
        let line: Vec<_> = "app\ta  ".encode_utf16().collect();
        assert_eq!(split_into_words(&line), ["app", "a"]);
    }
}
