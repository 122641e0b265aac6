//! Turns a kernel's raw arguments into a dispatch's model, and says where its memory can be read.

use crate::boundary::Handle;
use crate::boundary::driver::{self, MemoryInfo, Owned, Queue};
use crate::boundary::snapshot::Place;
use crate::dispatch::Plan;
use crate::kernels::{Kernel, RawArg};
use crate::memory::{self, Addressed, OBJECTS, SAMPLERS};
use crate::programs::Build;
use crate::recorder::Recorder;
use clreplay_format::{
    Allocation, AllocationKind, Arg, Binding, Code, Data, Dispatch, ImageKind, Launch, Origin, Param, ParamKind, View,
};
use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

const HANDLE_SIZE: usize = size_of::<Handle>();

pub struct Described {
    /// Its allocations have no data yet.
    pub dispatch: Dispatch,
    /// One for each allocation.
    pub places: Vec<Place>,
    pub build: Arc<Build>,
    pub selected: bool,
}

/// A dispatch without its arguments.
pub fn outline(recorder: &Recorder, plan: &Plan, queue: &Queue) -> Described {
    let kernel = plan.kernel.as_ref().expect("a recorded dispatch has its kernel");
    let build = Arc::clone(kernel.build_for(&queue.lineage()));
    let executable = std::env::current_exe().unwrap_or_default();
    let origin = Origin {
        application: executable.file_name().unwrap_or_default().to_string_lossy().into(),
        dispatch: plan.claim.number,
        intel_enqueue: Some(plan.claim.intel_number),
        zero_filled: recorder.settings.zero_fill,
        caches_disabled: recorder.settings.caches_disabled,
        ..Origin::of_this_tool()
    };
    let launch = Launch {
        kernel: kernel.tally.name.clone(),
        work: plan.sizes.work(),
        args: Vec::new(),
        allocations: Vec::new(),
    };
    let mut dispatch = Dispatch::new(origin, driver::device_record(queue.device), build.program.clone(), launch);
    dispatch.unsupported.clone_from(&build.problems);
    if build.program.units().iter().any(|unit| matches!(unit.code, Code::Unknown)) {
        dispatch
            .unsupported
            .push("its program has no code that can be recorded, as with a device's built-in kernels".into());
    }
    Described { dispatch, places: Vec::new(), build, selected: plan.claim.selected }
}

pub fn describe(recorder: &Recorder, plan: &Plan, queue: &Queue) -> driver::Result<Described> {
    let mut described = outline(recorder, plan, queue);
    let (kernel, dispatch) = (plan.kernel.as_ref().expect("checked by outline"), &mut described.dispatch);
    let reflection = || described.build.reflection(&dispatch.device);
    let declared = || reflection().kernel(&kernel.tally.name).filter(|found| found.params.len() == kernel.args.len());
    let params = driver::params(kernel.handle, kernel.args.len()).or_else(|| Some(declared()?.params.clone()));
    let modern = |unit: &&clreplay_format::Program| clreplay_reflect::options::language_version(&unit.options) >= 200;
    let may_enqueue =
        dispatch.program.units().iter().any(|unit| modern(unit) || matches!(unit.code, Code::Spirv { .. }));
    if may_enqueue && reflection().enqueues_kernels {
        dispatch.unsupported.push("its program uses device-side enqueue".into());
    }
    let mut binder = Binder::default();
    for index in 0..kernel.args.len() {
        let arg = binder.bind(kernel, index, params.as_ref().map(|params| &params[index]))?;
        if let Binding::Opaque(what) = &arg.binding {
            dispatch.unsupported.push(format!("argument {index} is {what}"));
        }
        dispatch.launch.args.push(arg);
    }
    dispatch.unsupported.extend(binder.reach(kernel, queue.context, &dispatch.launch.args));
    described.places = binder.allocate(&mut dispatch.launch)?;
    Ok(described)
}

/// What an argument's memory is a part of.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Root {
    Buffer(Handle),
    Image(Handle),
    Addressed(usize),
}

struct Extent {
    arg: usize,
    root: Root,
    range: Range<usize>,
    /// The argument's own object, which is the safest to read through.
    object: Handle,
}

#[derive(Default)]
struct Binder {
    extents: Vec<Extent>,
    /// By address, and whether the application declared it as reached through stored pointers.
    addressed: BTreeMap<usize, (Arc<Addressed>, bool)>,
    scratch_kernel: Option<Owned>,
}

/// Stands in until the allocations are known.
const NO_VIEW: View = View { allocation: 0, offset: 0, size: 0 };

impl Binder {
    fn bind(&mut self, kernel: &Kernel, index: usize, param: Option<&Param>) -> driver::Result<Arg> {
        let raw = &kernel.args[index];
        let handle = match raw {
            RawArg::Bytes(bytes) => bytes.as_slice().try_into().ok().map(Handle::from_ne_bytes),
            _ => None,
        };
        let (is_object, sampler) =
            (handle.and_then(|h| OBJECTS.get(h)).is_some(), handle.and_then(|h| SAMPLERS.get(h)));
        let ambiguous = handle.is_some() || matches!(raw, RawArg::Size(HANDLE_SIZE));
        let kind = param.map(|param| param.kind).or_else(|| ambiguous.then(|| self.probe(kernel, index)).flatten());
        let object = handle.filter(|_| is_object).map(driver::memory_info).transpose()?;
        // A probe cannot tell images and samplers from values, as none of them may be NULL.
        let looks_special = sampler.is_some() || object.as_ref().is_some_and(|info| !info.is_buffer);
        let kind = kind.filter(|&kind| param.is_some() || kind != ParamKind::Value || !looks_special);
        let opaque = |what: &str| Binding::Opaque(what.into());
        let binding = match (raw, kind, object) {
            (RawArg::Unset, ..) => opaque("set through a vendor's call that clreplay does not know"),
            (RawArg::Pointer(0), ..) | (RawArg::Size(_), Some(ParamKind::Memory), _) => Binding::Null,
            (RawArg::Pointer(pointer), ..) => self.pointer(index, *pointer),
            (RawArg::Size(size), ..) => Binding::Local(*size as u64),
            (RawArg::Bytes(bytes), Some(ParamKind::Value), _) => Binding::Value(bytes.clone()),
            (_, None | Some(ParamKind::Memory | ParamKind::Image | ParamKind::Opaque), Some(info)) => {
                self.object(index, &info)?
            }
            (_, None | Some(ParamKind::Sampler), _) if sampler.is_some() => {
                sampler.flatten().map_or(opaque("a sampler with a vendor's properties"), Binding::Sampler)
            }
            (_, Some(ParamKind::Memory), _) if handle == Some(0) => Binding::Null,
            (_, Some(ParamKind::Opaque), _) => opaque("a queue for device-side enqueue"),
            (RawArg::Bytes(bytes), None, _) => Binding::Value(bytes.clone()),
            _ => opaque("a vendor object, or one shared with a graphics API"),
        };
        let mut arg =
            Arg { guessed: kind.is_none() && ambiguous && binding.kind() != ParamKind::Value, ..Arg::new(binding) };
        param.inspect(|param| arg.describe(param));
        Ok(arg)
    }

    /// Sees which values a kernel of our own accepts.
    fn probe(&mut self, kernel: &Kernel, index: usize) -> Option<ParamKind> {
        if self.scratch_kernel.is_none() {
            self.scratch_kernel = driver::create_kernel(kernel.program, &kernel.tally.name);
        }
        let accepts_null = |size| self.scratch_kernel.as_ref().map(|k| driver::accepts_null(k, index, size));
        match (accepts_null(HANDLE_SIZE)?, accepts_null(3 * HANDLE_SIZE)?) {
            (true, true) if matches!(kernel.args[index], RawArg::Size(_)) => Some(ParamKind::Local),
            (true, false) => Some(ParamKind::Memory),
            (false, false) => Some(ParamKind::Value),
            _ => None,
        }
    }

    fn add_addressed(&mut self, allocation: Arc<Addressed>, indirect: bool) -> usize {
        let address = allocation.address;
        self.addressed.entry(address).or_insert((allocation, false)).1 |= indirect;
        address
    }

    fn pointer(&mut self, arg: usize, pointer: usize) -> Binding {
        let Some(allocation) = memory::containing(pointer) else {
            return Binding::Opaque("a system-wide SVM pointer, whose extent nobody knows".into());
        };
        let range = pointer - allocation.address..allocation.size;
        let root = Root::Addressed(self.add_addressed(allocation, false));
        self.extents.push(Extent { arg, root, range, object: 0 });
        Binding::Pointer(NO_VIEW)
    }

    fn object(&mut self, arg: usize, info: &MemoryInfo) -> driver::Result<Binding> {
        let (binding, size) = match info.image() {
            _ if info.is_buffer => (Binding::Buffer(NO_VIEW), info.size),
            Ok(image) => (Binding::Image { view: NO_VIEW, image }, image.size() as usize),
            Err(what) => return Ok(Binding::Opaque(what)),
        };
        let (mut top, mut start) = (info.clone(), 0);
        while let Some(parent) = top.parent {
            start += top.offset;
            top = driver::memory_info(parent)?;
        }
        let root = match memory::containing(top.host_pointer)
            .filter(|svm| top.host_pointer + top.size <= svm.address + svm.size)
        {
            _ if !top.is_buffer => Root::Image(top.handle),
            Some(svm) => {
                start += top.host_pointer - svm.address;
                Root::Addressed(self.add_addressed(svm, false))
            }
            None => Root::Buffer(top.handle),
        };
        self.extents.push(Extent { arg, root, range: start..start + size, object: info.handle });
        Ok(binding)
    }

    /// Adds the memory that is no argument. Returns what cannot be recorded.
    fn reach(&mut self, kernel: &Kernel, context: Handle, args: &[Arg]) -> Option<String> {
        let reach = &kernel.reach;
        let mut system = reach.system_memory;
        for &pointer in reach.svm_pointers.iter().chain(&reach.usm_pointers).filter(|&&pointer| pointer != 0) {
            system |= memory::containing(pointer).map(|allocation| self.add_addressed(allocation, true)).is_none();
        }
        let kinds = [AllocationKind::UsmHost, AllocationKind::UsmDevice, AllocationKind::UsmShared];
        let allowed = kinds.into_iter().zip([reach.all_host_usm, reach.all_device_usm, reach.all_shared_usm]);
        for allocation in allowed.filter(|(_, allowed)| *allowed).flat_map(|(kind, _)| memory::all_in(context, kind)) {
            self.add_addressed(allocation, true);
        }
        // CPU devices follow the pointers in a by-value struct whether they were declared or not.
        for arg in args.iter().filter(|arg| arg.may_hold_pointers()) {
            let Binding::Value(bytes) = &arg.binding else { continue };
            let words = bytes.as_chunks().0.iter().map(|word| usize::from_ne_bytes(*word));
            words
                .filter_map(memory::containing)
                .filter(|allocation| allocation.context == context)
                .for_each(|allocation| _ = self.add_addressed(allocation, false));
        }
        let system = system.then(|| "it may follow system-wide SVM pointers to any memory of the application".into());
        system.or(reach.device_addresses.then(|| "it reaches buffers through their device addresses".into()))
    }

    /// Merges the extents that overlap into allocations, and gives each argument its view.
    fn allocate(mut self, launch: &mut Launch) -> driver::Result<Vec<Place>> {
        let (mut places, mut groups) = (Vec::new(), Vec::<(Range<usize>, Vec<Extent>)>::new());
        self.extents.sort_by_key(|extent| (extent.root, extent.range.start));
        for extent in self.extents {
            match (groups.last_mut(), extent.root) {
                (Some((range, group)), root)
                    if group[0].root == root
                        && (extent.range.start < range.end || matches!(root, Root::Addressed(_))) =>
                {
                    range.end = range.end.max(extent.range.end);
                    group.push(extent);
                }
                _ => groups.push((extent.range.clone(), vec![extent])),
            }
        }
        // Addresses differ between runs. Captures should not.
        groups.sort_by_key(|(_, group)| group.iter().map(|extent| extent.arg).min());
        let mut add = |launch: &mut Launch, place: Place, indirect: bool| {
            let mut allocation = Allocation::new(place.kind(), place.size() as u64, Data::Chunks(Vec::new()));
            (allocation.address, allocation.indirect) = (place.address(), indirect);
            launch.allocations.push(allocation);
            places.push(place);
        };
        for (mut range, mut group) in groups {
            let (mut indirect, first) = (false, &group[0]);
            let place = match (first.root, &mut launch.args[first.arg].binding) {
                (Root::Addressed(address), _) => {
                    let allocation;
                    (allocation, indirect) = self.addressed.remove(&address).expect("added with its extent");
                    range = 0..allocation.size;
                    Place::Addressed(allocation)
                }
                // An image that shares its buffer with no other argument needs none to be replayed.
                (root, Binding::Image { image, .. })
                    if matches!(root, Root::Image(_)) || (group.len() == 1 && image.kind == ImageKind::TwoD) =>
                {
                    image.row_pitch = None;
                    let place = Place::image(first.object, *image)?;
                    range = 0..place.size();
                    group.iter_mut().for_each(|extent| extent.range = range.clone());
                    place
                }
                (Root::Buffer(root) | Root::Image(root), _) => {
                    let whole =
                        |extent: &&Extent| extent.range == range && launch.args[extent.arg].binding.image().is_none();
                    match group.iter().find(whole) {
                        Some(extent) => Place::buffer(extent.object, 0..range.len())?,
                        None => Place::buffer(root, range.clone())?,
                    }
                }
            };
            for extent in group {
                let (offset, size) = ((extent.range.start - range.start) as u64, extent.range.len() as u64);
                let view = launch.args[extent.arg].binding.view_mut().expect("an extent's argument has a view");
                *view = View { allocation: launch.allocations.len(), offset, size };
            }
            add(launch, place, indirect);
        }
        let mut others: Vec<_> = self.addressed.into_values().collect();
        others.sort_by_key(|(allocation, _)| allocation.sequence);
        others.into_iter().for_each(|(allocation, indirect)| add(launch, Place::Addressed(allocation), indirect));
        Ok(places)
    }
}
