//! An image is used after the caller's reference is dropped, while the gallery has another.
use std::ffi::c_int;

pub enum Image {}

unsafe extern "C" {
    fn image_create(width: c_int) -> *mut Image;
    fn image_width(image: *const Image) -> c_int;
    fn image_unref(image: *mut Image);
    fn gallery_show(image: *mut Image);
    fn gallery_close();
}

fn main() {
    unsafe {
        let image = image_create(640);
        gallery_show(image);
        image_unref(image);
        assert_eq!(image_width(image), 640);
        gallery_close();
    }
}
