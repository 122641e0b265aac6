//! Finds out what the bytes of an argument mean.

use crate::exit::{Result, bad_input};
use crate::rules::TypeSpec;
use clreplay_compare::{Field, Layout, Scalar, Struct, Type};
use clreplay_format::{
    Allocation, AllocationKind, Arg, Binding, Capture, ChannelType, Code, Data, Dispatch, Hash, Image, Launch,
    ProgramFile, Region, View, WorkSizes, text,
};
use clreplay_reflect::probe::{self, Probe};
use clreplay_reflect::{Reflection, element_name};
use clreplay_replay::{Engine, Options};
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

const MOST_KEPT: usize = 256;

#[derive(Default)]
pub struct Types {
    /// By program and the device's extensions.
    reflections: HashMap<(Hash, String), Rc<Reflection>>,
    /// By program, device and the type's name.
    probed: HashMap<(Hash, usize, String), Option<Type>>,
}

impl Types {
    pub fn reflection(&mut self, dispatch: &Dispatch) -> Rc<Reflection> {
        if self.reflections.len() >= MOST_KEPT {
            self.reflections.clear();
        }
        let entry = self.reflections.entry((dispatch.program.identity(), dispatch.device.extensions.clone()));
        Rc::clone(entry.or_insert_with(|| Rc::new(Reflection::of(&dispatch.program, &dispatch.device))))
    }

    /// Resolves a name by the source or the SPIR-V. With an engine, its device has the last word on a source.
    pub fn resolve(&mut self, dispatch: &Dispatch, name: &str, engine: Option<&Engine>) -> Option<Type> {
        if let Some(builtin) = Type::builtin(name).or(name.ends_with('*').then_some(Type::Pointer)) {
            return Some(builtin);
        }
        let reflection = self.reflection(dispatch);
        let guess = reflection.resolve(&dispatch.launch.kernel, name);
        let unit = reflection.kernel(&dispatch.launch.kernel).map_or(0, |kernel| kernel.unit);
        let has_source = dispatch.program.units().get(unit).is_some_and(|unit| unit.source().is_some());
        let Some(engine) = engine.filter(|_| has_source && name != "void") else { return guess };
        let key = (dispatch.program.identity(), engine.device().index, name.to_owned());
        self.probed.entry(key).or_insert_with(|| ask_device(engine, dispatch, unit, &Probe::new(name, guess))).clone()
    }

    /// The type of an argument's value, or of the elements that it points to.
    pub fn of_arg(&mut self, dispatch: &Dispatch, arg: &Arg, engine: Option<&Engine>) -> Option<Type> {
        // A typedef of a pointer says nothing of what it points to.
        let name =
            arg.type_name.as_ref().filter(|name| name.ends_with('*') != matches!(arg.binding, Binding::Value(_)))?;
        self.resolve(dispatch, &element_name(name), engine)
    }

    /// [`Type::UNKNOWN`] elements, where nothing says better.
    pub fn layout(
        &mut self,
        dispatch: &Dispatch,
        region: &Region,
        asked: Option<&TypeSpec>,
        engine: Option<&Engine>,
    ) -> Result<Layout> {
        let launch = &dispatch.launch;
        let owner = launch.owner_of(region).map(|index| &launch.args[index]);
        if let Some(TypeSpec { name, shape }) = asked {
            let what = format!("`{}` of `{}`", launch.region_name(region), launch.kernel);
            let element = self.resolve(dispatch, name, engine).or((name == "bytes").then_some(Type::UNKNOWN));
            let element = element.ok_or_else(|| {
                bad_input(format_args!("the type `{name}` for {what} is neither built in nor in its program"))
            })?;
            let layout = Layout { element, shape: shape.clone(), image: false };
            let (needed, size) = (layout.shaped_size(), region.view.size);
            return match shape.is_empty() || needed as u64 <= size {
                true => Ok(layout),
                false => Err(bad_input(format_args!("the type {layout} needs {needed} bytes, and {what} has {size}"))),
            };
        }
        if let Some(image) = owner.filter(|_| region.arg.is_some()).and_then(|arg| arg.binding.image()) {
            return Ok(image_layout(image));
        }
        let typed = owner.and_then(|arg| {
            let element = self.of_arg(dispatch, arg, engine)?;
            // A region that starts before its pointer has that type only if the elements line up.
            let distance = arg.binding.view()?.offset.abs_diff(region.view.offset);
            let shaped = Layout { element, shape: arg.shape.clone(), image: false };
            let fits = distance == 0 && shaped.shaped_size() as u64 <= region.view.size;
            distance
                .is_multiple_of(shaped.element.size() as u64)
                .then(|| if fits { shaped } else { Layout::flat(shaped.element) })
        });
        Ok(typed.unwrap_or(Layout::flat(Type::UNKNOWN)))
    }
}

fn image_layout(image: &Image) -> Layout {
    let scalar = match image.channel_type {
        ChannelType::Half => Scalar::F16,
        ChannelType::Float => Scalar::F32,
        ChannelType::Snorm8 | ChannelType::Signed8 => Scalar::I8,
        ChannelType::Snorm16 | ChannelType::Signed16 => Scalar::I16,
        ChannelType::Signed32 => Scalar::I32,
        unsigned => Scalar::with(unsigned.size() as usize, false, true).expect("channels have 1, 2 or 4 bytes"),
    };
    let (letters, size) = (image.order.letters(), image.pixel_size() as usize);
    let element = match letters.len() {
        // A difference of one in a packed pixel's upper channel is no small integer.
        _ if image.channel_type.is_packed() => Type::Bytes(size),
        1 => Type::Scalar(scalar),
        channels => {
            let channel = |(index, letter): (usize, char)| Field {
                name: letter.into(),
                offset: index * scalar.size(),
                ty: Type::Scalar(scalar),
            };
            let fields = letters.chars().enumerate().filter(|(_, letter)| *letter != 'x').map(channel).collect();
            Type::Struct(Arc::new(Struct {
                name: format!("{}{channels}", scalar.name()),
                size,
                align: scalar.size(),
                fields,
                uncertain: false,
            }))
        }
    };
    let extents = [image.row_size() / image.pixel_size(), image.region[1], image.region[2]];
    Layout {
        element,
        shape: extents[..image.dimensions()].iter().rev().map(|&extent| extent as usize).collect(),
        image: true,
    }
}

/// None if the probe does not build or run, which leaves the type unknown and the comparison exact.
fn ask_device(engine: &Engine, dispatch: &Dispatch, unit: usize, probe: &Probe) -> Option<Type> {
    let mut program = dispatch.program.clone();
    if let Code::Source(source) = &mut program.units_mut()[unit].code {
        source.file = ProgramFile::new(
            &source.file.path,
            [&text::plain_bytes(&source.file.bytes), probe.source.as_bytes()].concat(),
        );
    }
    let size = 8 * probe.answers as u64;
    let launch = Launch {
        kernel: probe::KERNEL.into(),
        work: WorkSizes { global: vec![1], local: Some(vec![1]), offset: None },
        args: vec![Arg::new(Binding::Buffer(View { allocation: 0, offset: 0, size }))],
        allocations: vec![Allocation::new(AllocationKind::Buffer, size, Data::Bytes(Arc::new(vec![0; size as usize])))],
    };
    let capture =
        Capture::new("".as_ref(), Dispatch::new(Default::default(), dispatch.device.clone(), program, launch));
    let mut replay = engine.prepare(capture, Options::default()).ok()?;
    replay.run().ok()?;
    probe.interpret(&replay.memory(0).as_chunks().0.iter().copied().map(u64::from_le_bytes).collect::<Vec<_>>())
}
