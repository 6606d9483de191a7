//! A handler rebuilds and drops a Box that the meter still owns.
use std::cell::Cell;
use std::ffi::{c_int, c_void};

pub enum Bus {}

type Handler = unsafe extern "C" fn(c_int, *mut c_void);

unsafe extern "C" {
    fn bus_new() -> *mut Bus;
    fn bus_free(bus: *mut Bus);
    fn bus_emit(bus: *mut Bus, value: c_int);
    fn bus_set_handler(bus: *mut Bus, handler: Option<Handler>, data: *mut c_void);
}

struct Totals {
    sum: Cell<c_int>,
}

unsafe extern "C" fn add(value: c_int, data: *mut c_void) {
    let totals = unsafe { Box::from_raw(data.cast::<Totals>()) }; //~ finalises-unowned possible
    totals.sum.set(totals.sum.get() + value);
}

pub struct Meter {
    bus: *mut Bus,
    totals: Box<Totals>,
}

impl Meter {
    pub fn start() -> Meter {
        let meter = Meter { bus: unsafe { bus_new() }, totals: Box::new(Totals { sum: Cell::new(0) }) };
        let data = &*meter.totals as *const Totals as *mut c_void;
        unsafe { bus_set_handler(meter.bus, Some(add), data) };
        meter
    }
}

impl Drop for Meter {
    fn drop(&mut self) {
        unsafe { bus_free(self.bus) }
    }
}

fn main() {
    let meter = Meter::start();
    unsafe { bus_emit(meter.bus, 5) };
    println!("{}", meter.totals.sum.get());
}
