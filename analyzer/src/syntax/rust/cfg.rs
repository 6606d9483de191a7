//! `#[cfg]` predicates. No configuration is chosen: a path assumes what it needs, consistently.
//!
//! What a path takes for granted about code that was not read is kept here too, since it flows
//! through calls and joins in the same way.

use std::cell::RefCell;
use std::sync::Arc;

use crate::base::bounds;
use crate::base::files::Span;
use crate::base::id::{Interner, Table, ids};
use crate::base::limits::with_stack;
use crate::base::symbol::{Sym, Symbols, sym};
use crate::syntax::token::{TokenKind, Tokens};

ids!(CfgId);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Predicate {
    Option(Sym, Option<Sym>),
    Not(CfgId),
    All(Arc<[CfgId]>),
    /// Always true. A path that assumes it has crossed code that was not read, so its findings are only `possible`.
    Crossing(Unread),
    /// A yes-or-no question about the code at this place, such as whether an unread macro returns. Both answers
    /// are followed, and only a fault that both lead to is reported.
    Toss(Span),
}

impl Predicate {
    fn renumbered(&self, new: impl Fn(CfgId) -> CfgId) -> Predicate {
        match self {
            Predicate::Not(inner) => Predicate::Not(new(*inner)),
            Predicate::All(parts) => Predicate::All(parts.iter().copied().map(new).collect()),
            Predicate::Option(..) | Predicate::Crossing(_) | Predicate::Toss(_) => self.clone(),
        }
    }
}

/// Code that was not read, and what it is assumed to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Unread {
    /// The macro's name. Other code has none.
    pub(crate) name: Option<Sym>,
    pub(crate) span: Span,
    pub(crate) does: Does,
}

/// From the mildest guess to the boldest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Does {
    /// It does not leave the function.
    GoOn,
    Leave,
    /// It is an `.into()`, and calls the only `From` that the package has for its receiver.
    Convert,
    /// It takes an element from a collection, and could have taken another that is not like it.
    PickElement,
    /// It is a call that was skipped for its cost, and may return any value of its type.
    ReturnAnything,
    /// It gives a value of the named type, which may be in any state that the package can leave one in.
    GiveAnything,
    /// It calls the named function, and may pass a value in any such state.
    PassAnything,
    /// It calls the named `unsafe fn` with a value in a cell, though the function may require an empty one.
    PassFullCell,
    /// It is a C call, and passes the data that it gets to the callback beside that.
    CallBack,
}

/// What a path has assumed.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct CfgFacts {
    /// In order of id.
    facts: Vec<(CfgId, bool)>,
    /// One of the crossings on the path.
    crossing: Option<CfgId>,
}

impl CfgFacts {
    /// Keeps what `other` assumes too, and says whether anything was lost.
    pub(crate) fn intersect(&mut self, other: &CfgFacts) -> bool {
        let before = self.facts.len();
        self.facts.retain(|fact| other.facts.contains(fact));
        // Two paths that cross different macros both still rest on a guess.
        let is_cleared = self.crossing.take_if(|_| other.crossing.is_none()).is_some();
        self.facts.len() < before || is_cleared
    }

    /// Whether it rests on several conditions, which a build script may never set together.
    pub(crate) fn is_combination(&self) -> bool {
        self.facts.len() > 1
    }

    pub(crate) fn crosses_unread_code(&self) -> bool {
        self.crossing.is_some()
    }
}

/// The predicates of one crate's items, numbered as that crate met them.
#[derive(Default)]
pub(crate) struct FrozenCfgs(Table<CfgId, Predicate>);

/// The predicates, with their solver. Its facts are kept in order of id, and that order can decide what it deduces. So each
/// package has its own, and numbers the predicates of shared crates anew.
#[derive(Default)]
pub(crate) struct Cfgs(RefCell<Interner<CfgId, Predicate>>);

impl Cfgs {
    pub(crate) fn freeze(self) -> FrozenCfgs {
        FrozenCfgs(self.0.into_inner().into_values())
    }

    /// The id here of each of a crate's predicates.
    pub(crate) fn import_all(&self, from: &FrozenCfgs) -> Table<CfgId, CfgId> {
        let mut own = Table::with_capacity(from.0.len());
        // A predicate comes after its parts.
        for (_, predicate) in from.0.iter() {
            let id = self.intern(predicate.renumbered(|part| own[part]));
            own.push(id);
        }
        own
    }

    /// The id here of one of a crate's predicates.
    pub(crate) fn import(&self, from: &FrozenCfgs, id: CfgId) -> CfgId {
        with_stack(|| self.intern(from.0[id].renumbered(|part| self.import(from, part))))
    }

    fn intern(&self, predicate: Predicate) -> CfgId {
        self.0.borrow_mut().intern(predicate)
    }

    fn get(&self, id: CfgId) -> Predicate {
        self.0.borrow()[id].clone()
    }

    pub(crate) fn not(&self, id: CfgId) -> CfgId {
        self.intern(Predicate::Not(id))
    }

    pub(crate) fn option(&self, name: Sym) -> CfgId {
        self.intern(Predicate::Option(name, None))
    }

    /// A predicate that every path passes, and that marks it as having crossed the code.
    pub(crate) fn crossing(&self, unread: Unread) -> CfgId {
        self.intern(Predicate::Crossing(unread))
    }

    /// A predicate that forks the path. A fault counts only if both sides have it.
    pub(crate) fn toss(&self, span: Span) -> CfgId {
        self.intern(Predicate::Toss(span))
    }

    /// The unread code that the path rests on.
    pub(crate) fn unread(&self, assumed: &CfgFacts) -> Option<Unread> {
        Solver(&self.0.borrow()).unread(assumed)
    }

    /// Whether all the paths that were joined took the same side of some toss.
    pub(crate) fn rests_on_toss(&self, assumed: &CfgFacts) -> bool {
        assumed.facts.iter().any(|&(id, _)| matches!(self.0.borrow()[id], Predicate::Toss(_)))
    }

    /// The conjunction, where `None` is true.
    pub(crate) fn and(&self, left: Option<CfgId>, right: Option<CfgId>) -> Option<CfgId> {
        let (Some(left), Some(right)) = (left, right) else { return left.or(right) };
        let all = match self.get(left) {
            Predicate::All(parts) => parts.iter().copied().chain([right]).collect(),
            _ => [left, right].into(),
        };
        Some(self.intern(Predicate::All(all)))
    }

    pub(crate) fn parse(&self, tokens: &Tokens) -> CfgId {
        self.parse_at(tokens, 0)
    }

    fn parse_at(&self, tokens: &Tokens, depth: usize) -> CfgId {
        let mut cursor = tokens.cursor();
        let name = cursor.bump().map_or(sym::EMPTY, |token| token.sym);
        if let sym::TRUE | sym::FALSE = name {
            let always = self.intern(Predicate::All([].into()));
            return if name == sym::TRUE { always } else { self.not(always) };
        }
        let Some(list) = cursor.group(b'(').filter(|_| depth < bounds::CFG_DEPTH) else {
            cursor.bump();
            let value = cursor.eat_kind(TokenKind::Text).map(|token| token.sym);
            return self.intern(Predicate::Option(name, value));
        };
        let list = list.split_expressions();
        let parts = list.iter().map(|part| self.parse_at(part, depth + 1));
        match name {
            sym::ANY => {
                let none = parts.map(|part| self.not(part)).collect();
                self.not(self.intern(Predicate::All(none)))
            }
            sym::NOT if list.len() == 1 => self.not(self.parse_at(&list[0], depth + 1)),
            _ => self.intern(Predicate::All(parts.collect())),
        }
    }

    /// The predicate as `#[cfg]` would have it. `any` is stored, and so shown, as `not(all(not(…)))`.
    pub(crate) fn text(&self, id: CfgId, symbols: &Symbols) -> String {
        match self.get(id) {
            Predicate::Option(name, None) => symbols.text(name).to_string(),
            Predicate::Option(name, Some(value)) => format!("{} = {}", symbols.text(name), symbols.text(value)),
            Predicate::Not(inner) => format!("not({})", self.text(inner, symbols)),
            Predicate::All(parts) => {
                let parts: Vec<_> = parts.iter().map(|&part| self.text(part, symbols)).collect();
                format!("all({})", parts.join(", "))
            }
            Predicate::Crossing(unread) => format!("<assume {:?}>", unread.does),
            Predicate::Toss(_) => "<toss>".to_owned(),
        }
    }

    /// Adds an assumption, and says whether it is consistent with the others.
    pub(crate) fn assume(&self, assumed: &mut CfgFacts, id: CfgId, value: bool) -> bool {
        Solver(&self.0.borrow()).assume(assumed, id, value)
    }

    pub(crate) fn assume_all(&self, assumed: &mut CfgFacts, more: &CfgFacts) -> bool {
        if let Some(crossing) = more.crossing {
            self.assume(assumed, crossing, true);
        }
        more.facts.iter().all(|&(id, value)| self.assume(assumed, id, value))
    }

    /// Whether some configuration has both.
    pub(crate) fn compatible(&self, left: Option<CfgId>, right: Option<CfgId>) -> bool {
        let mut assumed = CfgFacts::default();
        left.into_iter().chain(right).all(|id| self.assume(&mut assumed, id, true))
    }
}

/// Deduces from the predicates, and adds none.
struct Solver<'a>(&'a Interner<CfgId, Predicate>);

impl Solver<'_> {
    fn unread(&self, assumed: &CfgFacts) -> Option<Unread> {
        if let Predicate::Crossing(unread) = self.0[assumed.crossing?] { Some(unread) } else { None }
    }

    /// Whether the predicate holds, if the assumptions tell.
    fn holds(&self, assumed: &CfgFacts, id: CfgId) -> Option<bool> {
        if let Ok(at) = assumed.facts.binary_search_by_key(&id, |fact| fact.0) {
            return Some(assumed.facts[at].1);
        }
        match &self.0[id] {
            &Predicate::Not(inner) => self.holds(assumed, inner).map(|value| !value),
            Predicate::All(parts) => parts
                .iter()
                .try_fold(Some(true), |all, &part| match self.holds(assumed, part) {
                    Some(false) => None,
                    value => Some(all.and(value)),
                })
                .unwrap_or(Some(false)),
            Predicate::Crossing(_) | Predicate::Toss(_) => None,
            // Any number of features can be on together.
            Predicate::Option(sym::FEATURE | sym::TARGET_FEATURE, _) => None,
            &Predicate::Option(key, value) => {
                let excludes = |&(other, on): &(CfgId, bool)| match self.0[other] {
                    Predicate::Option(other, _) if on && value.is_some() => other == key,
                    Predicate::Option(other, None) if on => {
                        matches!((key, other), (sym::UNIX, sym::WINDOWS) | (sym::WINDOWS, sym::UNIX))
                    }
                    _ => false,
                };
                assumed.facts.iter().any(excludes).then_some(false)
            }
        }
    }

    fn assume(&self, assumed: &mut CfgFacts, id: CfgId, value: bool) -> bool {
        if let Some(known) = self.holds(assumed, id) {
            return known == value;
        }
        match &self.0[id] {
            &Predicate::Not(inner) => self.assume(assumed, inner, !value),
            &Predicate::Crossing(unread) => {
                // A finding names only one guess. That `bail!` returns is more in doubt than that `trace!` does not.
                if self.unread(assumed).is_none_or(|earlier| unread.does > earlier.does) {
                    assumed.crossing = Some(id);
                }
                value
            }
            Predicate::All(parts) if value || parts.len() == 1 => {
                parts.iter().all(|&part| self.assume(assumed, part, value))
            }
            // Where `unix` holds, `all(unix, test)` can fail only by `test`.
            Predicate::All(parts)
                if let mut open = parts.iter().filter(|&&part| self.holds(assumed, part).is_none())
                    && let (Some(&only), None) = (open.next(), open.next()) =>
            {
                self.assume(assumed, only, false)
            }
            _ => {
                let at = assumed.facts.partition_point(|fact| fact.0 < id);
                assumed.facts.insert(at, (id, value));
                // A conjunction that was assumed false may have just become true.
                assumed.facts.iter().all(|&(other, on)| match &self.0[other] {
                    Predicate::All(parts) if !on => !parts.iter().all(|&part| self.holds(assumed, part) == Some(true)),
                    _ => true,
                })
            }
        }
    }
}

#[cfg(test)]
mod tests;
