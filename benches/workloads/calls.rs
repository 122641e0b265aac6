//! What the layer adds to calls that it does not capture.

use crate::runner::{Runner, Step};

/// Where the corpus's `calls` prints the two times of one call.
struct Columns {
    /// The time in the driver.
    in_driver: usize,
    /// The time on the way there: in the loader, and in any layer.
    on_the_way: usize,
}

const SET_ARG: Columns = Columns { in_driver: 0, on_the_way: 2 };
const ENQUEUE: Columns = Columns { in_driver: 1, on_the_way: 3 };

pub fn measure(runner: &Runner) {
    let mut steps = vec![
        Step::new("application", "calls"),
        Step::new("clreplay -k", "clreplay capture -k target -o ours --force -- calls"),
        Step::new("clreplay --unique", "clreplay capture -o ours --force -- calls"),
    ];
    if let Some(line) = runner.intels_capture(Some("target"), "calls") {
        steps.push(Step::new("Intel", line));
    }
    runner.interleave(&mut steps);

    println!("\ncalls that are not captured, in ns in the driver");
    println!("  {:20}{:>24}{:>24}", "", "clSetKernelArg (added)", "enqueue (added)");
    let bare = &steps[0];
    for step in &steps {
        let set_arg = describe_cost(step, bare, SET_ARG);
        let enqueue = describe_cost(step, bare, ENQUEUE);
        println!("  {:20}{set_arg:>24}{enqueue:>24}", step.name);
    }
}

fn describe_cost(step: &Step, bare: &Step, columns: Columns) -> String {
    let added = nanoseconds(step, columns.on_the_way) - nanoseconds(bare, columns.on_the_way);
    format!("{:.0} ({added:+.0})", nanoseconds(step, columns.in_driver))
}

fn nanoseconds(step: &Step, column: usize) -> f64 {
    step.median_of(|sample| sample.output.split_whitespace().nth(column).unwrap().parse().unwrap())
}
