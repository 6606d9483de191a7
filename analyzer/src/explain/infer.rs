//! Writes whole contracts for the C functions that are only guessed at, from how the package uses them, from their
//! declarations and from their names.

use finalint_rules::contract::{Clause, Contract, Effect, Param, Value};
use finalint_rules::conventions::{Role, Suggestion, may_only_close, role, suggestion};
use rustc_hash::FxHashMap;

use super::coverage::{Survey, Usage};
use crate::Inference;
use crate::base::files::Span;
use crate::base::symbol::{Sym, sym};
use crate::flow::{Basis, Environment};
use crate::foreign::{CUse, Guess};
use crate::index::{FnId, Ty, TyId};
use crate::session::Inspector;
use crate::session::inference::{self, Observation, Seen};

pub(crate) fn of(inspector: &Inspector<'_>) -> Vec<Inference> {
    let (env, survey) = (inspector.env, Survey::of(inspector.env));
    let usage = Usage::of(inspector, &survey);
    let mut observed = FxHashMap::<_, Vec<_>>::default();
    for observation in inference::observe(env) {
        observed.entry(observation.call.symbol).or_default().push(observation);
    }
    let declaration = |symbol| survey.sites[&symbol].iter().find_map(|site| site.declaration);
    let mut symbols: Vec<_> = survey.sites.keys().copied().filter(|&it| usage.bases(it) == [Basis::Guess]).collect();
    symbols.sort_by_cached_key(|&symbol| env.program.symbols.text(symbol));

    // A `Drop` names the destructor of a C type, and so shows that the type's values are released at all.
    let mut destructors = FxHashMap::default();
    for &symbol in symbols.iter().rev() {
        let freed = env.owners.destructors.get(symbol).and_then(|call| call.param).zip(declaration(symbol));
        let ty = freed.and_then(|(param, id)| env.program.signature(id).params.get(param).map(|param| param.1));
        let name = ty.and_then(|ty| env.program.base_name(ty)).filter(|&name| name != sym::C_VOID);
        destructors.extend(name.map(|name| (name, symbol)));
    }
    let infer = |symbol| {
        let draft = Draft {
            env,
            symbol,
            name: env.program.symbols.text(symbol).to_string(),
            declaration: declaration(symbol),
            observed: observed.get(&symbol).map_or(&[], |seen| seen),
            destructors: &destructors,
            contract: Contract::default(),
            evidence: Vec::new(),
        };
        draft.finish(survey.sites[&symbol].iter().filter_map(|site| site.arguments).max())
    };
    symbols.into_iter().filter_map(infer).collect()
}

/// The contract of one function, as it is being written.
struct Draft<'a> {
    env: &'a Environment<'a>,
    symbol: Sym,
    name: String,
    declaration: Option<FnId>,
    observed: &'a [Observation],
    /// By the name of the C type that each frees.
    destructors: &'a FxHashMap<Sym, Sym>,
    contract: Contract,
    evidence: Vec<(Option<Span>, String)>,
}

impl Draft<'_> {
    /// `None` if nothing is known. `arguments` is the most that a call passes.
    fn finish(mut self, arguments: Option<usize>) -> Option<Inference> {
        let program = self.env.program;
        let declared = self.declaration.map(|id| program.signature(id).params.len());
        let count = declared.or(arguments).unwrap_or(1);
        let unexplained: Vec<_> = (0..count).filter(|&param| !self.explain_param(param, count)).collect();
        self.explain_result();
        if self.evidence.is_empty() {
            return None;
        }
        for param in unexplained.into_iter().filter(|&param| self.may_be_pointer(param)).collect::<Vec<_>>() {
            self.add(param, Effect::Unknown);
            self.say(None, format!("Nothing shows what it does with argument {}.", param + 1));
        }
        self.contract.params.sort_by_key(|clause| clause.param);
        let evidence = self.evidence.into_iter().map(|(at, text)| (at.and_then(|at| program.files.locate(at)), text));
        Some(Inference { symbol: self.name, contract: self.contract, evidence: evidence.collect() })
    }

    fn seen(&self, seen: Seen, param: Option<usize>) -> Option<Span> {
        self.observed.iter().find(|it| it.seen == seen && it.call.param == param).map(|it| it.at)
    }

    /// Where the value that the function makes is released, unless a reference is taken for that.
    fn released(&self, param: Option<usize>) -> Option<Span> {
        self.seen(Seen::MadeAndReleased, param).filter(|_| self.seen(Seen::MadeAndRetained, param).is_none())
    }

    /// Whether a parameter, or the result, is declared mutable, and what it points at.
    fn pointee(&self, param: Option<usize>) -> Option<(bool, TyId)> {
        let signature = self.env.program.signature(self.declaration?);
        match self.env.program.ty(param.map_or(Some(signature.result), |at| Some(signature.params.get(at)?.1))?) {
            Ty::Pointer { mutable, to } | Ty::Reference { mutable, to } => Some((mutable, to)),
            _ => None,
        }
    }

    fn may_be_pointer(&self, param: usize) -> bool {
        let signature = self.declaration.map(|id| self.env.program.signature(id));
        signature.is_none_or(|it| it.params.get(param).is_none_or(|param| self.env.program.ty(param.1) != Ty::Number))
    }

    fn is_pointer(&self, ty: TyId) -> bool {
        matches!(self.env.program.ty(ty), Ty::Pointer { .. })
    }

    fn declared_at(&self) -> Option<Span> {
        self.declaration.map(|id| self.env.program.functions[id].span)
    }

    fn say(&mut self, at: Option<Span>, sentence: String) {
        self.evidence.push((at, sentence));
    }

    fn add(&mut self, param: usize, effect: Effect) -> &mut Clause {
        self.contract.params.push_mut(Clause::new(Param::Index(param), effect))
    }

    /// False if there is no evidence about it.
    fn explain_param(&mut self, param: usize, count: usize) -> bool {
        self.explain_consumed(param)
            || self.explain_cell(param)
            || self.explain_by_name(param, count)
            || self.explain_borrowed(param)
    }

    fn explain_consumed(&mut self, param: usize) -> bool {
        let (owners, number) = (self.env.owners, param + 1);
        if let Some(CUse { guess, .. }) = owners.destructors.get(self.symbol).filter(|call| call.param == Some(param)) {
            self.add(param, if guess == Some(Guess::Clears) { Effect::Clears } else { Effect::Frees });
            self.say(
                self.seen(Seen::Released, Some(param)),
                format!("A `Drop` passes its field last as argument {number}."),
            );
            return true;
        }
        let Some(taker) = owners.inferred.takers.get(&self.symbol) else { return false };
        let Some(at) = taker.takings.iter().position(|taking| taking.param == param) else { return false };
        let written = &taker.contract.written;
        let frees = suggestion(&self.name) == Some(Suggestion::Release);
        self.add(param, if frees { Effect::Frees } else { Effect::Takes }).when = written.params[at].when.clone();
        self.contract.success = written.success;
        let when = if written.success.is_some() { " if the call succeeds" } else { "" };
        self.say(Some(taker.takings[at].at), format!("This caller gives up the owner of argument {number}{when}."));
        true
    }

    fn explain_cell(&mut self, param: usize) -> bool {
        let (number, declared) = (param + 1, self.pointee(Some(param)));
        let is_declared = declared.is_some_and(|(mutable, to)| mutable && self.is_pointer(to));
        if let Some(at) = self.released(Some(param)) {
            self.add(param, Effect::Overwrites);
            self.say(Some(at), format!("This caller releases what is stored through argument {number}."));
        } else if is_declared && suggestion(&self.name) != Some(Suggestion::Release) {
            self.add(param, Effect::Overwrites).with = Value::Unknown;
            let sentence =
                format!("Argument {number} is a pointer's address. No caller is seen to release what is stored there.");
            self.say(self.declared_at(), sentence);
        } else {
            return false;
        }
        true
    }

    /// A name says what is done, but not to which argument, so it counts only if there is one.
    fn explain_by_name(&mut self, param: usize, count: usize) -> bool {
        let is_only = count == 1
            || (self.declaration.is_some() && (0..count).all(|at| (at == param) == self.pointee(Some(at)).is_some()));
        if !is_only || (self.declaration.is_some() && self.pointee(Some(param)).is_none()) {
            return false;
        }
        let is_cell = self.pointee(Some(param)).is_some_and(|(_, to)| self.is_pointer(to));
        // With no declaration, only a call shows whether the argument is a value or its address.
        if self.declaration.is_none() && self.seen(Seen::Passed, Some(param)).is_none() && role(&self.name).is_none() {
            return false;
        }
        let is_outlived = self.seen(Seen::PassedAndReleased, Some(param)).is_some();
        if role(&self.name) == Some(Role::Retains) {
            self.add(param, Effect::Retains);
            self.say(self.declared_at(), "Its name says that it adds a reference.".to_owned());
        } else if suggestion(&self.name) == Some(Suggestion::Release) && !is_outlived && !may_only_close(&self.name) {
            self.add(param, if is_cell { Effect::Clears } else { Effect::Frees });
            self.say(
                self.declared_at(),
                "Its name says that it frees, and no caller frees its argument afterwards.".to_owned(),
            );
        } else {
            return false;
        }
        true
    }

    fn explain_borrowed(&mut self, param: usize) -> bool {
        let number = param + 1;
        if self.seen(Seen::PassedAndGivenUp, Some(param)).is_some() || role(&self.name) == Some(Role::Takes) {
            return false;
        }
        match self.seen(Seen::PassedAndReleased, Some(param)).or(self.seen(Seen::Passed, Some(param))) {
            Some(at) => self.say(Some(at), format!("This caller only lends argument {number}.")),
            None => return self.pointee(Some(param)).is_some_and(|(mutable, _)| !mutable),
        }
        true
    }

    fn explain_result(&mut self) {
        let (declared, role) = (self.pointee(None), role(&self.name));
        let result_name = declared.and_then(|(_, to)| self.env.program.base_name(to));
        let retained = self.contract.params.iter().find(|clause| clause.effect == Effect::Retains).map(|it| it.param);
        let (value, at, sentence) = if let Some(param) =
            retained.filter(|_| declared.is_some() || self.released(None).is_some())
        {
            (Value::Argument(param), self.declared_at(), "Such a function returns its argument.".to_owned())
        } else if let Some(at) = self.released(None) {
            (Value::New, Some(at), "This caller releases the result.".to_owned())
        } else if let Some(at) = self.seen(Seen::MadeAndRetained, None) {
            (Value::Lent, Some(at), "This caller takes a reference of its own to the result.".to_owned())
        } else if let Some(&destructor) =
            result_name.and_then(|name| self.destructors.get(&name)).filter(|_| role == Some(Role::Makes))
        {
            let destructor = self.env.program.symbols.text(destructor);
            let sentence =
                format!("It is named like a constructor, and returns the type that a `Drop` gives to `{destructor}`.");
            (Value::New, self.declared_at(), sentence)
        } else if declared.is_some_and(|(mutable, _)| !mutable) {
            (Value::Lent, self.declared_at(), "Its result is `const`, and no caller is seen to release it.".to_owned())
        } else if let Some(at) =
            self.seen(Seen::MadeAndLeft, None).filter(|_| declared.is_some() && role == Some(Role::Gets))
        {
            (
                Value::Lent,
                Some(at),
                "It is named like a getter, and this caller does not release the result.".to_owned(),
            )
        } else {
            self.contract.returns = declared.map(|_| Value::Unknown);
            return;
        };
        self.contract.returns = Some(value);
        self.say(at, sentence);
    }
}
