//! Creating samplers.

use super::tracking::if_created;
use crate::boundary::pointers::property_list;
use crate::boundary::table::next;
use crate::boundary::types::Handle;
use crate::objects::memory::{SAMPLERS, SamplerRecord};
use clreplay_format::{Addressing, Filter, Sampler};
use opencl_sys::*;

pub unsafe extern "C" fn clCreateSampler(
    context: Handle,
    normalized: u32,
    addressing: u32,
    filter: u32,
    status: *mut i32,
) -> Handle {
    let sampler = next::clCreateSampler(context, normalized, addressing, filter, status);
    let properties = [
        (CL_SAMPLER_NORMALIZED_COORDS, normalized),
        (CL_SAMPLER_ADDRESSING_MODE, addressing),
        (CL_SAMPLER_FILTER_MODE, filter),
    ];
    track_sampler(sampler, properties.into_iter())
}

pub unsafe extern "C" fn clCreateSamplerWithProperties(
    context: Handle,
    properties: *const u64,
    status: *mut i32,
) -> Handle {
    let sampler = next::clCreateSamplerWithProperties(context, properties, status);
    let (pairs, _end) = property_list(properties).as_chunks();
    track_sampler(sampler, pairs.iter().map(|&[name, value]| (name as u32, value as u32)))
}

fn track_sampler(handle: Handle, properties: impl Iterator<Item = (u32, u32)>) -> Handle {
    if_created(handle, || match standard_sampler(properties) {
        Some(sampler) => SAMPLERS.insert(handle, SamplerRecord::Standard(sampler)),
        None => SAMPLERS.insert(handle, SamplerRecord::Vendor),
    })
}

/// The sampler with these names and values, unless one of them is a vendor's.
fn standard_sampler(properties: impl Iterator<Item = (u32, u32)>) -> Option<Sampler> {
    let mut sampler = Sampler::default();
    for (name, value) in properties {
        match name {
            CL_SAMPLER_NORMALIZED_COORDS => sampler.normalized = value != 0,
            CL_SAMPLER_ADDRESSING_MODE => sampler.addressing = Addressing::from_value(value)?,
            CL_SAMPLER_FILTER_MODE => sampler.filter = Filter::from_value(value)?,
            _ => return None,
        }
    }
    Some(sampler)
}
