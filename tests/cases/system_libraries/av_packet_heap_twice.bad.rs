//! A packet on the heap is filled twice.
use std::{ffi::*, ptr::*};

#[link(name = "avformat")]
#[link(name = "avcodec")]
#[link(name = "avutil")]
unsafe extern "C" {
    fn av_packet_alloc() -> *mut AVPacket;
    fn av_packet_free(p: *mut *mut AVPacket);
    fn av_new_packet(p: *mut AVPacket, n: c_int) -> c_int;
    fn av_packet_ref(d: *mut AVPacket, s: *const AVPacket) -> c_int;
}

#[repr(C)]
struct AVPacket {
    buf: *mut c_void,
    pts: i64,
    dts: i64,
    data: *mut u8,
}

struct Packet(*mut AVPacket);

impl Drop for Packet {
    fn drop(&mut self) {
        unsafe {
            av_packet_free(&mut self.0);
        }
    }
}

fn main() {
    unsafe {
        let p = Packet(av_packet_alloc());
        av_new_packet(p.0, 100);
        av_new_packet(p.0, 100); //~ FAULT
    }
}
