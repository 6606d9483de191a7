//! What the analysis understood of the selected files, gathered over all the packages.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use finalint_analyzer::{self as analyzer, Destructor, Evidence, Location, Reason};

use crate::discover::Unit;
use crate::files::{Files, Span};

#[derive(Default)]
pub(crate) struct Coverage {
    /// In order of place, as are the next two.
    pub(crate) types: Vec<DropType>,
    pub(crate) volatiles: Vec<Span>,
    pub(crate) unread: Vec<(Span, Reason)>,
    /// Packages with different configurations or dependencies may know one symbol by different evidence.
    pub(crate) functions: BTreeMap<(String, Evidence), Function>,
    losses: Vec<(Reason, Loss)>,
}

pub(crate) struct DropType {
    pub(crate) name: String,
    pub(crate) span: Span,
    pub(crate) destructors: Result<Vec<Destructor>, Reason>,
}

pub(crate) struct Function {
    pub(crate) is_partial: bool,
    pub(crate) has_unfollowed_body: bool,
    pub(crate) source: Option<Span>,
    /// In order of place. There is at least one.
    pub(crate) calls: Vec<Span>,
}

/// One place where a value is lost.
pub(crate) struct Loss {
    pub(crate) span: Span,
    pub(crate) symbol: Option<String>,
    pub(crate) entry_points: HashSet<Location>,
}

/// All the losses for one reason, the most costly first.
pub(crate) struct Losses<'a> {
    pub(crate) reason: &'a Reason,
    pub(crate) entry_points: usize,
    pub(crate) places: Vec<&'a Loss>,
}

/// The figures that the summary of a check gives.
#[derive(Clone, Copy)]
pub(crate) struct Gist {
    /// The types whose `Drop` releases a field, and the places that finalise a volatile.
    pub(crate) owners: usize,
    pub(crate) functions: usize,
    pub(crate) guessed: usize,
}

fn place(span: &Span) -> (&Path, usize, usize) {
    (span.path(), span.range.start, span.range.end)
}

impl Coverage {
    /// The part of one unit's coverage that is in the `checked` files.
    pub(super) fn select(
        unit: &Unit,
        (all, losses): (analyzer::Coverage, Vec<analyzer::Loss>),
        checked: &HashSet<PathBuf>,
        files: &Files,
    ) -> Coverage {
        let selected = |location: &Location| checked.contains(&location.path).then(|| files.span(location));
        let mut coverage =
            Coverage { volatiles: all.volatiles.iter().filter_map(selected).collect(), ..Self::default() };
        for analyzer::DropType { name, location, destructors, .. } in all.types {
            coverage.types.extend(selected(&location).map(|span| DropType { name, span, destructors }));
        }
        for function in all.functions {
            let calls: Vec<_> = function.calls.iter().filter_map(selected).collect();
            if !calls.is_empty() {
                let analyzer::CalledFunction { symbol, evidence, is_partial, has_unfollowed_body, source, .. } =
                    function;
                let source = source.map(|location| files.span(&location));
                coverage
                    .functions
                    .insert((symbol, evidence), Function { is_partial, has_unfollowed_body, source, calls });
            }
        }
        // The bindings that a dependency generates are missed by every file that uses it.
        for code in all.unread {
            if checked.contains(&code.location.path) || !unit.has_file(&code.location.path) {
                coverage.unread.push((files.span(&code.location), code.reason));
            }
        }
        for analyzer::Loss { location, reason, symbol, entry_points, .. } in losses {
            let entry_points = entry_points.into_iter().collect();
            coverage.losses.extend(selected(&location).map(|span| (reason, Loss { span, symbol, entry_points })));
        }
        coverage
    }

    /// Joins the coverage of units, which may share files.
    pub(super) fn merge(parts: impl IntoIterator<Item = Coverage>) -> Coverage {
        let mut all = Coverage::default();
        for part in parts {
            all.types.extend(part.types);
            all.volatiles.extend(part.volatiles);
            all.unread.extend(part.unread);
            all.losses.extend(part.losses);
            for (key, function) in part.functions {
                match all.functions.get_mut(&key) {
                    Some(known) => known.absorb(function),
                    None => drop(all.functions.insert(key, function)),
                }
            }
        }
        all.types.sort_by(|a, b| (place(&a.span), &a.name).cmp(&(place(&b.span), &b.name)));
        all.types.dedup_by(|a, b| (place(&a.span), &a.name) == (place(&b.span), &b.name));
        all.volatiles.sort_by(|a, b| place(a).cmp(&place(b)));
        all.volatiles.dedup_by(|a, b| place(a) == place(b));
        all.unread.sort_by(|a, b| (place(&a.0), &a.1).cmp(&(place(&b.0), &b.1)));
        all.unread.dedup_by(|a, b| (place(&a.0), &a.1) == (place(&b.0), &b.1));
        all.losses.sort_by(|a, b| (&a.0, place(&a.1.span), &a.1.symbol).cmp(&(&b.0, place(&b.1.span), &b.1.symbol)));
        all.losses.dedup_by(|later, kept| {
            let is_same =
                (&later.0, place(&later.1.span), &later.1.symbol) == (&kept.0, place(&kept.1.span), &kept.1.symbol);
            if is_same {
                kept.1.entry_points.extend(later.1.entry_points.drain());
            }
            is_same
        });
        all
    }

    pub(crate) fn gist(&self) -> Gist {
        let symbols = |wanted: fn(Evidence) -> bool| {
            self.functions.keys().filter(|key| wanted(key.1)).map(|key| &key.0).collect::<BTreeSet<_>>().len()
        };
        Gist {
            owners: self.types.iter().filter(|it| it.destructors.is_ok()).count() + self.volatiles.len(),
            functions: symbols(|_| true),
            guessed: symbols(Evidence::is_guess),
        }
    }

    /// A loss costs as many entry points as it leaves partly unchecked.
    pub(crate) fn losses(&self) -> Vec<Losses<'_>> {
        let mut all = Vec::new();
        for same in self.losses.chunk_by(|a, b| a.0 == b.0) {
            let mut places: Vec<_> = same.iter().map(|(_, loss)| loss).collect();
            places.sort_by_key(|loss| Reverse(loss.entry_points.len()));
            all.push(Losses { reason: &same[0].0, entry_points: entry_points(places.iter().copied()), places });
        }
        all.sort_by_key(|losses| Reverse((losses.entry_points, losses.places.len())));
        all
    }

    /// For each C function that values are lost to, what that costs.
    pub(crate) fn cost_of_functions(&self) -> BTreeMap<&str, usize> {
        let mut by_symbol = BTreeMap::<_, Vec<_>>::new();
        for (_, loss) in &self.losses {
            if let Some(symbol) = &loss.symbol {
                by_symbol.entry(symbol.as_str()).or_default().push(loss);
            }
        }
        by_symbol.into_iter().map(|(symbol, losses)| (symbol, entry_points(losses))).collect()
    }
}

fn entry_points<'a>(losses: impl IntoIterator<Item = &'a Loss>) -> usize {
    losses.into_iter().flat_map(|loss| &loss.entry_points).collect::<HashSet<_>>().len()
}

impl Function {
    /// One invocation of a macro may make several calls, so only the places that were known before are left out.
    fn absorb(&mut self, mut other: Function) {
        other.calls.retain(|call| self.calls.binary_search_by(|known| place(known).cmp(&place(call))).is_err());
        self.calls.append(&mut other.calls);
        self.calls.sort_by(|a, b| place(a).cmp(&place(b)));
        self.is_partial |= other.is_partial;
        self.has_unfollowed_body |= other.has_unfollowed_body;
        self.source = self.source.take().or(other.source);
    }
}
