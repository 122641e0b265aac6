//! Labelled edits to kernels: each harmless one must pass, and each bug must fail.

use super::{AUTO, compile_to_spirv};
use crate::support::{Failures, Runtime, Scene, tool};
use serde::Deserialize;
use std::collections::BTreeMap;

const COMMON: &str = include_str!("common.toml");
const CORNERS: &str = include_str!("corners.toml");

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Case {
    global: String,
    local: Option<String>,
    args: BTreeMap<String, String>,
    source: String,
    /// Whether the rule that it leans on reads what SPIR-V no longer shows.
    #[serde(default)]
    needs_source: bool,
    #[serde(default)]
    harmless: BTreeMap<String, Vec<String>>,
    #[serde(default)]
    bug: BTreeMap<String, Vec<String>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Form {
    Source,
    Spirv,
}

impl Form {
    /// Writes a program, and returns the name of its file.
    fn write(self, scene: &Scene, name: &str, source: &str) -> String {
        scene.write(&format!("{name}.cl"), source);
        if self == Self::Source {
            return format!("{name}.cl");
        }
        compile_to_spirv(scene, name, "");
        format!("{name}.spv")
    }
}

impl Case {
    fn capture(&self, scene: &Scene, form: Form) {
        let mut flags = format!("--global {}", self.global);
        if let Some(local) = &self.local {
            flags += &format!(" --local {local}");
        }

        let mut arrays =
            "from numpy import *\nr = np.random.default_rng(1)\nnormal, uniform = r.standard_normal, r.uniform\n"
                .to_owned();
        for (name, value) in &self.args {
            let Some(formula) = value.strip_prefix('=') else {
                flags += &format!(" --arg {name}={value}");
                continue;
            };
            let typed = formula.rsplit_once(':').filter(|(_, ty)| ty.chars().all(char::is_alphanumeric));
            let (formula, ty) = typed.unwrap_or((formula, "float32"));
            arrays += &format!("np.save('{name}', ({formula}).astype('{ty}'))\n");
            flags += &format!(" --arg {name}={name}.npy");
        }
        scene.python(&arrays);
        scene.ok(&format!("clreplay run {} -o c {flags}", form.write(scene, "k", &self.source)));
    }

    fn edited(&self, pairs: &[String]) -> String {
        let mut source = self.source.clone();
        for pair in pairs.chunks(2) {
            assert!(source.contains(&pair[0]), "the source lacks {:?}", pair[0]);
            source = source.replacen(&pair[0], &pair[1], 1);
        }
        source
    }
}

fn check_all(cases: &str, runtime: Runtime, form: Form) {
    let cases: BTreeMap<String, Case> = toml::from_str(cases).unwrap();
    assert!(!cases.is_empty());

    let mut failures = Failures::default();
    for (name, case) in cases.iter().filter(|(_, case)| form == Form::Source || !case.needs_source) {
        let scene = Scene::on(std::slice::from_ref(&runtime));
        if failures.check(name, || case.capture(&scene, form)).is_none() {
            continue;
        }
        for (edits, code) in [(&case.harmless, 0), (&case.bug, 1)] {
            for (title, pairs) in edits {
                failures.check(&format!("{name}.{title}"), || {
                    let file = form.write(&scene, "edited", &case.edited(pairs));
                    scene.exits(code, &format!("{AUTO} --source {file}"));
                });
            }
        }
    }
    failures.assert_none();
}

#[test]
fn common_edits_on_pocl() {
    check_all(COMMON, Runtime::pocl(), Form::Source);
}

#[test]
fn common_edits_on_intel() {
    check_all(COMMON, need!(Runtime::intel(), "Intel's runtime"), Form::Source);
}

#[test]
fn corners_on_intel() {
    check_all(CORNERS, need!(Runtime::intel(), "Intel's runtime"), Form::Source);
}

#[test]
fn corners_as_spirv() {
    need!(tool("llvm-spirv-15"), "llvm-spirv-15");
    check_all(CORNERS, need!(Runtime::intel(), "Intel's runtime"), Form::Spirv);
}
