//! A destructor that nothing is known of gets a struct in the runtime's storage, in both ways.
use cvol::Vol;
use std::ffi::c_char;

#[derive(Clone, Copy)]
#[repr(C)]
struct Parser {
    input: *mut c_char,
    position: usize,
}

unsafe extern "C" {
    fn parser_initialize(parser: *mut Parser);
    fn parser_delete(parser: *mut Parser);
}

fn main() {
    unsafe {
        let parser = Vol::new(std::mem::zeroed::<Parser>()).address();
        parser_initialize(parser.get());
        parser.set_final(parser_delete);

        let other = Vol::<Parser>::zeroed(1);
        other.set_final_in_place(parser_delete);
        parser_initialize(other.address().get());
    }
}
