//! Resolves the names of types, by the program or by a device's own compiler.

use super::compilers::{Reflections, is_the_captured_device};
use super::image::image_layout;
use super::probe::ask_device;
use crate::basics::error::{Error, Result};
use crate::rules::type_spec::TypeSpec;
use clreplay_compare::{Layout, Type};
use clreplay_format::{Arg, Binding, Compiler, Dispatch, Hash, Launch, Region};
use clreplay_reflect::probe::Probe;
use clreplay_reflect::{Reflection, element_name};
use clreplay_replay::Replayer;
use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

/// Who has the last word on a type.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Authority {
    /// Our own reading of the source or the SPIR-V.
    Program,
    /// The device's compiler, if there is a device and a source. That costs a build.
    Device,
}

/// A program, one of its units, and the name of a type.
type ProbeKey = (Hash, usize, String);

/// Resolves types, and remembers them from one dispatch to the next. The default has no device.
#[derive(Default)]
pub(crate) struct TypeResolver {
    replayer: Option<Rc<Replayer>>,
    reflections: Reflections,
    probed: RefCell<HashMap<ProbeKey, Option<Type>>>,
}

impl TypeResolver {
    pub(crate) fn with_device(replayer: Rc<Replayer>) -> Self {
        Self { replayer: Some(replayer), ..Self::default() }
    }

    /// What the dispatch's program declares to the compiler that it was captured with.
    pub(crate) fn reflection(&self, dispatch: &Dispatch) -> Rc<Reflection> {
        self.reflections.as_captured(dispatch, self.replayer.as_deref())
    }

    /// Renews what a dispatch records of its compiler, which may be another's answers, or about another program.
    pub(crate) fn renew_compiler(&self, dispatch: &mut Dispatch) {
        dispatch.compiler = Compiler::default();
        dispatch.compiler = self.reflection(dispatch).compiler().clone();
    }

    /// What it declares to the compiler of the device at hand, which may define other macros.
    pub(crate) fn reflection_on_device(&self, dispatch: &Dispatch) -> Rc<Reflection> {
        match &self.replayer {
            Some(replayer) => self.reflections.on_device(dispatch, replayer),
            None => self.reflection(dispatch),
        }
    }

    /// The type of this name in the dispatch's program. None also if it hangs on macros that are not known, or if the
    /// device that has the last word reads it otherwise than the captured one.
    pub(crate) fn resolve(&self, dispatch: &Dispatch, name: &str, authority: Authority) -> Option<Type> {
        if let Some(builtin) = Type::builtin(name) {
            return Some(builtin);
        }
        if name.ends_with('*') {
            return Some(Type::Pointer);
        }

        let kernel = &dispatch.launch.kernel;
        let reflection = self.reflection(dispatch);
        let unit = reflection.kernel(kernel).map_or(0, |kernel| kernel.unit);
        let has_source = dispatch.program.units().get(unit).is_some_and(|unit| unit.source().is_some());
        let can_probe = authority == Authority::Device && has_source && name != "void";
        let Some(replayer) = self.replayer.as_ref().filter(|_| can_probe) else {
            return sure_type(&reflection, kernel, name);
        };

        let guess = reflection.likeliest_type(kernel, name);
        if is_the_captured_device(replayer, dispatch) {
            return self.probe(replayer, dispatch, unit, name, guess);
        }
        if self.may_differ_between_devices(dispatch, name) {
            return None;
        }

        // Where the source was fully understood, it speaks for the captured device, and this one must agree.
        let answer = self.probe(replayer, dispatch, unit, name, guess.clone())?;
        match guess {
            Some(Type::Struct(record)) if record.uncertain => Some(answer),
            Some(guess) if !guess.same_layout(&answer) => None,
            _ => Some(answer),
        }
    }

    /// What the device says of a type, asked behind one unit of the program.
    fn probe(&self, on: &Replayer, dispatch: &Dispatch, unit: usize, name: &str, guess: Option<Type>) -> Option<Type> {
        let probe = Probe::new(name, guess);
        let ask = || {
            let answer = ask_device(on, dispatch, unit, &probe);
            log::debug!("asked the device for the type `{name}`: {} bytes", answer.as_ref().map_or(0, Type::size));
            answer
        };
        let key = (dispatch.program.identity(), unit, name.to_owned());
        self.probed.borrow_mut().entry(key).or_insert_with(ask).clone()
    }

    /// Whether the macros of the device at hand may make a type another than those of the captured device did.
    fn may_differ_between_devices(&self, dispatch: &Dispatch, name: &str) -> bool {
        let kernel = &dispatch.launch.kernel;
        let captured = self.reflection(dispatch);
        if !captured.depends_on_compiler() || !captured.declares_type(kernel, name) {
            return false;
        }
        match (sure_type(&captured, kernel, name), sure_type(&self.reflection_on_device(dispatch), kernel, name)) {
            (Some(theirs), Some(ours)) => !theirs.same_layout(&ours),
            _ => true,
        }
    }

    /// The type of an argument's value, or of the elements that it points to.
    pub(crate) fn of_arg(&self, dispatch: &Dispatch, arg: &Arg, authority: Authority) -> Option<Type> {
        let name = arg.type_name.as_ref()?;
        let is_value = matches!(arg.binding, Binding::Value(_));
        // A typedef of a pointer says nothing of what it points to.
        if name.ends_with('*') == is_value {
            return None;
        }

        let name = element_name(name);
        if let Some(index) = dispatch.launch.args.iter().position(|own| std::ptr::eq(own, arg))
            && self.may_be_spelt_otherwise(dispatch, index, &name, authority)
        {
            return None;
        }
        self.resolve(dispatch, &name, authority)
    }

    /// The type of a by-value argument: the one that was asked for, or else the declared one. It has the value's size.
    pub(crate) fn of_value(&self, dispatch: &Dispatch, arg: &Arg, asked: Option<&TypeSpec>) -> Option<Type> {
        let Binding::Value(bytes) = &arg.binding else { return None };
        let asked = asked.and_then(|ty| self.resolve(dispatch, &ty.name, Authority::Program));
        asked.or_else(|| self.of_arg(dispatch, arg, Authority::Program)).filter(|ty| ty.size() == bytes.len())
    }

    /// Whether a macro may give a parameter another type than the one named, on either device. The name may be from
    /// today's driver, or from a capture that did not know the macros.
    fn may_be_spelt_otherwise(&self, dispatch: &Dispatch, index: usize, name: &str, authority: Authority) -> bool {
        let contradicts = |reflection: Rc<Reflection>| contradicts(&reflection, &dispatch.launch, index, name);
        contradicts(self.reflection(dispatch))
            || (authority == Authority::Device && contradicts(self.reflection_on_device(dispatch)))
    }

    /// Whether a region has no type only because of the compilers' macros, which is worth telling.
    pub(crate) fn is_untyped_by_macros(&self, dispatch: &Dispatch, region: &Region) -> bool {
        let Some(index) = dispatch.launch.owner_of(region) else { return false };
        let Some(name) = dispatch.launch.args[index].type_name.as_deref().map(element_name) else { return false };
        self.may_be_spelt_otherwise(dispatch, index, &name, Authority::Device)
            || self.may_differ_between_devices(dispatch, &name)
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

/// A type as the program declares it, unless that is in doubt.
fn sure_type(reflection: &Reflection, kernel: &str, name: &str) -> Option<Type> {
    if reflection.doubts_type(kernel, name) { None } else { reflection.resolve(kernel, name) }
}

/// Whether a program that asks about the compiler leaves the type of a parameter in doubt, or declares another.
fn contradicts(reflection: &Reflection, launch: &Launch, index: usize, name: &str) -> bool {
    if !reflection.depends_on_compiler() {
        return false;
    }
    let Some(params) = reflection.sure_params(&launch.kernel, launch.args.len()) else {
        return false;
    };
    let Some(declared) = params[index].as_ref().and_then(|param| param.type_name.as_deref()) else {
        return true;
    };

    let declared = element_name(declared);
    if declared == name {
        return false;
    }

    // Some drivers give a typedef's name, and some what it stands for.
    let kernel = &launch.kernel;
    match (sure_type(reflection, kernel, &declared), sure_type(reflection, kernel, name)) {
        (Some(declared), Some(named)) => !declared.same_layout(&named),
        _ => reflection.doubts_type(kernel, &declared),
    }
}
