//! Validates the project in `examples/blur` through the engine, with a bug planted in its kernel.
//!
//! ```sh
//! cargo build
//! cargo run -p clreplay-engine --example validate_blur -- target/debug/clreplay examples/blur
//! ```
//!
//! It prints the report that this command gives, and exits as it does, with 1:
//!
//! ```sh
//! sed 's/dx <= RADIUS/dx < RADIUS/' examples/blur/kernels/blur.cl > buggy.cl
//! clreplay validate examples/blur/baseline --source buggy.cl -I examples/blur/kernels --json
//! ```

use clreplay_engine::{Report, Suite, ValidateOptions, Worker, validate};
use std::error::Error;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let [clreplay, project] = &arguments[..] else {
        return Err("name the clreplay executable, and then the project's folder".into());
    };
    let scratch = tempfile::tempdir()?;
    let report = validate_with_a_bug(clreplay, project, scratch.path())?;

    println!("{}", serde_json::to_string_pretty(&report)?);
    eprintln!("{}", report.summary());
    Ok(ExitCode::from(report.status().code()))
}

/// Writes `buggy.cl` into `scratch`, and validates the project's baseline with it.
pub fn validate_with_a_bug(clreplay: &Path, project: &Path, scratch: &Path) -> Result<Report, Box<dyn Error>> {
    // The bug leaves out the last column of the filter.
    let source = fs::read_to_string(project.join("kernels/blur.cl"))?;
    let buggy = scratch.join("buggy.cl");
    fs::write(&buggy, source.replace("dx <= RADIUS", "dx < RADIUS"))?;

    // The project's clreplay.toml is found above its captures, and gives the types and the tolerances.
    let suite = Suite::find(&[project.join("baseline")])?;
    let mut options = ValidateOptions::default();
    options.rules.source.files = vec![buggy];
    options.rules.source.include.push(project.join("kernels"));

    // Kernels run in a process of their own, so a crash or a hang is only a verdict.
    let mut worker = Worker::new(clreplay);
    Ok(validate(&mut worker, &suite, &options, &mut ())?)
}
