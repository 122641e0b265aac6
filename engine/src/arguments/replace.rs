//! Puts given values in the place of a capture's own: other inputs, or the outputs of a reference.

use super::bind::bind_argument;
use super::contents::parse_value;
use super::fitting::{Given, Wanted, unit_of};
use super::list::{no_such_argument, params_of_launch, wrong_list};
use super::parameter::Parameter;
use super::rebinding::{agree, args_in, drop_unused_allocations, mark_written, overlap, overwrite};
use super::resizing::{changes_too, resize};
use super::target::{Target, param_of, targets_of};
use crate::basics::error::Result;
use crate::rules::criteria::Rules;
use crate::types::array_form::ArrayForm;
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::{Layout, Type};
use clreplay_format::{Binding, Capture, Launch, Param, Reader, Region, Side, View};
use std::path::Path;

const HOW_TO_RESIZE: &str = "\nmemory can have another size or shape only if the global size is given too";

/// What values are read with.
pub(crate) struct Replacer<'a> {
    pub types: &'a TypeResolver,
    pub reader: &'a Reader,
    /// What relative paths are relative to.
    pub folder: &'a Path,
    pub largest_allocation: u64,
}

/// What became of the new inputs.
#[derive(Default)]
pub(crate) struct Replaced {
    /// The names and values that the capture has no argument for.
    pub strangers: Vec<(String, String)>,
    pub notes: Vec<String>,
}

/// New bytes for the start of a region.
struct Patch {
    name: String,
    arg: Option<usize>,
    view: View,
    bytes: Vec<u8>,
}

impl Replacer<'_> {
    /// Replaces inputs. Memory keeps its place among its neighbours, unless `may_resize` lets it have another size.
    pub(crate) fn replace_inputs(
        &self,
        capture: &mut Capture,
        rules: &mut Rules,
        values: &[(String, String)],
        may_resize: bool,
    ) -> Result<Replaced> {
        let captured = capture.clone();
        let launch = &captured.dispatch.launch;
        let params = params_of_launch(launch);
        let targets = targets_of(launch, values)?;
        let given_args: Vec<_> = targets.iter().flatten().filter_map(Target::arg).collect();

        let mut replaced = Replaced::default();
        let mut patches = Vec::new();
        for ((name, text), target) in values.iter().zip(&targets) {
            match target {
                None => replaced.strangers.push((name.clone(), text.clone())),
                Some(Target::Other(index)) => self.set_anew(capture, rules, *index, &params[*index], text)?,
                Some(Target::Memory(Region { arg: Some(index), .. })) if text.eq_ignore_ascii_case("null") => {
                    self.set_anew(capture, rules, *index, &params[*index], text)?;
                }
                Some(Target::Memory(region)) => {
                    let param = param_of(launch, region);
                    let wanted = self.wanted_for(&captured, rules, region, &param)?;
                    let given = wanted.read(text)?;
                    if wanted.fits(&given) {
                        take_shape(&mut capture.dispatch.launch, region, &wanted, &given);
                        patches.push(Patch::new(launch, region, given));
                    } else if may_resize {
                        let notes = resize(&mut capture.dispatch.launch, rules, region, &wanted, given, &given_args)?;
                        replaced.notes.extend(notes);
                    } else {
                        return Err(wanted.misfit(&given, HOW_TO_RESIZE));
                    }
                }
            }
        }

        for patch in &patches {
            mark_written(&mut capture.dispatch, patch.view);
            replaced.notes.extend(patch.notes_on_sharers(&capture.dispatch.launch, &given_args));
        }
        self.apply(capture, Side::Before, patches)?;
        drop_unused_allocations(&mut capture.dispatch);
        Ok(replaced)
    }

    /// Replaces recorded outputs, and returns the regions to compare them in. An argument of unknown type gets that of
    /// its value.
    pub(crate) fn replace_outputs(
        &self,
        capture: &mut Capture,
        rules: &mut Rules,
        values: &[(String, String)],
    ) -> Result<Vec<Region>> {
        let launch = &capture.dispatch.launch;
        let params = params_of_launch(launch);
        let mut patches = Vec::new();
        for ((name, text), target) in values.iter().zip(targets_of(launch, values)?) {
            let region = match target {
                Some(Target::Memory(region)) => region,
                Some(Target::Other(index)) => {
                    return Err(self.parameter(&params[index], None).error("it has no memory, so it is no output"));
                }
                None => return Err(no_such_argument(name, &params)),
            };

            let param = param_of(launch, &region);
            if text.eq_ignore_ascii_case("null") {
                return Err(self.parameter(&param, None).error("its reference is null"));
            }
            let wanted = self.wanted_for(capture, rules, &region, &param)?;
            let given = wanted.read_fitting(text)?;
            if wanted.layout.element == Type::UNKNOWN
                && let (Some(index), Some(scalar)) = (region.arg, given.scalar)
            {
                rules.fall_back_on_type(index, scalar.name());
            }
            patches.push(Patch::new(launch, &region, given));
        }

        let all = launch.compared_regions(capture.dispatch.origin.intel_dump);
        let mut regions = all.clone();
        regions.retain(|region| patches.iter().any(|patch| patch.is_compared_in(region, &all)));
        self.apply(capture, Side::After, patches)?;
        Ok(regions)
    }

    fn parameter<'p>(&'p self, param: &'p Param, ty: Option<Type>) -> Parameter<'p> {
        Parameter { param, ty, folder: self.folder, largest_allocation: self.largest_allocation }
    }

    fn wanted_for<'p>(
        &'p self,
        capture: &Capture,
        rules: &Rules,
        region: &Region,
        param: &'p Param,
    ) -> Result<Wanted<'p>> {
        let launch = &capture.dispatch.launch;
        let asked = rules.for_region(launch, region).ty;
        let layout = self.types.layout(&capture.dispatch, region, asked.as_ref(), Authority::Program)?;
        let form = ArrayForm::of(&layout, region.view.size as usize);

        // A pointer's view runs to the end of its allocation, and what is meant may end at the next pointer.
        let own_parts = launch.compared_regions(false).into_iter().filter(|part| part.arg.is_some());
        let mut sizes = vec![form.length, region.view.size as usize];
        sizes.extend(own_parts.filter(|part| part.arg == region.arg).map(|part| part.view.size as usize));

        let image = region.arg.and_then(|index| launch.args[index].binding.image()).copied();
        Ok(Wanted { parameter: self.parameter(param, Some(unit_of(&layout))), layout, form, sizes, image })
    }

    /// Sets an argument whose old value has no bearing on the new one.
    fn set_anew(&self, capture: &mut Capture, rules: &Rules, index: usize, param: &Param, text: &str) -> Result<()> {
        let dispatch = &capture.dispatch;
        let arg = &dispatch.launch.args[index];
        if let Binding::Value(old) = &arg.binding {
            let ty = self.types.of_value(dispatch, arg, rules.for_arg(&dispatch.launch, index).ty.as_ref());
            let ty = ty.or_else(|| self.types.of_arg(dispatch, arg, Authority::Device));
            let bytes = read_value(self.parameter(param, ty), text, old.len())?;
            capture.dispatch.launch.args[index].binding = Binding::Value(bytes);
            return Ok(());
        }

        let parameter = self.parameter(param, self.types.of_arg(dispatch, arg, Authority::Device));
        let launch = &mut capture.dispatch.launch;
        bind_argument(&parameter, text, launch)?;
        launch.args.swap_remove(index);
        Ok(())
    }

    fn apply(&self, capture: &mut Capture, side: Side, patches: Vec<Patch>) -> Result<()> {
        for (position, one) in patches.iter().enumerate() {
            let contradicts = |other: &&Patch| !agree((one.view, &one.bytes), (other.view, &other.bytes));
            if let Some(other) = patches[..position].iter().find(contradicts) {
                let cause =
                    format!("`{}` and `{}` share memory, and are given different values for it", other.name, one.name);
                return Err(wrong_list(cause, &params_of_launch(&capture.dispatch.launch)));
            }
        }
        for Patch { view, bytes, .. } in patches {
            overwrite(capture, self.reader, side, view, bytes)?;
        }
        Ok(())
    }
}

impl Patch {
    fn new(launch: &Launch, region: &Region, given: Given) -> Self {
        let bytes = given.contents.bytes;
        Self {
            name: launch.region_name(region),
            arg: region.arg,
            view: View { size: bytes.len() as u64, ..region.view },
            bytes,
        }
    }

    /// Whether a region is its argument's own, or has bytes of it that lie beyond that: past the next pointer, say.
    fn is_compared_in(&self, region: &Region, all: &[Region]) -> bool {
        let own = all.iter().find(|own| own.arg.is_some() && own.arg == self.arg);
        match own {
            Some(own) if own.view.range().end >= self.view.range().end => region == own,
            _ => overlap(region.view, self.view),
        }
    }

    /// Names the arguments that it changes too, though they were not given.
    fn notes_on_sharers(&self, launch: &Launch, given_args: &[usize]) -> Vec<String> {
        let mut sharers = args_in(launch, self.view);
        sharers.retain(|(index, _)| !given_args.contains(index));
        sharers.iter().map(|(_, name)| changes_too(name, &self.name)).collect()
    }
}

fn read_value(parameter: Parameter, text: &str, size: usize) -> Result<Vec<u8>> {
    if !text.ends_with(".npy") && parameter.ty.is_some() {
        return parse_value(&parameter, text);
    }
    let element = parameter.ty.clone().unwrap_or(Type::UNKNOWN);
    let form = ArrayForm::of_value(parameter.ty.as_ref().unwrap_or(&Type::Bytes(size)));
    let wanted = Wanted { parameter, layout: Layout::flat(element), form, sizes: vec![size], image: None };
    Ok(wanted.read_fitting(text)?.contents.bytes)
}

/// A buffer that had no shape takes that of its new value.
fn take_shape(launch: &mut Launch, region: &Region, wanted: &Wanted, given: &Given) {
    if let Some(index) = region.arg
        && wanted.layout.shape.is_empty()
        && given.contents.shape.len() > 1
    {
        launch.args[index].shape.clone_from(&given.contents.shape);
    }
}
