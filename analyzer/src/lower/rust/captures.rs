//! Works out what a closure does with the variables that it captures, from its lowered body.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::base::bounds::CAPTURE_DEPTH;
use crate::base::symbol::Sym;
use crate::index::Program;
use crate::ir::{
    Access, AggKind, Body, Callee, Captures, Exit, Op, PointerKind, Projection, Reg, Step, Test, Usage, Use,
};
use crate::lower::Bodies;

/// What the body does with each place that it reaches from a capture.
pub(super) fn uses(program: &Program, bodies: &Bodies, body: &Body) -> FxHashMap<Sym, Vec<Use>> {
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
                Op::Call { callee: Callee::Method(name), ref args } => found.note(args[0], &[], Usage::Method(name)),
                Op::Call { callee: Callee::Value(cell), .. } => found.note(cell, &[], Usage::Calls),
                Op::Build { shape: AggKind::Closure(inner), ref fields, .. } => {
                    fields.iter().for_each(|&(name, cell)| found.pass_on(&bodies[inner].captures, name, cell));
                }
                Op::Build { shape: AggKind::Adt(adt, 0), ref fields, rest: Some(rest) } => {
                    let declared = program.variants(adt).iter().take(1).flat_map(|only| &only.fields);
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
            if path.len() < CAPTURE_DEPTH {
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
            let new = Use { path: path.iter().chain(further).copied().take(CAPTURE_DEPTH).collect(), usage };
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
