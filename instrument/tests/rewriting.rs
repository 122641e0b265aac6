//! The text that a pass writes, where only one vendor's driver would show a fault in it.

use clreplay_format::{Code, DeviceRecord, Launch, Program, Source, WorkSizes};
use clreplay_instrument::{DeviceMacros, NoiseOptions, Parsed, Target, add_noise};

fn noisy_text(source: &str) -> String {
    let program = Program { options: String::new(), code: Code::Source(Source::new(source.into())) };
    let target = Target {
        device: &DeviceRecord::default(),
        macros: &mut DeviceMacros::default(),
        run_probe: &|_| Err("the source asks about no macro".into()),
        scratch: &std::env::temp_dir(),
    };
    let parsed = Parsed::new(&program, &["k"], target).unwrap();

    let work = WorkSizes { global: vec![1], local: None, offset: None };
    let launch = Launch { kernel: "k".into(), work, args: Vec::new(), allocations: Vec::new() };
    let options = NoiseOptions { launch: &launch, assumed_ulp: None, spans_devices: false };
    let noisy = add_noise(&parsed, &options).unwrap();
    String::from_utf8_lossy(&noisy.program.source().unwrap().file.bytes).into()
}

#[test]
fn a_constant_sampler_keeps_its_name_and_the_standards_macros_stay() {
    let text = noisy_text(
        "constant sampler_t smooth = CLK_ADDRESS_CLAMP | CLK_FILTER_LINEAR;
        kernel void k(read_only image2d_t in, global float4 *out) { *out = read_imagef(in, smooth, out->xy); }",
    );
    assert_eq!(text.matches("read_imagef(in, smooth, ").count(), 2, "{text}");
    assert_eq!(text.matches("CLK_ADDRESS_CLAMP").count(), 1, "{text}");
}
