//! Which of the package's functions call which C functions, and which of those are worth watching in a check.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::cancel::catch_panic;
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::flow::Environment;
use crate::index::{CrateRole, FnId, FnKind, Outline, Program, Ty};
use crate::ir::{AggKind, Callee, Op, Reg, Target};

pub(super) struct Caller {
    pub(super) function: FnId,
    pub(super) calls: Vec<(Sym, Span)>,
    /// It has an owner by value, or forgets or unwraps something.
    pub(super) may_give_up: bool,
    /// The C functions whose result it assigns to something, as in `self.raw = grow(self.raw)`.
    pub(super) assigned: Vec<Sym>,
}

/// Those that call C themselves, or in a closure.
pub(super) fn all(env: &Environment<'_>) -> Vec<Caller> {
    let program = env.program;
    let is_own = |&id: &FnId| {
        let function = &program.functions[id];
        function.kind == FnKind::Rust && function.role == CrateRole::Checked && Outline::of(program, id).has_body()
    };
    // The check reports an internal error in the lowering.
    let read = |id| catch_panic(|| Caller::read(env, id)).ok();
    program.functions.ids().filter(is_own).filter_map(read).filter(|caller| !caller.calls.is_empty()).collect()
}

/// How many places call each function. A call in a macro that is invoked twice is one.
pub(super) fn count_calls(callers: &[Caller]) -> FxHashMap<Sym, usize> {
    let mut counts = FxHashMap::default();
    for (symbol, _) in callers.iter().flat_map(|caller| &caller.calls).collect::<FxHashSet<_>>() {
        *counts.entry(*symbol).or_default() += 1;
    }
    counts
}

impl Caller {
    fn read(env: &Environment<'_>, function: FnId) -> Caller {
        let program = env.program;
        let mut caller = Caller { function, calls: Vec::new(), may_give_up: false, assigned: Vec::new() };
        let (mut pending, mut called) = (vec![env.bodies.of(program, function)], Vec::new());
        while let Some(body) = pending.pop() {
            let (body, mut results) = (env.bodies.get(body), FxHashMap::<Reg, Sym>::default());
            for instr in body.blocks.iter().flat_map(|(_, block)| &block.instrs) {
                match instr.op {
                    Op::Build { shape: AggKind::Closure(closure) | AggKind::Once(closure), .. } => {
                        pending.push(closure)
                    }
                    Op::Call { callee: Callee::Target(target), ref args }
                        if let Some(symbol) = c_symbol(program, target) =>
                    {
                        caller.calls.push((symbol, instr.written.span));
                        if !args.is_empty() {
                            results.insert(instr.dest, symbol);
                        }
                    }
                    Op::Call { callee, .. } => called.push(callee),
                    Op::Copy(value) | Op::Cast { value, .. } if let Some(&symbol) = results.get(&value) => {
                        results.insert(instr.dest, symbol);
                    }
                    Op::Store { value, .. } => caller.assigned.extend(results.get(&value)),
                    _ => {}
                }
            }
        }
        caller.may_give_up = !caller.calls.is_empty()
            && (called.into_iter().any(|callee| gives_up(program, callee)) || takes_owner(program, function));
        caller
    }
}

fn c_symbol(program: &Program, target: Target) -> Option<Sym> {
    match target {
        Target::Symbol(symbol) => Some(symbol),
        Target::Function(id) if let FnKind::Foreign(symbol) = program.functions[id].kind => {
            (program.functions[id].role != CrateRole::Model).then_some(symbol)
        }
        _ => None,
    }
}

/// A method is only a name until it is run. A wrong answer here costs some time, or some evidence for a guess.
fn gives_up(program: &Program, callee: Callee) -> bool {
    let (name, of) = match callee {
        Callee::Target(Target::Function(id)) => (program.functions[id].name, program.self_adt(id)),
        Callee::Target(Target::Member(adt, name)) => (name, Some(adt)),
        Callee::Method(name) | Callee::Target(Target::OwnMember(name) | Target::Dynamic(name, _)) => (name, None),
        _ => return false,
    };
    let name = program.symbols.text(name);
    of == Some(program.library().manually_drop)
        || matches!(&*name, "forget" | "leak")
        || (name.starts_with("into_") && &*name != "into_iter")
}

fn takes_owner(program: &Program, function: FnId) -> bool {
    let is_owner = |ty| matches!(program.ty(ty), Ty::Adt(adt, _) if !program.is_model(adt)) && program.has_glue(ty);
    program.signature(function).params.iter().any(|param| is_owner(param.1))
}
