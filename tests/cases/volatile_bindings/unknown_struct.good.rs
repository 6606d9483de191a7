//! Functions that nothing is known of work on a struct that is finalised in place, and one is its destructor.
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
    fn parser_advance(parser: *mut Parser);
    fn parser_delete(parser: *mut Parser);
}

fn main() {
    unsafe {
        let early = Vol::<Parser>::zeroed(1);
        early.set_final_in_place(parser_delete);
        let late = Vol::<Parser>::zeroed(1).address();
        for parser in [early.address().get(), late.get()] {
            parser_initialize(parser);
        }
        late.set_final(parser_delete);
        for parser in [early.address().get(), late.get()] {
            parser_advance(parser);
            parser_advance(parser);
            parser_delete(parser);
            parser_initialize(parser);
        }
    }
}
