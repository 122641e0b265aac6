//! A dispatch that is made from a captured one.

use super::request::{APPLICATION, Request, Start, check_work};
use crate::arguments::list::{no_such_argument, params_of_launch};
use crate::basics::error::Result;
use crate::rules::bookmark::Bookmark;
use crate::rules::source::{GivenValue, SourceRule};
use crate::run::prepared::Prepared;
use crate::run::variant::{Variant, explicit, grow_local_memory};
use crate::worker::devices::{Devices, ReadyDevice};
use clreplay_format::{Capture, Dispatch, Origin, WorkSizes};

/// Replaces what the request names, and keeps the rest.
pub(super) fn start<'d>(request: &Request, from: &Bookmark, devices: &'d mut Devices) -> Result<Start<'d>> {
    let mut capture = from.entry()?.to_sent()?.open()?;
    let device = devices.open_for(request.device.as_deref(), &capture.dispatch)?;
    if capture.intel_layout {
        capture = device.fit_dump(&capture)?;
    }
    let mut rules = from.rules.clone();
    rules.use_names_of(&capture.dispatch.launch);

    let launch = &mut capture.dispatch.launch;
    let captured_work = std::mem::take(&mut launch.work);
    launch.work = changed_work(&captured_work, &request.work);
    check_work(&launch.work)?;
    let mut notes = grow_local_memory(launch, &captured_work);

    let replacer = device.replacer(&request.working_folder);
    let may_resize = !request.work.global.is_empty();
    let replaced = replacer.replace_inputs(&mut capture, &mut rules, &request.args, may_resize)?;
    notes.extend(replaced.notes);

    // What the capture has no argument for may be one that today's program has gained.
    let gained = |(name, text): &(String, String)| GivenValue {
        name: name.clone(),
        text: text.clone(),
        folder: request.working_folder.clone(),
    };
    let values = SourceRule { values: replaced.strangers.iter().map(gained).collect(), ..SourceRule::default() };
    let work = &capture.dispatch.launch.work;
    let variant = Variant {
        substitute: None,
        source: values.or(&from.source),
        local: request.work.local.clone(),
        guard: !request.args.is_empty()
            || *work != captured_work
            || !from.source.is_empty()
            || !capture.edited.is_empty(),
    };
    let mut prepared = device.prepare(&capture, &variant)?;
    prepared.notes.extend(notes);

    let launch = &prepared.replay().capture().dispatch.launch;
    for (name, _) in &replaced.strangers {
        if launch.args.iter().all(|arg| arg.name.as_ref() != Some(name)) {
            return Err(no_such_argument(name, &params_of_launch(launch)));
        }
    }
    let capture = Capture::new(&capture.folder, as_new_dispatch(device, &prepared));
    Ok(Start { device, prepared, capture, rules })
}

/// The captured sizes, with those that are given in their place.
fn changed_work(captured: &WorkSizes, given: &WorkSizes) -> WorkSizes {
    let choose = |given: &Option<Vec<u64>>, captured: &Option<Vec<u64>>| match given {
        Some(sizes) => explicit(sizes),
        None => captured.clone(),
    };
    WorkSizes {
        global: explicit(&given.global).unwrap_or_else(|| captured.global.clone()),
        local: choose(&given.local, &captured.local),
        offset: choose(&given.offset, &captured.offset),
    }
}

/// The dispatch as it runs, without what held only for the captured one.
fn as_new_dispatch(device: &ReadyDevice, prepared: &Prepared) -> Dispatch {
    let mut new = prepared.as_launched();
    let tool = Origin::of_this_tool().tool;
    new.origin = Origin { tool, application: APPLICATION.into(), accepted: false, ..new.origin };
    new.device = device.replayer.device().record.clone();
    new.accepted_edits.clear();
    new.reproducer = None;
    new.original = None;
    device.comparer.types.renew_compiler(&mut new);
    new
}
