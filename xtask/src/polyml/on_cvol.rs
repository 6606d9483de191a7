//! Runs a sequence on `cvol`. The probe prints the trace.

use super::step::{Action, Expression, Function, ROOTS, Root, Step};
use cvol::Vol;
use std::ffi::c_char;

type Word = *mut c_char;

pub(super) fn run(steps: &[Step]) {
    let mark: unsafe extern "C" fn() = symbol("probe_mark");
    let mut roots = Roots::default();
    for step in steps {
        // Poly/ML finalises a cycle together with what held it, and cvol only at the next `collect`:
        // tests/polyml/differences/cycle-order.sml. Inside a finaliser both wait, and die together.
        if step.has_cycle {
            within_finaliser(&mut || roots.take_step(step.action));
        } else {
            roots.take_step(step.action);
        }
        // SAFETY: it only prints.
        unsafe { mark() };
    }
    // What the roots still hold is left for the process's exit.
    std::mem::forget(roots);
}

fn within_finaliser(mut task: &mut dyn FnMut()) {
    unsafe extern "C" fn call(task: *mut &mut dyn FnMut()) {
        // SAFETY: the pointer is to the argument below, which outlives the volatile.
        unsafe { (*task)() }
    }
    // SAFETY: the volatile dies, and so is finalised, within this statement.
    unsafe { Vol::new((&raw mut task).cast::<()>()).set_final(call) };
}

fn symbol<F: Copy>(name: &str) -> F {
    // SAFETY: each caller gives the type that probe.c declares.
    unsafe { cvol::get_sym("./libprobe.so", name) }.expect("the probe has just been built")
}

fn unary(function: Function) -> unsafe extern "C" fn(Word) {
    symbol(function.symbol())
}

fn fresh(name: &str) -> Word {
    // SAFETY: `probe_new` and `probe_cells` take nothing and return a pointer.
    unsafe { symbol::<unsafe extern "C" fn() -> Word>(name)() }
}

/// Poly/ML's volatiles have no type. A cast would be a new entry, so an address keeps its own.
#[derive(Clone)]
enum Handle {
    Word(Vol<Word>),
    Address(Vol<*mut Word>),
}

impl Handle {
    fn word(&self) -> Vol<Word> {
        match self {
            Self::Word(v) => v.clone(),
            // SAFETY: any pointer is a valid `Word`.
            Self::Address(v) => unsafe { v.field(0) },
        }
    }
}

#[derive(Default)]
struct Roots([Option<Handle>; ROOTS]);

impl Roots {
    fn handle(&self, root: Root) -> &Handle {
        self.0[root.0].as_ref().expect("the generator uses only bound roots")
    }

    fn word(&self, root: Root) -> Vol<Word> {
        self.handle(root).word()
    }

    fn take_step(&mut self, action: Action) {
        // SAFETY: the generator keeps every view within live storage, and the probe accepts any value.
        unsafe {
            match action {
                Action::Bind(root, value) => self.0[root.0] = Some(self.evaluate(value)),
                Action::Release(root) => self.0[root.0] = None,
                Action::Assign(root, value) => self.word(root).assign(&self.evaluate(value).word()),
                Action::AssignPair { to, from } => {
                    self.word(to).field::<[Word; 2]>(0).assign(&self.word(from).field(0));
                }
                Action::Set(root) => self.word(root).set(fresh("probe_new")),
                Action::SetFinal(root, f) => match self.handle(root) {
                    Handle::Word(v) => v.set_final(unary(f)),
                    Handle::Address(v) => v.set_final(unary(f)),
                },
                Action::PassValue(root, f) => unary(f)(self.word(root).get()),
                Action::PassAddress(root, f) => unary(f)(self.word(root).address().get().cast()),
            }
        }
        cvol::collect();
    }

    fn evaluate(&self, expression: Expression) -> Handle {
        // SAFETY: the generator keeps every view within live storage.
        Handle::Word(unsafe {
            match expression {
                Expression::Same(root) => return self.handle(root).clone(),
                Expression::Address(root) => return Handle::Address(self.word(root).address()),
                Expression::New => Vol::new(fresh("probe_new")),
                Expression::Cells => Vol::new(fresh("probe_cells")),
                Expression::Alloc(count) => Vol::alloc(count),
                Expression::Text => Vol::from_c_str(c"text"),
                Expression::Deref(root) => self.word(root).field::<*mut Word>(0).deref(),
                Expression::Offset(root, count) => self.word(root).offset(count),
            }
        })
    }
}
