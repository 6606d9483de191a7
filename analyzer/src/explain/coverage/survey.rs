//! What the package's own functions say, whether or not any path gets there. A check has lowered them all.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::cancel::catch_panic;
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::flow::Environment;
use crate::index::{CrateRole, FnId, FnKind, Outline, Program};
use crate::ir::{AggKind, Callee, Const, Exit, Instr, Op, Target, Test, Written};
use crate::syntax::rust::cfg::{CfgFacts, Unread};

/// The functions of `cvol` that give a volatile a finaliser.
const FINALISING: [&str; 5] = ["set_final", "set_final_by_value", "set_final_with", "set_final_in_place", "adopt"];

/// A call of a C function, or a mention of it as a value.
#[derive(Clone, Copy)]
pub(crate) struct Site {
    pub(crate) written: Written,
    /// Where a user would look for it.
    pub(crate) place: Span,
    pub(crate) declaration: Option<FnId>,
    /// `None` for a value.
    pub(crate) arguments: Option<usize>,
}

#[derive(Default)]
pub(crate) struct Survey {
    pub(crate) sites: FxHashMap<Sym, Vec<Site>>,
    /// The strings, and the items of unread crates. Only a run tells which are C functions, as in `get_sym("close")`
    /// and `set_final(libc::free)`.
    pub(super) names: FxHashMap<Sym, Vec<Site>>,
    pub(super) volatiles: Vec<Span>,
    /// Each macro or statement that was not read, with where a user would look for it.
    pub(super) unread: Vec<(Span, Unread)>,
    /// The functions that have such code, or lack a part of their source.
    pub(super) incomplete: FxHashSet<FnId>,
}

impl Survey {
    pub(crate) fn of(env: &Environment<'_>) -> Survey {
        let program = env.program;
        let mut finalising: Vec<_> = FINALISING.map(|name| program.symbols.intern(name)).into();
        let own: Vec<_> = program.functions.ids().filter(|&id| is_own(program, id)).collect();
        // A method is only a name until it is run, so one that the package has too may be either.
        finalising.retain(|&name| own.iter().all(|&id| program.functions[id].name != name));
        let mut surveyor = Surveyor { env, finalising, survey: Survey::default() };
        for id in own {
            // The check has reported an internal error in the lowering.
            if catch_panic(|| surveyor.function(id)).is_err() {
                surveyor.survey.incomplete.insert(id);
            }
        }
        surveyor.survey
    }
}

/// The `drop` that `foreign_type!` writes is part of a model, and calls the destructor that the package names.
fn is_own(program: &Program, id: FnId) -> bool {
    let function = &program.functions[id];
    let is_of_own_type = || program.self_adt(id).is_some_and(|adt| program.adts[adt].role == CrateRole::Checked);
    function.kind == FnKind::Rust
        && Outline::of(program, id).has_body()
        && (function.role == CrateRole::Checked || (function.role == CrateRole::Model && is_of_own_type()))
}

struct Surveyor<'a> {
    env: &'a Environment<'a>,
    finalising: Vec<Sym>,
    survey: Survey,
}

impl Surveyor<'_> {
    fn function(&mut self, id: FnId) {
        let program = self.env.program;
        let invocation = Outline::of(program, id).invocation();
        let mut pending = vec![self.env.bodies.of(program, id)];
        while let Some(body) = pending.pop() {
            let (body, unread_before) = (self.env.bodies.get(body), self.survey.unread.len());
            for (_, block) in body.blocks.iter() {
                for instr in &block.instrs {
                    // What a macro writes is shown at its invocation, and what it is given where that is written.
                    let place = invocation.filter(|_| instr.written.aside.is_some()).unwrap_or(instr.written.span);
                    match instr.op {
                        Op::Build { shape: AggKind::Closure(closure) | AggKind::Once(closure), .. } => {
                            pending.push(closure)
                        }
                        _ => self.instruction(instr, place),
                    }
                }
                if let Exit::Branch { test: Test::Cfg(cfg), .. } = block.exit {
                    let mut facts = CfgFacts::default();
                    program.cfgs.assume(&mut facts, cfg, true);
                    let unread = program.cfgs.unread(&facts);
                    self.survey.unread.extend(unread.map(|unread| (invocation.unwrap_or(unread.span), unread)));
                }
            }
            if self.survey.unread.len() > unread_before || !body.refusals.is_empty() {
                self.survey.incomplete.insert(id);
            }
        }
    }

    fn instruction(&mut self, instr: &Instr, place: Span) {
        let site = Site { written: instr.written, place, declaration: None, arguments: None };
        match instr.op {
            Op::Call { callee: Callee::Target(target), ref args } => {
                self.target(target, Site { arguments: Some(args.len()), ..site })
            }
            Op::Const(Const::Function(target)) => self.target(target, site),
            Op::Call { callee: Callee::Method(name), .. } if self.finalising.contains(&name) => {
                self.survey.volatiles.push(place)
            }
            Op::Const(Const::External(name) | Const::Text(name)) => {
                self.survey.names.entry(name).or_default().push(site)
            }
            _ => {}
        }
    }

    fn target(&mut self, target: Target, site: Site) {
        let program = self.env.program;
        let (symbol, declaration) = match target {
            Target::Symbol(symbol) => (symbol, None),
            Target::Function(id) => match program.functions[id].kind {
                FnKind::Foreign(symbol) if program.functions[id].role != CrateRole::Model => (symbol, Some(id)),
                _ if self.env.evidence.overrides(id) => (program.functions[id].name, Some(id)),
                _ if program.self_adt(id) == Some(program.library().vol) => {
                    if FINALISING.contains(&&*program.symbols.text(program.functions[id].name)) {
                        self.survey.volatiles.push(site.place);
                    }
                    return;
                }
                _ => return,
            },
            _ => return,
        };
        self.survey.sites.entry(symbol).or_default().push(Site { declaration, ..site });
    }
}
