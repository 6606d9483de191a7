//! The C functions that the package uses, and the evidence that the check went by for each.

use std::cell::RefCell;

use finalint_rules::conventions::Peculiarity;
use rustc_hash::{FxHashMap, FxHashSet};

use super::survey::{Site, Survey};
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::flow::{Basis, Environment, MadeCall, try_c_function};
use crate::foreign::{CFunction, Knowledge, Provenance};
use crate::index::CrateRole;
use crate::session::Inspector;
use crate::{CalledFunction, Evidence, Location};

/// An unsafe call into an unread crate is taken for C. With one of these names, as in `libc::c_int::from(x)`, that is
/// harmless and plainly wrong, so it is not worth a contract or a place in the count.
const NAMES_OF_RUST: [&str; 4] = ["default", "from", "new", "try_from"];

pub(crate) struct Usage<'a> {
    env: &'a Environment<'a>,
    survey: &'a Survey,
    /// The calls that the check made.
    pub(crate) made: FxHashMap<Sym, Vec<MadeCall>>,
    bases: RefCell<FxHashMap<Sym, Vec<Basis>>>,
}

impl<'a> Usage<'a> {
    pub(crate) fn of(inspector: &Inspector<'a>, survey: &'a Survey) -> Usage<'a> {
        let mut made = FxHashMap::<_, Vec<_>>::default();
        for call in inspector.c_calls() {
            made.entry(call.symbol).or_default().push(call);
        }
        Usage { env: inspector.env, survey, made, bases: RefCell::default() }
    }

    /// Where the package's Rust uses the function. A name or a string counts if the check came to call it.
    pub(crate) fn sites(&self, symbol: Sym) -> Vec<Site> {
        let mut sites = self.survey.sites.get(&symbol).cloned().unwrap_or_default();
        let is_indirect = |call: &&MadeCall| {
            let role = self.env.bodies.source(call.caller).function().map(|id| self.env.program.functions[id].role);
            matches!(role, Some(CrateRole::Checked | CrateRole::Model))
                && sites.iter().all(|site| site.written != call.written)
        };
        let indirect: Vec<_> = self.made.get(&symbol).into_iter().flatten().filter(is_indirect).collect();
        match self.survey.names.get(&symbol) {
            Some(named) if !indirect.is_empty() => sites.extend(named),
            // It is named outside any function, as in `const FREE: Finaliser = sys::free`.
            _ if sites.is_empty() => sites.extend(indirect.into_iter().map(|call| Site {
                written: call.written,
                place: call.written.span,
                declaration: None,
                arguments: None,
            })),
            _ => {}
        }
        sites
    }

    /// What the calls went by, strongest first. If the check made none, it is what one would go by.
    pub(crate) fn bases(&self, symbol: Sym) -> Vec<Basis> {
        let find = || {
            let calls = self.made.get(&symbol).map_or(&[][..], |calls| calls);
            // C may have a `static` function of the same name, and follows bodies that are too much for Rust's calls.
            let is_from_rust = |call: &&MadeCall| self.env.bodies.source(call.caller).function().is_some();
            let is_used_by_rust = self.survey.sites.contains_key(&symbol) || calls.iter().any(|it| is_from_rust(&it));
            let counted = calls.iter().filter(|call| !is_used_by_rust || is_from_rust(call));
            let mut bases: Vec<_> = counted.map(|call| call.basis).collect::<FxHashSet<_>>().into_iter().collect();
            bases.sort_by_key(|&basis| self.evidence_of(symbol, basis));
            if bases.is_empty() { vec![self.expected(self.env.evidence.about(symbol, None))] } else { bases }
        };
        self.bases.borrow_mut().entry(symbol).or_insert_with(find).clone()
    }

    fn expected(&self, function: CFunction) -> Basis {
        match &function.knowledge {
            Knowledge::Contract(contract) => Basis::Contract(contract.provenance),
            &Knowledge::Body(body, _) if try_c_function(self.env, function.clone(), body).is_some() => Basis::Body,
            Knowledge::Body(..) => self.expected(self.env.evidence.without_body(function.symbol)),
            Knowledge::Nothing => Basis::Guess,
        }
    }

    pub(crate) fn evidence_of(&self, symbol: Sym, basis: Basis) -> Evidence {
        match basis {
            Basis::Contract(Provenance::Configured) => Evidence::Configured,
            Basis::Contract(Provenance::Shipped(_)) => Evidence::Shipped,
            Basis::Contract(Provenance::BuiltIn) => Evidence::BuiltIn,
            Basis::Body => Evidence::Body,
            Basis::Guess if self.env.evidence.without_body(symbol).peculiarity == Some(Peculiarity::Diverges) => {
                Evidence::BuiltIn
            }
            Basis::Guess if self.env.owners.destructors.get(symbol).is_some() => Evidence::Inferred,
            Basis::Guess if self.env.owners.inferred.has(symbol) => Evidence::Inferred,
            Basis::Guess | Basis::Contract(Provenance::Guess) => Evidence::Guessed,
        }
    }

    pub(super) fn evidence(&self, symbol: Sym) -> Evidence {
        self.evidence_of(symbol, self.bases(symbol)[0])
    }

    /// The function as a call with that basis knows it.
    pub(crate) fn known_by(&self, symbol: Sym, basis: Basis) -> CFunction {
        let function = self.env.evidence.about(symbol, None);
        match (&function.knowledge, basis) {
            (Knowledge::Body(..), Basis::Contract(_) | Basis::Guess) => self.env.evidence.without_body(symbol),
            _ => function,
        }
    }

    pub(super) fn functions(&self) -> Vec<CalledFunction> {
        let symbols: FxHashSet<_> = self.survey.sites.keys().chain(self.made.keys()).copied().collect();
        let mut symbols: Vec<_> = symbols.into_iter().collect();
        symbols.sort_by_cached_key(|&symbol| self.env.program.symbols.text(symbol));
        symbols.into_iter().filter_map(|symbol| self.function(symbol)).collect()
    }

    fn function(&self, symbol: Sym) -> Option<CalledFunction> {
        let (program, sites) = (self.env.program, self.sites(symbol));
        let calls = self.locate(&sites);
        let is_rust = NAMES_OF_RUST.contains(&&*program.symbols.text(symbol))
            && sites.iter().all(|site| site.declaration.is_none());
        if calls.is_empty() || is_rust {
            return None;
        }
        let bases = self.bases(symbol);
        let knowledge = self.known_by(symbol, bases[0]).knowledge;
        let source = match knowledge {
            Knowledge::Body(_, name) => Some(name),
            _ => sites.iter().find_map(|site| site.declaration).map(|id| program.functions[id].span),
        };
        let has_body = matches!(self.env.evidence.about(symbol, None).knowledge, Knowledge::Body(..));
        Some(CalledFunction {
            symbol: program.symbols.text(symbol).to_string(),
            evidence: self.evidence(symbol),
            is_partial: bases[0] != Basis::Guess
                && matches!(knowledge, Knowledge::Contract(contract) if contract.written.partial),
            has_unfollowed_body: has_body && bases != [Basis::Body],
            source: source.and_then(|span| program.files.locate(span)),
            calls,
        })
    }

    /// In order of place. A call that is lowered once for each `cfg`, or for each crate that has its file, is one.
    pub(crate) fn locate(&self, sites: &[Site]) -> Vec<Location> {
        let files = &self.env.program.files;
        let inner = |site: &Site| (site.written.span.offsets(), site.written.aside.map(Span::offsets));
        let mut all: Vec<_> = sites.iter().filter_map(|site| Some((files.locate(site.place)?, inner(site)))).collect();
        all.sort_by(|(a, in_a), (b, in_b)| (&a.path, a.range.start, in_a).cmp(&(&b.path, b.range.start, in_b)));
        all.dedup();
        all.into_iter().map(|(location, _)| location).collect()
    }
}
