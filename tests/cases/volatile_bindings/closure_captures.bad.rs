//! A closure drops the handle that it captured, once it has run.
use cvol::Vol;

fn main() {
    unsafe {
        let text = Vol::adopt(libc::strdup(c"one".as_ptr()), libc::free).unwrap();
        let (raw, holder) = (text.get(), Vol::new(0));
        holder.set_final_with(move |_| libc::strlen(text.get()));
        drop(holder);
        libc::puts(raw); //~ use-after-finalise
    }
}
