//! `#line`, which may name a file that nobody has. Coverage is placed in the true lines of a program first, since
//! those can always be shown.

use crate::run::source_line::lines_of;
use clreplay_format::{Dispatch, Program, ProgramFile};
use clreplay_instrument::{Chart, FileLine};
use regex::bytes::{Captures, Regex};
use std::sync::LazyLock;

/// `#line 7 "a.cl"`, or its short form `# 7 "a.cl" 2`. It may lie in a comment, and so takes in no end of one.
static DIRECTIVE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"(?mR-u)^[ \t]*#[ \t]*(?:line[ \t]+)?(\d{1,9})(?:[ \t]+"([^"*\r\n]*)"[ \t\d]*)?[ \t]*($|//|/\*)"#)
        .expect("a valid pattern")
});

/// How the name starts that a directive is given. The place of its file and the true line's distance follow.
const MARK: &str = "clreplay-line:";

/// The number and any name that a line gives to the next.
pub(super) fn directive(line: &str) -> Option<(usize, Option<String>)> {
    let found = DIRECTIVE.captures(line.as_bytes())?;
    Some((number_in(&found), found.get(2).map(|name| String::from_utf8_lossy(name.as_bytes()).into())))
}

fn number_in(directive: &Captures) -> usize {
    String::from_utf8_lossy(&directive[1]).parse().expect("it has a few digits")
}

/// The dispatch for clang. Each directive keeps its number, for `__LINE__`, and gets a name that tells where it is.
pub(super) fn marked(dispatch: &Dispatch) -> Dispatch {
    let mut dispatch = Dispatch { alternatives: Vec::new(), ..dispatch.clone() };
    for (place, file) in dispatch.program_files_mut().into_iter().enumerate() {
        let text = file.text();
        let mut counted_up_to = 0;
        let mut next_line = 2;
        let mark = |found: &Captures| {
            let start = found.get_match().start();
            next_line += lines_of(&text[counted_up_to..start]).len();
            counted_up_to = start;

            let number = number_in(found);
            let distance = next_line as isize - number as isize;
            [format!("#line {number} \"{MARK}{place}:{distance}\" ").as_bytes(), &found[3]].concat()
        };
        if DIRECTIVE.is_match(&text) {
            *file = ProgramFile::new(&file.path, DIRECTIVE.replace_all(&text, mark).into());
        }
    }
    dispatch
}

/// Moves the places in the chart of a [`marked`] program to their true lines.
pub(super) fn unmark(chart: &mut Chart, program: &Program) {
    let files = program.files();
    let true_place = |at: &FileLine| {
        let (place, distance) = at.file.strip_prefix(MARK)?.split_once(':')?;
        let file = files.get(place.parse::<usize>().ok()?)?.path.clone();
        Some(FileLine { file, line: at.line.checked_add_signed(distance.parse().ok()?)? })
    };
    for at in chart.places_mut() {
        if let Some(place) = true_place(at) {
            *at = place;
        }
    }
}
