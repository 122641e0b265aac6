//! Builds a captured program.

use crate::limits::refuse;
use crate::opencl::{Program as Built, Session, Step};
use crate::{BuildWarning, Error, Result};
use clreplay_format::os::ShortPath;
use clreplay_format::{Code, Program, Source, create_new};
use clreplay_reflect::options;
use std::io::Write;
use std::path::Path;

const ARG_INFO: &str = "-cl-kernel-arg-info";

pub(crate) struct Builder<'a> {
    pub session: &'a Session,
    /// Where headers may be put while the compiler reads them.
    pub scratch: &'a Path,
    pub warnings: Vec<BuildWarning>,
}

impl Builder<'_> {
    /// Builds the first form of a program that this device can use. A source that merely fails to build is never
    /// passed over: the user may have edited it, and the next form would hide that.
    pub(crate) fn build_first<'p>(&mut self, programs: impl Iterator<Item = &'p Program>) -> Result<Built> {
        let mut first_error = None;
        for program in programs {
            match self.build(program, Step::Build) {
                Ok(built) => {
                    let skipped_source = first_error.as_ref().is_some_and(|(_, source)| *source);
                    if skipped_source {
                        self.warnings.push(BuildWarning::CompiledFormUsed);
                    }
                    return Ok(built);
                }
                Err(error) if program.source().is_some() && !error.to_string().contains("file not found") => {
                    return Err(error);
                }
                Err(error) => drop(first_error.get_or_insert((error, program.source().is_some()))),
            }
        }
        Err(first_error.map_or(Error::Replay("there is no program".into()), |(error, _)| error))
    }

    fn build(&mut self, program: &Program, step: Step) -> Result<Built> {
        let session = self.session;
        match &program.code {
            Code::Source(source) => self.build_source(source, &program.options, step),
            Code::Spirv { .. } if !session.device.limits.spirv => {
                Err(refuse("it needs SPIR-V, which the device lacks"))
            }
            Code::Spirv { file, constants } => {
                Built::from_spirv(session, &file.bytes, constants)?.finish(session, step, &program.options)
            }
            Code::Binary(file) => {
                let finish = |built: Built| {
                    if step == Step::Build { built.finish(session, step, &program.options) } else { Ok(built) }
                };
                let only_binary =
                    "the capture holds only a device binary, which runs on the kind of device that made it";
                Built::from_binary(session, &file.bytes)
                    .and_then(finish)
                    .map_err(|error| refuse(format!("{only_binary}: {error}")))
            }
            Code::Linked(inputs) => {
                let inputs = inputs.iter().map(|input| self.build(input, Step::Compile)).collect::<Result<Vec<_>>>()?;
                // PoCL keeps argument info only if the link asks for it too, and Intel rejects the option there.
                let info = if session.device.is_pocl() && step == Step::Build { ARG_INFO } else { "" };
                let link = |options: &str| Built::link(session, &inputs, options.trim());
                link(&format!("{} {info}", program.options))
                    .or_else(|error| if info.is_empty() { Err(error) } else { link(&program.options) })
            }
            Code::Unknown => Err(Error::Replay("the capture holds no program".into())),
        }
    }

    fn build_source(&mut self, source: &Source, given: &str, step: Step) -> Result<Built> {
        let headers = (!source.headers.is_empty()).then(|| stage_headers(source, self.scratch)).transpose()?;
        let header_options = headers.as_ref().map_or("", |staged| &staged.options);
        let attempt = |prelude: &str, options: &str| {
            let text = [prelude.as_bytes(), source.file.text()].concat();
            Built::from_source(self.session, &text)?.finish(
                self.session,
                step,
                format!("{header_options} {options} {ARG_INFO}").trim(),
            )
        };
        attempt("", given).or_else(|error| {
            // Drivers unquote options differently, and reject each other's own.
            let quoted =
                |option: &options::BuildOption| option.flag == "-D" && given[option.span.clone()].contains(['"', '\'']);
            let (moved, dropped): (Vec<_>, Vec<_>) =
                options::parse(given).into_iter().filter(|o| quoted(o) || is_vendors(o)).partition(quoted);
            if moved.is_empty() && dropped.is_empty() {
                return Err(error);
            }
            let prelude: String =
                moved.iter().map(|option| format!("#define {}\n", option.value.replacen('=', " ", 1))).collect();
            let built = attempt(&(prelude + "#line 1\n"), &options::without(given, |o| quoted(o) || is_vendors(o)))
                .map_err(|_| error)?;
            self.warnings
                .extend(dropped.iter().map(|option| BuildWarning::OptionDropped { flag: option.flag.clone() }));
            Ok(built)
        })
    }
}

fn is_vendors(option: &options::BuildOption) -> bool {
    ["-cl-nv-", "-nv-", "-cl-intel-", "-ze-", "-cl-arm-", "-qcom-", "-f", "-O"]
        .iter()
        .any(|start| option.flag.starts_with(start))
}

struct StagedHeaders {
    options: String,
    _alias: ShortPath,
    _folder: tempfile::TempDir,
}

fn stage_headers(source: &Source, scratch: &Path) -> Result<StagedHeaders> {
    let failed = |error: &dyn std::fmt::Display| {
        Error::Replay(format!("cannot put the headers under {}: {error}", scratch.display()))
    };
    let folder =
        tempfile::Builder::new().prefix("clreplay-headers-").tempdir_in(scratch).map_err(|error| failed(&error))?;
    for header in &source.headers {
        let mut file = create_new(&folder.path().join(&header.path)).map_err(|error| failed(&error))?;
        file.write_all(header.text()).map_err(|error| failed(&error))?;
    }
    let alias = ShortPath::new(folder.path()).map_err(|error| failed(&error))?;
    // Some drivers' caches look at the source and the options, but not at the headers.
    let identity = Program { options: String::new(), code: Code::Source(source.clone()) }.identity();
    let mut options = format!("-DCLREPLAY_HEADERS_{:.16}", identity.to_hex());
    for dir in &source.include_dirs {
        std::fs::create_dir_all(folder.path().join(dir)).map_err(|error| failed(&error))?;
        options += &format!(" -I {}", alias.path().join(dir).display());
    }
    Ok(StagedHeaders { options, _alias: alias, _folder: folder })
}
