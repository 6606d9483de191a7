//! A boxed slice goes to C with a release callback that rebuilds a Box of one byte.
use std::ffi::c_int;

pub enum Packet {}

type Release = unsafe extern "C" fn(*mut u8, usize);

unsafe extern "C" {
    fn packet_wrap(bytes: *mut u8, length: usize, release: Release) -> *mut Packet;
    fn packet_sum(packet: *const Packet) -> c_int;
    fn packet_free(packet: *mut Packet);
}

include!(concat!("checking_allocator", ".inc"));

unsafe extern "C" fn release_bytes(bytes: *mut u8, _length: usize) {
    drop(unsafe { Box::from_raw(bytes) }); //~ wrong-finaliser possible
}

pub struct Datagram {
    raw: *mut Packet,
}

impl Drop for Datagram {
    fn drop(&mut self) {
        unsafe { packet_free(self.raw) };
    }
}

impl Datagram {
    pub fn new(payload: Box<[u8]>) -> Datagram {
        let length = payload.len();
        let bytes = Box::into_raw(payload) as *mut u8;
        Datagram { raw: unsafe { packet_wrap(bytes, length, release_bytes) } }
    }
}

fn main() {
    let datagram = Datagram::new(vec![3; 40].into_boxed_slice());
    assert_eq!(unsafe { packet_sum(datagram.raw) }, 120);
}
