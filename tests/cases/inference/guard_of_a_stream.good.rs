//! One `Drop` names the destructor of a C type, so what a guard's `Drop` calls on that type is not one.
#[repr(C)]
struct RawBag([u8; 0]);

unsafe extern "C" {
    fn bag_new() -> *mut RawBag;
    fn bag_begin_round(bag: *mut RawBag);
    fn bag_end_round(bag: *mut RawBag);
    fn bag_free(bag: *mut RawBag);
}

struct Bag(*mut RawBag);

impl Drop for Bag {
    fn drop(&mut self) {
        unsafe { bag_free(self.0) }
    }
}

pub struct Round(*mut RawBag);

impl Round {
    pub fn restart(&mut self) {
        unsafe {
            bag_end_round(self.0);
            bag_begin_round(self.0);
        }
    }
}

impl Drop for Round {
    fn drop(&mut self) {
        unsafe { bag_end_round(self.0) }
    }
}

fn main() {
    let bag = Bag(unsafe { bag_new() });
    let mut round = Round(bag.0);
    round.restart();
}
