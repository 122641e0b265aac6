//! The rules of docs/architecture.md that the compiler does not check.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const CRATES: [&str; 10] = [
    ".",
    "capture/launcher",
    "capture/layer",
    "capture/protocol",
    "compare",
    "engine",
    "format",
    "instrument",
    "reflect",
    "replay",
];

/// A module's path from the root of its crate.
type Module = Vec<String>;
/// The modules that each module imports.
type Imports = BTreeMap<Module, BTreeSet<Module>>;

fn rust_files(folder: &Path) -> Vec<PathBuf> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(rust_files(&path));
        } else if path.extension().is_some_and(|extension| extension == "rs") {
            files.push(path);
        }
    }
    files
}

/// The code of each module of a crate, without comments and tests.
fn modules_of(crate_folder: &str) -> BTreeMap<Module, String> {
    let sources = Path::new(ROOT).join(crate_folder).join("src");
    let mut modules = BTreeMap::new();
    for file in rust_files(&sources) {
        let relative = file.strip_prefix(&sources).unwrap().with_extension("");
        let mut module: Module = relative.iter().map(|name| name.to_str().unwrap().into()).collect();
        module.pop_if(|name| ["mod", "lib", "main"].contains(&name.as_str()));
        if module.iter().any(|name| name.starts_with("test")) {
            continue;
        }
        // A visibility is no import.
        let text = fs::read_to_string(&file).unwrap().replace("pub(in crate::", "pub(in ");
        let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        modules.insert(module, code.lines().filter(|line| !line.trim_start().starts_with("//")).collect());
    }
    modules
}

/// Every path in some code, with the braces of `use` spelt out.
fn paths_in(code: &str) -> Vec<Module> {
    let mut paths = Vec::new();
    let mut prefixes = vec![String::new()];
    let mut word = String::new();
    for character in code.chars() {
        if character.is_alphanumeric() || "_:".contains(character) {
            word.push(character);
            continue;
        }
        let path = format!("{}{}", prefixes.last().unwrap(), std::mem::take(&mut word));
        if character == '{' {
            prefixes.push(if path.ends_with("::") { path } else { String::new() });
            continue;
        }
        if path.contains("::") && !path.ends_with("::") {
            paths.push(path.split("::").map(String::from).collect());
        }
        if character == '}' && prefixes.len() > 1 {
            prefixes.pop();
        }
    }
    paths
}

/// The module that a path in the module `from` leads into, if it is one of this crate.
fn resolve(path: &[String], from: &Module, modules: &BTreeMap<Module, String>) -> Option<Module> {
    let mut target = from.clone();
    for name in path {
        let child = [&target[..], std::slice::from_ref(name)].concat();
        match name.as_str() {
            "crate" => target.clear(),
            "super" => target.truncate(target.len().checked_sub(1)?),
            _ if modules.contains_key(&child) => target = child,
            _ => break,
        }
    }
    if target == *from { None } else { Some(target) }
}

fn imports_of(modules: &BTreeMap<Module, String>) -> Imports {
    let mut imports = Imports::new();
    for (module, code) in modules {
        let targets = paths_in(code).into_iter().filter_map(|path| resolve(&path, module, modules));
        imports.insert(module.clone(), targets.collect());
    }
    imports
}

/// The same between the modules at the top of a crate, each with all that is inside it.
fn between_folders(imports: &Imports) -> Imports {
    let top = |module: &Module| -> Module { module.iter().take(1).cloned().collect() };
    let mut folders = Imports::new();
    for (module, targets) in imports {
        let others = targets.iter().map(top).filter(|target| *target != top(module));
        folders.entry(top(module)).or_default().extend(others);
    }
    folders
}

/// The modules that are in a circle or lead into one: what is left once the others are peeled away.
fn tangled(mut imports: Imports) -> Imports {
    while let Some(leaf) = imports.keys().find(|module| imports[*module].is_empty()).cloned() {
        imports.remove(&leaf);
        for targets in imports.values_mut() {
            targets.remove(&leaf);
        }
    }
    imports
}

#[test]
fn a_circle_is_found() {
    let modules = BTreeMap::from([
        (vec!["a".into()], "use crate::{b::{self, B}, c};".into()),
        (vec!["b".into()], "fn f() { super::a::g(); }".into()),
        (vec!["c".into()], "use std::fs;".into()),
    ]);
    assert_eq!(Vec::from_iter(tangled(imports_of(&modules)).into_keys()), [["a"], ["b"]]);
}

#[test]
fn no_modules_import_each_other_in_a_circle() {
    for crate_folder in CRATES {
        assert_eq!(tangled(imports_of(&modules_of(crate_folder))), Imports::new(), "in {crate_folder}");
    }
}

#[test]
fn no_folders_import_each_other_in_a_circle() {
    for crate_folder in CRATES {
        let folders = between_folders(&imports_of(&modules_of(crate_folder)));
        assert_eq!(tangled(folders), Imports::new(), "in {crate_folder}");
    }
}

#[test]
fn code_for_an_operating_system_is_in_one_module_a_crate() {
    for crate_folder in CRATES {
        for (module, code) in modules_of(crate_folder) {
            let signs =
                ["std::os::", "libc::", "rustix::", "signal_hook::", "windows_sys::", "minhook::", "\"/proc/", "\"LD_"];
            let is_specific = signs.iter().any(|sign| code.contains(sign));
            assert!(!is_specific || module.contains(&"os".into()), "{module:?} in {crate_folder}");
        }
    }
}

/// The names that the code gives to warnings.
fn warning_names() -> BTreeSet<String> {
    let code = &modules_of("engine")[&vec!["basics".to_owned(), "warning".to_owned()]];
    let named: BTreeSet<_> = code.split("=> \"").skip(1).map(|rest| rest.split('"').next().unwrap().into()).collect();
    assert!(named.contains("no_change"));
    named
}

#[test]
fn the_manual_lists_exactly_the_names_of_the_warnings() {
    let manual = fs::read_to_string(Path::new(ROOT).join("docs/validating.md")).unwrap();
    let section = manual.split("\n## Warnings\n").nth(1).unwrap().split("\n## ").next().unwrap();
    let listed = section.lines().filter_map(|row| row.strip_prefix("| `")?.split('`').next());
    assert_eq!(BTreeSet::from_iter(listed.map(String::from)), warning_names());
}

#[test]
fn every_warning_can_be_allowed() {
    for name in warning_names() {
        assert!(name.parse::<clreplay_engine::WarningName>().is_ok(), "{name}");
    }
}
