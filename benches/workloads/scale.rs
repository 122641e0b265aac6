//! What must not grow with the number of dispatches, threads or failures.

use crate::runner::{Runner, Step};

/// About 1 MB.
const HEADER: &str = r#"for n in $(seq 14000); do
    echo "static inline uint helper_$n(uint x) { return x * ${n}u + (x >> 3) + 1; }"; done > large.h"#;
const SOURCE: &str = r##"echo '#include "large.h"
kernel void k(global uint *x) { x[get_global_id(0)] = helper_7(x[get_global_id(0)]); }' > large.cl"##;
const SPOILT: &str = "echo 'kernel void k(global uint *x) { x[get_global_id(0)] *= 0x9e3779b1u; }' > spoilt.cl";

fn copy(runner: &Runner, count: usize) {
    runner.run(&format!("mkdir copies && for n in $(seq {count}); do cp -al one/0000-k copies/$n; done"));
}

pub fn source(runner: &Runner) {
    runner.run(&format!("{HEADER} && {SOURCE} && clreplay run large.cl --global 64 --arg x=range:1..64 -o one"));
    copy(runner, 200);
    let mut steps = [
        Step::new("from the captures", "clreplay validate copies"),
        Step::new("--source", "clreplay validate copies --source large.cl"),
    ];
    runner.interleave(&mut steps);

    println!("\n200 dispatches with a header of 1 MB");
    for step in &steps {
        println!("  {:20} {:5.2} s", step.name, step.seconds());
    }
    runner.run("rm -r one copies");
}

pub fn threads(runner: &Runner) {
    let capture = |name, workload| Step::new(name, format!("clreplay capture --all -o ours/$$ -- bench {workload}"));
    let mut steps = [
        capture("5 threads", "threads 500 5"),
        capture("250 threads", "threads 500 250"),
        capture("5 on one queue", "crowd 500 5"),
        capture("250 on one queue", "crowd 500 250"),
    ];
    runner.interleave(&mut steps);

    println!("\ncapture of 500 dispatches");
    for step in &steps {
        println!("  {:20} {:5.2} s of CPU", step.name, step.median_of(|sample| sample.cpu_seconds));
    }
}

pub fn page(runner: &Runner) {
    runner.run(&format!("{SPOILT} && clreplay run spoilt.cl --global 4096 --arg x=range:1..4096 -o one"));
    runner.run("sed -i s/b1u/b3u/ spoilt.cl");
    copy(runner, 5000);

    println!("\n--html with 5,000 failures");
    for (name, flags) in [("charts", ""), ("pictures", "--type 'x=uchar4[64][64]'")] {
        let sample = runner
            .run(&format!("clreplay validate copies --source spoilt.cl {flags} --html page.html > log; [ $? = 1 ]"));
        let bytes: f64 = runner.run("wc -c < page.html").output.trim().parse().unwrap();
        println!("  {name:10} {:5.1} s, {:4.0} MiB, a page of {:.1} MB", sample.seconds, sample.peak_mib, bytes / 1e6);
    }
    runner.run("rm -r one copies");
}
