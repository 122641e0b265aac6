//! Makes a whole program watch itself.

use super::bounds::Bounds;
use super::library::Library;
use super::log::{Layout, MOST_TAGGED_SITES, Steering, Tally, tagged_sites};
use super::objects::Objects;
use super::provenance::Provenance;
use super::scope::{self, Scope};
use super::site::{Object, Site};
use super::{builtins, equality, fills, nans, parameters, returns};
use crate::clang::ast::{Kind, Node};
use crate::editing::sources;
use crate::error::{Error, Result};
use crate::parsed::Parsed;
use crate::source::build_options::{ASSUMING_NO_NANS, drop_options};
use crate::source::parameter::OwnFunctions;
use crate::source::places::FileLine;
use crate::source::rewrite::Rewrite;
use crate::source::unit::SourceUnit;
use clreplay_format::{Code, Program, Source};
use std::collections::BTreeSet;

/// What to watch beyond bounds. Those are always checked, since a stray access could do anything.
#[derive(Debug, Clone, Copy)]
pub struct WatchOptions<'a> {
    /// The kernels that will be launched.
    pub kernels: &'a [&'a str],
    pub nans: bool,
    /// Whether what starts with no value gets a fill.
    pub fills: bool,
    /// With any objects here, sites tell only where the fill of those is read. An object keeps its number whatever the
    /// options.
    pub traced: &'a [usize],
}

/// A program whose kernels take a log after their own arguments.
#[derive(Debug, Clone)]
pub struct Watched {
    pub program: Program,
    pub objects: Vec<Object>,
    pub sites: Vec<Site>,
    /// The accesses whose bounds cannot be known.
    pub unchecked: Vec<FileLine>,
    /// The objects that have no value, and cannot be given one.
    pub unfilled: Vec<usize>,
    /// Fills that equal the numbers which the program tests its variables for.
    pub telling_fills: Vec<[u8; 8]>,
    layout: Layout,
}

impl Watched {
    /// The bytes that the log starts with.
    pub fn log(&self, steering: &Steering) -> Vec<u8> {
        self.layout.write(steering)
    }

    /// Changes a log so that an object which has no value gets `fill` over and over, and not zeros.
    pub fn set_fill(log: &mut [u8], object: usize, fill: [u8; 8]) {
        Layout::set_fill(log, object, fill);
    }

    /// What a log says after a run.
    pub fn tallies(&self, log: &[u8]) -> Vec<Tally> {
        self.layout.read(log)
    }

    /// The sites whose NaNs lie in some memory. Any other data may look like that by chance.
    pub fn makers_of_nans_in(memory: &[u8]) -> BTreeSet<usize> {
        tagged_sites(memory)
    }
}

/// What another pass has done to a program before it is watched.
#[derive(Default)]
pub(crate) struct Changes {
    /// For each unit. Their code may use the work-item's state.
    pub rewrites: Vec<Rewrite>,
    /// The functions that they call.
    pub library: String,
    /// With more sites than this, checks are called. That builds far quicker, and runs slower.
    pub most_inlined_sites: Option<usize>,
}

pub fn add_watches(parsed: &Parsed, options: WatchOptions) -> Result<Watched> {
    add_watches_to(parsed, options, Changes::default())
}

pub(crate) fn add_watches_to(parsed: &Parsed, options: WatchOptions, changes: Changes) -> Result<Watched> {
    let units = sources(parsed)?;
    let objects = Objects::of(&units, options.kernels);
    let mut gathered = scope::Program {
        provenance: Provenance::of(&units, &objects),
        objects,
        library: Library::default(),
        sites: Vec::new(),
        unchecked: Vec::new(),
        unfilled: Vec::new(),
        traced: options.traced,
    };

    let mut texts = Vec::new();
    let mut rewrites = changes.rewrites.into_iter();
    for (index, &unit) in units.iter().enumerate() {
        let own_functions = OwnFunctions::of(unit, &parsed.defined);
        let earlier = rewrites.next().unwrap_or_default();
        let scope = Scope { program: &mut gathered, unit, index, own_functions, rewrite: earlier };
        texts.push(rewrite(scope, unit, options)?);
    }
    let scope::Program { objects, mut library, sites, unchecked, unfilled, .. } = gathered;
    if options.nans && sites.len() > MOST_TAGGED_SITES {
        return Err(Error::Unsupported("a kernel with more than 65,536 operations and accesses"));
    }

    // C has no empty arrays.
    let layout = Layout { objects: objects.all.len().max(1), sites: sites.len().max(1) };
    library.calls_all_checks = changes.most_inlined_sites.is_some_and(|most| sites.len() > most);
    let library = library.text(&objects.all, layout, options.traced) + &changes.library;
    let mut program = parsed.program.clone();
    for (unit, text) in program.units_mut().into_iter().zip(texts) {
        unit.code = Code::Source(Source::new(format!("{library}{text}").into()));
    }
    drop_options(&mut program, if options.nans { &ASSUMING_NO_NANS } else { &[] });
    let telling_fills = equality::telling_fills(&units, &objects);
    Ok(Watched { program, objects: objects.all, sites, unchecked, unfilled, telling_fills, layout })
}

fn rewrite<'a>(mut scope: Scope<'a, '_>, unit: &'a SourceUnit, options: WatchOptions) -> Result<String> {
    let mut bounds = Bounds::new(unit);
    for function in unit.functions() {
        let body = function.body().expect("a unit's functions have bodies");
        let mut start = String::new();
        if options.kernels.contains(&function.name.as_str()) {
            start += &parameters::prologue(&mut scope, function, options.fills);
        }
        // Of two replacements of one span the earlier is the outer, and a value is taken of a checked lvalue.
        if options.nans {
            start += &nans::watch(&mut scope, body);
        }
        check_accesses(&mut scope, &mut bounds, body);
        if options.fills {
            fills::fill_variables(&mut scope, body);
        }
        returns::watch_end(&mut scope, function, body);
        parameters::begin_body_with(&mut scope, body, &start);
    }
    parameters::add_parameters(&mut scope, options.kernels)?;
    Ok(scope.rewrite.apply(&unit.text))
}

fn check_accesses<'a>(scope: &mut Scope<'a, '_>, bounds: &mut Bounds<'a>, node: &'a Node) {
    if node.is_static() {
        return;
    }
    // What an assembler statement does with an address is not known.
    if node.kind == Kind::GCCAsmStmt && node.children().any(|operand| operand.ty.is_pointer()) {
        scope.leave_unchecked(node);
    }
    builtins::visit(scope, node);
    bounds.visit(scope, node);
    for child in node.children() {
        check_accesses(scope, bounds, child);
    }
}
