use crate::console;
use crate::exit::{Exit, Result};
use crate::jobs::ListDevices;
use crate::worker::{Worker, WorkerFlags};
use serde_json::{Value, json};

/// List the OpenCL devices, with their drivers, limits and extensions
#[derive(clap::Args)]
#[command(after_help = "Example:\n  clreplay devices --json")]
pub struct Args {
    /// Print JSON in place of text
    #[arg(long)]
    json: bool,
}

pub fn run(args: &Args) -> Result<Exit> {
    let devices = Worker::new(&WorkerFlags::default()).run(&ListDevices)?;
    if args.json {
        console::json(&json!({ "version": 1, "devices": devices }));
        return Ok(Exit::Success);
    }
    for device in &devices {
        let (field, limit) = (|name: &str| show(&device[name]), |name: &str| show(&device["limits"][name]));
        let size =
            |name: &str| device["limits"][name].as_u64().map_or_else(String::new, |size| format!("{size} bytes"));
        let images = format!(
            "2D {}, 3D {}, {} layers, {} pixels over a buffer",
            limit("max_image_2d"),
            limit("max_image_3d"),
            limit("max_image_layers"),
            limit("max_image_buffer")
        );
        let rows = [
            ("platform", field("platform")),
            ("vendor", field("vendor")),
            ("version", field("version")),
            ("driver", field("driver")),
            ("compute units", limit("compute_units")),
            ("address bits", field("address_bits")),
            ("global memory", size("global_memory")),
            ("largest allocation", size("max_allocation")),
            ("local memory", size("local_memory")),
            ("constant buffer", size("max_constant_buffer")),
            ("arguments", size("max_parameter_size")),
            ("sub-buffer alignment", size("sub_buffer_alignment")),
            (
                "work-group size",
                format!("{} work-items, and at most {}", limit("max_work_group_size"), limit("max_work_item_sizes")),
            ),
            ("images", if device["limits"]["images"] == true { images } else { "no".into() }),
            ("SVM", limit("svm").replace(" x ", ", ")),
            ("USM", limit("usm")),
            ("SPIR-V", limit("spirv")),
            ("fp16", limit("fp16")),
            ("fp64", limit("fp64")),
            ("extensions", field("extensions")),
        ];
        say!("{}: {} ({})", field("index"), field("name"), field("type"));
        rows.iter().for_each(|(name, value)| say!("  {name:22}{value}"));
    }
    Ok(Exit::Success)
}

fn show(value: &Value) -> String {
    match value {
        Value::String(text) => console::one_line(text),
        Value::Bool(true) => "yes".into(),
        Value::Array(items) if !items.is_empty() => items.iter().map(show).collect::<Vec<_>>().join(" x "),
        Value::Number(number) => number.to_string(),
        _ => "no".into(),
    }
}
