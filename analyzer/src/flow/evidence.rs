//! What is known about a C function, and the call that follows from it.

use std::cell::OnceCell;
use std::rc::Rc;

use finalint_rules::contract::{Contract, Contracts, Effect, built_in};
use rustc_hash::FxHashMap;

use super::names::{Suggests, suggests};
use super::{Engine, Outcomes};
use crate::base::bounds;
use crate::base::files::{FileId, Span};
use crate::base::symbol::Sym;
use crate::domain::{ObjId, Ptr, Reach, Reason, State, Val};
use crate::foreign::CUse;
use crate::index::{FnId, Outline, Ty, TyId};
use crate::ir::{BodyId, PointerKind};
use crate::lower::lower_c;
use crate::syntax::c::CSources;

/// The user's evidence: contracts, and C sources that are read only when a call asks.
#[derive(Clone, Copy)]
pub(crate) struct CFiles<'a> {
    pub(crate) contracts: &'a Contracts,
    pub(crate) index: &'a OnceCell<CSources>,
    pub(crate) read: &'a dyn Fn() -> CSources,
}

/// The strongest evidence about a function.
#[derive(Clone)]
pub(crate) enum Knowledge {
    Configured(Rc<Contract>),
    Body(BodyId, Span),
    BuiltIn(Rc<Contract>),
    Nothing,
}

#[derive(Default)]
pub(super) struct Cache {
    /// By symbol, and by the C file that calls it, which may have a `static` function of its own.
    known: FxHashMap<(Sym, Option<FileId>), (Knowledge, Suggests)>,
    bodies: FxHashMap<Span, Option<BodyId>>,
}

/// One call of a C function.
pub(super) struct CCall {
    pub(super) symbol: Sym,
    pub(super) name: Suggests,
    declaration: Option<FnId>,
    pub(super) args: Vec<Val>,
}

impl CCall {
    pub(super) fn new(symbol: Sym, args: Vec<Val>) -> CCall {
        CCall { symbol, name: Suggests::Nothing, declaration: None, args }
    }

    pub(super) fn using(&self, param: usize, assumed: Option<Effect>) -> Option<CUse> {
        Some(CUse { symbol: self.symbol, param, assumed })
    }
}

impl Engine<'_> {
    pub(crate) fn knowledge(&mut self, symbol: Sym) -> Knowledge {
        self.evidence(symbol).0
    }

    pub(super) fn evidence(&mut self, symbol: Sym) -> (Knowledge, Suggests) {
        let key = (symbol, self.semantics().is_evidence.then_some(self.frame.written.span.file));
        if let Some(known) = self.memory.evidence.known.get(&key) {
            return known.clone();
        }
        let name = self.program.symbols.text(symbol);
        let configured = self.c_files.contracts.get(&name).map(|contract| Knowledge::Configured(Rc::new(contract)));
        let knowledge = configured.or_else(|| self.c_body(symbol, key.1)).unwrap_or_else(|| built_in_knowledge(&name));
        self.memory.evidence.known.entry(key).or_insert((knowledge, suggests(&name))).clone()
    }

    fn c_body(&mut self, symbol: Sym, caller: Option<FileId>) -> Option<Knowledge> {
        let sources = self.c_files.index.get_or_init(self.c_files.read);
        let definition = sources.definition(symbol, caller)?;
        let (files, symbols) = (&self.program.files, &self.program.symbols);
        let body = *self.memory.evidence.bodies.entry(definition.name).or_insert_with(|| {
            let (params, statements) = sources.function(definition, files, symbols)?;
            Some(self.memory.bodies.add(lower_c(
                symbol,
                definition.name,
                &params,
                &statements,
                sources.statics(definition.name.file),
                &|name| sources.enumerator(name, files, symbols),
                symbols,
            )?))
        });
        Some(Knowledge::Body(body?, definition.name))
    }

    pub(super) fn declared_param(&self, call: &CCall, index: usize) -> Option<TyId> {
        self.program.signature(call.declaration?).params.get(index).map(|param| param.1)
    }

    pub(super) fn declared_result(&self, call: &CCall) -> TyId {
        call.declaration.map_or(TyId::UNKNOWN, |id| self.program.signature(id).result)
    }

    /// What a parameter points at, if its declaration says.
    pub(super) fn declared_pointee(&self, call: &CCall, index: usize) -> Option<(bool, TyId)> {
        match self.program.ty(self.declared_param(call, index)?) {
            Ty::Pointer { mutable, to } | Ty::Reference { mutable, to } => Some((mutable, to)),
            _ => None,
        }
    }

    pub(super) fn call_c(
        &mut self,
        mut state: State,
        symbol: Sym,
        declaration: Option<FnId>,
        args: Vec<Val>,
    ) -> Outcomes {
        let (knowledge, name) = self.evidence(symbol);
        let mut call = CCall { symbol, name, declaration, args };
        for index in 0..call.args.len() {
            call.args[index] = self.c_argument(&mut state, call.args[index].clone(), self.declared_param(&call, index));
        }
        let diverges = declaration.is_some_and(|id| Outline::of(self.program, id).diverges());
        match &*self.program.symbols.text(symbol) {
            _ if diverges => return Outcomes::new(),
            "abort" | "exit" | "_exit" | "_Exit" | "__assert_fail" => return Outcomes::new(),
            // These move bytes, pointers among them, in a way that no contract describes.
            "memcpy" | "memmove" | "memset" | "bzero" | "explicit_bzero" | "qsort" => {
                call.args.iter().take(2).filter_map(Val::as_ptr).for_each(|bytes| self.escape_bytes(&mut state, bytes));
            }
            _ => {}
        }
        self.hide_printed_addresses(&state, &mut call.args);
        // A value that a known function gets afterwards was not freed by an unknown one.
        for obj in call.args.iter().filter_map(Val::as_object).filter(|_| self.is_learning()) {
            if matches!(&knowledge, Knowledge::Configured(contract) | Knowledge::BuiltIn(contract) if !contract.partial)
            {
                state[obj].clear_suspicion();
            }
        }
        match knowledge {
            Knowledge::Configured(contract) | Knowledge::BuiltIn(contract) => {
                self.apply_contract(state, &call, &contract)
            }
            Knowledge::Body(body, _) => self.call_c_body(state, &call, body),
            Knowledge::Nothing => self.call_unknown(state, &call),
        }
    }

    /// `%p` in a format string prints an address, and does not follow it.
    fn hide_printed_addresses(&self, state: &State, args: &mut [Val]) {
        let format = args.iter().enumerate().find_map(|(at, arg)| match *state[arg.as_object()?].content() {
            Val::Named(text) => Some((at, self.program.symbols.text(text))).filter(|found| found.1.contains("%p")),
            _ => None,
        });
        let Some((at, format)) = format else { return };
        let format = format.replace("%%", "");
        let conversions = format.split('%').skip(1).flat_map(|spec| {
            let end = spec.find(|c: char| c.is_ascii_alphabetic() && !"hlLjzt".contains(c)).unwrap_or(0);
            spec[..end].matches('*').chain(spec.get(end..=end))
        });
        args[at + 1..].iter_mut().zip(conversions).filter(|pair| pair.1 == "p").for_each(|pair| *pair.0 = Val::UNKNOWN);
    }

    pub(super) fn escape_bytes(&mut self, state: &mut State, bytes: Ptr) {
        if !bytes.is_symbolic() && !matches!(self.layout.read(state, bytes), Val::Named(_)) {
            self.escape_cell(state, bytes, Reason::BytesMoved);
        }
    }

    /// C sees `NonNull`, `Option<&T>` and transparent wrappers as the pointer inside.
    fn c_argument(&mut self, state: &mut State, mut arg: Val, declared: Option<TyId>) -> Val {
        while let Val::Agg(agg) = &arg {
            arg = match &agg.fields[..] {
                [(_, only)] if agg.adt().is_some() && !self.layout.is_owner(agg) => only.clone(),
                [] if agg.adt() == Some(self.program.library().option) => Val::Int(0),
                _ => return arg,
            };
        }
        match (declared.map(|ty| (ty, self.program.ty(ty))), &arg) {
            (Some((ty, Ty::Pointer { .. })), _) => self.coerce(state, arg, ty),
            (_, &Val::Ptr(ptr)) if let PointerKind::Reference { mutable } = ptr.kind => {
                ptr.with(PointerKind::Raw { mutable })
            }
            _ => arg,
        }
    }

    pub(super) fn call_c_body(&mut self, mut state: State, call: &CCall, body: BodyId) -> Outcomes {
        if self.semantics().is_evidence {
            return self.call_body(state, body, call.args.clone(), None, call.using(0, None));
        }
        let by_value: Vec<_> =
            call.args.iter().filter_map(Val::as_object).filter(|&obj| state[obj].is_live()).collect();
        let mut in_copies = Vec::new();
        for cell in call.args.iter().filter_map(Val::as_ptr) {
            if self.layout.is_copy(&state, cell) {
                self.held(&mut state, cell, super::overwrite::Writer::Rust, &mut in_copies);
            }
        }
        in_copies.retain(|held| state[held.1.obj].is_live());
        let args = call.args.iter().map(|arg| self.c_view(&mut state, arg)).collect();

        let before = (state.clone(), self.frame.faults.len(), self.frame.gaps.len(), self.steps_left, self.stopped);
        self.steps_left = bounds::C_STEPS;
        let mut outcomes = self.call_body(state, body, args, None, call.using(0, None));
        let is_understood = self.stopped.is_none() && self.frame.gaps.len() == before.2;
        (self.steps_left, self.stopped) = (before.3, before.4);
        if !is_understood {
            self.frame.faults.truncate(before.1);
            self.frame.gaps.truncate(before.2);
            let fallback = built_in_knowledge(&self.program.symbols.text(call.symbol));
            self.memory.evidence.known.insert((call.symbol, None), (fallback, call.name));
            return self.call_c(before.0, call.symbol, call.declaration, call.args.clone());
        }
        let ty = self.declared_result(call);
        self.tie_results(&before.0, &call.args, &mut outcomes);
        self.then(outcomes, |this, mut state, result| {
            // C freed these through a copy, or handed back another pointer in their place.
            let is_replaced = result.as_object().is_some_and(|new| state[new].is_live());
            let stale: Vec<ObjId> = in_copies
                .iter()
                .map(|held| held.1.obj)
                .chain(by_value.iter().copied().filter(|_| is_replaced))
                .collect();
            for obj in stale {
                state[obj].make_stale();
            }
            if let Some(obj) = result.as_object().filter(|&obj| is_replaced && !by_value.contains(&obj))
                && Reach::from(
                    &state,
                    call.args.iter().filter(|arg| arg.as_ptr().is_some_and(|ptr| !state[ptr.obj].origin().is_cell())),
                )
                .contains(obj)
                && !state[obj].relations().is_kept_by_c()
            {
                state[obj].relations_mut().set_kept_by_c();
                state[obj].history_mut().made = this.here(call.using(usize::MAX, None));
            }
            let result = this.as_declared(&mut state, result, ty);
            super::one(state, result)
        })
    }

    /// To C, the address of a wrapper is that of the pointer inside it, and an enum is a number.
    fn c_view(&mut self, state: &mut State, arg: &Val) -> Val {
        let (files, symbols) = (&self.program.files, &self.program.symbols);
        let enumerator = |name| self.c_files.index.get()?.enumerator(name, files, symbols);
        match *arg {
            Val::Ptr(address) if !address.is_symbolic() => Val::Ptr(self.innermost_cell(state, address)),
            Val::Named(name) if let Some(value) = enumerator(name) => Val::Int(value),
            _ => self.layout.as_number(arg).unwrap_or_else(|| arg.clone()),
        }
    }
}

fn built_in_knowledge(name: &str) -> Knowledge {
    built_in(name).map_or(Knowledge::Nothing, |contract| Knowledge::BuiltIn(Rc::new(contract)))
}
