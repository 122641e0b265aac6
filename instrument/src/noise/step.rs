//! The noisy operations. Each works on one lane, and both OpenCL C and SPIR-V are rewritten into them.

use super::bounds::{Bound, Precision};
use clreplay_compare::Scalar;

/// The steps that the weights of a linear filter are assumed to have. The specification leaves it open.
pub const FILTER_STEPS: u32 = 256;

/// Where an addition stands, which says what another order of the terms could do to it.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Term {
    Alone = 0,
    /// It may be inexact where it happened to be exact.
    OfSum = 1,
    /// Its operands may also not meet, and then they do not cancel before they are rounded.
    OfFreeSum = 2,
}

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Product {
    /// Whether it is on the right of a sum. A compiler fuses one side only, so `a * b - a * b` need not be zero.
    pub is_on_right: bool,
    /// Whether its second factor is a constant. One such as pi has been rounded, even where the product is not.
    pub is_by_constant: bool,
}

impl Product {
    pub(super) const ON_RIGHT: Self = Self { is_on_right: true, is_by_constant: false };

    fn flags(self) -> [u8; 2] {
        [self.is_on_right.into(), self.is_by_constant.into()]
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Step {
    Add(Term),
    Subtract(Term),
    Multiply(Product),
    Divide,
    Mad,
    Fma,
    Mix,
    /// `a * b - c * d`.
    Determinant,
    /// An argument of a built-in function.
    Flush,
    /// The result of one.
    Result(String, Bound),
    /// A `double` that would be a `float` on a device without `double`.
    AsSingle,
    /// What goes into a sum over a work-group, or comes out of it.
    OverGroup,
    OverSubGroup,
    /// What a noisy sum of its operands has over the plain one.
    AddError,
    /// From one coordinate of a filtered read to that of one of the texels that it blends. It also takes the texels in
    /// a unit of that coordinate, and the axis from 1, or 0 if it is none.
    Corner,
    /// A channel, with the image's data type and order as numbers from 0.
    ChannelRead,
    /// It also takes that channel at a [`Self::Corner`].
    ChannelFiltered,
    ChannelWritten,
}

impl Step {
    pub(super) fn name(&self) -> String {
        let name = match self {
            Self::Add(term) => return format!("add{}", *term as u8),
            Self::Subtract(term) => return format!("subtract{}", *term as u8),
            Self::Multiply(product) => {
                let [is_on_right, is_by_constant] = product.flags();
                return format!("multiply{is_on_right}{is_by_constant}");
            }
            Self::Divide => "divide",
            Self::Mad => "mad",
            Self::Fma => "fma",
            Self::Mix => "mix",
            Self::Determinant => "determinant",
            Self::Flush => "flush",
            Self::Result(function, _) => return format!("after_{function}"),
            Self::AsSingle => "as_single",
            Self::OverGroup => "over_group",
            Self::OverSubGroup => "over_sub_group",
            Self::AddError => "add_error",
            Self::Corner => "corner",
            Self::ChannelRead => "channel_read",
            Self::ChannelFiltered => "channel_filtered",
            Self::ChannelWritten => "channel_written",
        };
        name.into()
    }

    /// How many numbers it takes.
    pub(super) fn operands(&self) -> usize {
        match self {
            Self::Determinant => 4,
            Self::Mad | Self::Fma | Self::Mix | Self::Corner => 3,
            Self::Add(_) | Self::Subtract(_) | Self::Multiply(_) | Self::Divide => 2,
            Self::AddError | Self::ChannelFiltered => 2,
            _ => 1,
        }
    }

    /// Whether `format` and `order` follow those.
    pub(super) fn takes_image_format(&self) -> bool {
        matches!(self, Self::ChannelRead | Self::ChannelFiltered | Self::ChannelWritten)
    }

    /// Whether it calculates, and does not merely move a number in or out of an image.
    pub(super) fn calculates(&self) -> bool {
        !matches!(self, Self::ChannelRead | Self::ChannelWritten)
    }

    /// The call into `lanes.cl` for one lane of its operands.
    pub(super) fn on_lane(&self, scalar: Scalar, operands: &[String], precision: Precision) -> String {
        let all = operands.join(", ");
        let (function, args) = match self {
            Self::Add(term) => ("add", format!("{all}, {}", *term as u8)),
            Self::Subtract(term) => ("add", format!("{}, -{}, {}", operands[0], operands[1], *term as u8)),
            Self::Multiply(product) => {
                let [is_on_right, is_by_constant] = product.flags();
                ("multiply", format!("{all}, {is_on_right}, {is_by_constant}"))
            }
            Self::Divide => match precision.division_ulp(scalar) {
                Some(ulp) => ("divide_roughly", format!("{all}, {}", literal(ulp))),
                None => ("divide", all),
            },
            Self::Mad => ("mad", all),
            Self::Fma => ("fma", all),
            Self::Mix => ("mix", all),
            Self::Determinant => ("determinant", all),
            Self::Flush => ("flush", all),
            Self::Result(_, Bound { ulp, slope_from_one: Some(slope), .. }) => {
                ("rough_exponential", format!("{all}, {}, {}", literal(*ulp), literal(*slope)))
            }
            Self::Result(function, bound) => ("result", format!("{all}, {}", arguments_for(function, bound))),
            Self::AsSingle => ("as_single", all),
            // The root of the number of terms.
            Self::OverGroup => ("reordered", format!("{all}, 16")),
            Self::OverSubGroup => ("reordered", format!("{all}, 4")),
            Self::AddError => ("add_error", all),
            Self::Corner => ("corner", all),
            Self::ChannelRead => ("channel_read", format!("{all}, format, order")),
            Self::ChannelFiltered => ("channel_filtered", format!("{all}, format, order")),
            Self::ChannelWritten => ("channel_written", format!("{all}, format, order")),
        };
        format!("clreplay_lane_{function}_{}({args}, seed)", scalar.name())
    }
}

fn arguments_for(function: &str, bound: &Bound) -> String {
    let errors = [bound.ulp, bound.ulp_per_octave, bound.absolute].map(literal).join(", ");
    let key = function.bytes().fold(0u32, |key, byte| key.wrapping_mul(31).wrapping_add(byte.into()));
    format!("{errors}, {}, {key}u", u8::from(bound.is_at_most_one))
}

/// A `float`, which every device has.
fn literal(number: f64) -> String {
    format!("{:e}f", number as f32)
}
