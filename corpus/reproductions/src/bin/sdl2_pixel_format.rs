//! sdl2-0.39.0/src/sdl2/pixels.rs:513: `PixelFormat::try_from` leaks the format.

use sdl2::pixels::{PixelFormat, PixelFormatEnum};

fn main() {
    // SDL caches the other formats, so only an indexed one is lost outright.
    PixelFormat::try_from(PixelFormatEnum::Index8).unwrap();
}
