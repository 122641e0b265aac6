//! How the arguments of two dispatches differ, apart from the contents of their memory.

use super::couple::Couple;
use super::values::ValueDifference;
use crate::basics::wording::count;
use crate::results::differences::{ArgumentDifference, Aspect};
use clreplay_format::{Arg, Binding, WorkSizes};

#[derive(Default)]
pub(super) struct ArgumentDifferences {
    pub all: Vec<ArgumentDifference>,
    /// The names of the arguments that are no memory, and bring other data.
    pub other_data: Vec<String>,
}

impl ArgumentDifferences {
    pub(super) fn of(couple: &Couple) -> Self {
        let mut found = Self::default();
        for &pair in &couple.args {
            found.add_shared(couple, pair);
        }

        for (run, dispatch) in couple.dispatches.into_iter().enumerate() {
            for (index, arg) in dispatch.launch.args.iter().enumerate() {
                if couple.args.iter().all(|pair| pair[run] != index) {
                    let mut sides = [None, None];
                    sides[run] = Some(extent(arg));
                    found.add(couple.arg_name(run, index), Aspect::Presence, sides);
                }
            }
        }
        found
    }

    fn add_shared(&mut self, couple: &Couple, pair: [usize; 2]) {
        let name = couple.arg_name(0, pair[0]);
        let args = [0, 1].map(|run| &couple.dispatches[run].launch.args[pair[run]]);
        let mut aspects = vec![
            (Aspect::Name, args.map(|arg| arg.name.clone())),
            (Aspect::Type, args.map(|arg| arg.type_name.clone())),
            (Aspect::Size, args.map(|arg| Some(extent(arg)))),
            (Aspect::Aliasing, [0, 1].map(|run| Some(overlapping(couple, run, pair[run])))),
        ];
        // What is not known of one is no difference.
        aspects.retain(|(_, [ours, theirs])| ours.is_some() && theirs.is_some() && ours != theirs);
        for (aspect, sides) in aspects {
            self.add(name.clone(), aspect, sides);
        }

        let Some(value) = ValueDifference::of(couple, pair) else { return };
        if !value.follows_work && !value.is_excused {
            self.other_data.push(name.clone());
        }
        self.add(name, if value.follows_work { Aspect::WorkValue } else { Aspect::Value }, value.shown.map(Some));
    }

    fn add(&mut self, name: String, aspect: Aspect, sides: [Option<String>; 2]) {
        self.all.push(ArgumentDifference { name, aspect, sides: sides.into() });
    }
}

/// What an argument gives the kernel, and how much of it.
fn extent(arg: &Arg) -> String {
    match &arg.binding {
        Binding::Buffer(view) | Binding::Pointer(view) => count(view.size as usize, "byte"),
        Binding::Local(size) => format!("{} of local memory", count(*size as usize, "byte")),
        Binding::Image { image, .. } => {
            let pixels = WorkSizes::list(&image.region);
            format!("a {:?} image of {pixels} pixels in {:?} {:?}", image.kind, image.order, image.channel_type)
        }
        Binding::Null => "a null pointer".into(),
        other => other.kind().to_string(),
    }
}

/// The shared arguments that overlap one in a run, by the first run's names, and how far from it each starts.
fn overlapping(couple: &Couple, run: usize, index: usize) -> String {
    let args = &couple.dispatches[run].launch.args;
    let mut others = Vec::new();
    for pair in couple.args.iter().filter(|pair| pair[run] != index) {
        let (Some(own), Some(other)) = (args[index].binding.view(), args[pair[run]].binding.view()) else { continue };
        let overlaps = own.range().start < other.range().end && other.range().start < own.range().end;
        if own.allocation != other.allocation || !overlaps {
            continue;
        }

        let name = couple.arg_name(0, pair[0]);
        match other.offset as i64 - own.offset as i64 {
            0 => others.push(format!("`{name}`")),
            distance => others.push(format!("`{name}` (at byte {distance})")),
        }
    }
    if others.is_empty() { "nothing".into() } else { others.join(", ") }
}
