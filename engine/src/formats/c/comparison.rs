//! The statements that compare each region, by its type and its tolerance.

use super::data::DataWriter;
use super::syntax::{Statements, size_list, string_literal};
use crate::basics::error::Result;
use crate::formats::target::ComparedRegion;
use clreplay_compare::{Run, Type, peak};
use clreplay_format::{Side, View};

/// An element with more numbers than this names only the first of each run.
const MOST_NAMED: usize = 64;

pub(super) fn compare(main: &mut Statements, data: &mut DataWriter, compared: &ComparedRegion) -> Result<()> {
    let ComparedRegion { region, layout, criteria, noise } = compared;
    let View { allocation, offset, size } = region.view;
    let name = string_literal(&data.target.capture.dispatch.launch.region_name(region));
    let fields = fields(&layout.element);

    let mut members = vec![
        format!(".name = {name}, .size = {size}u, .element = {}u", layout.element.size()),
        format!(".field_count = {}, .fields = (struct field[]){{{}}}", fields.len(), fields.join(", ")),
    ];
    if !layout.shape.is_empty() {
        let shape = size_list(&layout.shape.iter().map(|&extent| extent as u64).collect::<Vec<_>>());
        members.push(format!(
            ".axes = {}, .shape = {shape}, .is_image = {}",
            layout.shape.len(),
            u8::from(layout.image)
        ));
    }
    members.extend(tolerances(data, compared)?);
    if is_sorted(compared) {
        members.push(".is_unordered = 1".into());
    }
    if let Some(noise) = noise {
        members.push(format!(".frees_zeros_and_nans = {}", u8::from(noise.frees_zeros_and_nans)));
    }
    if let Some(noise) = noise.as_ref().filter(|noise| !noise.leeways.is_empty() && !criteria.is_unordered()) {
        let what = "By how much rounding may move a number: its offset, how far down, and how far up";
        let table = data.doubles(&format!("{}.noise", region.id), what, noise.leeways.as_flattened())?;
        members.push(format!(".noise_count = {}, .noise = (const double *){table}", noise.leeways.len()));
    }

    let both = format!("host{allocation} + {offset}u, expected{allocation} + {offset}u");
    main.add(format!("compare({both}, &(struct check){{\n        {}}});", members.join(",\n        ")));
    Ok(())
}

/// Arguments whose records go together would have to be sorted together, so they are compared in their order.
pub(super) fn is_sorted(compared: &ComparedRegion) -> bool {
    compared.criteria.is_unordered() && compared.criteria.tie.is_none()
}

/// An initializer for each number of an element, or for each run of them.
fn fields(element: &Type) -> Vec<String> {
    let mut runs = element.runs();
    if runs.iter().map(|run| run.count).sum::<usize>() <= MOST_NAMED {
        let singles = |run: Run| {
            (0..run.count).map(move |index| Run { offset: run.offset + index * run.scalar.size(), count: 1, ..run })
        };
        runs = runs.into_iter().flat_map(singles).collect();
    }

    let field = |run: Run| {
        let kind = match run {
            Run { exact: true, .. } => "RAW",
            Run { scalar, .. } if scalar.is_float() => "FLOAT",
            Run { scalar, .. } if scalar.is_unsigned() => "UNSIGNED",
            _ => "SIGNED",
        };
        format!(
            "{{{}, {}, {kind}, {}, {}}}",
            run.offset,
            run.count,
            run.scalar.size(),
            string_literal(&element.path(run.offset))
        )
    };
    runs.into_iter().map(field).collect()
}

fn tolerances(data: &DataWriter, compared: &ComparedRegion) -> Result<Option<String>> {
    let ComparedRegion { region, layout, criteria, .. } = compared;
    let mut fixed = criteria.allowance.fixed;
    if let Some(share) = criteria.allowance.peak {
        let expected = data
            .target
            .reader
            .read(data.target.capture.memory(region.view.allocation, Side::After)?, region.view.range())?;
        fixed.atol = Some(fixed.atol.unwrap_or(0.0).max(share * peak(&expected, layout)));
    }

    let mut members = Vec::new();
    if fixed.covers_floats() {
        members.push(".tolerates_floats = 1".into());
    }
    for (name, steps) in [("ulp", fixed.ulp), ("int_tol", fixed.int)] {
        members.extend(steps.map(|steps| format!(".{name} = {steps}u")));
    }
    for (name, number) in [("rtol", fixed.rtol), ("atol", fixed.atol), ("outliers", fixed.outliers)] {
        members.extend(number.map(|number| format!(".{name} = {number:?}")));
    }
    Ok(if members.is_empty() { None } else { Some(members.join(", ")) })
}
