//! A dispatch's arguments as numpy sees them. It needs no device.

use super::inspect::kind_name;
use crate::basics::error::{Error, Result};
use crate::formats::npy;
use crate::rules::bookmark::Bookmark;
use crate::types::array_form::ArrayForm;
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::Layout;
use clreplay_format::{Arg, Binding, Dispatch, Reader, Region, Side, WorkSizes};
use serde::Serialize;
use std::path::Path;

/// What a dispatch is, without the contents of its memory.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct DispatchForm {
    pub kernel: String,
    /// Its number among the dispatches of its process, from 0.
    pub number: u64,
    /// The device that made its outputs. Empty if that is not known.
    pub device: String,
    #[serde(flatten)]
    pub work: WorkSizes,
    pub options: String,
    /// The arguments in order, and then the memory that is no argument.
    pub args: Vec<ArgumentForm>,
}

/// An argument, or other memory that the kernel can reach.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ArgumentForm {
    /// None for memory that is no argument.
    pub index: Option<usize>,
    /// `arg<i>` or `indirect<j>`.
    pub id: String,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// As in [`ArgSummary`](crate::ArgSummary).
    pub kind: &'static str,
    /// Its bytes, if it has any.
    pub size: Option<u64>,
    /// Its memory or its value as an array. None also for a value of unknown type.
    pub array: Option<ArrayForm>,
    /// The bytes of a by-value argument.
    pub value: Option<Vec<u8>>,
}

/// Tells the types and shapes of each dispatch's arguments. It reads none of their memory, and so finds no damage there.
pub fn describe(bookmarks: &[Bookmark]) -> Result<Vec<DispatchForm>> {
    let types = TypeResolver::default();
    let mut forms = Vec::new();
    for bookmark in bookmarks {
        let dispatch = bookmark.entry()?.open()?.dispatch;
        let args = Describer { dispatch: &dispatch, bookmark, types: &types }.all_arguments()?;
        let Dispatch { launch, origin, device, program, .. } = dispatch;
        forms.push(DispatchForm {
            kernel: launch.kernel,
            number: origin.dispatch,
            device: device.name,
            work: launch.work,
            options: program.options,
            args,
        });
    }
    Ok(forms)
}

/// Writes the memory of this [`id`](ArgumentForm::id) into a new `.npy` file.
pub fn save_array(bookmark: &Bookmark, id: &str, side: Side, file: &Path) -> Result<()> {
    let capture = bookmark.entry()?.open()?;
    let dispatch = &capture.dispatch;
    let Some(region) = dispatch.launch.regions().into_iter().find(|region| region.id == id) else {
        return Err(Error::Usage(format!("`{}` has no memory called `{id}`", dispatch.launch.kernel)));
    };

    let layout = Describer { dispatch, bookmark, types: &TypeResolver::default() }.layout(&region)?;
    let content = capture.memory(region.view.allocation, side)?;
    npy::write(file, &layout, &Reader::default(), content, region.view.range())?;
    Ok(())
}

struct Describer<'a> {
    dispatch: &'a Dispatch,
    bookmark: &'a Bookmark,
    types: &'a TypeResolver,
}

impl Describer<'_> {
    fn all_arguments(&self) -> Result<Vec<ArgumentForm>> {
        let launch = &self.dispatch.launch;
        let mut forms: Vec<_> = launch.args.iter().enumerate().map(|(index, arg)| self.argument(index, arg)).collect();
        for region in launch.regions() {
            let place = region.arg.unwrap_or(forms.len());
            if region.arg.is_none() {
                forms.push(ArgumentForm { id: region.id.clone(), ..ArgumentForm::default() });
            }

            let is_image = region.arg.is_some_and(|index| launch.args[index].binding.image().is_some());
            let form = &mut forms[place];
            form.kind = if is_image { "image" } else { kind_name(launch.allocations[region.view.allocation].kind) };
            form.size = Some(region.view.size);
            form.array = Some(ArrayForm::of(&self.layout(&region)?, region.view.size as usize));
        }
        Ok(forms)
    }

    /// An argument, without what its memory adds.
    fn argument(&self, index: usize, arg: &Arg) -> ArgumentForm {
        let plain = ArgumentForm {
            index: Some(index),
            id: format!("arg{index}"),
            name: arg.name.clone(),
            type_name: arg.type_name.clone(),
            ..ArgumentForm::default()
        };
        match &arg.binding {
            Binding::Value(bytes) => {
                let asked = self.bookmark.rules.for_arg(&self.dispatch.launch, index).ty;
                let array = self.types.of_value(self.dispatch, arg, asked.as_ref()).map(|ty| ArrayForm::of_value(&ty));
                ArgumentForm {
                    kind: "value",
                    size: Some(bytes.len() as u64),
                    array,
                    value: Some(bytes.clone()),
                    ..plain
                }
            }
            Binding::Local(size) => ArgumentForm { kind: "local", size: Some(*size), ..plain },
            Binding::Null => ArgumentForm { kind: "null", ..plain },
            Binding::Sampler(_) => ArgumentForm { kind: "sampler", ..plain },
            Binding::Opaque(_) => ArgumentForm { kind: "opaque", ..plain },
            Binding::Buffer(_) | Binding::Pointer(_) | Binding::Image { .. } => plain,
        }
    }

    fn layout(&self, region: &Region) -> Result<Layout> {
        let asked = self.bookmark.rules.for_region(&self.dispatch.launch, region).ty;
        self.types.layout(self.dispatch, region, asked.as_ref(), Authority::Program)
    }
}
