//! How to validate a capture from a Rust test.

use clreplay_replay::{Capture, Engine, Error, Options, default_device, devices};

const CAPTURE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/blur/baseline/0001-threshold");

#[test]
fn the_threshold_kernel_still_gives_what_was_captured() -> Result<(), Error> {
    let capture = Capture::open(CAPTURE)?;
    let devices = devices()?;
    let (device, _is_the_captured_one) = default_device(&devices, &capture.dispatch.device);
    let engine = Engine::new(device)?;

    let mut replay = engine.prepare(capture, Options { guard: true })?;
    replay.run()?;

    assert!(replay.differing_allocations()?.is_empty());
    assert!(replay.overruns().is_empty());
    assert_eq!(replay.memory(1).iter().filter(|&&pixel| pixel == 255).count(), 6871);
    Ok(())
}
