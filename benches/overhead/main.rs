//! The real `kalah` against a bare C loop, with the same instant bot. `docs/measurements.md` has
//! the figures. Run it with `cargo bench --bench overhead [-- moves|games|jobs]`.

#[cfg(target_os = "linux")]
mod measure;

#[cfg(target_os = "linux")]
fn main() {
    measure::main();
}

#[cfg(not(target_os = "linux"))]
fn main() {
    eprintln!("This benchmark needs Linux.");
}
