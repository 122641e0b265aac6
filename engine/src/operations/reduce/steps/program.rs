//! The steps on a program that need no draft of it.

use super::step::Step;
use crate::operations::reduce::specimen::Specimen;
use crate::run::build_steps::{each_step, steps};
use clreplay_format::{Code, Hash, ProgramFile};
use clreplay_instrument::line_chunks;
use clreplay_reflect::options::{self, BuildOption};

pub(super) fn option_steps(specimen: &Specimen) -> Vec<Step> {
    let all = steps(&specimen.capture.dispatch.program).into_iter().flat_map(|step| options::parse(&step.options));
    let each = all.map(|BuildOption { flag, value, .. }| Step::DropOption { flag, value });
    [Step::DropOptions].into_iter().chain(each).collect()
}

pub(super) fn without_options(base: &Specimen, is_unwanted: impl Fn(&BuildOption) -> bool) -> Specimen {
    let mut specimen = base.clone();
    each_step(&mut specimen.capture.dispatch.program, &mut |step| {
        let kept = options::parse(&step.options).into_iter().filter(|option| !is_unwanted(option));
        step.options = kept.map(|option| &step.options[option.span]).collect::<Vec<_>>().join(" ");
    });
    specimen
}

pub(super) fn without_earlier_launches(base: &Specimen) -> Option<Specimen> {
    if base.capture.dispatch.earlier.is_empty() {
        return None;
    }
    let mut specimen = base.clone();
    specimen.capture.dispatch.earlier.clear();
    specimen.draft = base.draft.as_ref().map(|draft| draft.without_earlier_kernels());
    Some(specimen)
}

/// A draft has taken the place of all the files, so it has none.
pub(super) fn line_steps(specimen: &Specimen) -> Vec<Step> {
    let mut chunks = Vec::new();
    let sources = specimen.capture.dispatch.program.units().into_iter().filter(|unit| unit.source().is_some());
    for (index, file) in sources.flat_map(|unit| unit.files()).enumerate() {
        let text = file.text();
        chunks.extend(line_chunks(&text).into_iter().map(|chunk| (chunk.len(), index, blake3::hash(&text[chunk]))));
    }
    chunks.sort_by_key(|&(length, ..)| std::cmp::Reverse(length));
    chunks.into_iter().map(|(_, file, lines)| Step::DropLines { file, lines }).collect()
}

pub(super) fn without_lines(base: &Specimen, file: usize, lines: Hash) -> Option<Specimen> {
    let mut specimen = base.clone();
    let mut files = Vec::new();
    for unit in specimen.capture.dispatch.program.units_mut() {
        if let Code::Source(source) = &mut unit.code {
            files.extend([&mut source.file].into_iter().chain(&mut source.headers));
        }
    }

    let file = files.into_iter().nth(file)?;
    let mut text = file.text().into_owned();
    text.drain(line_chunks(&text).into_iter().find(|chunk| blake3::hash(&text[chunk.clone()]) == lines)?);
    *file = ProgramFile::new(&file.path, text);
    Some(specimen)
}
