//! Reads and writes of images, which convert and filter.

use super::site::{Site, assign, in_turn};
use crate::clang::ast::Node;
use crate::noise::step::Step;
use crate::numeric::Numeric;
use crate::source::rewrite::Snippet;
use clreplay_format::Filter;

pub(super) fn noisy(site: &mut Site, call: &Node, name: &str, args: &[Node]) -> Option<Snippet> {
    let image = args.first()?;
    let whole = site.unit.span(call);
    // In place of a constant sampler, clang has its initializer, which NVIDIA's compiler misreads as an argument. So
    // whatever stands before the last argument is kept as it is.
    let last_start = site.unit.span(args.last()?).start;
    let with_last = |last| Snippet::fill("{}{})", [Snippet::old(whole.start..last_start), last]);

    if name.starts_with("write_") {
        let colour = args.last()?;
        let ty = colour.ty.float()?;
        return Some(with_last(channels(site, &Step::ChannelWritten, ty, vec![site.operand(colour, ty)], image)));
    }

    let ty = call.ty.float()?;
    if let [_, sampler, position] = args
        && let Some(position_type) = position.ty.float()
        && let Some(sampler) = site.facts.sampler(sampler)
        && sampler.filter == Filter::Linear
    {
        let kept = site.temporary(position_type);
        let [extents, axes] = extents_and_axes(site, image, position_type, sampler.normalized);
        let corner = site.step(&Step::Corner, position_type, vec![kept.clone(), extents, axes]);

        let filtered =
            channels(site, &Step::ChannelFiltered, ty, vec![with_last(kept.clone()), with_last(corner)], image);
        return Some(in_turn(vec![assign(&kept, site.code(position)), filtered]));
    }
    Some(channels(site, &Step::ChannelRead, ty, vec![Snippet::old(whole)], image))
}

fn channels(site: &mut Site, step: &Step, ty: Numeric, mut operands: Vec<Snippet>, image: &Node) -> Snippet {
    operands.push(Snippet::fill("get_image_channel_data_type({}) - CLK_SNORM_INT8", [site.code(image)]));
    operands.push(Snippet::fill("get_image_channel_order({}) - CLK_R", [site.code(image)]));
    site.step(step, ty, operands)
}

/// What [`Step::Corner`] needs to know of each lane of a position.
fn extents_and_axes(site: &Site, image: &Node, ty: Numeric, is_normalized: bool) -> [Snippet; 2] {
    let kind = image.ty.plain();
    let dimensions =
        ["image1d", "image2d", "image3d"].iter().position(|name| kind.contains(name)).map_or(2, |at| at + 1);

    let mut extents = vec![Snippet::new(1); ty.lanes];
    let mut axes = vec![Snippet::new(0); ty.lanes];
    for (lane, query) in ["get_image_width", "get_image_height", "get_image_depth"].iter().enumerate().take(dimensions)
    {
        if is_normalized {
            extents[lane] = Snippet::call(query, vec![site.code(image)]);
        }
        axes[lane] = Snippet::new(lane + 1);
    }
    [extents, axes].map(|lanes| Snippet::call(&format!("({ty})"), lanes))
}
