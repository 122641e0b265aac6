//! Resolves the names of types, by the program or by a device's own compiler.

use super::image::image_layout;
use super::probe::ask_device;
use crate::basics::error::{Error, Result};
use crate::rules::type_spec::TypeSpec;
use clreplay_compare::{Layout, Type};
use clreplay_format::{Arg, Binding, Dispatch, Hash, Region};
use clreplay_reflect::probe::Probe;
use clreplay_reflect::{Reflection, element_name};
use clreplay_replay::Replayer;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

const MOST_REFLECTIONS_KEPT: usize = 256;

/// Who has the last word on a type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Authority {
    /// Our own reading of the source or the SPIR-V.
    Program,
    /// The device's compiler, if there is a device and a source. That costs a build.
    Device,
}

/// Resolves types, and remembers them from one dispatch to the next. The default has no device.
#[derive(Default)]
pub(crate) struct TypeResolver {
    replayer: Option<Rc<Replayer>>,
    /// By the program and the captured device's extensions.
    reflections: RefCell<HashMap<(Hash, String), Rc<Reflection>>>,
    /// By the program and the type's name.
    probed: RefCell<HashMap<(Hash, String), Option<Type>>>,
}

impl TypeResolver {
    pub(crate) fn with_device(replayer: Rc<Replayer>) -> Self {
        Self { replayer: Some(replayer), ..Self::default() }
    }

    pub(crate) fn reflection(&self, dispatch: &Dispatch) -> Rc<Reflection> {
        let mut reflections = self.reflections.borrow_mut();
        if reflections.len() >= MOST_REFLECTIONS_KEPT {
            reflections.clear();
        }
        let key = (dispatch.program.identity(), dispatch.device.extensions.clone());
        let reflect = || Rc::new(Reflection::of(&dispatch.program, &dispatch.device));
        Rc::clone(reflections.entry(key).or_insert_with(reflect))
    }

    /// The type of this name in the dispatch's program.
    pub(crate) fn resolve(&self, dispatch: &Dispatch, name: &str, authority: Authority) -> Option<Type> {
        if let Some(builtin) = Type::builtin(name) {
            return Some(builtin);
        }
        if name.ends_with('*') {
            return Some(Type::Pointer);
        }
        let reflection = self.reflection(dispatch);
        let guess = reflection.resolve(&dispatch.launch.kernel, name);

        let unit = reflection.kernel(&dispatch.launch.kernel).map_or(0, |kernel| kernel.unit);
        let has_source = dispatch.program.units().get(unit).is_some_and(|unit| unit.source().is_some());
        if authority == Authority::Program || !has_source || name == "void" {
            return guess;
        }
        let Some(replayer) = &self.replayer else { return guess };

        let key = (dispatch.program.identity(), name.to_owned());
        let probe = || {
            let answer = ask_device(replayer, dispatch, unit, &Probe::new(name, guess));
            log::debug!("asked the device for the type `{name}`: {} bytes", answer.as_ref().map_or(0, Type::size));
            answer
        };
        self.probed.borrow_mut().entry(key).or_insert_with(probe).clone()
    }

    /// The type of an argument's value, or of the elements that it points to.
    pub(crate) fn of_arg(&self, dispatch: &Dispatch, arg: &Arg, authority: Authority) -> Option<Type> {
        let name = arg.type_name.as_ref()?;
        let is_value = matches!(arg.binding, Binding::Value(_));
        // A typedef of a pointer says nothing of what it points to.
        if name.ends_with('*') == is_value {
            return None;
        }
        self.resolve(dispatch, &element_name(name), authority)
    }

    /// The elements and the shape of a region. They are [`Type::UNKNOWN`] where nothing says better.
    pub(crate) fn layout(
        &self,
        dispatch: &Dispatch,
        region: &Region,
        asked: Option<&TypeSpec>,
        authority: Authority,
    ) -> Result<Layout> {
        match asked {
            Some(asked) => self.asked_layout(dispatch, region, asked, authority),
            None => Ok(self.declared_layout(dispatch, region, authority).unwrap_or(Layout::flat(Type::UNKNOWN))),
        }
    }

    fn asked_layout(
        &self,
        dispatch: &Dispatch,
        region: &Region,
        asked: &TypeSpec,
        authority: Authority,
    ) -> Result<Layout> {
        let arg = dispatch.launch.region_name(region);
        let kernel = dispatch.launch.kernel.clone();
        let element = match self.resolve(dispatch, &asked.name, authority) {
            Some(element) => element,
            None if asked.name == TypeSpec::BYTES => Type::UNKNOWN,
            None => return Err(Error::UnknownType { name: asked.name.clone(), arg, kernel }),
        };

        let layout = Layout { element, shape: asked.shape.clone(), image: false };
        let needed = layout.shaped_size();
        let size = region.view.size;
        if !layout.shape.is_empty() && needed as u64 > size {
            return Err(Error::ShapeTooLarge { layout: layout.to_string(), needed, arg, kernel, size });
        }
        Ok(layout)
    }

    fn declared_layout(&self, dispatch: &Dispatch, region: &Region, authority: Authority) -> Option<Layout> {
        let owner = &dispatch.launch.args[dispatch.launch.owner_of(region)?];
        if region.arg.is_some()
            && let Some(image) = owner.binding.image()
        {
            return Some(image_layout(image));
        }
        let element = self.of_arg(dispatch, owner, authority)?;

        // A region that starts before its pointer has that type only if the elements line up.
        let distance = owner.binding.view()?.offset.abs_diff(region.view.offset);
        if !distance.is_multiple_of(element.size() as u64) {
            return None;
        }
        let shaped = Layout { element, shape: owner.shape.clone(), image: false };
        let shape_fits = distance == 0 && shaped.shaped_size() as u64 <= region.view.size;
        Some(if shape_fits { shaped } else { Layout::flat(shaped.element) })
    }
}
