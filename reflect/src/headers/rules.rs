//! The order in which each driver searches for a header. It only shows when a name fits several files.

use clreplay_format::DeviceRecord;

/// A kind of place that holds headers.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Area {
    /// The headers that `clCompileProgram` was given.
    Embedded,
    WorkingFolder,
    /// The folders of the `-I` options, in order.
    Folders,
}

use Area::{Embedded, Folders, WorkingFolder};

/// One way to search. In all of them, a header's name in quotes is first looked for beside that header.
#[derive(Debug)]
pub(crate) struct SearchOrder {
    /// What lies beside the source, and so comes first for its names in quotes.
    pub beside_source: &'static [Area],
    pub quoted: &'static [Area],
    pub angled: &'static [Area],
    /// Whether embedded headers count as files of the working folder, and hide those of the same name.
    pub embeds_in_working_folder: bool,
    /// Whether the last of several embedded headers with one name counts, and not the first.
    pub last_embedded_wins: bool,
}

impl SearchOrder {
    const fn of(areas: &'static [Area]) -> Self {
        Self {
            beside_source: &[],
            quoted: areas,
            angled: areas,
            embeds_in_working_folder: false,
            last_embedded_wins: false,
        }
    }
}

/// What the specification asks for.
pub(crate) const SPECIFIED: SearchOrder = SearchOrder::of(&[Embedded, Folders]);

const POCL_3: SearchOrder = SearchOrder::of(&[Embedded, WorkingFolder, Folders]);
const POCL_7: SearchOrder = SearchOrder { last_embedded_wins: true, ..POCL_3 };

const INTEL_CPU: SearchOrder = SearchOrder {
    beside_source: &[WorkingFolder],
    embeds_in_working_folder: true,
    ..SearchOrder::of(&[Folders, Embedded, WorkingFolder])
};

const NVIDIA: SearchOrder = SearchOrder { embeds_in_working_folder: true, ..POCL_7 };

const OCLGRIND: SearchOrder =
    SearchOrder { beside_source: &[WorkingFolder], angled: &[Folders], last_embedded_wins: true, ..SPECIFIED };

/// How a driver searches for headers, as far as that is known.
#[derive(Debug, Clone, Copy)]
pub struct HeaderRules {
    pub(crate) likeliest: &'static SearchOrder,
    /// The other orders that it may follow.
    pub(crate) possible: &'static [SearchOrder],
}

impl HeaderRules {
    pub fn of(device: &DeviceRecord) -> Self {
        match device.platform.as_str() {
            "Portable Computing Language" => Self::of_pocl(&device.driver),
            "Intel(R) OpenCL" => Self::known(&INTEL_CPU),
            "NVIDIA CUDA" => Self::known(&NVIDIA),
            "Oclgrind" => Self::known(&OCLGRIND),
            _ => Self { likeliest: &POCL_3, possible: &[INTEL_CPU, OCLGRIND] },
        }
    }

    /// The likeliest order alone, for a caller whose own rule decides where the driver's is unknown.
    pub fn without_doubts(self) -> Self {
        Self::known(self.likeliest)
    }

    fn of_pocl(version: &str) -> Self {
        let major = version.split('.').next().and_then(|major| major.parse::<u32>().ok());
        match major {
            Some(3) => Self::known(&POCL_3),
            Some(7) => Self::known(&POCL_7),
            _ => Self { likeliest: &POCL_3, possible: &[POCL_7] },
        }
    }

    const fn known(order: &'static SearchOrder) -> Self {
        Self { likeliest: order, possible: &[] }
    }
}
