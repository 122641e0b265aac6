//! The statements that build the program.

use super::syntax::{Statements, byte_list, bytes_literal, string_literal};
use clreplay_format::{Code, Program, SpecConstant};

/// Adds the statements, and returns the variable that holds the built program.
pub(super) fn build(main: &mut Statements, program: &Program) -> String {
    ProgramWriter { main, programs: 0, is_inline: inline_source(program).is_some() }.add(program, BuildCall::Build)
}

/// The literals that make up a program's text, if that is one short source.
pub(super) fn inline_source(program: &Program) -> Option<String> {
    const LONGEST: usize = 64 << 10;
    let text = program.source().filter(|source| source.headers.is_empty())?.file.text();
    if text.is_empty() || text.len() > LONGEST {
        return None;
    }
    Some(text.split_inclusive(|&byte| byte == b'\n').map(|line| format!("\n    {}", bytes_literal(line))).collect())
}

/// An input of a link is only compiled.
#[derive(Clone, Copy, PartialEq)]
enum BuildCall {
    Compile,
    Build,
}

struct ProgramWriter<'a> {
    main: &'a mut Statements,
    /// The variables that have been declared.
    programs: usize,
    /// Whether the C file holds the source too.
    is_inline: bool,
}

impl ProgramWriter<'_> {
    fn add(&mut self, program: &Program, call: BuildCall) -> String {
        let options = options_literal(program);
        if let Code::Linked(inputs) = &program.code {
            return self.link(inputs, &options);
        }
        let name = self.create(program);
        if let Code::Spirv { constants, .. } = &program.code {
            self.specialize(&name, constants);
        }

        if call == BuildCall::Build {
            self.main.add(format!("check_build({name}, clBuildProgram({name}, 1, &device, {options}, NULL, NULL));"));
        } else if !matches!(program.code, Code::Binary(_)) {
            let compile = format!("clCompileProgram({name}, 1, &device, {options}, 0, NULL, NULL, NULL, NULL)");
            self.main.add(format!("check_build({name}, {compile});"));
        }
        name
    }

    fn new_variable(&mut self) -> String {
        let name = format!("program{}", self.programs);
        self.programs += 1;
        name
    }

    fn create(&mut self, program: &Program) -> String {
        let name = self.new_variable();
        let code = format!("{name}_code");
        if let Some(file) = program.files().first() {
            let path = string_literal(&file.path);
            let mut read = format!("read_file({path})");
            if self.is_inline {
                read = format!("access({path}, F_OK) ? (struct file){{(unsigned char *)source, 0}} : {read}");
            }
            self.main.add(format!("struct file {code} = {read};"));
        }
        let call = match program.code {
            Code::Spirv { .. } => format!("clCreateProgramWithIL(context, {code}.bytes, {code}.size, &status)"),
            Code::Binary(_) => {
                let binaries = format!("(const unsigned char **)&{code}.bytes");
                format!("clCreateProgramWithBinary(context, 1, &device, &{code}.size, {binaries}, NULL, &status)")
            }
            _ => format!("clCreateProgramWithSource(context, 1, (const char **)&{code}.bytes, NULL, &status)"),
        };
        self.main.add(format!("cl_program {name} = NEW({call});"));
        name
    }

    fn specialize(&mut self, name: &str, constants: &[SpecConstant]) {
        for SpecConstant { id, value } in constants {
            let bytes = format!("(const unsigned char[]){}", byte_list(value));
            self.main.add(format!("OK(clSetProgramSpecializationConstant({name}, {id}, {}, {bytes}));", value.len()));
        }
    }

    fn link(&mut self, inputs: &[Program], options: &str) -> String {
        let mut compiled = Vec::new();
        for input in inputs {
            compiled.push(self.add(input, BuildCall::Compile));
        }
        let name = self.new_variable();
        let list = format!("{}, (cl_program[]){{{}}}", compiled.len(), compiled.join(", "));
        let call = format!("clLinkProgram(context, 1, &device, {options}, {list}, NULL, NULL, &status)");
        self.main.add(format!("cl_program {name} = NEW({call});"));
        name
    }
}

fn options_literal(program: &Program) -> String {
    let include_dirs = program.source().map_or(&[][..], |source| &source.include_dirs);
    let includes: String = include_dirs.iter().map(|dir| format!("-I {dir} ")).collect();
    string_literal((includes + &program.options).trim())
}
