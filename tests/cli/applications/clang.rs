//! Holds our reading of captured programs against clang's.

use clreplay_compare::{Scalar, Type};
use clreplay_format::{Capture, Code, DeviceRecord, Param, ParamKind, Program, Source};
use clreplay_reflect::{Reflection, element_name, options};
use std::collections::{BTreeSet, HashSet};
use std::fs;
use std::path::Path;
use std::process::Command;

pub const CLANG: &str = "clang-15";

/// How much clang has confirmed.
#[derive(Debug, Default)]
pub struct Confirmed {
    pub programs: usize,
    pub kernels: usize,
    pub params: usize,
    pub types: usize,
    pub fields: usize,
    pub variables: usize,
}

/// Checks each distinct program of the captures in a folder.
pub fn confirm_captures(folder: &Path) -> Confirmed {
    let mut confirmed = Confirmed::default();
    let mut seen = HashSet::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if !path.join(clreplay_format::MANIFEST).exists() {
            continue;
        }

        let program = Capture::open(&path).unwrap().dispatch.program;
        if seen.insert(program.identity()) {
            for unit in program.units() {
                confirm_unit(&path, unit, &mut confirmed);
            }
        }
    }
    confirmed
}

/// Checks a source without headers.
pub fn confirm_source(source: &str, build_options: &str) -> Confirmed {
    let mut confirmed = Confirmed::default();
    let unit = Program { options: build_options.into(), code: Code::Source(Source::new(source.into())) };
    confirm_unit(Path::new("."), &unit, &mut confirmed);
    confirmed
}

fn confirm_unit(folder: &Path, unit: &Program, confirmed: &mut Confirmed) {
    let source = unit.source().unwrap();
    let text = String::from_utf8_lossy(&source.file.text()).into_owned();
    let clang = Clang { folder, source };
    let module = clang.compile(&text, &unit.options);

    // Clang is the device here, so that both read the source under the same macros.
    let device = DeviceRecord::default();
    let unasked = Reflection::of(unit, &device);
    let settled = unasked.settled(unit, &device, |probe| {
        kernels_in(&clang.compile(&probe.source(), &probe.options())).into_iter().map(|(name, _)| name).collect()
    });
    let reflection = settled.as_ref().unwrap_or(&unasked);

    let mut claims = Claims { text: String::new(), confirmed };
    let mut type_names = HashSet::new();
    for (kernel, params) in kernels_in(&module) {
        confirm_params(reflection, &kernel, &params);
        claims.confirmed.kernels += 1;
        claims.confirmed.params += params.len();

        for name in params.iter().filter_map(declared_type_name) {
            if type_names.insert(name.clone()) {
                let ty = reflection.resolve(&kernel, &name).unwrap_or_else(|| panic!("{kernel}: `{name}` is unknown"));
                claims.about(&format!("(*({name} *)0)"), &ty);
                claims.confirmed.types += 1;
            }
        }
    }

    assert!(!reflection.may_have_other_variables(), "in {}", folder.display());
    let variables: BTreeSet<_> = reflection.variables().iter().map(|variable| variable.name.as_str()).collect();
    assert_eq!(variables, variables_in(&module), "in {}", folder.display());
    claims.confirmed.variables += variables.len();
    claims.confirmed.programs += 1;

    if !claims.text.is_empty() {
        let strict = "#pragma clang diagnostic error \"-Wmissing-field-initializers\"";
        clang.compile(&format!("{text}\n{strict}\nvoid clreplay_claims(void) {{\n{}}}\n", claims.text), &unit.options);
    }
}

fn confirm_params(reflection: &Reflection, kernel: &str, theirs: &[Param]) {
    let ours =
        reflection.sure_params(kernel, theirs.len()).unwrap_or_else(|| panic!("{kernel} is not as clang has it"));
    // Clang looks through some typedefs.
    let meaning = |name: String| reflection.resolve(kernel, &name).map_or(name, |ty| ty.to_string());
    let outline = |param: &Param| {
        let type_name = param.type_name.as_deref().filter(|_| param.kind != ParamKind::Image);
        (param.name.clone(), param.kind, type_name.map(element_name).map(meaning))
    };
    for (ours, theirs) in ours.iter().zip(theirs) {
        assert_eq!(ours.as_ref().map(outline), Some(outline(theirs)), "in {kernel}");
    }
}

/// The name of a parameter's type, if the program declares it.
fn declared_type_name(param: &Param) -> Option<String> {
    let name = element_name(param.type_name.as_ref()?);
    let has_layout = matches!(param.kind, ParamKind::Value | ParamKind::Memory | ParamKind::Local) && name != "void";
    if has_layout && Type::builtin(&name).is_none() { Some(name) } else { None }
}

/// Statements that compile only if types are as we read them.
struct Claims<'a> {
    text: String,
    confirmed: &'a mut Confirmed,
}

impl Claims<'_> {
    fn claim(&mut self, condition: String) {
        self.text += &format!("_Static_assert({condition}, \"misread\");\n");
    }

    fn about(&mut self, value: &str, ty: &Type) {
        self.claim(format!("sizeof({value}) == {}", ty.size()));
        match ty {
            Type::Scalar(scalar) => self.about_number(value, *scalar),
            Type::Vector(scalar, _) => self.about_number(&format!("{value}.s0"), *scalar),
            Type::Array(element, _) => self.about(&format!("{value}[0]"), element),
            Type::Struct(record) => {
                for field in &record.fields {
                    self.claim(format!("__builtin_offsetof(__typeof__({value}), {}) == {}", field.name, field.offset));
                    self.about(&format!("{value}.{}", field.name), &field.ty);
                    self.confirmed.fields += 1;
                }
                // A field that we took for padding would lack its initializer. The comma drops the address space.
                if !record.uncertain {
                    let zeros = "{0}, ".repeat(record.fields.len());
                    self.text += &format!("{{ __typeof__(((void)0, {value})) whole = {{{zeros}}}; }}\n");
                }
            }
            Type::Pointer | Type::Bytes(_) => {}
        }
    }

    fn about_number(&mut self, value: &str, scalar: Scalar) {
        // Clang's classes of types: 8 is that of floating-point numbers.
        self.claim(format!("(__builtin_classify_type({value}) == 8) == {}", u8::from(scalar.is_float())));
        self.claim(format!("sizeof({value}) == {}", scalar.size()));
    }
}

/// Clang, with the headers of one capture.
struct Clang<'a> {
    folder: &'a Path,
    source: &'a Source,
}

impl Clang<'_> {
    /// The LLVM assembly of a source, which must compile.
    fn compile(&self, text: &str, build_options: &str) -> String {
        let file = tempfile::NamedTempFile::new().unwrap();
        fs::write(&file, text).unwrap();

        let mut command = Command::new(CLANG);
        command.current_dir(self.folder);
        command.args("-x cl -target spir64 -O0 -S -emit-llvm -cl-kernel-arg-info -o -".split(' '));
        command.args(self.source.include_dirs.iter().map(|folder| format!("-I{folder}")));
        for option in options::parse(build_options) {
            if matches!(option.flag.as_str(), "-D" | "-U" | "-cl-fast-relaxed-math") || option.flag.contains("-std=") {
                command.arg(option.flag + &option.value);
            }
        }

        let output = command.arg(file.path()).output().unwrap();
        let complaints = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = complaints.lines().filter(|line| line.contains("error")).collect();
        assert!(output.status.success(), "in {}:\n{}", self.folder.display(), errors.join("\n"));
        String::from_utf8(output.stdout).unwrap()
    }
}

/// The kernels that a module defines, with their parameters.
fn kernels_in(module: &str) -> Vec<(String, Vec<Param>)> {
    let mut kernels = Vec::new();
    for line in module.lines().filter(|line| line.starts_with("define") && line.contains(" spir_kernel ")) {
        let list = |key: &str| metadata(module, line, &format!("!kernel_arg_{key} "));
        let [names, types, base_types, spaces] = ["name", "type", "base_type", "addr_space"].map(list);

        let mut params = Vec::new();
        for (index, name) in names.iter().enumerate() {
            let kind = kind_of(base_types[index], spaces[index]);
            params.push(Param { name: Some(name.to_string()), type_name: Some(types[index].into()), kind });
        }
        kernels.push((between(line, "@", "(").into(), params));
    }
    kernels
}

fn kind_of(base_type: &str, address_space: &str) -> ParamKind {
    match address_space {
        _ if base_type == "sampler_t" => ParamKind::Sampler,
        _ if base_type.starts_with("image") && !base_type.ends_with('*') => ParamKind::Image,
        "i32 0" => ParamKind::Value,
        "i32 3" => ParamKind::Local,
        _ => ParamKind::Memory,
    }
}

/// The items of the metadata that a function's line refers to under a key.
fn metadata<'a>(module: &'a str, line: &str, key: &str) -> Vec<&'a str> {
    let items = between(module, &format!("\n{} = !{{", between(line, key, " ")), "}\n");
    items.split_terminator(", ").map(|item| item.trim_matches(['!', '"'])).collect()
}

/// The names of a module's writable variables. One inside a function is spelt `@function.name`.
fn variables_in(module: &str) -> BTreeSet<&str> {
    let definitions = module.lines().filter(|line| line.starts_with('@') && !line.contains(" = external "));
    let writable = definitions.filter(|line| line.contains(" addrspace(1) global "));
    writable.map(|line| between(line, "@", " ").rsplit('.').next().unwrap()).collect()
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap();
    rest.split_once(end).unwrap().0
}
