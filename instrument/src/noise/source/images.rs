//! Reads and writes of images, which convert and filter.

use super::site::Site;
use crate::clang::ast::Node;
use crate::noise::step::Step;
use crate::numeric::Numeric;
use crate::source::rewrite::Snippet;
use clreplay_format::Filter;

pub(super) fn noisy(site: &mut Site, call: &Node, name: &str, args: &[Node]) -> Option<Snippet> {
    let image = args.first()?;
    let mut codes: Vec<_> = args.iter().map(|arg| site.code(arg)).collect();

    if name.starts_with("write_") {
        let colour = args.last()?;
        let ty = colour.ty.float()?;
        let operand = site.operand(colour, ty);
        codes[args.len() - 1] = channels(site, &Step::ChannelWritten, ty, operand, image);
        return Some(Snippet::call(name, codes));
    }

    let ty = call.ty.float()?;
    let mut step = Step::ChannelRead;
    if let [_, sampler, position, ..] = args
        && let Some(position_type) = position.ty.float()
        && let Some(sampler) = site.facts.sampler(sampler)
        && sampler.filter == Filter::Linear
    {
        step = Step::ChannelFiltered;
        let mut operands = vec![site.operand(position, position_type)];
        codes[2] = if sampler.normalized {
            operands.push(extents(site, image, position_type));
            site.step(&Step::NormalizedPosition, position_type, operands)
        } else {
            site.step(&Step::Position, position_type, operands)
        };
    }
    Some(channels(site, &step, ty, Snippet::call(name, codes), image))
}

fn channels(site: &mut Site, step: &Step, ty: Numeric, colour: Snippet, image: &Node) -> Snippet {
    let format = Snippet::fill("get_image_channel_data_type({}) - CLK_SNORM_INT8", [site.code(image)]);
    let order = Snippet::fill("get_image_channel_order({}) - CLK_R", [site.code(image)]);
    site.step(step, ty, vec![colour, format, order])
}

/// An image's size, in the lanes of a position. The others, such as an array's index, get 1.
fn extents(site: &Site, image: &Node, ty: Numeric) -> Snippet {
    let kind = image.ty.plain();
    let dimensions =
        ["image1d", "image2d", "image3d"].iter().position(|name| kind.contains(name)).map_or(2, |at| at + 1);
    let queries = &["get_image_width", "get_image_height", "get_image_depth"][..dimensions];

    let lanes = (0..ty.lanes).map(|lane| match queries.get(lane) {
        Some(query) => Snippet::call(query, vec![site.code(image)]),
        None => Snippet::new(1),
    });
    Snippet::call(&format!("({ty})"), lanes.collect())
}
