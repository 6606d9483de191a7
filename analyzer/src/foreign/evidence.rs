//! Finds the strongest evidence about a C function, in this order:
//! the project's contract, a dependency's, a body in the project, a built-in contract, or a body that is bundled.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use finalint_rules::contract::{Contracts, Param, built_in};
use finalint_rules::conventions::{Peculiarity, Suggestion, peculiarity, suggestion};
use rustc_hash::FxHashMap;

use super::bundled::{self, Bundles, CLibrary, CReader};
use super::contract::{Contract, Provenance};
use crate::base::bounds::PACK_FUNCTIONS_OF_A_COPY;
use crate::base::files::{FileId, Span};
use crate::base::symbol::Sym;
use crate::index::{Container, CrateRole, FnId, Program, Ty, TyId};
use crate::ir::{BodyId, Callee, Op, Target};
use crate::lower::{Lowered, is_wholly_understood, lower_c};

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

impl CFunction {
    /// Whether its contract names a destructor for the parameter that passes the test.
    pub(crate) fn has_destructor_for(&self, is_meant: impl Fn(Param) -> bool) -> bool {
        let Knowledge::Contract(contract) = &self.knowledge else { return false };
        contract.clauses.iter().any(|clause| clause.destructor.is_some() && is_meant(clause.param))
    }
}

/// What has been looked up so far.
#[derive(Default)]
pub(crate) struct EvidenceCache {
    own: OnceCell<CLibrary>,
    has_copied_library: OnceCell<bool>,
    bundles: Bundles,
    /// By symbol, and by the C file that calls it, which may have a `static` function of its own.
    functions: RefCell<FxHashMap<(Sym, Option<FileId>), CFunction>>,
    bodies: RefCell<FxHashMap<Span, Option<BodyId>>>,
    stand_ins: RefCell<FxHashMap<FnId, bool>>,
}

#[derive(Clone, Copy)]
pub(crate) struct Evidence<'a> {
    pub(crate) program: &'a Program,
    pub(crate) bodies: &'a Lowered,
    pub(crate) contracts: &'a Contracts,
    pub(crate) shipped: &'a [(String, Contracts)],
    pub(crate) without_packs: bool,
    /// No C is read until a call asks for it.
    pub(crate) reader: &'a dyn CReader,
    pub(crate) cache: &'a EvidenceCache,
}

impl Evidence<'_> {
    /// `caller` is the file of the call, if that is in C.
    pub(crate) fn about(&self, symbol: Sym, caller: Option<FileId>) -> CFunction {
        let find = || {
            let weaker = self.without_body(symbol);
            match self.stated(symbol).or_else(|| self.body(&weaker, caller)) {
                Some(knowledge) => CFunction { knowledge, ..weaker },
                None => weaker,
            }
        };
        self.cache.functions.borrow_mut().entry((symbol, caller)).or_insert_with(find).clone()
    }

    /// The project's contract, or else one that a dependency ships.
    fn stated(&self, symbol: Sym) -> Option<Knowledge> {
        let (symbols, name) = (&self.program.symbols, self.program.symbols.text(symbol));
        let shipped = |(package, contracts): &(String, Contracts)| {
            Some((contracts.get(&name)?, Provenance::Shipped(symbols.intern(package))))
        };
        let configured = self.contracts.get(&name).map(|contract| (contract, Provenance::Configured));
        let (contract, provenance) = configured.or_else(|| self.shipped.iter().find_map(shipped))?;
        Some(Knowledge::Contract(Rc::new(Contract::new(self.program, contract, provenance))))
    }

    /// Whether the Rust function stands in for a C macro or inline function that the project has a contract for.
    ///
    /// A wrapper may share the name of the C function that it calls, and the contract is then for that one. So a
    /// stand-in takes and returns nothing that has a `Drop`, and its name is no C function's in sight.
    pub(crate) fn overrides(&self, id: FnId) -> bool {
        let (program, function) = (self.program, &self.program.functions[id]);
        let has_contract = || {
            let name = program.symbols.text(function.name);
            // A dependency has no say about the user's own Rust.
            self.contracts.names(&name)
                || (function.role == CrateRole::Dependency && self.shipped.iter().any(|it| it.1.names(&name)))
        };
        if function.container != Container::Module || function.role == CrateRole::Model || !has_contract() {
            return false;
        }
        let decide = || {
            let signature = program.signature(id);
            let is_owner = |ty: TyId| match program.ty(ty) {
                Ty::Reference { to, .. } => program.has_glue(to),
                _ => program.has_glue(ty),
            };
            let is_declared = program.foreign_declaration(function.name).is_some();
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
        let contract = built_in(&text)
            .filter(|_| !self.without_packs)
            .map(|contract| Contract::new(self.program, contract, Provenance::BuiltIn));
        let knowledge = contract.map_or(Knowledge::Nothing, |contract| Knowledge::Contract(Rc::new(contract)));
        CFunction { symbol, knowledge, name: suggestion(&text), peculiarity: peculiarity(&text) }
    }

    /// The value of a constant of the C that `function` is defined in.
    pub(crate) fn enumerator(&self, name: Sym, function: &CFunction) -> Option<i64> {
        let library = self.bundle_of(function).or(self.cache.own.get())?;
        library.sources.enumerator(name, &self.program.files, &self.program.symbols)
    }

    /// Whether the evidence is a body that a dependency from a registry or from git bundles.
    pub(crate) fn is_bundled(&self, function: &CFunction) -> bool {
        self.bundle_of(function).is_some()
    }

    fn bundle_of(&self, function: &CFunction) -> Option<&CLibrary> {
        let Knowledge::Body(_, name) = function.knowledge else { return None };
        self.cache.bundles.with_file(name.file)
    }

    /// Whether a name that C code calls is probably a macro from a header that was not read.
    pub(crate) fn looks_like_macro(&self, symbol: Sym) -> bool {
        !self.program.symbols.text(symbol).contains(char::is_lowercase)
    }

    /// A body, if there is one that outranks what `weaker` has.
    fn body(&self, weaker: &CFunction, caller: Option<FileId>) -> Option<Knowledge> {
        let (symbol, has_pack) = (weaker.symbol, matches!(weaker.knowledge, Knowledge::Contract(_)));
        if let Some(bundle) = caller.and_then(|file| self.cache.bundles.with_file(file)) {
            return if has_pack { None } else { self.body_in(bundle, symbol, caller) };
        }
        let own = self
            .cache
            .own
            .get_or_init(|| CLibrary::read(Default::default(), self.reader.own_files(), self.program, self.reader));
        match own.sources.definition(symbol, caller) {
            Some(_) if has_pack && self.is_copied_from_library(symbol, own) => None,
            Some(_) => self.body_in(own, symbol, caller),
            None if has_pack => None,
            None => self.bundled_body(symbol),
        }
    }

    /// A real library's `sqlite3_free` goes through a table of allocators, so its body says less than the pack.
    fn is_copied_from_library(&self, symbol: Sym, own: &CLibrary) -> bool {
        let is_in_pack = |&name: &Sym| bundled::is_in_pack(&self.program.symbols.text(name));
        let decide = || own.sources.exported().filter(is_in_pack).nth(PACK_FUNCTIONS_OF_A_COPY - 1).is_some();
        is_in_pack(&symbol) && *self.cache.has_copied_library.get_or_init(decide)
    }

    /// Nobody has looked at this code with the lint in mind, so it counts only if all of it is understood.
    fn bundled_body(&self, symbol: Sym) -> Option<Knowledge> {
        let bundle = self.cache.bundles.defining(symbol, self.program, self.reader)?;
        let definition = bundle.sources.definition(symbol, None)?;
        if !is_wholly_understood(bundle.code(self.program), &bundle.lowering, symbol, definition) {
            return None;
        }
        self.body_in(bundle, symbol, None)
    }

    fn body_in(&self, library: &CLibrary, symbol: Sym, caller: Option<FileId>) -> Option<Knowledge> {
        let (code, definition) = (library.code(self.program), library.sources.definition(symbol, caller)?);
        let lower = || Some(self.bodies.add(lower_c(code, &library.lowering, symbol, definition)?));
        let body = *self.cache.bodies.borrow_mut().entry(definition.name).or_insert_with(lower);
        Some(Knowledge::Body(body?, definition.name))
    }
}
