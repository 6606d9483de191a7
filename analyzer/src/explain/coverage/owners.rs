//! Runs each `Drop` as the check does, and hears what it releases.

use std::collections::BTreeSet;

use super::functions::Usage;
use crate::base::bounds;
use crate::base::cancel::catch_panic;
use crate::base::id::Id;
use crate::base::symbol::Sym;
use crate::domain::{Mark, Object, Reason as Lost};
use crate::flow::{Environment, Event, Fault, Interest, Notes, Observer, Run, Summaries, WatcherId};
use crate::index::{AdtId, CrateRole, FnId};
use crate::session::Inspector;
use crate::{Destructor, DropType, Evidence, Reason};

/// Keeps every release.
struct Releases;

impl Observer for Releases {
    fn observe(&self, event: Event, _: &Object, keep: &mut dyn FnMut(WatcherId, Interest)) {
        if let Event::Released { .. } = event {
            keep(WatcherId::new(0), Interest::Note(Mark::Finaliser));
        }
    }

    fn watches(&self, _: &Object) -> bool {
        false
    }
}

/// Why a type with a `Drop` is not known to be an owner.
enum NoOwner {
    Unfinished,
    DependsOnUse,
    Lost(Lost),
    /// With the C functions that the `Drop` calls.
    NoDestructor(BTreeSet<String>),
    ReleasesNothing,
}

impl From<NoOwner> for Reason {
    fn from(why: NoOwner) -> Reason {
        let (name, message) = match why {
            NoOwner::Unfinished => ("not-analysed", "its `Drop` could not be analysed in full".to_owned()),
            NoOwner::DependsOnUse => (
                "depends-on-use",
                "its `Drop` calls what a type parameter or a field decides, so it is an owner only where that is known"
                    .to_owned(),
            ),
            NoOwner::Lost(reason) => (
                "value-lost",
                format!("its `Drop` is not seen to release a field, and loses track of a value: {reason}"),
            ),
            NoOwner::NoDestructor(called) => (
                "no-destructor",
                format!(
                    "its `Drop` calls `{}`, and is not seen to release a field by that",
                    Vec::from_iter(called).join("`, `")
                ),
            ),
            NoOwner::ReleasesNothing => {
                ("releases-nothing", "its `Drop` is not seen to call C, or to release a field by hand".to_owned())
            }
        };
        Reason { name, message }
    }
}

pub(super) fn of(inspector: &Inspector<'_>, usage: &Usage<'_>) -> Vec<DropType> {
    let program = inspector.env.program;
    // A summary holds what the observer has kept, so those of the check are of no use here.
    let env = &Environment { observer: &Releases, summaries: &Summaries::default(), ..*inspector.env };
    let mut types = Vec::new();
    for (adt, data) in program.adts.iter().filter(|(_, data)| data.role == CrateRole::Checked) {
        let Some(drop) = data.drop else { continue };
        let Some(location) = program.files.locate(data.span) else { continue };
        env.summaries.evict_above(bounds::CACHED_STATE_SIZE);
        let judge = || Judge { env, usage, adt, runs: Inspector::run_roughly(env, drop) }.destructors(drop);
        let destructors = catch_panic(judge).unwrap_or(Err(NoOwner::Unfinished));
        let name = program.symbols.text(data.name).to_string();
        types.push(DropType { name, location, destructors: destructors.map_err(Reason::from) });
    }
    types
}

struct Judge<'a> {
    env: &'a Environment<'a>,
    usage: &'a Usage<'a>,
    adt: AdtId,
    /// One for each definition of the `Drop`.
    runs: Vec<Run>,
}

impl Judge<'_> {
    fn destructors(&self, drop: FnId) -> Result<Vec<Destructor>, NoOwner> {
        let program = self.env.program;
        let releases = self.runs.iter().flat_map(|run| &run.faults).filter(|release| self.is_of_field(release));
        let mut found: BTreeSet<_> = releases.filter_map(|release| self.destructor(release)).collect();
        let notes = Notes::of(self.env, self.runs.iter().map(|run| &run.calls).collect());
        let losses = notes.losses().concat();
        // `remove(self.parent, self.raw)` makes an owner, though it is not known which of the two it frees.
        let ambiguous = losses.iter().filter(|loss| loss.reason == Lost::AmbiguousDestructor);
        found.extend(ambiguous.filter_map(|loss| loss.symbol).map(|symbol| self.in_c(symbol, true)));
        if !found.is_empty() {
            return Ok(found.into_iter().collect());
        }

        let from_rust = notes.calls().into_iter().filter(|it| self.env.bodies.source(it.caller).function().is_some());
        let called: BTreeSet<_> = from_rust.map(|call| program.symbols.text(call.symbol).to_string()).collect();
        let lost = losses.iter().map(|loss| loss.reason).min();
        let is_open = self.env.owners.with_stored_destructor.contains(&self.adt)
            || (program.type_parameters(self.adt) > 0
                && self.env.bodies.get(self.env.bodies.of(program, drop)).is_generic);
        Err(match lost {
            _ if self.runs.iter().any(|run| run.is_stopped || !run.gaps.is_empty()) => NoOwner::Unfinished,
            Some(Lost::UnseenCode) if is_open => NoOwner::DependsOnUse,
            Some(reason) if reason == Lost::UnseenCode || called.is_empty() => NoOwner::Lost(reason),
            _ if called.is_empty() => NoOwner::ReleasesNothing,
            _ => NoOwner::NoDestructor(called),
        })
    }

    /// The functions that were running at the release, outermost first.
    fn callers(&self, release: &Fault) -> impl Iterator<Item = FnId> {
        self.env.sites.chain(release.cause()).filter_map(|point| self.env.bodies.source(point.body?).function())
    }

    /// `drop(self.inner.take())` leaves the release to the `Drop` of `inner`, and makes no owner of this type.
    /// `drop(Box::from_raw(self.raw))` does, since the `Box` is made here.
    fn is_of_field(&self, release: &Fault) -> bool {
        let program = self.env.program;
        let is_adopted_here = self.env.sites.chain(release.marks[Mark::Owned]).any(|point| point.body.is_some());
        let is_by_other = self.callers(release).any(|id| program.is_drop(id) && program.self_adt(id) != Some(self.adt));
        release.is_from_caller && (is_adopted_here || !is_by_other)
    }

    fn destructor(&self, release: &Fault) -> Option<Destructor> {
        let program = self.env.program;
        if let Some(call) = self.env.sites.chain(release.cause()).find_map(|point| point.c) {
            return Some(self.in_c(call.symbol, release.guess(self.env.sites).is_some()));
        }
        let is_of_std =
            |&id: &FnId| program.functions[id].role == CrateRole::Model && program.self_adt(id) != Some(self.adt);
        let in_std: Vec<_> = self.callers(release).filter(is_of_std).collect();
        let function = in_std.iter().find(|&&id| program.is_drop(id)).or(in_std.first())?;
        Some(Destructor { name: program.function_name(*function), evidence: None })
    }

    /// A pattern or a body may speak of the function, and leave it to a guess that it releases.
    fn in_c(&self, symbol: Sym, is_guessed: bool) -> Destructor {
        let evidence = self.usage.evidence(symbol);
        let evidence = if is_guessed { evidence.max(Evidence::Inferred) } else { evidence };
        Destructor { name: self.env.program.symbols.text(symbol).to_string(), evidence: Some(evidence) }
    }
}
