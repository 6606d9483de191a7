//! Reads the analysis's objects as the user thinks of them: a volatile is an entry and a cell, and
//! references, reference counts and wrappers are seen through.

use super::graph::{Graph, Key};
use super::heap::WholeHeap;
use super::moments::Moment;
use crate::base::bounds;
use crate::base::symbol::{Sym, sym};
use crate::check::{Plot, ending};
use crate::domain::{Agg, End, Origin, Ptr, RAW, Serial, State, Suspicion, UNIQUE, Val};
use crate::flow::{Dependence, Escape, Event, Fault, Survivor};
use crate::index::Outline;
use crate::ir::Target;
use crate::{Node, NodeKind};

pub(super) const NO_FINALISER: &str = "no finaliser";

/// A place, what it holds, and the state that the pointers in it refer to.
#[derive(Clone)]
struct Place<'f> {
    object: Serial,
    fields: Vec<Sym>,
    value: &'f Val,
    state: &'f State,
}

impl<'f> Place<'f> {
    fn field(&self, name: Sym) -> Option<Place<'f>> {
        let Val::Agg(agg) = self.value else { return None };
        let fields = self.fields.iter().copied().chain([name]).collect();
        Some(Place { fields, value: agg.field(name)?, ..*self })
    }
}

/// Something that a place holds: the path of fields to it, and its node.
type Part = (String, usize);

/// Whether a register has the place's address as a pointer that can be written through.
fn is_lent(place: &Place<'_>) -> bool {
    let mut pointers = place.state.regs().iter().filter_map(|entry| entry.1.as_ptr());
    pointers.any(|ptr| [RAW, UNIQUE].contains(&ptr.kind) && place.state[ptr.obj].serial() == place.object)
}

pub(super) struct Sketch<'w, 'f> {
    heap: &'w WholeHeap<'f>,
    graph: Graph,
    /// The fault's value, which is drawn as one even if it is a variable or a volatile's storage.
    value: Option<Serial>,
    depth: usize,
    budget: usize,
}

impl<'w, 'f> Sketch<'w, 'f> {
    pub(super) fn run(heap: &'w WholeHeap<'f>, moment: &Moment, fault: &Fault) -> Graph {
        let is_about_entry = ending(fault).plot == Plot::Registered;
        let mut sketch =
            Sketch { heap, graph: Graph::default(), value: None, depth: 0, budget: bounds::DRAWN_POINTERS };
        sketch.value = (!is_about_entry).then(|| sketch.block(fault.serial));
        let program = heap.env.program;
        for variable in heap.variables(moment.depth) {
            let Some(place) = sketch.whole(variable.cell) else { continue };
            let name = program.files.snippet(variable.name);
            let object = heap.objects[&variable.cell].object;
            if ending(fault).plot == Plot::Expired && Some(variable.cell) == sketch.value {
                if object.origin() != Origin::Temporary && !object.is_expired() {
                    let value = sketch.value(variable.cell);
                    sketch.lead(NodeKind::Variable, &name, "", value);
                }
            } else if object.origin() != Origin::Temporary {
                sketch.variable(&name, &place);
            } else if heap.env.layout.has_glue(place.value) || is_lent(&place) {
                sketch.variable("(temporary)", &place);
            }
        }
        if moment.makes_owner {
            sketch.new_owner(&heap.timeline.snapshots[moment.snapshot].state);
        }
        sketch.budget = bounds::DRAWN_POINTERS;
        sketch.graph.focus = match sketch.value {
            Some(value) => heap.objects.contains_key(&value).then(|| sketch.value(value)),
            None => sketch.graph.keys.iter().position(|key| key.kind == NodeKind::Cell && key.object == fault.serial),
        };
        if let (Event::Outlives(escape), Some(value), true) = (fault.event, sketch.graph.focus, moment.has_survivor) {
            sketch.survivor(escape, value);
        }
        sketch.graph
    }

    /// Adds what the unseen caller, or C, still has. No variable of the function holds that.
    fn survivor(&mut self, escape: Escape, value: usize) {
        let program = self.heap.env.program;
        let detail = match escape.dependence {
            Dependence::Copied => "points at it",
            Dependence::Lent | Dependence::PresumedLent => "holds a loan from it",
            Dependence::Kept => "C keeps it for this",
            Dependence::Callback | Dependence::GuardedCallback => {
                self.lead(NodeKind::Variable, "(C)", "", value);
                return;
            }
        };
        let name = match escape.survivor {
            Survivor::Result => None,
            Survivor::Argument(index) => Outline::of(program, escape.function).parameter_names().nth(index).flatten(),
        };
        let name = name.map_or("(result)".to_owned(), |name| self.text(name));
        let holder = escape.holder.map(|adt| self.text(program.adts[adt].name));
        let target = holder.map_or(value, |holder| self.lead(NodeKind::Owner, &holder, detail, value));
        self.lead(NodeKind::Variable, &name, "", target);
    }

    /// Adds a node that is no object of the heap, and leads to `target`.
    fn lead(&mut self, kind: NodeKind, name: &str, detail: &str, target: usize) -> usize {
        let node = self.push(Key { kind, object: 0, fields: Vec::new() }, name.to_owned(), detail.to_owned());
        self.graph.nodes[node].targets.push(target);
        node
    }

    fn variable(&mut self, name: &str, place: &Place<'f>) {
        self.budget = bounds::DRAWN_POINTERS;
        for (path, target) in self.parts(place) {
            let key = &self.graph.keys[target];
            let fields = if key.object == place.object { key.fields.clone() } else { Vec::new() };
            let key = Key { kind: NodeKind::Variable, object: place.object, fields };
            let node = self.push(key, format!("{name}{path}"), String::new());
            self.graph.nodes[node].targets.push(target);
        }
    }

    /// Adds the owner that was last made, if only a register holds it.
    fn new_owner(&mut self, state: &'f State) {
        fn contains(whole: &Val, part: &std::rc::Rc<Agg>) -> bool {
            let Val::Agg(agg) = whole else { return false };
            std::rc::Rc::ptr_eq(agg, part) || agg.fields.iter().any(|field| contains(&field.1, part))
        }
        let made = state.regs().iter().map(|entry| &entry.1).rfind(|value| self.heap.env.layout.has_glue(value));
        if let Some(value @ Val::Agg(agg)) = made
            && !state.objects().any(|(_, object)| contains(object.content(), agg))
        {
            let before = self.graph.nodes.len();
            self.variable("(result)", &Place { object: 0, fields: Vec::new(), value, state });
            // A volatile that was moved on has its entry in the graph already.
            if self.graph.nodes.len() == before + 1 {
                self.graph.nodes.pop();
                self.graph.keys.pop();
            }
        }
    }

    fn push(&mut self, key: Key, name: String, detail: String) -> usize {
        self.graph.nodes.push(Node { kind: key.kind, name, detail, fate: None, is_faulty: false, targets: Vec::new() });
        self.graph.keys.push(key);
        self.graph.nodes.len() - 1
    }

    /// The node for `key`. If it is new, `fill` is called to complete it.
    fn node(&mut self, key: Key, name: &str, fill: impl FnOnce(&mut Self, usize)) -> usize {
        self.graph.keys.iter().position(|known| *known == key).unwrap_or_else(|| {
            let node = self.push(key, name.to_owned(), String::new());
            self.deeper(|this| fill(this, node));
            node
        })
    }

    fn deeper<T: Default>(&mut self, work: impl FnOnce(&mut Self) -> T) -> T {
        if self.depth == bounds::DRAWN_DEPTH || self.budget == 0 {
            return T::default();
        }
        (self.depth, self.budget) = (self.depth + 1, self.budget - 1);
        let result = work(self);
        self.depth -= 1;
        result
    }

    fn whole(&self, object: Serial) -> Option<Place<'f>> {
        let seen = self.heap.objects.get(&object)?;
        Some(Place { object, fields: Vec::new(), value: seen.object.content(), state: seen.state })
    }

    /// Where the pointer in `from` points. A field that nothing has written is not found.
    fn follow(&self, from: &Place<'f>) -> Option<Place<'f>> {
        let ptr = from.value.as_ptr()?;
        self.heap
            .env
            .layout
            .paths
            .fields(ptr.path)
            .iter()
            .try_fold(self.whole(from.state[ptr.obj].serial())?, |place, &name| place.field(name))
    }

    /// The object that this one is an address inside, or else itself.
    fn block(&self, object: Serial) -> Serial {
        let outer = self
            .heap
            .objects
            .get(&object)
            .and_then(|seen| Some(seen.state[seen.object.relations().inside()?].serial()));
        outer.unwrap_or(object)
    }

    fn text(&self, name: Sym) -> String {
        name.as_position().map_or_else(|| self.heap.env.program.symbols.text(name).to_string(), |at| at.to_string())
    }

    fn named(&self, place: &Place<'f>, name: &str) -> Option<Place<'f>> {
        place.field(self.heap.env.program.symbols.intern(name))
    }

    /// The owners and cells in a place.
    fn parts(&mut self, place: &Place<'f>) -> Vec<Part> {
        let env = self.heap.env;
        let only = |node: usize| vec![(String::new(), node)];
        match place.value {
            _ if self
                .heap
                .objects
                .get(&place.object)
                .is_some_and(|seen| seen.moved.as_deref() == Some(&place.fields)) =>
            {
                Vec::new()
            }
            Val::Agg(agg) if agg.adt() == Some(env.program.library().vol) => self.entry(place).map_or(Vec::new(), only),
            Val::Agg(agg) if env.layout.is_owner(agg) && !self.is_container(place, agg) => only(self.owner(place, agg)),
            Val::Agg(agg) if env.layout.is_owner(agg) => {
                let block = self.named(place, "_block").and_then(|block| self.follow(&block));
                block.map_or(Vec::new(), |block| self.deeper(|this| this.parts(&block)))
            }
            Val::Agg(agg) if agg.fields.is_empty() && agg.adt() != Some(env.program.library().option) => Vec::new(),
            Val::Agg(agg) if !agg.fields.is_empty() => self.fields(place, agg),
            Val::Ptr(ptr) if ptr.is_reference() && !self.is_value(place, *ptr) => {
                self.follow(place).map_or(Vec::new(), |target| self.deeper(|this| this.parts(&target)))
            }
            Val::Nothing => Vec::new(),
            _ => only(self.cell(place)),
        }
    }

    /// Whether it is an `Rc`, or a `Box` whose block is not what the fault is about.
    fn is_container(&self, place: &Place<'f>, agg: &Agg) -> bool {
        let block = self.named(place, "_block").and_then(|block| self.follow(&block));
        agg.adt().is_some_and(|adt| self.heap.env.program.is_model(adt))
            && block.is_some_and(|block| Some(block.object) != self.value && matches!(block.value, Val::Agg(_)))
    }

    fn fields(&mut self, place: &Place<'f>, agg: &Agg) -> Vec<Part> {
        let env = self.heap.env;
        let is_wrapper = agg.adt().is_some_and(|adt| env.program.is_model(adt));
        let mut parts = Vec::new();
        for (name, field) in agg.fields.iter().filter_map(|field| Some((field.0, place.field(field.0)?))) {
            let step = if is_wrapper { String::new() } else { format!(".{}", self.text(name)) };
            for (path, node) in self.deeper(|this| this.parts(&field)) {
                if env.layout.is_inert(agg) && self.graph.nodes[node].kind == NodeKind::Owner {
                    self.graph.nodes[node].fate = Some("not dropped".to_owned());
                }
                parts.push((format!("{step}{path}"), node));
            }
        }
        parts
    }

    /// Makes `node` hold the parts, and calls each cell by its field.
    fn hold(&mut self, node: usize, parts: Vec<Part>) {
        for (path, part) in parts {
            if self.graph.nodes[part].kind == NodeKind::Cell && !path.is_empty() {
                self.graph.nodes[part].name = path;
            }
            self.graph.nodes[node].targets.push(part);
        }
    }

    fn owner(&mut self, place: &Place<'f>, agg: &Agg) -> usize {
        let name = agg.adt().map(|adt| self.text(self.heap.env.program.adts[adt].name)).unwrap_or_default();
        self.node(
            Key { kind: NodeKind::Owner, object: place.object, fields: place.fields.clone() },
            &name,
            |this, node| {
                this.graph.nodes[node].detail = "finaliser: drop".to_owned();
                let parts = this.fields(place, agg);
                this.hold(node, parts);
            },
        )
    }

    /// The entry of the volatile in `place`, as `models/cvol.rs` lays it out.
    fn entry(&mut self, place: &Place<'f>) -> Option<usize> {
        let entry = self.follow(&self.named(&self.named(place, "_entry")?, "_block")?)?.field(sym::VALUE)?;
        let (address, finaliser) = (self.named(&entry, "_cell")?, self.named(&entry, "_finaliser")?);
        let detail = match finaliser.field(Sym::position(0)).map(|function| function.value) {
            Some(&(Val::Named(name) | Val::Function(Target::Symbol(name)))) => {
                format!("finaliser: {}", self.text(name))
            }
            Some(&Val::Function(Target::Function(id))) => {
                format!("finaliser: {}", self.text(self.heap.env.program.functions[id].name))
            }
            Some(_) => "a finaliser".to_owned(),
            None => NO_FINALISER.to_owned(),
        };
        Some(self.node(
            Key { kind: NodeKind::Owner, object: entry.object, fields: Vec::new() },
            "entry",
            |this, node| {
                this.graph.nodes[node].detail = detail;
                let parts = match this.follow(&address) {
                    Some(cell) if Some(cell.object) == this.value => vec![(String::new(), this.value(cell.object))],
                    Some(cell) => this.parts(&cell),
                    None => Vec::new(),
                };
                this.hold(node, parts);
            },
        ))
    }

    /// Whether the pointer in `place` is to a value, and not to a cell or to a part of something.
    fn is_value(&self, place: &Place<'f>, ptr: Ptr) -> bool {
        let object = &place.state[ptr.obj];
        let is_rusts = object.origin().is_cell()
            || self.heap.env.layout.has_glue(object.content())
            || (ptr.is_reference() && object.origin() == Origin::Untracked);
        ptr.is_whole() && (Some(self.block(object.serial())) == self.value || !is_rusts)
    }

    fn cell(&mut self, place: &Place<'f>) -> usize {
        // A wrapper and its first field are at one address.
        let is_first = |name: &Sym| name.as_position() == Some(0) || *name == sym::VALUE;
        let length = place.fields.iter().rposition(|name| !is_first(name)).map_or(0, |last| last + 1);
        let key = Key { kind: NodeKind::Cell, object: place.object, fields: place.fields[..length].to_vec() };
        self.node(key, "cell", |this, node| {
            let (detail, targets) = match *place.value {
                Val::Int(0) => ("null".to_owned(), Vec::new()),
                Val::Int(number) => (number.to_string(), Vec::new()),
                Val::Agg(_) => ("None".to_owned(), Vec::new()),
                Val::Ptr(ptr) if this.is_value(place, ptr) => {
                    let object = place.state[ptr.obj].serial();
                    let block = this.block(object);
                    (if block == object { "" } else { "+offset" }.to_owned(), vec![this.value(block)])
                }
                _ => {
                    let parts = this.follow(place).map_or(Vec::new(), |target| this.parts(&target));
                    (if parts.is_empty() { "?" } else { "" }.to_owned(), parts.into_iter().map(|part| part.1).collect())
                }
            };
            (this.graph.nodes[node].detail, this.graph.nodes[node].targets) = (detail, targets);
        })
    }

    fn value(&mut self, object: Serial) -> usize {
        self.node(Key { kind: NodeKind::Value, object, fields: Vec::new() }, "", |this, node| {
            let (Some(seen), Some(place)) = (this.heap.objects.get(&object), this.whole(object)) else { return };
            let fate = match (seen.object.ended(), seen.object.suspicion()) {
                (Some(End::Given), _) => Some("given away"),
                (Some(_), _) => Some("freed"),
                _ if seen.object.is_expired() => Some("out of scope"),
                (None, Some(Suspicion::Copied { .. })) => Some("may be freed"),
                _ => None,
            };
            (this.graph.nodes[node].detail, this.graph.nodes[node].fate) =
                (seen.origin.clone(), fate.map(str::to_owned));
            if matches!(place.value, Val::Agg(_) | Val::Ptr(_)) {
                let parts = this.parts(&place);
                this.hold(node, parts);
            }
        })
    }
}
