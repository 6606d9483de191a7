//! A frame that is held by value gets its buffers twice.
use std::{ffi::*, ptr::*};

#[link(name = "avformat")]
#[link(name = "avcodec")]
#[link(name = "avutil")]
unsafe extern "C" {
    fn av_frame_unref(f: *mut AVFrame);
    fn av_frame_get_buffer(f: *mut AVFrame, a: c_int) -> c_int;
}

#[repr(C)]
struct AVFrame {
    data: [*mut u8; 8],
    linesize: [c_int; 8],
    extended_data: *mut *mut u8,
    width: c_int,
    height: c_int,
    nb_samples: c_int,
    format: c_int,
    rest: [u64; 60],
}

struct Frame(AVFrame);

impl Drop for Frame {
    fn drop(&mut self) {
        unsafe { av_frame_unref(&mut self.0) }
    }
}

fn main() {
    unsafe {
        let mut f = Frame(std::mem::zeroed());
        (f.0.width, f.0.height) = (16, 16);
        av_frame_get_buffer(&mut f.0, 0);
        av_frame_get_buffer(&mut f.0, 0); //~ FAULT
    }
}
