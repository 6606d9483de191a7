//! Closures and async blocks.
//!
//! A closure is an aggregate of its captures, and a body that takes that aggregate's address. Which
//! captures move depends on their types, so the lowering only records how the body uses each, and
//! `flow/closure.rs` decides when it has the values.

use std::rc::Rc;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::names::Declared;
use super::{Frame, Lowerer, ScopeKind};
use crate::Edition;
use crate::base::id::Id;
use crate::base::symbol::{Sym, sym};
use crate::ir::{
    Access, AggKind, Body, Callee, Captures, Exit, Op, PointerKind, Projection, Reg, Source, Step, Test, Usage, Use,
};
use crate::lower::builder::Builder;
use crate::syntax::tree::{Kind, Node, Role};

/// A captured place is told apart from its neighbours for this many fields. Past that, a use
/// counts as one of the place so far.
const LONGEST_PATH: usize = 8;

impl Lowerer<'_> {
    /// The address of a variable, which is captured if it was declared outside the present closure.
    pub(super) fn cell_of(&mut self, variable: Declared) -> Reg {
        if !self.frame.names.is_outside(variable, self.frame.outer_names) {
            return self.frame.names.cell(variable);
        }
        let next = self.frame.captured.len();
        let position = *self.frame.captured.entry(variable).or_insert(next);
        self.b.emit(Op::Project(Reg::new(0), Projection::Capture(self.capture_name(position))))
    }

    fn capture_name(&self, position: usize) -> Sym {
        self.program.symbols.intern(&position.to_string())
    }

    /// `async { … }` is a closure of no parameters, inside the standard library's model of a future.
    pub(super) fn async_block(&mut self, node: Node<'_>) -> Option<Reg> {
        let closure = self.closure(node, &[], node.children().next()?);
        Some(self.positional(AggKind::Adt(self.program.library().future, 0), [closure]))
    }

    pub(super) fn closure(&mut self, node: Node<'_>, params: &[Node<'_>], body: Node<'_>) -> Reg {
        let builder = Builder::new(Source::Closure(self.function), params.len() + 1, self.span(node));
        let names = std::mem::take(&mut self.frame.names);
        let frame = Frame { outer_names: names.len(), names, ..Frame::default() };
        let outer = (std::mem::replace(&mut self.b, builder), std::mem::replace(&mut self.frame, frame));
        self.closure_body(params, body);
        let mut lowered = std::mem::replace(&mut self.b, outer.0).finish();
        let Frame { mut names, outer_names, captured, .. } = std::mem::replace(&mut self.frame, outer.1);
        names.truncate(outer_names);
        self.frame.names = names;
        for (span, refusal) in lowered.refusals.drain(..) {
            self.b.refuse(span, refusal);
        }

        let keywords = || node.token_list().iter().take_while(|token| token.is_word());
        lowered.captures = Captures {
            is_move: keywords().any(|word| word.is(sym::MOVE)),
            is_async: node.kind() == Kind::Closure && keywords().any(|word| word.is(sym::ASYNC)),
            is_by_field: self.edition_at(node) >= Edition::E2021,
            uses: self.uses_of_captures(&lowered),
        };
        let shape = AggKind::Closure(self.bodies.push(Rc::new(lowered)));
        let mut captured: Vec<_> = captured.into_iter().collect();
        captured.sort_by_key(|&(_, position)| position);
        self.at(node, None);
        let cells = captured.into_iter().map(|(name, position)| (self.capture_name(position), self.cell_of(name)));
        let fields = cells.collect();
        self.b.emit(Op::Build { shape, fields, rest: None })
    }

    fn closure_body(&mut self, params: &[Node<'_>], body: Node<'_>) {
        self.enter(ScopeKind::Variables);
        for (index, &param) in params.iter().enumerate() {
            let mut value = Reg::new(index + 1);
            if let Some(ty) = param.child(Role::Type).filter(|_| param.kind() == Kind::Parameter) {
                let to = self.program.parse_ty(&self.scope, &ty.tokens());
                value = self.b.emit(Op::Cast { value, to, is_explicit: false });
            }
            let pattern = param.child(Role::Pattern).filter(|_| param.kind() == Kind::Parameter).unwrap_or(param);
            let cell = self.declare(value, ScopeKind::Variables, self.span(pattern), false);
            match self.binding_name(pattern) {
                Some(name) => self.frame.names.declare(&name, cell),
                None => self.irrefutable(pattern, cell),
            }
        }
        let value = self.with_temporaries(|this| this.value(body));
        let tokens = body.token_list();
        self.b.written = self.locate(&tokens[tokens.len().saturating_sub(1)..]);
        self.leave_function(value);
    }

    /// What the body does with each place that it reaches from a capture.
    fn uses_of_captures(&self, body: &Body) -> FxHashMap<Sym, Vec<Use>> {
        let mut found = Uses::default();
        for (_, block) in body.blocks.iter() {
            for instr in &block.instrs {
                match instr.op {
                    Op::Project(_, Projection::Capture(name)) => {
                        found.places.insert(instr.dest, [(name, SmallVec::new())].into_iter().collect());
                    }
                    Op::Project(base, Projection::Peel | Projection::BorrowedIfArray) | Op::Copy(base) => {
                        found.extend(instr.dest, base, None)
                    }
                    Op::Project(base, projection) => found.extend(instr.dest, base, Some(step(projection))),
                    Op::Load(cell, Access::Take | Access::Bind) => found.note(cell, &[], Usage::Takes),
                    Op::Load(cell, _) | Op::Borrow(cell, PointerKind::Reference { mutable: false }) => {
                        found.note(cell, &[], Usage::Looks)
                    }
                    Op::Call { callee: Callee::Method(name, _), ref args } => {
                        found.note(args[0], &[], Usage::Method(name))
                    }
                    Op::Call { callee: Callee::Value(cell), .. } => found.note(cell, &[], Usage::Calls),
                    Op::Build { shape: AggKind::Closure(inner), ref fields, .. } => {
                        fields.iter().for_each(|&(name, cell)| found.pass_on(&self.bodies[inner].captures, name, cell));
                    }
                    Op::Build { shape: AggKind::Adt(adt, 0), ref fields, rest: Some(rest) } => {
                        let declared = self.program.variants(adt).iter().take(1).flat_map(|only| &only.fields);
                        for field in declared.filter(|field| fields.iter().all(|given| given.0 != field.name)) {
                            found.note(rest, &[Step::Field(field.name)], Usage::Takes);
                        }
                    }
                    ref other => other.reads(|reg| found.note(reg, &[], Usage::Borrows)),
                }
            }
            if let Exit::Branch { test: Test::Variant(cell, ..), .. } = block.exit {
                found.note(cell, &[], Usage::Looks);
            }
        }
        found.uses
    }
}

fn step(projection: Projection) -> Step {
    match projection {
        Projection::Field(name) => Step::Field(name),
        Projection::Deref => Step::Deref,
        Projection::FromEnd(count) => Step::FromEnd(count),
        Projection::Subslice { .. } => Step::Subslice,
        Projection::Index(_) | Projection::Peel | Projection::BorrowedIfArray | Projection::Capture(_) => Step::Index,
    }
}

type Places = SmallVec<[(Sym, SmallVec<[Step; 2]>); 1]>;

#[derive(Default)]
struct Uses {
    /// The captured places whose address a register may hold. An or-pattern gives one several.
    places: FxHashMap<Reg, Places>,
    uses: FxHashMap<Sym, Vec<Use>>,
}

impl Uses {
    fn extend(&mut self, dest: Reg, base: Reg, step: Option<Step>) {
        for (name, mut path) in self.places.get(&base).cloned().unwrap_or_default() {
            if path.len() < LONGEST_PATH {
                path.extend(step);
            }
            let known = self.places.entry(dest).or_default();
            if !known.iter().any(|place| place.0 == name && place.1 == path) {
                known.push((name, path));
            }
        }
    }

    fn note(&mut self, cell: Reg, further: &[Step], usage: Usage) {
        for (name, path) in self.places.get(&cell).into_iter().flatten() {
            let new = Use { path: path.iter().chain(further).copied().take(LONGEST_PATH).collect(), usage };
            let known = self.uses.entry(*name).or_default();
            if !known.contains(&new) {
                known.push(new);
            }
        }
    }

    /// What an inner closure does with a place, the outer one does too.
    fn pass_on(&mut self, inner: &Captures, name: Sym, cell: Reg) {
        if inner.is_move && !inner.is_by_field {
            return self.note(cell, &[], Usage::Takes);
        }
        for Use { path, usage } in inner.uses.get(&name).into_iter().flatten() {
            let fields = path.iter().take_while(|step| matches!(step, Step::Field(_))).count();
            match inner.is_move {
                true => self.note(cell, &path[..fields], Usage::Takes),
                false => self.note(cell, path, *usage),
            }
        }
    }
}
