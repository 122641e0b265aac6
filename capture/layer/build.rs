//! Tells the launcher where this crate is, and those of clreplay's that it needs. Cargo tells only direct dependents.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::metadata=layer={}", env::var("CARGO_MANIFEST_DIR").expect("cargo sets it"));
    for name in ["compare", "format", "protocol", "reflect"] {
        let variable = format!("DEP_CLREPLAY_{}_FOLDER", name.to_uppercase());
        println!("cargo::metadata={name}={}", env::var(variable).expect("its build script says where it is"));
    }
}
