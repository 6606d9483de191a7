//! Notes where a path goes once a value is in danger, so that a trace can show the `?` or the branch that skips
//! the remedy. Nothing here changes what is true of a value.

use std::hash::{Hash, Hasher};

use rustc_hash::{FxHashSet, FxHasher};

use crate::base::files::Span;
use crate::domain::{At, End, Mark, ObjId, Object, Point, Site, State, Turn, Val};
use crate::flow::context::Context;
use crate::ir::{Body, Reg, Written};

/// The site of what has put the value in danger, if a `forget`, a store or a free can still make up for that.
fn danger(cx: &Context<'_>, object: &Object) -> Option<At> {
    let mark = match object.ended() {
        Some(End::Finalised) => return None,
        Some(_) => Mark::Ended,
        None if cx.is_watched(object) => Mark::Written,
        None if object.is_also_held() => Mark::Held,
        None if object.has_two_owners() => Mark::Owned,
        None => return None,
    };
    Some(object.story()[mark])
}

/// The path takes a turn. The last branch is kept, until there is a jump or the function has returned.
pub(crate) fn turn(cx: &Context<'_>, state: &mut State, span: Span, turn: Turn) {
    if !cx.keeps_paths_apart() || cx.is_finalising() || cx.program.is_model_file(span.file) {
        return;
    }
    for obj in state.ids() {
        let history = state[obj].history();
        let is_open = match history.turn {
            None => true,
            Some(Turn::Branch { .. }) => matches!(cx.env.sites.get(history.turned), Some(Site::At(_))),
            Some(Turn::Jump) => false,
        };
        if is_open && danger(cx, &state[obj]).is_some_and(|at| cx.env.sites.is_on_path(at)) {
            let history = state[obj].history_mut();
            history.turned = cx.env.sites.intern(Site::At(Point { written: Written::at(span), ..cx.point(None) }));
            history.turn = Some(turn);
        }
    }
}

/// Paths meet. A branch whose sides have left a value and its holders alike, as `if verbose { log() }` does, made
/// no difference to it. Test: `tests/cli/advice.rs`.
pub(crate) fn meet(cx: &Context<'_>, states: &mut [State]) {
    if !cx.keeps_paths_apart() {
        return;
    }
    let mut sides = Vec::new();
    for (number, state) in states.iter().enumerate() {
        for (obj, object) in state.objects() {
            if let Some(Turn::Branch { passed }) = object.history().turn {
                let condition = (object.history().turned, danger(cx, object), holders(state, obj));
                sides.push((number, obj, condition, passed));
            }
        }
    }
    let taken: FxHashSet<_> = sides.iter().map(|&(_, _, condition, passed)| (condition, passed)).collect();
    for (number, obj, condition, passed) in sides {
        if taken.contains(&(condition, !passed)) {
            states[number][obj].history_mut().forget_turn();
        }
    }
}

/// A digest of the cells that point at the object, with the flags that they hold beside it.
fn holders(state: &State, obj: ObjId) -> u64 {
    fn flags(value: &Val, hasher: &mut FxHasher) {
        match value {
            Val::Int(flag) => (flag, true).hash(hasher),
            Val::Agg(agg) => agg.fields.iter().for_each(|field| flags(&field.1, hasher)),
            _ => {}
        }
    }
    let mut hasher = FxHasher::default();
    for (_, holder) in state.objects().filter(|(_, holder)| holder.content().any_object(&|held| held == obj)) {
        true.hash(&mut hasher);
        flags(holder.content(), &mut hasher);
    }
    hasher.finish()
}

/// The body returns `value`, from the register `reg`. Marks each value in it that the body has finalised.
pub(crate) fn returning(cx: &Context<'_>, state: &mut State, body: &Body, reg: Reg, value: &Val) {
    if cx.semantics().is_evidence || cx.program.is_model_file(cx.frame.written.span.file) {
        return;
    }
    for ptr in cx.layout.bare_values(value).into_iter().chain(value.as_ptr()) {
        let obj = state.block(ptr.obj);
        if state[obj].ended() != Some(End::Finalised) || state[obj].history().returned.is_set() {
            continue;
        }
        let ended = state[obj].story()[Mark::Ended];
        if let Some(dropped) = cx.env.sites.chain(ended).next().filter(|_| cx.env.sites.is_on_path(ended)) {
            let written = body.source_of(reg).unwrap_or(dropped.written);
            state[obj].history_mut().returned = cx.env.sites.intern(Site::At(Point { written, ..cx.point(None) }));
        }
    }
}
