//! The table of models.

/// The libraries whose behaviour the analysis knows, written in the Rust that it reads.
pub(super) const MODELS: &[(&str, &[&str])] = &[
    (
        "std",
        &[
            include_str!("../../models/core.rs"),
            include_str!("../../models/macros.rs"),
            include_str!("../../models/option.rs"),
            include_str!("../../models/owners.rs"),
            include_str!("../../models/cells.rs"),
            include_str!("../../models/threads.rs"),
            include_str!("../../models/iter.rs"),
            include_str!("../../models/slice.rs"),
            include_str!("../../models/vec.rs"),
            include_str!("../../models/maps.rs"),
            include_str!("../../models/future.rs"),
            include_str!("../../models/atomic.rs"),
            include_str!("../../models/caller.rs"),
        ],
    ),
    ("cvol", &[include_str!("../../models/cvol.rs")]),
    ("once_cell", &[include_str!("../../models/once_cell.rs")]),
    ("scopeguard", &[include_str!("../../models/scopeguard.rs")]),
    ("foreign_types", &[include_str!("../../models/foreign_types.rs")]),
    // These have only their crates' macros. No crate has such a name, so the rest of each stays unread.
    ("anyhow!", &[include_str!("../../models/macro_crates/anyhow.rs")]),
    ("bitflags!", &[include_str!("../../models/macro_crates/bitflags.rs")]),
    ("cfg_if!", &[include_str!("../../models/macro_crates/cfg_if.rs")]),
    ("lazy_static!", &[include_str!("../../models/macro_crates/lazy_static.rs")]),
    ("log!", &[include_str!("../../models/macro_crates/log.rs")]),
    ("paste!", &[include_str!("../../models/macro_crates/paste.rs")]),
    ("pin_project_lite!", &[include_str!("../../models/macro_crates/pin_project_lite.rs")]),
    ("snafu!", &[include_str!("../../models/macro_crates/snafu.rs")]),
    ("windows_link!", &[include_str!("../../models/macro_crates/windows_link.rs")]),
];

/// The model that has the macros of a crate that is not read.
pub(super) fn macro_model(krate: &str) -> Option<&'static str> {
    Some(match krate {
        "anyhow" | "eyre" | "color_eyre" | "stable_eyre" => "anyhow!",
        "bitflags" => "bitflags!",
        "cfg_if" => "cfg_if!",
        "lazy_static" => "lazy_static!",
        "log" | "tracing" => "log!",
        "paste" | "pastey" => "paste!",
        "pin_project_lite" => "pin_project_lite!",
        "snafu" => "snafu!",
        "windows_link" | "windows_targets" => "windows_link!",
        _ => return None,
    })
}

/// `libc` needs no model: its functions are known by their symbols, and the packs have their contracts.
pub(crate) fn is_modelled(krate: &str) -> bool {
    krate == "libc" || macro_model(krate).is_some() || MODELS.iter().any(|(name, _)| *name == krate)
}

/// The standard library's macros that need a path or an import.
pub(super) const NOT_IN_PRELUDE: &[&str] = &["asm", "global_asm", "naked_asm", "offset_of", "pin", "ready"];

/// The macros that are taken for a model's even where no import is in sight. Unlike `bail!` or
/// `error!`, their names mean one thing in practice.
pub(super) const DISTINCTIVE_MACROS: &[&str] = &[
    "bitflags",
    "cfg_if",
    "defer",
    "defer_on_success",
    "defer_on_unwind",
    "foreign_type",
    "lazy_static",
    "paste",
    "pin_project",
];
