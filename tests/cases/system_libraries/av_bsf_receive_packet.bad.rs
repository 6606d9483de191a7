//! A filter fills a packet that is full.
use std::{ffi::*, ptr::*};

#[link(name = "avformat")]
#[link(name = "avcodec")]
#[link(name = "avutil")]
unsafe extern "C" {
    fn av_packet_unref(p: *mut AVPacket);
    fn av_new_packet(p: *mut AVPacket, n: c_int) -> c_int;
    fn av_bsf_get_null_filter(b: *mut *mut c_void) -> c_int;
    fn av_bsf_init(b: *mut c_void) -> c_int;
    fn av_bsf_free(b: *mut *mut c_void);
    fn av_bsf_send_packet(b: *mut c_void, p: *mut AVPacket) -> c_int;
    fn av_bsf_receive_packet(b: *mut c_void, p: *mut AVPacket) -> c_int;
}

#[repr(C)]
struct AVPacket {
    buf: *mut c_void,
    rest: [u64; 15],
}

struct Packet(AVPacket);

impl Drop for Packet {
    fn drop(&mut self) {
        unsafe { av_packet_unref(&mut self.0) }
    }
}

struct Filter(*mut c_void);

impl Drop for Filter {
    fn drop(&mut self) {
        unsafe {
            av_bsf_free(&mut self.0);
        }
    }
}

fn main() {
    unsafe {
        let mut f = Filter(null_mut());
        av_bsf_get_null_filter(&mut f.0);
        av_bsf_init(f.0);
        let (mut a, mut b) = (Packet(std::mem::zeroed()), Packet(std::mem::zeroed()));
        av_new_packet(&mut a.0, 100);
        av_new_packet(&mut b.0, 100);
        av_bsf_send_packet(f.0, &mut a.0);
        av_bsf_receive_packet(f.0, &mut b.0); //~ FAULT
    }
}
