#[repr(C)]
pub struct RawPacket {
    bytes: [*mut u8; 1],
}
