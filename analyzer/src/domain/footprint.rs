//! The part of a caller's heap that a call can reach by its arguments or by a static, and the way into the callee and back.
//!
//! The callee sees those objects as its *inputs*. Their sites are replaced by placeholders, such as "where input 2
//! was made", which `lift` fills in again. So `close(a)` and `close(b)` start from the same state and share a
//! summary, although `a` and `b` were made on different lines.

use std::cell::OnceCell;

use super::history::{At, Point, PointId, Site, Sites};
use super::layout::Layout;
use super::object::Object;
use super::recording::Recording;
use super::shared::Shared;
use super::slice::{Extent, Slice};
use super::state::{Contents, Latent, State, result_reg};
use super::value::{ObjId, Ptr, Val};
use crate::base::id::{Id, Table};

pub(crate) struct Footprint<'s> {
    inputs: Slice<'s>,
    /// The inputs as they were, with the sites that the callee knows only by number.
    originals: Vec<Shared>,
    sites: &'s Sites,
    /// The call, unless an unseen caller makes it.
    call: Option<Point>,
    call_id: OnceCell<PointId>,
    /// Whether the callee adds to the caller's recording.
    is_recorded: bool,
}

impl<'s> Footprint<'s> {
    pub(crate) fn of(
        (layout, sites): (Layout<'s>, &'s Sites),
        caller: &State,
        args: &[Val],
        extent: Extent,
        call: Option<Point>,
        is_recorded: bool,
    ) -> Footprint<'s> {
        let inputs = Slice::of(layout, caller, args, extent);
        let originals = inputs.numbered().map(|(_, obj)| caller.0.heap[obj].clone()).collect();
        Footprint { inputs, originals, sites, call, call_id: OnceCell::new(), is_recorded }
    }

    /// Whether the callee has all of this place of the caller's.
    pub(crate) fn contains(&self, place: Ptr) -> bool {
        self.inputs.contains(place)
    }

    /// The state in which the callee starts.
    pub(crate) fn entry(&self, caller: &State, mut args: Vec<Val>) -> State {
        let new = |obj| self.inputs.objects.position(obj);
        let mut heap = Table::with_capacity(self.originals.len());
        for (number, original) in self.originals.iter().enumerate() {
            let serial = if self.is_recorded { original.serial } else { 0 };
            let (content, relations) = (self.inputs.cut(number, &original.content), original.relations.clone());
            let mut object = Object { content, relations, loss: None, serial, ..**original };
            object.rename(&new);
            object.each_site(|mark, at| *at = self.sites.intern(Site::Input(number as u32, mark)));
            heap.push(Shared::new(object));
        }
        args.iter_mut().for_each(|arg| arg.rename(&new));
        let mut entry = State(Box::new(Contents {
            regs: Vec::with_capacity(args.len()),
            inputs: heap.len(),
            collect_at: heap.len() * 2 + 64,
            heap,
            statics: caller.statics().renamed(&new),
            recording: if self.is_recorded { caller.recording().clone() } else { Recording::default() },
            ..Contents::default()
        }));
        entry.set_regs(args);
        entry
    }

    /// A site of the callee's, as the caller sees it.
    pub(crate) fn lift(&self, at: At) -> At {
        match (at.as_input(), self.call) {
            (Some((number, mark)), _) => self.originals[number as usize].story()[mark],
            (None, Some(call)) if self.sites.is_on_path(at) => {
                self.sites.via(*self.call_id.get_or_init(|| self.sites.number(call)), at)
            }
            _ => at,
        }
    }

    /// Brings one of the outcomes that the callee has from `entry` into the caller's state. Gives the result, and the writes
    /// that the callee left for its caller to judge.
    pub(crate) fn resume(&self, caller: &mut State, entry: &State, outcome: &State) -> (Val, Vec<Latent>) {
        caller.0.has_guessed |= outcome.has_guessed();
        if self.is_recorded {
            caller.0.recording = outcome.recording().clone();
        }
        let first_new = caller.object_count();
        let new = |obj: ObjId| match self.inputs.objects.order.get(obj.index()) {
            Some(&input) => input,
            None => ObjId::new(first_new + obj.index() - outcome.0.inputs),
        };
        for (obj, shared) in outcome.0.heap.iter() {
            if outcome.is_input(obj) && shared.is(&entry.0.heap[obj]) {
                continue;
            }
            let mut object = Object::clone(shared);
            object.rename(&new);
            object.each_site(|_, at| *at = self.lift(*at));
            if outcome.is_input(obj) {
                object.content = self.inputs.graft(obj.index(), &caller[new(obj)].content, object.content);
                object.serial = object.serial.max(caller[new(obj)].serial);
                object.loss = object.loss.or(caller[new(obj)].loss);
                caller.0.heap[new(obj)] = Shared::new(object);
            } else {
                caller.push(object);
            }
        }
        caller.0.statics = outcome.statics().renamed(&new);
        let rename = |ptr: Ptr| Ptr { obj: new(ptr.obj), ..ptr };
        let lift = |write: &Latent| Latent {
            cell: rename(write.cell),
            old: rename(write.old),
            site: self.lift(write.site),
            ..*write
        };
        let mut result = outcome.reg(result_reg());
        result.rename(&new);
        (result, outcome.0.latent.iter().map(lift).collect())
    }
}
