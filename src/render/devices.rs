//! A device with its limits, for people.

use crate::console::say;
use clreplay_engine::wording::one_line;
use clreplay_engine::{DeviceInfo, Limits};

pub fn print(device: &DeviceInfo) {
    let DeviceInfo { index, kind, record, limits } = device;
    let largest_group =
        format!("{} work-items, and at most {}", limits.max_work_group_size, extents(&limits.max_work_item_sizes));
    let rows = [
        ("platform", record.platform.clone()),
        ("vendor", record.vendor.clone()),
        ("version", record.version.clone()),
        ("driver", record.driver.clone()),
        ("compute units", limits.compute_units.to_string()),
        ("address bits", record.address_bits.to_string()),
        ("global memory", bytes(limits.global_memory)),
        ("largest allocation", bytes(limits.max_allocation)),
        ("local memory", bytes(limits.local_memory)),
        ("constant buffer", bytes(limits.max_constant_buffer)),
        ("arguments", bytes(limits.max_parameter_size)),
        ("sub-buffer alignment", bytes(limits.sub_buffer_alignment)),
        ("work-group size", largest_group),
        ("images", images(limits)),
        ("SVM", if limits.svm.is_empty() { yes_or_no(false) } else { limits.svm.join(", ") }),
        ("USM", yes_or_no(limits.usm)),
        ("SPIR-V", yes_or_no(limits.spirv)),
        ("fp16", yes_or_no(limits.fp16)),
        ("fp64", yes_or_no(limits.fp64)),
        ("extensions", record.extensions.clone()),
    ];

    say(format!("{index}: {} ({kind})", one_line(&record.name)));
    for (name, value) in rows {
        say(format!("  {name:22}{}", one_line(value)));
    }
}

fn images(limits: &Limits) -> String {
    if !limits.images {
        return yes_or_no(false);
    }
    format!(
        "2D {}, 3D {}, {} layers, {} pixels over a buffer",
        extents(&limits.max_image_2d),
        extents(&limits.max_image_3d),
        limits.max_image_layers,
        limits.max_image_buffer
    )
}

fn bytes(size: u64) -> String {
    format!("{size} bytes")
}

fn extents(sizes: &[u64]) -> String {
    sizes.iter().map(u64::to_string).collect::<Vec<_>>().join(" x ")
}

fn yes_or_no(present: bool) -> String {
    if present { "yes" } else { "no" }.into()
}
