//! The `link!` of `windows-link` and `windows-targets`.

macro_rules! link {
    ($library:literal $abi:literal $(ordinal($ordinal:literal))? $($symbol:literal)? $(#[$doc:meta])* fn $($function:tt)*) => {
        unsafe extern $abi { $(#[link_name = $symbol])? pub fn $($function)*; }
    };
}
