//! Whether a source cannot build because it includes a header that is nowhere to be found.
//!
//! Only such a source may be passed over for a compiled form, since a wrong yes would let a bad edit pass. Logs differ
//! from driver to driver, so the compiler is asked by experiment. It gets the source's directives without its code,
//! once as they are, and once with each `#include` made optional. Only a missing header fails the first alone.

use super::directives::{Directive, directives};
use clreplay_format::{ProgramFile, Source};

/// Some drivers refuse a program without a kernel.
const KERNEL: &str = "kernel void clreplay_headers(global int *out) { *out = 0; }\n";
const INCLUDE: &str = "include";
/// The directives that have no say in which headers are read.
const IRRELEVANT: [&str; 4] = ["error", "warning", "pragma", "line"];
/// The one pragma that has a say. It can also be spelled as code, so a source that has it is not tried.
const RESTORES_A_MACRO: &str = "pop_macro";

/// `builds` says whether the device builds a source with the program's options.
pub(super) fn lacks_a_header(source: &Source, builds: impl Fn(&Source) -> bool) -> bool {
    let text = source.file.text();
    if String::from_utf8_lossy(&text).contains(RESTORES_A_MACRO) {
        return false;
    }
    let Some(directives) = directives(&text) else { return false };
    let builds_text =
        |text: String| builds(&Source { file: ProgramFile::new(&source.file.path, text.into()), ..source.clone() });

    // Each trial ends with an `#include`, since what follows may need the macros of that header.
    for (index, directive) in directives.iter().enumerate() {
        let so_far = &directives[..=index];
        if directive.name == INCLUDE && !builds_text(skeleton(so_far, required)) {
            return builds_text(skeleton(so_far, optional));
        }
    }
    false
}

fn required(header: &str) -> String {
    format!("#include {header}\n")
}

fn optional(header: &str) -> String {
    format!("#if __has_include({header})\n#include {header}\n#endif\n")
}

/// A program that reads the same headers, each in the way that `include` spells.
fn skeleton(directives: &[Directive], include: impl Fn(&str) -> String) -> String {
    let mut program = KERNEL.to_owned();
    let mut open_conditions = 0_usize;
    for Directive { name, text } in directives {
        match name.as_str() {
            "if" | "ifdef" | "ifndef" => open_conditions += 1,
            "endif" => open_conditions = open_conditions.saturating_sub(1),
            _ => {}
        }

        let is_line_marker = name.parse::<u64>().is_ok();
        if name == INCLUDE {
            program += &include(text);
        } else if !is_line_marker && !IRRELEVANT.contains(&name.as_str()) {
            program += &format!("#{name} {text}\n");
        }
    }
    program + &"#endif\n".repeat(open_conditions)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn skeleton_of(source: &str) -> String {
        let text = skeleton(&directives(source.as_bytes()).unwrap(), |header| format!("read {header}\n"));
        text.strip_prefix(KERNEL).unwrap().into()
    }

    #[test]
    fn code_and_errors_are_left_out() {
        let source = "#define F(x) x\nbroken\n#error edited\n#ifdef A\n#include F(<a.h>)\n#endif\n#pragma unroll";
        assert_eq!(skeleton_of(source), "#define F(x) x\n#ifdef A\nread F(<a.h>)\n#endif \n");
    }

    #[test]
    fn open_conditions_are_closed() {
        assert_eq!(skeleton_of("#if A\n#elifdef B\n#include <a.h>"), "#if A\n#elifdef B\nread <a.h>\n#endif\n");
    }

    #[test]
    fn an_include_is_found_in_every_spelling() {
        let sources = [
            "int a;\r\n  #  include \"a.h\" // why\r\n",
            "/* é */ #inc\\\nlude \"a.h\"\n",
            "constant char s[] = \"/* \\\" é\";\n#include \"a.h\"",
        ];
        for source in sources {
            assert_eq!(skeleton_of(source), "read \"a.h\"\n", "{source}");
        }
    }

    #[test]
    fn text_that_only_looks_like_an_include_is_left_out() {
        for around in ["// X", "/*\nX\n*/", "// \\\nX", "a /*\n*/ X", "'\"' /*\nX\n*/"] {
            assert_eq!(skeleton_of(&around.replace('X', "#include \"a.h\"")), "", "{around}");
        }
    }

    #[test]
    fn a_source_that_fails_either_way_lacks_no_header() {
        assert!(!lacks_a_header(&Source::new("#include \"a.h\"".into()), |_| false));
    }
}
