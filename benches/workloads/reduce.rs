//! How far `reduce` gets with a fault in CLBlast's `Xgemm`, within its default budget.

use crate::runner::{COLD, Runner};
use serde_json::Value;

const APPLICATION: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/apps/clblast.sh");
/// Takes a wrong lane for one product, if the compiler optimizes.
const PLANT: &str = r"s/^ *MultiplyAdd(cvec.y , avec.y, *bval);/#ifdef __OPTIMIZE__\nMultiplyAdd(cvec.y, avec.x, bval);\n#else\n&\n#endif/";
/// Has the tiles go through local memory, where most steps leave values unset.
const TILED: &str = r"s/^#define S\([AB]\) 0/#define S\1 1/";

pub fn measure(runner: &Runner) {
    runner.run(&format!("clreplay capture -k Xgemm -o gemm -- sh '{APPLICATION}'"));

    println!("\nreducing Xgemm, cold");
    for (name, edit) in [("plain", ""), ("tiled", TILED)] {
        runner.run(&format!("sed -e '{PLANT}' -e '{edit}' gemm/*/kernel.cl > {name}.cl"));
        let output = runner.run(&format!("{COLD} clreplay reduce gemm --source {name}.cl -o {name} --json")).output;
        let reduction: Value = serde_json::from_str(&output).unwrap();

        let [before, after] = ["before", "after"].map(|side| &reduction[side]["lines"]);
        let seconds = reduction["seconds"].as_f64().unwrap();
        println!(
            "  {name}: {before} lines to {after}, {} candidates, {seconds:.0} s, {}",
            reduction["candidates"], reduction["ending"]
        );
    }
}
