//! Today's source in place of the captured one.

use crate::console;
use crate::exit::{Exit, Result, at};
use crate::worker::paths;
use clreplay_format::{Code, Dispatch, Program, limits, read_limited, text};
use clreplay_reflect::{HeaderSearch, Reflection, gather_headers, options};
use serde::{Deserialize, Serialize};
use std::path::{Path, PathBuf};

const SPIRV_MAGIC: [u8; 4] = [0x03, 0x02, 0x23, 0x07];

#[derive(Debug, Clone, Default, clap::Args)]
#[command(next_help_heading = "Source")]
pub struct SourceFlags {
    /// Use this OpenCL C or SPIR-V file in place of the captured program
    #[arg(long, value_name = "FILE")]
    source: Option<PathBuf>,
    /// Look for headers in this folder
    #[arg(short = 'I', long, value_name = "DIR")]
    include: Vec<PathBuf>,
    /// Define a macro, in place of any captured definition
    #[arg(short = 'D', long, value_name = "NAME[=VALUE]")]
    define: Vec<String>,
    /// Add these build options
    #[arg(long, alias = "build-options", value_name = "OPTIONS", allow_hyphen_values = true)]
    options: Option<String>,
}

impl SourceFlags {
    pub fn rule(&self) -> SourceRule {
        let Self { source: file, include, define, options } = self.clone();
        SourceRule { file, include, define, options }
    }
}

#[derive(Debug, Clone, Default, Serialize, Deserialize)]
pub struct SourceRule {
    #[serde(with = "paths")]
    pub file: Option<PathBuf>,
    #[serde(with = "paths")]
    pub include: Vec<PathBuf>,
    pub define: Vec<String>,
    pub options: Option<String>,
}

impl SourceRule {
    pub fn is_empty(&self) -> bool {
        self.file.is_none() && self.include.is_empty() && self.define.is_empty() && self.options.is_none()
    }

    pub fn or(self, weaker: &Self) -> Self {
        Self {
            file: self.file.or_else(|| weaker.file.clone()),
            include: [self.include, weaker.include.clone()].concat(),
            define: [weaker.define.clone(), self.define].concat(),
            options: self.options.or_else(|| weaker.options.clone()),
        }
    }

    /// The worker has another working folder, so that no stray header there can stand in for a captured one.
    pub fn absolute(mut self) -> Self {
        let added = options::values(self.options.as_deref().unwrap_or_default(), "-I");
        self.include.extend(added.into_iter().map(PathBuf::from));
        let paths = self.file.iter_mut().chain(&mut self.include);
        paths.for_each(|path| *path = std::path::absolute(&path).unwrap_or_else(|_| path.clone()));
        self
    }

    pub fn check_files(&self) -> Result<()> {
        self.file.iter().chain(&self.include).try_for_each(|path| path.metadata().map(drop).map_err(at(path)))
    }

    fn changed_options(&self, captured: &str) -> String {
        let added = self.options.as_deref().unwrap_or_default();
        let defined = options::values(added, "-D");
        let replaced = |value: &str| defined.iter().any(|new| options::macro_name(new) == options::macro_name(value));
        let all = options::without(captured, |option| option.flag == "-D" && replaced(&option.value)) + " " + added;
        self.define.iter().fold(all.trim().to_owned(), |all, definition| options::define(&all, definition))
    }

    /// Changes the unit of the program that holds the kernel. Returns warnings.
    pub fn apply(&self, dispatch: &mut Dispatch) -> Result<Vec<String>> {
        if self.is_empty() {
            return Ok(Vec::new());
        }
        let linked = matches!(dispatch.program.code, Code::Linked(_));
        let holder = linked.then(|| {
            Reflection::of(&dispatch.program, &dispatch.device).kernel(&dispatch.launch.kernel).map(|k| k.unit)
        });
        dispatch.alternatives.clear();
        let Some(index) = holder.flatten() else { return self.replace(&mut dispatch.program) };
        let mut units = dispatch.program.units_mut();
        let folder = units[index].files().first().and_then(|file| Some(file.path.rsplit_once('/')?.0.to_owned()));
        let warnings = self.replace(units[index])?;
        units[index].move_into(&folder.unwrap_or(format!("unit{index}")));
        Ok(warnings)
    }

    /// Makes `unit` what this rule asks for, with the files of a program on its own. Returns warnings.
    pub fn replace(&self, unit: &mut Program) -> Result<Vec<String>> {
        let (options, captured) = (self.changed_options(&unit.options), unit.source().cloned());
        let code = match (&self.file, &captured) {
            (Some(file), _) => read_limited(file, limits::PROGRAM_BYTES)?,
            (None, Some(source)) => source.file.bytes.to_vec(),
            (None, None) if self.define.is_empty() && self.include.is_empty() => {
                unit.options = options;
                return Ok(Vec::new());
            }
            (None, None) => {
                return Err(
                    Exit::CannotReplay.because("the capture has no source for -D or -I to act on; add --source")
                );
            }
        };
        if code.starts_with(&SPIRV_MAGIC) {
            let mut module = Program { options, ..Program::spirv(code) };
            if let (Code::Spirv { constants, .. }, Code::Spirv { constants: captured, .. }) =
                (&mut module.code, &unit.code)
            {
                constants.clone_from(captured);
            }
            *unit = module;
            return Ok(Vec::new());
        }
        let folders = self
            .file
            .as_deref()
            .and_then(Path::parent)
            .map(PathBuf::from)
            .into_iter()
            .chain(self.include.clone())
            .collect();
        let search = HeaderSearch { embedded: Vec::new(), folders, fallback: captured };
        let gathered = gather_headers(text::plain_bytes(&code).into(), &options, &search);
        *unit = gathered.program;
        let stale = ((self.file.is_some() || !self.include.is_empty()) && !gathered.borrowed.is_empty()).then(|| {
            let (headers, first) = (console::count(gathered.borrowed.len(), "header"), &gathered.borrowed[0]);
            format!("took {headers} from the capture, such as `{first}`; to test today's, name their folder with -I")
        });
        Ok(gathered.problems.into_iter().chain(stale).collect())
    }
}
