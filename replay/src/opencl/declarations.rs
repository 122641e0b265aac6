//! What a program's code says of its kernels' parameters, where the driver says nothing or too little.

use clreplay_format::{DeviceRecord, Param, Program};
use clreplay_reflect::Reflection;
use std::cell::OnceCell;

pub(crate) struct Declarations {
    program: Program,
    device: DeviceRecord,
    /// Reading a large source takes a while, and few kernels need it.
    reflection: OnceCell<Reflection>,
}

impl Declarations {
    pub(crate) fn new(program: &Program, device: &DeviceRecord) -> Self {
        Self { program: program.clone(), device: device.clone(), reflection: OnceCell::new() }
    }

    fn reflection(&self) -> &Reflection {
        self.reflection.get_or_init(|| Reflection::of(&self.program, &self.device))
    }

    /// Completes the parameters that a driver has reported for a kernel.
    pub(super) fn complete(&self, kernel: &str, params: &mut [Option<Param>]) {
        // Some drivers take a sampler or a queue behind a typedef for a value.
        for param in params.iter_mut().flatten() {
            if Reflection::may_hide_its_kind(param)
                && let Some(kind) = self.reflection().kind_of_reported(kernel, param)
            {
                param.kind = kind;
            }
        }

        if params.iter().all(Option::is_some) {
            return;
        }
        let declared = self.reflection().sure_params(kernel, params.len()).unwrap_or_default();
        for (param, declared) in params.iter_mut().zip(declared) {
            if param.is_none() {
                *param = declared;
            }
        }
    }
}
