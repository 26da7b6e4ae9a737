//! Migrations and the console are compiled into the binary, so a new file must cause a rebuild.

fn main() {
    println!("cargo::rerun-if-changed=migrations");
    println!("cargo::rerun-if-changed=console/public");
}
