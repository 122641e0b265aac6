//! The names of the files in a dump.

pub(super) const KERNEL_NAME: &str = "kernelName.txt";
pub(super) const ENQUEUE_NUMBER: &str = "enqueueNumber.txt";
pub(super) const BUILD_OPTIONS: &str = "buildOptions.txt";
pub(super) const WORK_SIZES: &str = "worksizes.txt";
pub(super) const ARGUMENT_TYPES: &str = "ArgumentDataTypes.txt";
pub(super) const SOURCE: &str = "kernel.cl";
pub(super) const SPIRV: &str = "kernel.spv";
const SCRIPT: &str = "run.py";

/// The folder of the memory before the kernel.
pub(super) const PRE: &str = "Pre";
/// The folder of the memory after the kernel.
pub(super) const POST: &str = "Post";

pub(super) const VALUE: Numbered = Numbered { prefix: "Argument", suffix: ".bin" };
pub(super) const LOCAL: Numbered = Numbered { prefix: "Local", suffix: ".txt" };
pub(super) const SAMPLER: Numbered = Numbered { prefix: "Sampler", suffix: ".txt" };
pub(super) const IMAGE: Numbered = Numbered { prefix: "Image_MetaData_", suffix: ".txt" };
pub(super) const SVM_OFFSET: Numbered = Numbered { prefix: "SVM_Arg_Offset_", suffix: ".txt" };
pub(super) const BINARY: Numbered = Numbered { prefix: "DeviceBinary", suffix: ".bin" };

/// A kind of file whose name holds a number, which is an argument's index except for binaries.
#[derive(Clone, Copy)]
pub(super) struct Numbered {
    prefix: &'static str,
    suffix: &'static str,
}

impl Numbered {
    pub(super) fn name(self, number: usize) -> String {
        format!("{}{number}{}", self.prefix, self.suffix)
    }

    pub(super) fn number(self, name: &str) -> Option<usize> {
        name.strip_prefix(self.prefix)?.strip_suffix(self.suffix)?.parse().ok()
    }
}

/// What the name of a file in `Pre/` or `Post/` says.
pub(super) struct DataName {
    pub arg: usize,
    pub object: DumpedMemory,
}

/// A buffer or an image, which several arguments may share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct DumpedMemory {
    pub is_image: bool,
    number: u64,
}

impl DataName {
    /// Reads a name from the end, since a kernel's name may itself contain `_Arg_`.
    pub(super) fn parse(name: &str) -> Option<Self> {
        // macOS keeps a file's attributes in one whose name only adds `._` in front.
        if name.starts_with('.') {
            return None;
        }
        let stem = name.strip_suffix(".bin").or(name.strip_suffix(".raw"))?;
        let (_, tail) = stem.rsplit_once("_Arg_")?;
        let words: Vec<&str> = tail.split('_').collect();

        let is_image = match words[..] {
            [_, "Buffer", _] => false,
            [_, "Image", _, _extents, _bits] => true,
            _ => return None,
        };
        let object = DumpedMemory { is_image, number: words[2].parse().ok()? };
        Some(Self { arg: words[0].parse().ok()?, object })
    }
}

/// A pattern for an argument's file in `Pre/` or `Post/`, to say that there is none.
pub(super) fn data_pattern(side: &str, index: usize) -> String {
    format!("{side}/Enqueue_*_Arg_{index}_*")
}

/// Whether Intel's layer writes a file of this name.
pub(super) fn is_in_layout(name: &str) -> bool {
    let fixed = [KERNEL_NAME, ENQUEUE_NUMBER, BUILD_OPTIONS, WORK_SIZES, ARGUMENT_TYPES, SOURCE, SPIRV, SCRIPT];
    let numbered = [VALUE, LOCAL, SAMPLER, IMAGE, SVM_OFFSET, BINARY];
    fixed.contains(&name) || numbered.iter().any(|kind| kind.number(name).is_some()) || DataName::parse(name).is_some()
}
