//! The folders that Intel's Intercept Layer writes for capture and replay, since February 2024.

mod fields;
mod fit;
mod read;
mod remove;
mod write;

pub use fit::{Hints, fit_arguments};
pub(crate) use read::{is_dump, read};
pub use remove::remove;
pub use write::{folder_name, refusal, write};

#[doc(hidden)]
pub use fit::fit_arguments as settle;

const KERNEL_NAME: &str = "kernelName.txt";
const ENQUEUE_NUMBER: &str = "enqueueNumber.txt";
const BUILD_OPTIONS: &str = "buildOptions.txt";
const WORK_SIZES: &str = "worksizes.txt";
const ARGUMENT_TYPES: &str = "ArgumentDataTypes.txt";
const SPIRV: &str = "kernel.spv";

/// A file whose name holds a number, which is an argument's index except for binaries.
#[derive(Clone, Copy)]
struct Numbered(&'static str, &'static str);

const VALUE: Numbered = Numbered("Argument", ".bin");
const LOCAL: Numbered = Numbered("Local", ".txt");
const SAMPLER: Numbered = Numbered("Sampler", ".txt");
const IMAGE: Numbered = Numbered("Image_MetaData_", ".txt");
const SVM_OFFSET: Numbered = Numbered("SVM_Arg_Offset_", ".txt");
const BINARY: Numbered = Numbered("DeviceBinary", ".bin");

impl Numbered {
    fn name(self, number: usize) -> String {
        format!("{}{number}{}", self.0, self.1)
    }

    fn number(self, name: &str) -> Option<usize> {
        name.strip_prefix(self.0)?.strip_suffix(self.1)?.parse().ok()
    }
}
