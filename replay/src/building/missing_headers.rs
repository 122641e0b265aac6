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
/// The other directives that decide which headers are read.
const DECIDING: [&str; 8] = ["define", "undef", "if", "ifdef", "ifndef", "elif", "else", "endif"];

/// `builds` says whether the device builds a source with the program's options.
pub(super) fn lacks_a_header(source: &Source, builds: impl Fn(&Source) -> bool) -> bool {
    let Some(directives) = directives(source.file.text()) else { return false };
    if !directives.iter().any(|directive| directive.name == INCLUDE) {
        return false;
    }
    let with_text = |text: String| Source { file: ProgramFile::new(&source.file.path, text.into()), ..source.clone() };

    let required = with_text(skeleton(&directives, |header| format!("#include {header}\n")));
    let optional =
        with_text(skeleton(&directives, |header| format!("#if __has_include({header})\n#include {header}\n#endif\n")));
    !builds(&required) && builds(&optional)
}

/// A program that reads the same headers, each in the way that `include` spells.
fn skeleton(directives: &[Directive], include: impl Fn(&str) -> String) -> String {
    let mut program = KERNEL.to_owned();
    for Directive { name, text } in directives {
        if name == INCLUDE {
            program += &include(text);
        } else if DECIDING.contains(&name.as_str()) {
            program += &format!("#{name} {text}\n");
        }
    }
    program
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
