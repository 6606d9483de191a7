//! The macro of `cfg-if`.

macro_rules! cfg_if { cfg_if }
