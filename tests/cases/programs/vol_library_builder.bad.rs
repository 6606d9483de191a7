//! A library with no caller: the builder's cell starts null, so only a second `filter` leaks.
use cvol::Vol;
use std::ffi::{CStr, c_char, c_int};

unsafe extern "C" {
    fn asprintf(out: *mut *mut c_char, format: *const c_char, ...) -> c_int;
}

pub struct Query {
    table: String,
    condition: Vol<*mut c_char>,
}

impl Query {
    pub fn on(table: impl Into<String>) -> Query {
        let condition = Vol::<*mut c_char>::alloc(1);
        unsafe { condition.set_final(libc::free) };
        Query { table: table.into(), condition }
    }

    pub fn filter(self, column: &CStr, value: i32) -> Query {
        let out = self.condition.address();
        unsafe { asprintf(out.get(), c"%s = %d".as_ptr(), column.as_ptr(), value) }; //~ overwritten-by-call
        self
    }

    pub fn sql(&self) -> String {
        match unsafe { self.condition.to_c_string() } {
            Some(condition) => format!("SELECT * FROM {} WHERE {}", self.table, condition.to_string_lossy()),
            None => format!("SELECT * FROM {}", self.table),
        }
    }
}

include!(concat!("vol_library_builder", ".inc"));
