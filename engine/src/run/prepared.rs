//! A dispatch that is ready to run, any number of times.

use super::memory::Memory;
use super::new_arguments::NewArguments;
use super::outputs::Outputs;
use super::print_log::{PrintLog, Printed};
use super::scans::Scans;
use super::signature::check_signature;
use super::source::with_lines_of_pieces;
use super::unwritten::Unwritten;
use super::variant::{Variant, check_local_size, explicit, grow_local_memory};
use crate::basics::error::Result;
use crate::basics::warning::Warning;
use crate::basics::wording::one_line;
use crate::rules::source::SourceRule;
use crate::suite::entry::adapt_to_new_program;
use crate::types::resolver::TypeResolver;
use clreplay_format::{Capture, Dispatch};
use clreplay_instrument::Seed;
use clreplay_replay::{AlterInput, Options, Replay, Replayer};
use std::sync::Arc;
use std::time::Duration;

/// One variant of a dispatch on a device.
pub(crate) struct Prepared<'a> {
    replay: Replay<'a>,
    /// The dispatch with the types that today's program gives its arguments.
    described: Arc<Dispatch>,
    print_log: &'a PrintLog,
    /// What the last run printed.
    printed: Printed,
    /// What has made its program of the stored one.
    pub source: SourceRule,
    /// The reasons to doubt its results.
    pub warnings: Vec<Warning>,
    /// How it departs from the capture.
    pub notes: Vec<String>,
}

impl<'a> Prepared<'a> {
    pub(crate) fn new(
        stored: &Capture,
        variant: &Variant,
        replayer: &'a Replayer,
        types: &TypeResolver,
        scans: &Scans,
        print_log: &'a PrintLog,
    ) -> Result<Self> {
        let mut capture = stored.clone();
        if let Some(substitute) = &variant.substitute {
            substitute.put_into(&mut capture.dispatch)?;
        }
        let work_as_launched = capture.dispatch.launch.work.clone();
        let mut warnings = scans.change_program(&mut capture.dispatch, &variant.source)?;
        let mut notes = edit_notes(stored, variant);
        if let Some(local) = &variant.local {
            check_local_size(&capture.dispatch.launch.work, local)?;
            capture.dispatch.launch.work.local = explicit(local);
        }

        let mut new_arguments = NewArguments::default();
        if variant.substitute.is_some() || variant.source != SourceRule::default() || !stored.edited.is_empty() {
            let reflection = types.reflection(&capture.dispatch);
            adapt_to_new_program(&mut capture.dispatch, &reflection);
            new_arguments = fit_new_program(stored, &capture.dispatch, &variant.source, replayer, types)?;
            new_arguments.add_to(&mut capture.dispatch);
        }

        if variant.local.is_some() {
            if capture.intel_layout {
                // Only the built kernel tells a dump's local arguments from its null buffers.
                capture = replayer.prepare(capture, Options::default())?.capture().clone();
            }
            notes.extend(grow_local_memory(&mut capture.dispatch.launch, &work_as_launched));
        }

        // This device's compiler may see variables where the captured one saw none, and a dump does not say.
        capture.dispatch.program_variables |= types.reflection_on_device(&capture.dispatch).has_variables;
        let mut replay = replayer.prepare(capture, Options { guard: variant.guard })?;
        if variant.local.is_some() {
            replay.keep_local_size();
        }
        notes.extend(replay.regroupings().iter().map(ToString::to_string));
        warnings.extend(replay.build_warnings().iter().cloned().map(Warning::Build));
        warnings.append(&mut new_arguments.warnings);
        notes.append(&mut new_arguments.notes);
        Ok(Self { source: variant.source.clone(), warnings, notes, ..Self::around(replay, &new_arguments, print_log) })
    }

    /// For a program that clreplay has made, which needs no check.
    pub(crate) fn as_it_is(capture: Capture, replayer: &'a Replayer, print_log: &'a PrintLog) -> Result<Self> {
        Ok(Self::around(replayer.prepare(capture, Options::default())?, &NewArguments::default(), print_log))
    }

    fn around(replay: Replay<'a>, new_arguments: &NewArguments, print_log: &'a PrintLog) -> Self {
        let mut described = with_todays_types(&replay);
        // Rules and results know an argument by its index in the capture.
        new_arguments.remove_from(&mut described.launch.args);
        let described = Arc::new(described);
        Self {
            replay,
            described,
            print_log,
            printed: Printed::default(),
            source: SourceRule::default(),
            warnings: Vec::new(),
            notes: Vec::new(),
        }
    }

    /// Restores the inputs, runs the kernel, shows what it prints, and fetches all its memory.
    pub(crate) fn run(&mut self) -> Result<Outputs<'_>> {
        self.replay.load_inputs_altering(&[], &|_, _| false)?;
        self.print_log.take().show();

        let time = self.run_loaded()?;
        self.printed.show();
        Ok(self.outputs(time))
    }

    /// Like [`Self::run`], for a run that the user did not ask for: it shows nothing, and `filled` gets another fill.
    pub(crate) fn run_quietly(&mut self, filled: &Unwritten) -> Result<Outputs<'_>> {
        self.replay.load_inputs_altering(&filled.allocations(), &|allocation, bytes| filled.fill(allocation, bytes))?;
        self.run_loaded_quietly()
    }

    /// Runs quietly, on the inputs as `alter` leaves them.
    pub(crate) fn run_altered(&mut self, alter: AlterInput) -> Result<Outputs<'_>> {
        self.replay.load_inputs(alter)?;
        self.run_loaded_quietly()
    }

    fn run_loaded_quietly(&mut self) -> Result<Outputs<'_>> {
        self.print_log.take();
        let time = self.run_loaded()?;
        Ok(self.outputs(time))
    }

    /// Runs a noisy program, quietly.
    pub(crate) fn run_with_seed(&mut self, seed: Seed) -> Result<Outputs<'_>> {
        self.replay.set_last_argument(&seed.bytes())?;
        self.run_quietly(&Unwritten::default())
    }

    fn run_loaded(&mut self) -> Result<Duration> {
        let time = self.replay.run_loaded()?;
        self.printed = self.print_log.take();
        Ok(time)
    }

    fn outputs(&self, time: Duration) -> Outputs<'_> {
        let replay = &self.replay;
        let allocations = 0..self.described.launch.allocations.len();
        let memory = allocations.map(|index| Memory::replayed(replay, index));
        Outputs {
            dispatch: Arc::clone(&self.described),
            made_by: None,
            memory: memory.collect(),
            overruns: replay.overruns(),
            time: Some(time),
        }
    }

    /// Runs the kernel only for its time on the device.
    pub(crate) fn time(&mut self) -> Result<Duration> {
        let time = self.replay.time()?;
        self.print_log.take();
        Ok(time)
    }

    /// What the last run printed.
    pub(crate) fn printed(&self) -> &Printed {
        &self.printed
    }

    /// The dispatch as it runs.
    pub(crate) fn dispatch(&self) -> &Dispatch {
        &self.described
    }

    /// The dispatch with all its arguments and the groups that it runs in, for a program that is made of its own.
    pub(crate) fn as_launched(&self) -> Dispatch {
        let replay = &self.replay;
        let mut dispatch = replay.capture().dispatch.clone();
        for (arg, param) in dispatch.launch.args.iter_mut().zip(replay.params()) {
            if let Some(param) = param.as_ref().filter(|_| arg.name.is_none()) {
                arg.describe(param);
            }
        }
        let work = &mut dispatch.launch.work;
        let dimensions = work.global.len();
        if let Some(regrouping) = replay.regroupings().iter().find(|one| Some(&one.recorded) == work.local.as_ref()) {
            work.local = Some(regrouping.used.clone());
        }
        if let Some(required) = replay.required_local_size().filter(|_| work.local.is_none()) {
            work.local = Some(required[..dimensions].iter().map(|&size| size as u64).collect());
        }
        dispatch
    }

    /// A name that tells it from the other variants of its dispatch.
    pub(crate) fn identity(&self) -> String {
        format!("{} with {}", self.described.program.identity(), self.described.launch.work)
    }

    pub(crate) fn replay(&self) -> &Replay<'a> {
        &self.replay
    }
}

fn edit_notes(stored: &Capture, variant: &Variant) -> Vec<String> {
    if variant.replaces_the_source() {
        return Vec::new();
    }
    stored.edited.iter().map(edit_note).collect()
}

/// The notes on a capture's edited files for a copy of it, which will no longer show that they were edited.
pub(crate) fn edit_notes_with_paths(capture: &Capture) -> Vec<String> {
    capture.edited.iter().map(|file| edit_note(one_line(capture.folder.join(file).display()))).collect()
}

fn edit_note(file: impl std::fmt::Display) -> String {
    format!("{file} was edited after the capture, and the edited file is used")
}

/// Builds today's program, and holds its parameters against the captured arguments and the given values.
fn fit_new_program(
    stored: &Capture,
    today: &Dispatch,
    rule: &SourceRule,
    replayer: &Replayer,
    types: &TypeResolver,
) -> Result<NewArguments> {
    // A dump's arguments are not fitted yet, and an unsupported capture is about to be refused for its own cause.
    if stored.intel_layout || !today.unsupported.is_empty() {
        return Ok(NewArguments::default());
    }
    let built = replayer.params(&today.program, &today.launch.kernel);
    let mut params = built.map_err(|error| with_lines_of_pieces(error.into(), rule))?;

    let mut new = NewArguments::find(today, &params, &rule.values, types)?;
    new.remove_from(&mut params);
    check_signature(types, &stored.dispatch, today, &params)?;

    let is_source = today.program.units().iter().all(|unit| unit.source().is_some());
    let lacks_a_type = params.iter().any(|param| param.as_ref().is_none_or(|param| param.type_name.is_none()));
    if is_source && lacks_a_type && stored_program_differs(stored, today) {
        new.warnings.push(Warning::SignatureUnchecked);
    }
    Ok(new)
}

fn stored_program_differs(stored: &Capture, today: &Dispatch) -> bool {
    !stored.edited.is_empty() || stored.dispatch.program.identity() != today.program.identity()
}

/// The dispatch with the types that the driver reports. The arguments keep their names, since rules use them.
fn with_todays_types(replay: &Replay) -> Dispatch {
    let mut dispatch = replay.capture().dispatch.clone();
    for (arg, param) in dispatch.launch.args.iter_mut().zip(replay.params()) {
        let Some(param) = param else { continue };
        let captured_name = arg.name.take();
        arg.describe(param);
        if captured_name.is_some() {
            arg.name = captured_name;
        }
    }
    dispatch
}
