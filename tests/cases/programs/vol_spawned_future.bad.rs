//! A queued `async` block has only the raw pointer, and is polled after the volatile has gone.
use cvol::Vol;
use std::ffi::{CStr, c_char};
use std::pin::Pin;
use std::task::{Context, Waker};

#[derive(Default)]
struct Executor {
    tasks: Vec<Pin<Box<dyn Future<Output = ()>>>>,
}

impl Executor {
    fn spawn(&mut self, task: impl Future<Output = ()> + 'static) {
        self.tasks.push(Box::pin(task));
    }

    fn run(self) {
        let mut context = Context::from_waker(Waker::noop());
        for mut task in self.tasks {
            while task.as_mut().poll(&mut context).is_pending() {}
        }
    }
}

fn owned(text: &CStr) -> Vol<*mut c_char> {
    unsafe {
        let copy = Vol::new(libc::strdup(text.as_ptr()));
        copy.set_final(libc::free);
        copy
    }
}

fn greet(executor: &mut Executor, name: &CStr) {
    let greeting = owned(name);
    let raw = greeting.get();
    executor.spawn(async move {
        unsafe { libc::puts(raw) }; //~ use-after-finalise
    });
}

fn main() {
    let mut executor = Executor::default();
    greet(&mut executor, c"world");
    executor.run();
}
