//! CPU time to make, finalise and drop a volatile, against plain `malloc` and Poly/ML's `CInterface`.

use cvol::Vol;
use std::error::Error;
use std::ffi::c_void;
use std::hint::black_box;
use std::process::{Command, Stdio};

const COUNT: usize = 200_000;
const ROUNDS: usize = 5;

fn main() -> Result<(), Box<dyn Error>> {
    // `cargo test --all-targets` runs this too, without the flag.
    if !std::env::args().any(|argument| argument == "--bench") {
        return Ok(());
    }
    // SAFETY: the block is freed once.
    let plain = time(|| unsafe { libc::free(black_box(libc::malloc(16))) });
    // SAFETY: the block is freed once.
    let owning = time(|| unsafe { black_box(Vol::new(libc::malloc(16))).set_final(libc::free) });
    // SAFETY: `free` accepts null.
    let empty = time(|| unsafe { black_box(Vol::<*mut c_void>::alloc(1)).set_final(libc::free) });
    let (poly_owning, poly_empty) = (time_polyml("owning")?, time_polyml("empty")?);

    println!("{:24}{:>10}{:>14}{:>16}", "", "ns each", "× Poly/ML", "× malloc+free");
    println!("{:24}{plain:10.1}", "malloc+free");
    for (name, ours, theirs) in [("owning", owning, poly_owning), ("empty", empty, poly_empty)] {
        println!("{:24}{theirs:10.1}", format!("Poly/ML, {name} cell"));
        let name = format!("cvol, {name} cell");
        println!("{name:24}{ours:10.1}{:14.3}{:16.1}", ours / theirs, ours / plain);
    }
    Ok(())
}

/// Nanoseconds for one `step`, in the best round.
fn time(step: impl Fn()) -> f64 {
    let round = |_| {
        let start = cpu_nanoseconds();
        (0..COUNT).for_each(|_| step());
        (cpu_nanoseconds() - start) / COUNT as f64
    };
    (0..ROUNDS).map(round).fold(f64::INFINITY, f64::min)
}

/// Where `libc` has no clock for CPU time, the time on the wall stands in.
#[cfg(not(unix))]
fn cpu_nanoseconds() -> f64 {
    static START: std::sync::LazyLock<std::time::Instant> = std::sync::LazyLock::new(std::time::Instant::now);
    START.elapsed().as_nanos() as f64
}

#[cfg(unix)]
fn cpu_nanoseconds() -> f64 {
    let mut now = libc::timespec { tv_sec: 0, tv_nsec: 0 };
    // SAFETY: `now` is writable.
    unsafe { libc::clock_gettime(libc::CLOCK_PROCESS_CPUTIME_ID, &mut now) };
    now.tv_sec as f64 * 1e9 + now.tv_nsec as f64
}

fn time_polyml(step: &str) -> Result<f64, Box<dyn Error>> {
    let output = Command::new("poly")
        .args(["-q", "--error-exit", "--gcthreads", "1", "--use"])
        .arg(concat!(env!("CARGO_MANIFEST_DIR"), "/benches/lifecycle.sml"))
        .args(["--eval", &format!("report {step} {COUNT} {ROUNDS}")])
        .stdin(Stdio::null())
        .output()
        .map_err(|error| format!("cannot run `poly`; install Poly/ML: {error}"))?;
    let text = String::from_utf8_lossy(&output.stdout);
    Ok(text.trim().parse().map_err(|_| format!("`poly` printed no time: {text}"))?)
}
