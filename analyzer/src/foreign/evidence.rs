//! Finds the strongest evidence about a C function: the project's contract, a body, or a built-in contract.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use finalint_rules::contract::{Contracts, built_in};
use finalint_rules::conventions::{Peculiarity, Suggestion, peculiarity, suggestion};
use rustc_hash::FxHashMap;

use super::contract::{Contract, Provenance};
use crate::base::files::{FileId, Span};
use crate::base::symbol::Sym;
use crate::index::{Container, CrateRole, FnId, FnKind, Program, Ty, TyId};
use crate::ir::{BodyId, Callee, Op, Target};
use crate::lower::{CCache, CCode, Lowered, lower_c};
use crate::syntax::c::CSources;

#[derive(Clone)]
pub(crate) enum Knowledge {
    Contract(Rc<Contract>),
    /// With the place of its name.
    Body(BodyId, Span),
    Nothing,
}

#[derive(Clone)]
pub(crate) struct CFunction {
    pub(crate) symbol: Sym,
    pub(crate) knowledge: Knowledge,
    pub(crate) name: Option<Suggestion>,
    pub(crate) peculiarity: Option<Peculiarity>,
}

/// What has been looked up so far.
#[derive(Default)]
pub(crate) struct EvidenceCache {
    sources: OnceCell<CSources>,
    /// By symbol, and by the C file that calls it, which may have a `static` function of its own.
    functions: RefCell<FxHashMap<(Sym, Option<FileId>), CFunction>>,
    bodies: RefCell<FxHashMap<Span, Option<BodyId>>>,
    stand_ins: RefCell<FxHashMap<FnId, bool>>,
    lowering: CCache,
}

#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub(crate) program: &'a Program,
    pub(crate) bodies: &'a Lowered,
    pub(crate) contracts: &'a Contracts,
    /// Reads the package's C, which is not done until a call asks for it.
    pub(crate) read_c: &'a dyn Fn() -> CSources,
    pub(crate) cache: &'a EvidenceCache,
}

impl Evidence<'_> {
    /// `caller` is the file of the call, if that is in C.
    pub(crate) fn about(&self, symbol: Sym, caller: Option<FileId>) -> CFunction {
        let find = || {
            let weaker = self.without_body(symbol);
            let Some(contract) = self.contracts.get(&self.program.symbols.text(symbol)) else {
                return match self.body(symbol, caller) {
                    Some(knowledge) => CFunction { knowledge, ..weaker },
                    None => weaker,
                };
            };
            CFunction {
                knowledge: Knowledge::Contract(Rc::new(Contract::new(self.program, contract, Provenance::Configured))),
                ..weaker
            }
        };
        self.cache.functions.borrow_mut().entry((symbol, caller)).or_insert_with(find).clone()
    }

    /// Whether the Rust function stands in for a C macro or inline function that the project has a contract for.
    ///
    /// A wrapper may share the name of the C function that it calls, and the contract is then for that one. So a
    /// stand-in takes and returns nothing that has a `Drop`, and its name is no C function's in sight.
    pub(crate) fn overrides(&self, id: FnId) -> bool {
        let (program, function) = (self.program, &self.program.functions[id]);
        if function.container != Container::Module
            || function.role == CrateRole::Model
            || !self.contracts.names(&program.symbols.text(function.name))
        {
            return false;
        }
        let decide = || {
            let signature = program.signature(id);
            let is_owner = |ty: TyId| match program.ty(ty) {
                Ty::Reference { to, .. } => program.has_glue(to),
                _ => program.has_glue(ty),
            };
            let is_declared = program.functions.iter().any(|(_, other)| other.kind == FnKind::Foreign(function.name));
            !is_declared && !signature.params.iter().map(|param| param.1).chain([signature.result]).any(is_owner)
        };
        *self.cache.stand_ins.borrow_mut().entry(id).or_insert_with(decide) && !self.calls_namesake(id)
    }

    /// Whether the function's body calls a C function of its own name, in a crate that was not read.
    fn calls_namesake(&self, id: FnId) -> bool {
        let (body, name) = (self.bodies.get(self.bodies.of(self.program, id)), self.program.functions[id].name);
        let mut instrs = body.blocks.iter().flat_map(|(_, block)| &block.instrs);
        instrs.any(|instr| matches!(instr.op, Op::Call { callee: Callee::Target(Target::Symbol(symbol)), .. } if symbol == name))
    }

    /// What is left to go by when the function's body is too much to follow.
    pub(crate) fn without_body(&self, symbol: Sym) -> CFunction {
        let text = self.program.symbols.text(symbol);
        let contract = built_in(&text).map(|contract| Contract::new(self.program, contract, Provenance::BuiltIn));
        let knowledge = contract.map_or(Knowledge::Nothing, |contract| Knowledge::Contract(Rc::new(contract)));
        CFunction { symbol, knowledge, name: suggestion(&text), peculiarity: peculiarity(&text) }
    }

    /// The value of a constant of the C that has been read.
    pub(crate) fn enumerator(&self, name: Sym) -> Option<i64> {
        self.cache.sources.get()?.enumerator(name, &self.program.files, &self.program.symbols)
    }

    /// Whether a name that C code calls is probably a macro from a header that was not read.
    pub(crate) fn looks_like_macro(&self, symbol: Sym) -> bool {
        !self.program.symbols.text(symbol).contains(char::is_lowercase)
    }

    fn body(&self, symbol: Sym, caller: Option<FileId>) -> Option<Knowledge> {
        let sources = self.cache.sources.get_or_init(self.read_c);
        let definition = sources.definition(symbol, caller)?;
        let code = CCode { sources, files: &self.program.files, symbols: &self.program.symbols };
        let lower = || Some(self.bodies.add(lower_c(code, &self.cache.lowering, symbol, definition)?));
        let body = *self.cache.bodies.borrow_mut().entry(definition.name).or_insert_with(lower);
        Some(Knowledge::Body(body?, definition.name))
    }
}
