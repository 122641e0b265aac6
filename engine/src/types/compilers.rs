//! What a program declares to the compiler that it was captured with, and to that of the device at hand.

use clreplay_format::{Compiler, DeviceRecord, Dispatch, Hash, Program};
use clreplay_reflect::Reflection;
use clreplay_replay::Replayer;
use std::cell::RefCell;
use std::rc::Rc;

const MOST_KEPT: usize = 256;

/// Reflects programs, and remembers the results from one dispatch to the next.
#[derive(Default)]
pub(super) struct Reflections {
    kept: RefCell<Vec<(Key, Rc<Reflection>)>>,
}

/// All that a reflection depends on.
#[derive(PartialEq)]
struct Key {
    program: Hash,
    device: DeviceRecord,
    compiler: Compiler,
}

impl Reflections {
    /// The program as the captured device read it. If that is the device at hand, it settles what was not recorded.
    pub(super) fn as_captured(&self, dispatch: &Dispatch, replayer: Option<&Replayer>) -> Rc<Reflection> {
        let replayer = replayer.filter(|replayer| is_the_captured_device(replayer, dispatch));
        let key = Key {
            program: dispatch.program.identity(),
            device: dispatch.device.clone(),
            compiler: dispatch.compiler.clone(),
        };
        self.kept_or(key, || settled(Reflection::of_dispatch(dispatch), &dispatch.program, replayer))
    }

    /// The program as the device at hand reads it.
    pub(super) fn on_device(&self, dispatch: &Dispatch, replayer: &Replayer) -> Rc<Reflection> {
        let captured = self.as_captured(dispatch, Some(replayer));
        if is_the_captured_device(replayer, dispatch) || !captured.depends_on_compiler() {
            return captured;
        }

        let program = &dispatch.program;
        let device = &replayer.device().record;
        let key = Key { program: program.identity(), device: device.clone(), compiler: Compiler::default() };
        self.kept_or(key, || settled(Reflection::of(program, device), program, Some(replayer)))
    }

    fn kept_or(&self, key: Key, reflect: impl FnOnce() -> Reflection) -> Rc<Reflection> {
        let mut kept = self.kept.borrow_mut();
        if let Some((_, reflection)) = kept.iter().find(|(known, _)| *known == key) {
            return Rc::clone(reflection);
        }
        if kept.len() >= MOST_KEPT {
            kept.clear();
        }

        let reflection = Rc::new(reflect());
        kept.push((key, Rc::clone(&reflection)));
        reflection
    }
}

pub(super) fn is_the_captured_device(replayer: &Replayer, dispatch: &Dispatch) -> bool {
    replayer.device().record == dispatch.device
}

/// A reflection after the device's compiler has been asked about its doubts, if there is a device and any that matter.
fn settled(reflection: Reflection, program: &Program, replayer: Option<&Replayer>) -> Reflection {
    let Some(replayer) = replayer else { return reflection };
    reflection.settled(program, &replayer.device().record, |probe| replayer.ask_compiler(probe)).unwrap_or(reflection)
}
