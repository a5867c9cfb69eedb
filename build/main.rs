//! Does at build time what would otherwise cost every call its start-up.

mod layout;
mod link;
#[path = "../src/spec/schema.rs"]
mod schema;
mod specs;

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-changed=specs");
    specs::compile();
    link::statically();
    link::with_a_deep_stack();
}
