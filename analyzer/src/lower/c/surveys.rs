//! Surveys the package's C functions as they are asked about, and answers questions that span several.
//!
//! Each answer is a function of the sources alone, so it does not matter which is asked for first.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use finalint_rules::contract::{Effect, Param, built_in};
use finalint_rules::conventions::{Suggestion, suggestion};
use rustc_hash::{FxHashMap, FxHashSet};

use super::counts::{Evidence, Role};
use super::survey::{Call, Field, Survey};
use super::{CCode, lower_alone};
use crate::base::bounds::BUNDLED_FUNCTIONS;
use crate::base::files::{FileId, Span};
use crate::base::symbol::Sym;
use crate::syntax::c::Definition;
use crate::syntax::c::mentions::Mentions;
use crate::syntax::c::typedefs::Typedefs;

/// What lowering has learnt about one package's C.
#[derive(Default)]
pub(crate) struct CCache {
    surveys: RefCell<FxHashMap<Span, Option<Rc<Survey>>>>,
    mentions: OnceCell<Mentions>,
    typedefs: OnceCell<Typedefs>,
    /// By the name of a field.
    pub(super) evidence: RefCell<FxHashMap<Sym, Rc<Evidence>>>,
    pub(super) roles: RefCell<FxHashMap<Field, Role>>,
}

pub(super) struct Surveys<'a> {
    pub(super) code: CCode<'a>,
    pub(super) cache: &'a CCache,
}

/// What becomes of a pointer that is passed to a function, from the least harm to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fate {
    Survives,
    /// It reaches a function pointer, or a function that has neither a contract nor a body that is understood.
    Unknown,
    /// The same, and the name of that function or pointer says that it frees: `x->class->destroy(x)`.
    ProbablyFreed,
    /// On some path.
    Freed,
}

impl<'a> Surveys<'a> {
    pub(super) fn new(code: CCode<'a>, cache: &'a CCache) -> Surveys<'a> {
        Surveys { code, cache }
    }

    /// `None` if the function is not understood.
    pub(super) fn of(&self, symbol: Sym, definition: &Definition) -> Option<Rc<Survey>> {
        let survey = || {
            let (body, types) = lower_alone(self.code, symbol, definition, &|_| true)?;
            Some(Rc::new(Survey::of(&body, &types, definition.name.file)))
        };
        self.cache.surveys.borrow_mut().entry(definition.name).or_insert_with(survey).clone()
    }

    /// That of the function which a call in `file` links to.
    pub(super) fn of_callee(&self, callee: Sym, file: FileId) -> Option<Rc<Survey>> {
        self.of(callee, self.code.sources.definition(callee, Some(file))?)
    }

    pub(super) fn mentioning(&self, word: Sym) -> Vec<(Sym, &'a Definition)> {
        let CCode { sources, files, symbols } = self.code;
        self.cache.mentions.get_or_init(|| Mentions::new(sources, files)).of(word, sources, symbols)
    }

    pub(super) fn aliases(&self, ty: Sym) -> FxHashSet<Sym> {
        let CCode { sources, files, symbols } = self.code;
        self.cache.typedefs.get_or_init(|| Typedefs::new(sources, files, symbols)).aliases(ty)
    }

    /// Follows the argument at `index` of a call in `file` through the functions that pass it on.
    pub(super) fn fate(&self, callee: Sym, index: usize, file: FileId) -> Fate {
        let (mut seen, mut pending, mut fate) = (FxHashSet::default(), vec![(callee, index, file)], Fate::Survives);
        while let Some(next @ (callee, index, file)) = pending.pop() {
            if !seen.insert(next) {
                continue;
            }
            let Some(survey) = self.of_callee(callee, file) else {
                fate = fate.max(self.fate_by_contract(callee, index));
                if fate == Fate::Freed {
                    break;
                }
                continue;
            };
            for call in &survey.calls {
                let passed = call.args.iter().enumerate().filter(|(_, arg)| arg.param == Some(index));
                for (at, _) in passed {
                    match call.callee {
                        Some(callee) => pending.push((callee, at, survey.file)),
                        None => fate = fate.max(self.fate_by_name(call.name)),
                    }
                }
            }
        }
        fate
    }

    /// Whether the function and all that it calls are understood and have one form. It may call what is not in
    /// sight, such as `abort` or a logger, as long as that gets no parameter.
    pub(super) fn is_wholly_understood(&self, symbol: Sym, definition: &'a Definition) -> bool {
        let CCode { sources, files, symbols } = self.code;
        let (mut seen, mut pending) = (FxHashSet::default(), vec![(symbol, definition)]);
        while let Some((symbol, definition)) = pending.pop() {
            if !seen.insert(definition.name) {
                continue;
            } else if seen.len() > BUNDLED_FUNCTIONS || !sources.has_one_form(symbol, definition, files) {
                return false;
            }
            let Some(survey) = self.of(symbol, definition) else { return false };
            for call in &survey.calls {
                if call.callee.and_then(|callee| built_in(&symbols.text(callee))).is_some_and(|it| !it.partial) {
                    continue;
                }
                match call.callee.and_then(|callee| Some((callee, sources.definition(callee, Some(survey.file))?))) {
                    Some(callee) => pending.push(callee),
                    None if call.callee.is_none() || call.args.iter().any(|arg| arg.param.is_some()) => return false,
                    None => {}
                }
            }
        }
        true
    }

    pub(super) fn fate_in(&self, call: &Call, index: usize, file: FileId) -> Fate {
        call.callee.map_or_else(|| self.fate_by_name(call.name), |callee| self.fate(callee, index, file))
    }

    fn fate_by_name(&self, name: Option<Sym>) -> Fate {
        match name.and_then(|name| suggestion(&self.code.symbols.text(name))) {
            Some(Suggestion::Release) => Fate::ProbablyFreed,
            _ => Fate::Unknown,
        }
    }

    fn fate_by_contract(&self, callee: Sym, index: usize) -> Fate {
        let Some(contract) = built_in(&self.code.symbols.text(callee)) else { return self.fate_by_name(Some(callee)) };
        let mut clauses =
            contract.params.iter().filter(|clause| [Param::Index(index), Param::Last].contains(&clause.param));
        if clauses.any(|clause| matches!(clause.effect, Effect::Frees | Effect::Reallocates | Effect::Takes)) {
            Fate::Freed
        } else if contract.partial {
            Fate::Unknown
        } else {
            Fate::Survives
        }
    }
}
