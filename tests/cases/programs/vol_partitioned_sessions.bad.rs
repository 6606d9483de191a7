//! Expired sessions are split off with `partition` and freed by hand, though each has a finaliser.
use cvol::Vol;
use std::ffi::{CStr, c_char};

struct Session {
    age: u32,
    token: Vol<*mut c_char>,
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn expire(sessions: Vec<Session>, limit: u32) -> Vec<Session> {
    let (expired, live): (Vec<_>, Vec<_>) = sessions.into_iter().partition(|session| session.age > limit);
    for session in &expired {
        unsafe { libc::free(session.token.get().cast()) }; //~ double-finalise
    }
    live
}

fn main() {
    let sessions = (0..10).map(|n| Session { age: n * 10, token: owned(c"secret") }).collect();
    println!("{} left", expire(sessions, 60).len());
}
