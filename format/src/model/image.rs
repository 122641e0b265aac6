//! Images and samplers.

use serde::{Deserialize, Serialize};

/// An enum that is written under its OpenCL names, and converts to and from its OpenCL values.
macro_rules! opencl_enum {
    ($name:ident { $($variant:ident = $value:literal $text:literal,)* }) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
        pub enum $name {
            $(#[serde(rename = $text)] $variant = $value,)*
        }

        impl $name {
            pub fn from_value(value: u32) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|known| *known as u32 == value)
            }

            pub fn from_name(name: &str) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|known| known.name() == name)
            }

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }
        }
    };
}

opencl_enum!(ImageKind {
    TwoD = 0x10F1 "CL_MEM_OBJECT_IMAGE2D",
    ThreeD = 0x10F2 "CL_MEM_OBJECT_IMAGE3D",
    TwoDArray = 0x10F3 "CL_MEM_OBJECT_IMAGE2D_ARRAY",
    OneD = 0x10F4 "CL_MEM_OBJECT_IMAGE1D",
    OneDArray = 0x10F5 "CL_MEM_OBJECT_IMAGE1D_ARRAY",
    OneDBuffer = 0x10F6 "CL_MEM_OBJECT_IMAGE1D_BUFFER",
});

opencl_enum!(ChannelOrder {
    R = 0x10B0 "CL_R",
    A = 0x10B1 "CL_A",
    Rg = 0x10B2 "CL_RG",
    Ra = 0x10B3 "CL_RA",
    Rgb = 0x10B4 "CL_RGB",
    Rgba = 0x10B5 "CL_RGBA",
    Bgra = 0x10B6 "CL_BGRA",
    Argb = 0x10B7 "CL_ARGB",
    Intensity = 0x10B8 "CL_INTENSITY",
    Luminance = 0x10B9 "CL_LUMINANCE",
    Rx = 0x10BA "CL_Rx",
    Rgx = 0x10BB "CL_RGx",
    Rgbx = 0x10BC "CL_RGBx",
    Depth = 0x10BD "CL_DEPTH",
    Srgb = 0x10BF "CL_sRGB",
    Srgbx = 0x10C0 "CL_sRGBx",
    Srgba = 0x10C1 "CL_sRGBA",
    Sbgra = 0x10C2 "CL_sBGRA",
    Abgr = 0x10C3 "CL_ABGR",
});

opencl_enum!(ChannelType {
    Snorm8 = 0x10D0 "CL_SNORM_INT8",
    Snorm16 = 0x10D1 "CL_SNORM_INT16",
    Unorm8 = 0x10D2 "CL_UNORM_INT8",
    Unorm16 = 0x10D3 "CL_UNORM_INT16",
    Unorm565 = 0x10D4 "CL_UNORM_SHORT_565",
    Unorm555 = 0x10D5 "CL_UNORM_SHORT_555",
    Unorm101010 = 0x10D6 "CL_UNORM_INT_101010",
    Signed8 = 0x10D7 "CL_SIGNED_INT8",
    Signed16 = 0x10D8 "CL_SIGNED_INT16",
    Signed32 = 0x10D9 "CL_SIGNED_INT32",
    Unsigned8 = 0x10DA "CL_UNSIGNED_INT8",
    Unsigned16 = 0x10DB "CL_UNSIGNED_INT16",
    Unsigned32 = 0x10DC "CL_UNSIGNED_INT32",
    Half = 0x10DD "CL_HALF_FLOAT",
    Float = 0x10DE "CL_FLOAT",
    Unorm1010102 = 0x10E0 "CL_UNORM_INT_101010_2",
});

opencl_enum!(Access {
    ReadWrite = 1 "CL_MEM_READ_WRITE",
    WriteOnly = 2 "CL_MEM_WRITE_ONLY",
    ReadOnly = 4 "CL_MEM_READ_ONLY",
});

opencl_enum!(Addressing {
    None = 0x1130 "CL_ADDRESS_NONE",
    ClampToEdge = 0x1131 "CL_ADDRESS_CLAMP_TO_EDGE",
    Clamp = 0x1132 "CL_ADDRESS_CLAMP",
    Repeat = 0x1133 "CL_ADDRESS_REPEAT",
    MirroredRepeat = 0x1134 "CL_ADDRESS_MIRRORED_REPEAT",
});

opencl_enum!(Filter {
    Nearest = 0x1140 "CL_FILTER_NEAREST",
    Linear = 0x1141 "CL_FILTER_LINEAR",
});

impl ImageKind {
    /// The kind that a parameter of this type takes, as in `image1d_t` or `read_only image2d_depth_t`.
    pub fn from_type_name(type_name: &str) -> Option<Self> {
        match type_name.rsplit(' ').next()? {
            "image1d_t" => Some(Self::OneD),
            "image1d_array_t" => Some(Self::OneDArray),
            "image1d_buffer_t" => Some(Self::OneDBuffer),
            "image2d_t" | "image2d_depth_t" => Some(Self::TwoD),
            "image2d_array_t" | "image2d_array_depth_t" => Some(Self::TwoDArray),
            "image3d_t" => Some(Self::ThreeD),
            _ => None,
        }
    }
}

impl ChannelOrder {
    /// One letter for each channel, in memory order.
    pub fn letters(self) -> &'static str {
        match self {
            Self::R | Self::Intensity | Self::Luminance | Self::Depth => "r",
            Self::A => "a",
            Self::Rg => "rg",
            Self::Ra => "ra",
            Self::Rx => "rx",
            Self::Rgx => "rgx",
            Self::Rgb | Self::Srgb => "rgb",
            Self::Rgbx | Self::Srgbx => "rgbx",
            Self::Rgba | Self::Srgba => "rgba",
            Self::Bgra | Self::Sbgra => "bgra",
            Self::Argb => "argb",
            Self::Abgr => "abgr",
        }
    }
}

impl ChannelType {
    /// Whether all the channels share one integer.
    pub fn is_packed(self) -> bool {
        matches!(self, Self::Unorm565 | Self::Unorm555 | Self::Unorm101010 | Self::Unorm1010102)
    }

    /// The bytes of a channel, or of a whole pixel if it is packed.
    pub fn size(self) -> u64 {
        match self {
            Self::Snorm8 | Self::Unorm8 | Self::Signed8 | Self::Unsigned8 => 1,
            Self::Signed32 | Self::Unsigned32 | Self::Float | Self::Unorm101010 | Self::Unorm1010102 => 4,
            _ => 2,
        }
    }
}

/// An image's format and extents.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Image {
    pub kind: ImageKind,
    pub order: ChannelOrder,
    pub channel_type: ChannelType,
    pub access: Access,
    /// Width, height and depth, as `clEnqueueReadImage` counts them: layers come after the last dimension.
    pub region: [u64; 3],
    /// The bytes of a row, for a 2D image that shares a buffer with another argument. Others are tightly packed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub row_pitch: Option<u64>,
}

impl Image {
    pub fn pixel_size(&self) -> u64 {
        let channels = if self.channel_type.is_packed() { 1 } else { self.order.letters().len() };
        channels as u64 * self.channel_type.size()
    }

    pub fn row_size(&self) -> u64 {
        self.row_pitch.unwrap_or(self.region[0].saturating_mul(self.pixel_size()))
    }

    pub fn size(&self) -> u64 {
        self.row_size().saturating_mul(self.region[1]).saturating_mul(self.region[2])
    }

    /// How many entries of `region` count.
    pub fn dimensions(&self) -> usize {
        match self.kind {
            ImageKind::OneD | ImageKind::OneDBuffer => 1,
            ImageKind::TwoD | ImageKind::OneDArray => 2,
            ImageKind::ThreeD | ImageKind::TwoDArray => 3,
        }
    }

    /// Width, height, depth and array size, as `cl_image_desc` wants them.
    pub fn extents(&self) -> [u64; 4] {
        let [x, y, z] = self.region;
        match self.kind {
            ImageKind::OneD | ImageKind::OneDBuffer => [x, 0, 0, 0],
            ImageKind::OneDArray => [x, 0, 0, y],
            ImageKind::TwoD => [x, y, 0, 0],
            ImageKind::TwoDArray => [x, y, 0, z],
            ImageKind::ThreeD => [x, y, z, 0],
        }
    }
}

/// How a kernel reads an image.
#[derive(Debug, Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sampler {
    pub normalized: bool,
    pub addressing: Addressing,
    pub filter: Filter,
}

/// What OpenCL assumes for a property that is left out.
impl Default for Sampler {
    fn default() -> Self {
        Self { normalized: true, addressing: Addressing::Clamp, filter: Filter::Nearest }
    }
}
