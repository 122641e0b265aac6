//! The summary of each argument.

use crate::basics::error::Result;
use crate::basics::wording::byte_size;
use crate::compare::digests::{Digests, HashKind};
use crate::rules::criteria::Rules;
use crate::run::memory::{Memory, windows};
use crate::types::resolver::{Authority, TypeResolver};
use clreplay_compare::{Floats, Layout, Type};
use clreplay_format::{AllocationKind, Binding, Capture, Image, Reader, Region, Sampler, Side, WorkSizes};
use serde::Serialize;
use std::ops::Range;

const ELEMENTS_SHOWN: usize = 8;
const STRUCTS_SHOWN: usize = 2;

/// An argument, or other memory that the kernel can reach.
#[derive(Debug, Default, Serialize)]
#[non_exhaustive]
pub struct ArgSummary {
    /// None for memory that is no argument.
    pub index: Option<usize>,
    pub name: Option<String>,
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// `value`, `local`, `null`, `sampler`, `opaque`, `buffer`, `image`, `svm` or `usm`.
    pub kind: &'static str,
    /// The value, or what there is to say about the memory.
    pub value: String,
    pub size: Option<u64>,
    pub allocation: Option<usize>,
    pub offset: Option<u64>,
    /// Whether its kind was a guess.
    pub guessed: bool,
    pub before: Option<MemorySummary>,
    pub after: Option<MemorySummary>,
}

impl ArgSummary {
    fn new(kind: &'static str, value: String, size: Option<u64>) -> Self {
        Self { kind, value, size, ..Self::default() }
    }
}

/// An argument's memory before or after the kernel.
#[derive(Debug, Serialize)]
#[non_exhaustive]
pub struct MemorySummary {
    pub hash: String,
    /// The first elements, as text.
    pub first: String,
    /// How many of its floating-point numbers are NaNs. None if its type has no such numbers, or is not known.
    pub nans: Option<u64>,
    pub infinities: Option<u64>,
}

pub(super) struct Summarizer<'a> {
    pub capture: &'a Capture,
    pub rules: &'a Rules,
    pub reader: &'a Reader,
    pub types: &'a TypeResolver,
    pub digests: &'a Digests,
    pub hash: HashKind,
}

impl Summarizer<'_> {
    /// The arguments in order, and then the memory that is no argument.
    pub(super) fn all_arguments(&self) -> Result<Vec<ArgSummary>> {
        let launch = &self.capture.dispatch.launch;
        let regions = launch.regions();

        let mut summaries = Vec::new();
        for (index, arg) in launch.args.iter().enumerate() {
            summaries.push(ArgSummary {
                index: Some(index),
                name: arg.name.clone(),
                type_name: arg.type_name.clone(),
                guessed: arg.guessed,
                ..self.binding(index, &regions)?
            });
        }
        for region in regions.iter().filter(|region| region.arg.is_none()) {
            summaries.push(ArgSummary { name: Some(region.id.clone()), ..self.memory(region)? });
        }
        Ok(summaries)
    }

    fn binding(&self, index: usize, regions: &[Region]) -> Result<ArgSummary> {
        Ok(match &self.capture.dispatch.launch.args[index].binding {
            Binding::Value(bytes) => ArgSummary::new("value", self.show_value(index, bytes), Some(bytes.len() as u64)),
            Binding::Local(size) => ArgSummary::new("local", format!("local memory, {size} bytes"), Some(*size)),
            Binding::Null => ArgSummary::new("null", "NULL".into(), None),
            Binding::Sampler(sampler) => ArgSummary::new("sampler", describe_sampler(sampler), None),
            Binding::Opaque(what) => ArgSummary::new("opaque", what.clone(), None),
            Binding::Buffer(_) | Binding::Pointer(_) | Binding::Image { .. } => {
                self.memory(regions.iter().find(|region| region.arg == Some(index)).expect("a view is a region"))?
            }
        })
    }

    fn show_value(&self, index: usize, bytes: &[u8]) -> String {
        let dispatch = &self.capture.dispatch;
        let asked = self.rules.for_arg(&dispatch.launch, index).ty;
        match self.types.of_value(dispatch, &dispatch.launch.args[index], asked.as_ref()) {
            Some(ty) => ty.show(bytes),
            None => format!("bytes {}", hex::encode(bytes)),
        }
    }

    fn memory(&self, region: &Region) -> Result<ArgSummary> {
        let dispatch = &self.capture.dispatch;
        let launch = &dispatch.launch;
        let view = region.view;
        let allocation = &launch.allocations[view.allocation];
        let asked = self.rules.for_region(launch, region).ty;
        let layout = self.types.layout(dispatch, region, asked.as_ref(), Authority::Program)?;

        let (kind, what) = match region.arg.and_then(|index| launch.args[index].binding.image()) {
            Some(image) => ("image", describe_image(image)),
            None => (kind_name(allocation.kind), describe_buffer(allocation.kind, &layout, view.size)),
        };
        let mut value = format!("{what}, {}", byte_size(view.size));
        if launch.args_on(view.allocation).count() > 1 || view.size != allocation.size {
            value += &format!(", at offset {} of allocation {}", view.offset, view.allocation);
        }

        let mut summary = ArgSummary::new(kind, value, Some(view.size));
        summary.allocation = Some(view.allocation);
        summary.offset = Some(view.offset);
        summary.before = Some(self.content(region, &layout, Side::Before)?);
        if dispatch.outputs_recorded {
            summary.after = Some(self.content(region, &layout, Side::After)?);
        }
        Ok(summary)
    }

    fn content(&self, region: &Region, layout: &Layout, side: Side) -> Result<MemorySummary> {
        let memory = Memory::stored(self.reader, self.capture.memory(region.view.allocation, side)?)?;
        let range = region.view.range();
        let element = &layout.element;

        let is_struct = matches!(element, Type::Struct(_)) && !layout.image;
        let most = if is_struct { STRUCTS_SHOWN } else { ELEMENTS_SHOWN };
        let start = memory.read(range.start..range.end.min(range.start + most * element.size()))?;

        let mut shown: Vec<_> = start.chunks_exact(element.size()).map(|bytes| element.show(bytes)).collect();
        if start.len() < range.len() {
            shown.push("...".into());
        }
        let (nans, infinities) = count_non_finite(&memory, range.clone(), element)?.unzip();
        let hash = self.digests.of(&memory, range, self.hash)?;
        Ok(MemorySummary { first: shown.join(", "), hash, nans, infinities })
    }
}

/// The NaNs and the infinities in a range. None if the type holds no floating-point numbers.
fn count_non_finite(memory: &Memory, range: Range<usize>, element: &Type) -> Result<Option<(u64, u64)>> {
    let Some(floats) = Floats::of(element) else { return Ok(None) };
    let mut nans = 0;
    let mut infinities = 0;
    let mut buffer = Vec::new();
    for window in windows(range, element.size()) {
        floats.find(memory.window(window, &mut buffer)?, 0, &mut |number| {
            if number.is_nan() {
                nans += 1;
            } else {
                infinities += 1;
            }
        });
    }
    Ok(Some((nans, infinities)))
}

pub(in crate::operations) fn kind_name(kind: AllocationKind) -> &'static str {
    if kind.is_usm() {
        return "usm";
    }
    if kind.is_addressed() { "svm" } else { "buffer" }
}

fn describe_buffer(kind: AllocationKind, layout: &Layout, size: u64) -> String {
    let kind = kind_name(kind);
    if layout.element == Type::UNKNOWN {
        return kind.into();
    }
    if layout.shape.is_empty() {
        return format!("{kind}, {}[{}]", layout.element, size / layout.element.size() as u64);
    }
    format!("{kind}, {layout}")
}

fn describe_image(image: &Image) -> String {
    let extents = WorkSizes::list(&image.region[..image.dimensions()]).replace(',', " x ");
    format!("{} {extents}, {} {}", image.kind.name(), image.order.name(), image.channel_type.name())
}

fn describe_sampler(sampler: &Sampler) -> String {
    let coordinates = if sampler.normalized { "normalized" } else { "unnormalized" };
    format!("{coordinates}, {}, {}", sampler.addressing.name(), sampler.filter.name())
}
