//! The destructor frees only what the struct holds last.
use std::ffi::c_void;

unsafe extern "C" {
    fn packet_new() -> *mut c_void;
    fn packet_fill(packet: *mut c_void);
    fn packet_free(packet: *mut c_void);
}

struct Packet(*mut c_void);

impl Drop for Packet {
    fn drop(&mut self) {
        unsafe { packet_free(self.0) }
    }
}

fn main() {
    unsafe {
        let packet = Packet(packet_new());
        packet_fill(packet.0);
        packet_fill(packet.0); //~ overwritten-by-call
    }
}
