//! The OpenCL C that a watched unit calls: the common part, and a function for each object, set of objects and type.

use super::log::{Layout, NAN_TAG, SIGHTINGS, SINK};
use super::site::{Object, Space, Verb};
use crate::numeric::Numeric;
use clreplay_compare::Scalar;
use std::collections::{BTreeMap, BTreeSet};

/// A check among more objects is called and not inlined, since it would make each access long.
const MOST_INLINED: usize = 4;

/// What an access may lie in.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Candidates {
    /// That of the pointer.
    pub space: Space,
    pub objects: Vec<usize>,
    /// Whether it may also lie in SVM or USM that is no argument.
    pub reaches_further: bool,
}

#[derive(Default)]
pub(super) struct Library {
    /// Each with the number of its function.
    checks: BTreeMap<Candidates, usize>,
    /// The objects whose bounds the state has.
    bounded: BTreeSet<usize>,
    /// By their names.
    nan_types: BTreeMap<String, Numeric>,
    /// Whether no check is inlined.
    pub calls_all_checks: bool,
}

impl Library {
    /// The function that checks a pointer.
    pub(super) fn check(&mut self, candidates: Candidates) -> String {
        self.bounded.extend(&candidates.objects);
        let next = self.checks.len();
        format!("clreplay_check_{}", self.checks.entry(candidates).or_insert(next))
    }

    /// The function that notes where an object lies. It takes a pointer, the bytes before that, and all the bytes.
    pub(super) fn note(&mut self, object: usize) -> String {
        self.bounded.insert(object);
        format!("clreplay_note_{object}")
    }

    /// One of the functions on NaNs: `operand`, `result` or `converted`.
    pub(super) fn on_nans(&mut self, role: &str, ty: Numeric) -> String {
        self.nan_types.insert(ty.to_string(), ty);
        format!("clreplay_{role}_{ty}")
    }

    /// `traced` are the objects whose fill is looked for in what is read. With any, nothing else is reported.
    pub(super) fn text(&self, objects: &[Object], layout: Layout, traced: &[usize]) -> String {
        let fields: Vec<_> = self.bounded.iter().map(|n| format!("ulong start_{n}, flat_{n}, size_{n};")).collect();
        let constants = [
            ("SINK", SINK.to_string()),
            ("SIGHTINGS", SIGHTINGS.to_string()),
            ("NAN_TAG", format!("{NAN_TAG}u")),
            ("OBJECTS", layout.objects.to_string()),
            ("SITES", layout.sites.to_string()),
            ("REPORTS_STRAYS", u8::from(traced.is_empty()).to_string()),
            ("BOUNDS", fields.join(" ")),
        ];
        let mut text = constants.map(|(name, value)| format!("#define CLREPLAY_{name} {value}\n")).concat();
        text += include_str!("common.cl");

        let generic = self.checks.keys().filter(|candidates| candidates.space == Space::Generic);
        let flat: BTreeSet<_> = generic.flat_map(|candidates| &candidates.objects).collect();
        for object in &self.bounded {
            text += &note(*object, objects[*object].space, flat.contains(object));
        }
        for (candidates, &number) in &self.checks {
            text += &check(number, candidates, traced, self.calls_all_checks);
        }
        text += include_str!("nans.cl");
        text.extend(self.nan_types.values().map(|&ty| on_nans(ty)));
        text
    }
}

/// On a GPU an address changes when it becomes generic, so an object that generic pointers reach has both.
fn note(object: usize, space: Space, is_flat: bool) -> String {
    let flat =
        if is_flat { format!("clreplay->flat_{object} = (size_t)(char *)pointer - before;") } else { String::new() };
    format!(
        "CLREPLAY_INLINE void clreplay_note_{object}({} char *pointer, ulong before, ulong size, CLREPLAY_STATE) {{
            clreplay->start_{object} = (size_t)pointer - before;
            clreplay->size_{object} = size;
            {flat}
        }}\n",
        space.qualifier()
    )
}

/// A stray pointer is moved, and not replaced: compilers for CPUs follow it to keep a private array across a barrier.
fn check(number: usize, candidates: &Candidates, traced: &[usize], is_called: bool) -> String {
    let Candidates { space, objects, reaches_further } = candidates;
    let qualifier = space.qualifier();
    let start = if *space == Space::Generic { "flat" } else { "start" };
    let write = Verb::Write as u8;

    let mut tests = String::new();
    let mut nearest = String::new();
    for object in objects {
        let (start, size) = (format!("clreplay->{start}_{object}"), format!("clreplay->size_{object}"));
        let mut tracing = String::new();
        if traced.contains(object) {
            tracing = format!(
                "ulong at = verb == {write} ? width : clreplay_find_fill_{}(pointer, width, CLREPLAY_FILL({object}));
                if (at < width && CLREPLAY_FILL({object}))
                    clreplay_report(site, {object}, address - {start} + at, width, {size}, clreplay);",
                space.name()
            );
        }
        tests += &format!("if (clreplay_holds({start}, {size}, address, width)) {{ {tracing} return pointer; }}\n");
        nearest += &format!("clreplay_consider(&miss, {object}, {start}, {size}, address, width);\n");
    }
    if *reaches_further {
        tests += "if (clreplay_is_reachable(clreplay->log, address, width)) return pointer;\n";
    }
    if *space == Space::Global {
        let sink = format!("verb == {} ? clreplay->log->zeros : clreplay->log->waste", Verb::Read as u8);
        nearest += &format!("if (width <= CLREPLAY_SINK) miss.refuge = (size_t)({sink});\n");
    }

    // Without this, Intel's CPU runtime may give a kernel wrong values from its local variables, other ones in each run.
    let opaque = if *space == Space::Local { "volatile" } else { "" };

    let linkage = if is_called || objects.len() > MOST_INLINED { "CLREPLAY_APART" } else { "CLREPLAY_INLINE" };
    format!(
        "{linkage} {qualifier} char *clreplay_check_{number}({qualifier} char *pointer, ulong width, uint verb, uint site, CLREPLAY_STATE) {{
            ulong address = (size_t)pointer;
            {tests}
            clreplay_miss miss = {{ ~0ul, 0, 0, address, CLREPLAY_NO_OBJECT }};
            {nearest}
            clreplay_stray(site, miss.object, address - miss.start, width, miss.size, clreplay);
            {opaque} ulong refuge = miss.refuge;
            return pointer + (ptrdiff_t)(refuge - address);
        }}\n"
    )
}

fn on_nans(ty: Numeric) -> String {
    let scalar = ty.lane();
    let extension = match ty.scalar {
        Scalar::F16 => "#pragma OPENCL EXTENSION cl_khr_fp16 : enable",
        Scalar::F64 => "#pragma OPENCL EXTENSION cl_khr_fp64 : enable",
        _ => "",
    };
    let lanes: Vec<_> =
        (0..ty.lanes).map(|lane| if ty.lanes == 1 { "x".into() } else { format!("x.s{lane:x}") }).collect();
    let for_each_lane = |step: &str| -> String {
        lanes.iter().map(|lane| format!("bits = clreplay_bits_{scalar}({lane}); {step}\n")).collect()
    };
    let gather = for_each_lane("*from = bits > *from ? bits : *from;");
    let escape = for_each_lane("clreplay_escape(bits, clreplay);");
    let has_nan = if ty.lanes == 1 { "x != x" } else { "any(x != x)" };

    format!(
        "{extension}
        CLREPLAY_INLINE {ty} clreplay_operand_{ty}({ty} x, __private uint *from) {{ uint bits; {gather} return x; }}
        CLREPLAY_INLINE {ty} clreplay_converted_{ty}({ty} x, CLREPLAY_STATE) {{
            uint bits;
            if ({has_nan}) {{ {escape} }}
            return x;
        }}
        CLREPLAY_INLINE {ty} clreplay_result_{ty}({ty} x, __private uint *from, uint site, CLREPLAY_STATE) {{
            uint bits = *from;
            *from = 0;
            if (!({has_nan})) return x;
            bits = clreplay_origin(bits, site, clreplay);
            {ty} tagged = ({ty})(clreplay_nan_{scalar}(bits));
            return x != x ? tagged : x;
        }}\n"
    )
}
