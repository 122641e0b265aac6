//! Reads and writes of images, which convert and filter.

use super::lanes::{Lanes, Value};
use crate::noise::samplers::agreed;
use crate::noise::step::Step;
use crate::numeric::Numeric;
use crate::spirv::unit::{SpirvUnit, ids};
use clreplay_compare::Scalar;
use clreplay_format::{Binding, Filter, Launch, Sampler};
use rspirv::dr::{Instruction, Operand};
use rspirv::spirv::{Dim, Op, SamplerFilterMode, Word};
use std::collections::HashSet;

/// Every sampler that the module can get, with the values that it may flow into.
pub(super) struct Samplers(Vec<(Sampler, HashSet<Word>)>);

impl Samplers {
    pub(super) fn of(unit: &SpirvUnit, launch: &Launch) -> Self {
        let mut samplers = Vec::new();
        for constant in &unit.module.types_global_values {
            if let ([_, Operand::LiteralBit32(normalized), Operand::SamplerFilterMode(mode)], Some(id)) =
                (&constant.operands[..], constant.result_id)
            {
                let filter = if *mode == SamplerFilterMode::Linear { Filter::Linear } else { Filter::Nearest };
                samplers.push((
                    Sampler { normalized: *normalized != 0, filter, ..Sampler::default() },
                    unit.derived_from(id),
                ));
            }
        }

        let params = unit.entry_point(&launch.kernel).into_iter().flat_map(|kernel| &kernel.parameters);
        for (param, arg) in params.zip(&launch.args) {
            if let (Binding::Sampler(sampler), Some(id)) = (&arg.binding, param.result_id) {
                samplers.push((*sampler, unit.derived_from(id)));
            }
        }
        Self(samplers)
    }

    fn behind(&self, value: Word) -> Option<Sampler> {
        let possible = self.0.iter().filter(|(_, derived)| derived.contains(&value));
        agreed(&possible.map(|&(sampler, _)| sampler).collect::<Vec<_>>())
    }
}

pub(super) fn noisy(lanes: &mut Lanes, instruction: &Instruction, samplers: &Samplers) -> Option<Word> {
    match (instruction.class.opcode, &ids(instruction)[..]) {
        (Op::ImageWrite, &[image, _, colour, ..]) => {
            let colour = channels(lanes, &Step::ChannelWritten, &[lanes.value(colour)?], image);
            Some(lanes.editor.emit_changed(instruction, &[(2, colour)]))
        }
        (Op::ImageRead, &[image, ..]) => read(lanes, instruction, image, None),
        (Op::ImageSampleExplicitLod, &[sampled_image, position, ..]) => {
            let pair =
                lanes.editor.unit.definition(sampled_image).filter(|pair| pair.class.opcode == Op::SampledImage)?;
            let [image, sampler] = ids(pair)[..] else { return None };

            let linear = samplers.behind(sampler).filter(|sampler| sampler.filter == Filter::Linear);
            let corner = match (linear, lanes.value(position)) {
                (Some(sampler), Some(position)) => corner(lanes, position, image, sampler.normalized),
                _ => None,
            };
            read(lanes, instruction, image, corner)
        }
        _ => None,
    }
}

/// A read with a linear filter has a `corner`.
fn read(lanes: &mut Lanes, instruction: &Instruction, image: Word, corner: Option<Value>) -> Option<Word> {
    let result = lanes.value(instruction.result_id?)?;
    let colour = Value { id: lanes.editor.emit_changed(instruction, &[]), ..result };
    let Some(corner) = corner else { return Some(channels(lanes, &Step::ChannelRead, &[colour], image)) };

    let at_corner = Value { id: lanes.editor.emit_changed(instruction, &[(1, corner.id)]), ..result };
    Some(channels(lanes, &Step::ChannelFiltered, &[colour, at_corner], image))
}

fn channels(lanes: &mut Lanes, step: &Step, colours: &[Value], image: Word) -> Word {
    let uint = lanes.editor.uint();
    let queries = [Op::ImageQueryFormat, Op::ImageQueryOrder];
    let format_and_order = queries.map(|query| lanes.editor.emit(query, uint, vec![Operand::IdRef(image)]));
    lanes.on_each_lane(step, colours, &format_and_order).id
}

fn corner(lanes: &mut Lanes, position: Value, image: Word, is_normalized: bool) -> Option<Value> {
    let ty = lanes.editor.unit.type_of(image)?;
    let [_, Operand::Dim(dim), _, Operand::LiteralBit32(arrayed), ..] = ty.operands[..] else { return None };
    let dimensions = [Dim::Dim1D, Dim::Dim2D, Dim::Dim3D].iter().position(|&known| known == dim)? + 1;
    let extents = if is_normalized { size_of(lanes, image, dimensions as u32 + arrayed) } else { lanes.constant(1.0) };

    let mut coordinates = Vec::new();
    for index in 0..position.ty.lanes {
        let mut coordinate = lanes.lane(position, index);
        if index < dimensions {
            let operands = [coordinate, lanes.lane(extents, index), lanes.constant(index as f32 + 1.0)];
            coordinate = lanes.step(&Step::Corner, &operands, &[]);
        }
        coordinates.push(coordinate);
    }
    Some(lanes.join(&coordinates))
}

/// An image's extents, of which it has `count`.
fn size_of(lanes: &mut Lanes, image: Word, count: u32) -> Value {
    let uint = lanes.editor.uint();
    let vector = vec![Operand::IdRef(uint), Operand::LiteralBit32(count)];
    let size_type = if count == 1 { uint } else { lanes.editor.global(Op::TypeVector, None, vector) };
    let level = lanes.editor.global(Op::Constant, Some(uint), vec![Operand::LiteralBit32(0)]);
    let size = lanes.editor.emit(Op::ImageQuerySizeLod, size_type, vec![Operand::IdRef(image), Operand::IdRef(level)]);

    let ty = Numeric { scalar: Scalar::F32, lanes: count as usize };
    let type_id = lanes.type_id(ty);
    Value { id: lanes.editor.emit(Op::ConvertUToF, type_id, vec![Operand::IdRef(size)]), ty }
}
