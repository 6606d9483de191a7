//! The part of a caller's heap that a call can reach by its arguments or by a static, and the way into the callee and back.
//!
//! The callee sees those objects as its *inputs*. Their sites are replaced by placeholders, such as "where input 2
//! was made", which `lift` fills in again. So `close(a)` and `close(b)` start from the same state and share a
//! summary, although `a` and `b` were made on different lines.

use super::history::{At, Marks, Point, Site, Sites};
use super::object::Object;
use super::reach::{Follow, Reach};
use super::recording::Recording;
use super::state::{Contents, Latent, State, result_reg};
use super::value::{ObjId, Ptr, Val};
use crate::base::id::{Id, Table};

pub(crate) struct Footprint<'s> {
    inputs: Reach,
    /// The inputs' sites, which the callee knows only by number.
    stories: Vec<Marks>,
    sites: &'s Sites,
    /// The call, unless an unseen caller makes it.
    call: Option<Point>,
    /// Whether the callee adds to the caller's recording.
    is_recorded: bool,
}

impl<'s> Footprint<'s> {
    pub(crate) fn of(
        caller: &State,
        args: &[Val],
        sites: &'s Sites,
        call: Option<Point>,
        is_recorded: bool,
    ) -> Footprint<'s> {
        let statics: Vec<_> = caller.statics().cells().map(|cell| Val::Ptr(Ptr::place(cell))).collect();
        let inputs = Reach::following(caller, args.iter().chain(&statics), Follow::WeakToo);
        let stories = inputs.order.iter().map(|&obj| caller[obj].story()).collect();
        Footprint { inputs, stories, sites, call, is_recorded }
    }

    pub(crate) fn inputs(&self) -> &Reach {
        &self.inputs
    }

    /// The state in which the callee starts.
    pub(crate) fn entry(&self, caller: &State, mut args: Vec<Val>) -> State {
        let new = |obj| self.inputs.position(obj);
        let mut heap = Table::with_capacity(self.inputs.order.len() + 8);
        for (number, &obj) in self.inputs.order.iter().enumerate() {
            let mut object = Object {
                loss: None,
                serial: if self.is_recorded { caller[obj].serial } else { 0 },
                ..caller[obj].clone()
            };
            object.rename(&new);
            object.each_site(|mark, at| *at = self.sites.intern(Site::Input(number as u32, mark)));
            heap.push(object);
        }
        args.iter_mut().for_each(|arg| arg.rename(&new));
        let mut entry = State(Box::new(Contents {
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
        match (self.sites.get(at), self.call) {
            (Some(Site::Input(number, mark)), _) => self.stories[number as usize][mark],
            (Some(Site::At(_) | Site::Via(..)), Some(call)) => self.sites.via(call, at),
            _ => at,
        }
    }

    /// Brings one of the callee's outcomes into the caller's state. Gives the result, and the writes
    /// that the callee left for its caller to judge.
    pub(crate) fn resume(&self, caller: &mut State, outcome: &State) -> (Val, Vec<Latent>) {
        caller.0.has_guessed |= outcome.has_guessed();
        if self.is_recorded {
            caller.0.recording = outcome.recording().clone();
        }
        let first_new = caller.object_count();
        let new = |obj: ObjId| match self.inputs.order.get(obj.index()) {
            Some(&input) => input,
            None => ObjId::new(first_new + obj.index() - outcome.0.inputs),
        };
        for (obj, object) in outcome.objects() {
            let mut object = object.clone();
            object.rename(&new);
            object.each_site(|_, at| *at = self.lift(*at));
            if outcome.is_input(obj) {
                object.serial = object.serial.max(caller[new(obj)].serial);
                object.loss = object.loss.or(caller[new(obj)].loss);
                caller[new(obj)] = object;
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
