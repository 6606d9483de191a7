//! C counts its holders with the compiler's atomic functions.
#[repr(C)]
struct RawTicket([u8; 0]);

unsafe extern "C" {
    fn ticket_new() -> *mut RawTicket;
    fn ticket_hold(ticket: *mut RawTicket);
    fn ticket_let_go(ticket: *mut RawTicket);
}

struct Ticket(*mut RawTicket);

impl Drop for Ticket {
    fn drop(&mut self) {
        unsafe { ticket_let_go(self.0) }
    }
}

impl Clone for Ticket {
    fn clone(&self) -> Ticket {
        unsafe { ticket_hold(self.0) };
        Ticket(self.0)
    }
}

fn main() {
    let first = Ticket(unsafe { ticket_new() });
    let _second = first.clone();
}
