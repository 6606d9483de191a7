//! A ported reference count rises once for each of many clones, and the block outlives all but the last.
use std::ffi::c_void;

#[repr(C)]
struct RawBytes {
    references: u32,
    size: usize,
    data: *mut c_void,
}

unsafe fn bytes_ref(bytes: *mut RawBytes) -> *mut RawBytes {
    unsafe { (*bytes).references += 1 };
    bytes
}

unsafe fn bytes_unref(bytes: *mut RawBytes) {
    unsafe {
        if (*bytes).references > 1 {
            (*bytes).references -= 1;
            return;
        }
        libc::free((*bytes).data);
        libc::free(bytes.cast());
    }
}

struct Bytes(*mut RawBytes);

impl Bytes {
    fn zeroed(size: usize) -> Bytes {
        unsafe {
            let raw = libc::malloc(size_of::<RawBytes>()).cast::<RawBytes>();
            assert!(!raw.is_null());
            raw.write(RawBytes { references: 1, size, data: libc::calloc(size, 1) });
            Bytes(raw)
        }
    }

    fn size(&self) -> usize {
        unsafe { (*self.0).size }
    }
}

impl Clone for Bytes {
    fn clone(&self) -> Bytes {
        Bytes(unsafe { bytes_ref(self.0) })
    }
}

impl Drop for Bytes {
    fn drop(&mut self) {
        unsafe { bytes_unref(self.0) }
    }
}

fn main() {
    let packet = Bytes::zeroed(32);
    let mut queues = vec![packet.clone(); 20];
    drop(packet);
    let last = queues.pop().unwrap();
    queues.clear();
    println!("{}", last.size());
}
