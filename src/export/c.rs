//! A C program that replays one dispatch and checks its result, for people who do not have clreplay.

use super::{Export, copy};
use crate::exit::{Result, at};
use clreplay_format::{AllocationKind, Binding, Code, Dispatch, Launch, Program, View, names};
use serde_json::json;

const MAKEFILE: &str =
    "CFLAGS ?= -O2 -Wall\n\nreplay: replay.c\n\t$(CC) $(CPPFLAGS) $(CFLAGS) $< -o $@ $(LDFLAGS) -lOpenCL\n";

pub(super) fn refusal(dispatch: &Dispatch) -> Option<&'static str> {
    let usm = dispatch.launch.allocations.iter().any(|memory| memory.kind.is_usm()).then_some("USM");
    usm.or((!dispatch.earlier.is_empty()).then_some("program-scope variables that earlier kernels set"))
}

/// A C string. Whatever could end it, a comment or a line is escaped, as are trigraphs.
fn literal(text: &str) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", byte as char),
        b' '..=b'~' if byte != b'*' => (byte as char).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.as_bytes().iter().map(escape).collect::<String>())
}

/// Text for a comment.
fn remark(text: &str) -> String {
    text.replace(|c: char| !c.is_ascii_alphanumeric() && !" _*.,()-".contains(c), "_")
}

fn byte_list(bytes: &[u8]) -> String {
    format!(
        "(const unsigned char[]){{{}}}",
        bytes.iter().map(|byte| format!("{byte:#04x}")).collect::<Vec<_>>().join(", ")
    )
}

/// The statements of `main`, and what they need of the template.
#[derive(Default)]
struct Main {
    lines: Vec<String>,
    programs: usize,
}

macro_rules! emit {
    ($main:expr, $($format:tt)*) => { $main.lines.push(format!($($format)*)) };
}

pub(super) fn write(export: &Export) -> Result<()> {
    let dispatch = &export.capture.dispatch;
    let (launch, mut program, mut main) = (&dispatch.launch, dispatch.program.clone(), Main::default());
    // A file of the program must not pass for the Makefile or the C file.
    if program
        .files()
        .iter()
        .any(|file| ![".cl", ".spv", ".bin"].iter().any(|end| file.path.ends_with(end)) && !file.path.contains('/'))
    {
        program.move_into("program");
    }
    program.files().iter().try_for_each(|file| export.put(&file.path, &file.bytes))?;
    for dir in program.units().iter().filter_map(|unit| unit.source()).flat_map(|source| &source.include_dirs) {
        std::fs::create_dir_all(export.folder.join(dir)).map_err(at(export.folder))?;
    }
    let built = main.program(&program, true);
    let [name, renamed] = names::spellings(&launch.kernel).map(|name| literal(&name));
    emit!(main, "cl_kernel kernel = NEW(create_kernel({built}, {name}, {renamed}));\n");
    for (index, memory) in launch.allocations.iter().enumerate() {
        for side in export.sides() {
            let path = export.folder.join(format!("memory{index}.{}.bin", side.name()));
            copy(&path, &[], export.reader, export.capture.memory(index, side)?, 0..memory.size as usize)?;
        }
    }
    main.memory(launch);
    main.arguments(launch);
    main.dispatch(launch);
    if dispatch.outputs_recorded {
        main.checks(export);
    }
    let has_svm = launch.allocations.iter().any(|memory| memory.kind.is_addressed());
    let has_spirv = program.units().iter().any(|unit| matches!(unit.code, Code::Spirv { .. }));
    let context = json!({
        "kernel": remark(&launch.kernel),
        "origin": remark(&format!("{} ({}, driver {})", dispatch.device.name, dispatch.device.platform, dispatch.device.driver)),
        "device": literal(&dispatch.device.name),
        "version": if has_spirv { 220 } else if has_svm { 200 } else { 120 },
        "svm": launch.allocations.len() * usize::from(has_svm),
        "memory": !launch.allocations.is_empty(),
        "checked": dispatch.outputs_recorded,
        "main": main.lines.iter().map(|line| format!("    {line}\n")).collect::<String>(),
    });
    let text =
        minijinja::Environment::new().render_str(include_str!("replay.c.jinja"), minijinja::value::Serde(context));
    export.put("replay.c", (text.expect("the template fits its context") + "\n").as_bytes())?;
    export.put("Makefile", MAKEFILE.as_bytes())
}

impl Main {
    /// Returns the name of the variable. An input of a link is compiled, not built.
    fn program(&mut self, program: &Program, last_step: bool) -> String {
        let inputs: Vec<_> = if let Code::Linked(inputs) = &program.code {
            inputs.iter().map(|input| self.program(input, false)).collect()
        } else {
            Vec::new()
        };
        let name = format!("program{}", self.programs);
        self.programs += 1;
        let dirs = program
            .source()
            .iter()
            .flat_map(|source| &source.include_dirs)
            .map(|dir| format!("-I {dir} "))
            .collect::<String>();
        let options = literal((dirs + &program.options).trim());
        if let Some(file) = program.files().first().filter(|_| inputs.is_empty()) {
            emit!(self, "struct file {name}_code = read_file({});", literal(&file.path));
        }
        let code = format!("{name}_code");
        let create = match &program.code {
            Code::Spirv { .. } => format!("clCreateProgramWithIL(context, {code}.bytes, {code}.size, &status)"),
            Code::Binary(_) => format!(
                "clCreateProgramWithBinary(context, 1, &device, &{code}.size, (const unsigned char **)&{code}.bytes, NULL, &status)"
            ),
            Code::Linked(_) => format!(
                "clLinkProgram(context, 1, &device, {options}, {}, (cl_program[]){{{}}}, NULL, NULL, &status)",
                inputs.len(),
                inputs.join(", ")
            ),
            Code::Source(_) | Code::Unknown => {
                format!("clCreateProgramWithSource(context, 1, (const char **)&{code}.bytes, NULL, &status)")
            }
        };
        emit!(self, "cl_program {name} = NEW({create});");
        if let Code::Spirv { constants, .. } = &program.code {
            for constant in constants {
                emit!(
                    self,
                    "OK(clSetProgramSpecializationConstant({name}, {}, {}, {}));",
                    constant.id,
                    constant.value.len(),
                    byte_list(&constant.value)
                );
            }
        }
        match (&program.code, last_step) {
            (Code::Linked(_), _) | (Code::Binary(_), false) => {}
            (_, true) => emit!(self, "check_build({name}, clBuildProgram({name}, 1, &device, {options}, NULL, NULL));"),
            (_, false) => emit!(
                self,
                "check_build({name}, clCompileProgram({name}, 1, &device, {options}, 0, NULL, NULL, NULL, NULL));"
            ),
        }
        name
    }

    fn memory(&mut self, launch: &Launch) {
        let allocations = || launch.allocations.iter().enumerate();
        for (index, memory) in allocations().filter(|(_, memory)| memory.kind.is_addressed()) {
            emit!(self, "allocate_svm({index}, {}u, {:#x}u);", memory.size, memory.address.unwrap_or(0));
        }
        for (index, memory) in allocations() {
            let (host, size) = (format!("host{index}"), memory.size);
            emit!(self, "unsigned char *{host} = read_exactly(\"memory{index}.before.bin\", {size}u);");
            if launch.allocations.iter().any(|memory| memory.kind.is_addressed()) && launch.may_hold_pointers(index) {
                emit!(self, "move_pointers({host}, {size}u, NULL);");
            }
            match (memory.kind, launch.args_on(index).find_map(|arg| arg.binding.image())) {
                (AllocationKind::Image, Some(image)) => emit!(
                    self,
                    "cl_mem memory{index} = {};",
                    create_image(image, " | CL_MEM_COPY_HOST_PTR", "NULL", &host)
                ),
                (AllocationKind::Buffer | AllocationKind::Image, _) => {
                    emit!(
                        self,
                        "cl_mem memory{index} = NEW(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, {size}u, {host}, &status));"
                    );
                }
                _ => emit!(
                    self,
                    "OK(clEnqueueSVMMemcpy(queue, CL_TRUE, svm[{index}].now, {host}, {size}u, 0, NULL, NULL));"
                ),
            }
        }
        if launch.allocations.iter().any(|memory| memory.kind.is_addressed()) {
            let pointers: Vec<_> = allocations()
                .filter(|(_, memory)| memory.kind.is_addressed())
                .map(|(index, _)| format!("svm[{index}].now"))
                .collect();
            emit!(self, "void *reachable[] = {{{}}};", pointers.join(", "));
            emit!(self, "OK(clSetKernelExecInfo(kernel, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof reachable, reachable));");
        }
    }

    fn arguments(&mut self, launch: &Launch) {
        let has_svm = launch.allocations.iter().any(|memory| memory.kind.is_addressed());
        let buffer = |&View { allocation, offset, size }: &View| match &launch.allocations[allocation] {
            memory if memory.kind.is_addressed() => format!(
                "NEW(clCreateBuffer(context, CL_MEM_USE_HOST_PTR, {size}u, svm[{allocation}].now + {offset}u, &status))"
            ),
            memory if memory.size == size => format!("memory{allocation}"),
            _ => format!(
                "NEW(clCreateSubBuffer(memory{allocation}, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){{{offset}u, {size}u}}, &status))"
            ),
        };
        for (index, arg) in launch.args.iter().enumerate() {
            let declared: Vec<_> = arg.type_name.iter().chain(&arg.name).map(|text| remark(text)).collect();
            emit!(self, "\n    /* argument {index}: {} */", declared.join(" "));
            let (ty, value) = match &arg.binding {
                Binding::Value(bytes) => {
                    emit!(
                        self,
                        "unsigned char arg{index}[] = {};",
                        byte_list(bytes).trim_start_matches("(const unsigned char[])")
                    );
                    if has_svm && launch.value_may_hold_pointers(arg) {
                        emit!(self, "move_pointers(arg{index}, sizeof arg{index}, NULL);");
                    }
                    emit!(self, "OK(clSetKernelArg(kernel, {index}, sizeof arg{index}, arg{index}));");
                    continue;
                }
                Binding::Local(size) => {
                    emit!(self, "OK(clSetKernelArg(kernel, {index}, {size}u, NULL));");
                    continue;
                }
                Binding::Pointer(view) => {
                    emit!(
                        self,
                        "OK(clSetKernelArgSVMPointer(kernel, {index}, svm[{}].now + {}u));",
                        view.allocation,
                        view.offset
                    );
                    continue;
                }
                Binding::Null | Binding::Opaque(_) => ("cl_mem", "NULL".into()),
                Binding::Buffer(view) => ("cl_mem", buffer(view)),
                Binding::Image { view, image } => {
                    let first = launch.args_on(view.allocation).find_map(|arg| arg.binding.image());
                    let is_it = launch.allocations[view.allocation].kind == AllocationKind::Image
                        && first.is_some_and(|f| f.order == image.order);
                    (
                        "cl_mem",
                        if is_it {
                            buffer(view)
                        } else {
                            create_image(image, "", &buffer(&launch.backing(*view)), "NULL")
                        },
                    )
                }
                Binding::Sampler(sampler) => {
                    let (normalized, addressing) =
                        (if sampler.normalized { "CL_TRUE" } else { "CL_FALSE" }, sampler.addressing.name());
                    (
                        "cl_sampler",
                        format!(
                            "NEW(clCreateSampler(context, {normalized}, {addressing}, {}, &status))",
                            sampler.filter.name()
                        ),
                    )
                }
            };
            emit!(self, "{ty} arg{index} = {value};");
            emit!(self, "OK(clSetKernelArg(kernel, {index}, sizeof arg{index}, &arg{index}));");
        }
    }

    fn dispatch(&mut self, launch: &Launch) {
        let work = &launch.work;
        let [offset, global, local] = [work.offset.as_deref(), Some(&work.global[..]), work.local.as_deref()]
            .map(|sizes| sizes.map_or("NULL".into(), size_list));
        emit!(
            self,
            "\n    OK(clEnqueueNDRangeKernel(queue, kernel, {}, {offset}, {global}, {local}, 0, NULL, NULL));",
            work.global.len()
        );
        emit!(self, "OK(clFinish(queue));\n");
    }

    fn checks(&mut self, export: &Export) {
        let launch = &export.capture.dispatch.launch;
        let has_svm = launch.allocations.iter().any(|memory| memory.kind.is_addressed());
        for (index, memory) in launch.allocations.iter().enumerate() {
            let (size, end) = (memory.size, format!("host{index}, 0, NULL, NULL"));
            let read = match (memory.kind, launch.args_on(index).find_map(|arg| arg.binding.image())) {
                (AllocationKind::Image, Some(image)) => format!(
                    "clEnqueueReadImage(queue, memory{index}, CL_TRUE, {}, {}, 0, 0, {end})",
                    size_list(&[0; 3]),
                    size_list(&image.region)
                ),
                (AllocationKind::Buffer | AllocationKind::Image, _) => {
                    format!("clEnqueueReadBuffer(queue, memory{index}, CL_TRUE, 0, {size}u, {end})")
                }
                _ => {
                    format!("clEnqueueSVMMemcpy(queue, CL_TRUE, host{index}, svm[{index}].now, {size}u, 0, NULL, NULL)")
                }
            };
            emit!(self, "OK({read});");
            emit!(self, "unsigned char *expected{index} = read_exactly(\"memory{index}.after.bin\", {size}u);");
            if has_svm && launch.may_hold_pointers(index) {
                emit!(self, "move_pointers(host{index}, {size}u, expected{index});");
            }
        }
        for (region, layout) in &export.regions {
            // One character for each byte of an element, where there is padding to leave out.
            let mut mask = vec![b'.'; layout.element.size()];
            layout.element.runs().iter().for_each(|run| mask[run.offset..run.end()].fill(b'x'));
            let mask = if mask.contains(&b'.') { String::from_utf8_lossy(&mask) } else { "x".into() };
            let (name, View { allocation, offset, size }) = (literal(&launch.region_name(region)), region.view);
            emit!(
                self,
                "compare({name}, host{allocation} + {offset}u, expected{allocation} + {offset}u, {size}u, \"{mask}\");"
            );
        }
    }
}

fn size_list(sizes: &[u64]) -> String {
    format!("(size_t[]){{{}}}", sizes.iter().map(|size| format!("{size}u")).collect::<Vec<_>>().join(", "))
}

fn create_image(image: &clreplay_format::Image, more_flags: &str, over: &str, host: &str) -> String {
    let ([width, height, depth, layers], pitch) = (image.extents(), image.row_pitch.unwrap_or(0));
    let (order, channel_type) = (image.order, image.channel_type);
    format!(
        "NEW(clCreateImage(context, {}{more_flags}, &(cl_image_format){{{:#x} /* {} */, {:#x} /* {} */}},\n        \
         &(cl_image_desc){{.image_type = {}, .image_width = {width}, .image_height = {height}, .image_depth = {depth},\n            \
         .image_array_size = {layers}, .image_row_pitch = {pitch}, .buffer = {over}}}, {host}, &status))",
        image.access.name(),
        order as u32,
        order.name(),
        channel_type as u32,
        channel_type.name(),
        image.kind.name(),
    )
}
