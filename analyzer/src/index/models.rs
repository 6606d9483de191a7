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
            include_str!("../../models/iter.rs"),
        ],
    ),
    ("cvol", &[include_str!("../../models/cvol.rs")]),
    ("scopeguard", &[include_str!("../../models/scopeguard.rs")]),
    ("foreign_types", &[include_str!("../../models/foreign_types.rs")]),
];
