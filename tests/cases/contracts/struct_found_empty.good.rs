//! The struct is filled only when the first of its buffers is null. Its type is not read.

unsafe extern "C" {
    fn packet_new() -> *mut RawPacket;
    fn packet_fill(packet: *mut RawPacket);
    fn packet_free(packet: *mut RawPacket);
}

struct Packet(*mut RawPacket);

impl Drop for Packet {
    fn drop(&mut self) {
        unsafe { packet_free(self.0) }
    }
}

include!(concat!("raw_packet", ".inc"));

pub fn ensure(packet: &mut Packet) {
    unsafe {
        if (*packet.0).bytes[0].is_null() {
            packet_fill(packet.0);
        }
    }
}

fn main() {
    unsafe {
        let mut packet = Packet(packet_new());
        ensure(&mut packet);
        ensure(&mut packet);
    }
}
