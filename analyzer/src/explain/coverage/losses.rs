//! Where the check lost track of values, and for which entry points.

use rustc_hash::FxHashMap;

use crate::index::{FnId, Outline};
use crate::session::Inspector;
use crate::{Loss, Reason};

pub(crate) fn of(inspector: &Inspector<'_>) -> Vec<Loss> {
    let (env, program) = (inspector.env, inspector.env.program);
    let name_of = |id: FnId| Outline::of(program, id).invocation().unwrap_or(program.functions[id].span);
    let mut entry_points = FxHashMap::<_, Vec<_>>::default();
    for (entry, lost) in inspector.losses() {
        for value in lost {
            let place = value.at.map_or(name_of(entry), |(body, span)| {
                let invocation =
                    env.bodies.source(body).function().and_then(|id| Outline::of(program, id).invocation());
                invocation.unwrap_or(span)
            });
            let Some(location) = program.files.locate(place) else { continue };
            let entries = entry_points.entry((location, value.reason, value.symbol)).or_default();
            entries.extend(program.files.locate(name_of(entry)));
        }
    }
    let mut losses = Vec::new();
    for ((location, reason, symbol), mut entry_points) in entry_points {
        entry_points.sort_by(|a, b| (&a.path, a.range.start).cmp(&(&b.path, b.range.start)));
        entry_points.dedup();
        let reason = Reason { name: reason.name(), message: reason.to_string() };
        let symbol = symbol.map(|symbol| program.symbols.text(symbol).to_string());
        losses.push(Loss { location, reason, symbol, entry_points });
    }
    losses.sort_by_cached_key(|Loss { location, reason, symbol, .. }| {
        (location.path.clone(), location.range.start, location.range.end, reason.name, symbol.clone())
    });
    losses
}
