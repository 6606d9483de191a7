//! What a body's source looks like at some place, for choosing and wording a finding.

use super::{AggKind, Block, Body, Callee, Const, Depth, Exit, Instr, Op, Reg, Target, Written};
use crate::base::files::Span;
use crate::index::AdtId;

/// The kind of cell that a value is dropped from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Holder {
    Parameter,
    Variable,
    Temporary,
}

impl Body {
    fn instrs(&self) -> impl Iterator<Item = &Instr> {
        self.blocks.iter().flat_map(|(_, block)| &block.instrs)
    }

    fn is_loaded(&self, reg: Reg) -> bool {
        let is_variable = |cell| {
            self.instrs().any(|instr| instr.dest == cell && matches!(instr.op, Op::Declare { is_temporary: false, .. }))
        };
        self.instrs().any(|instr| instr.dest == reg && matches!(instr.op, Op::Load(cell, _) if is_variable(cell)))
    }

    /// What the subject is, if the operation drops it because its scope ends.
    pub(crate) fn dropped_at(&self, written: Written) -> Option<Holder> {
        let is_drop =
            |instr: &Instr| matches!(instr.op, Op::Drop(_) | Op::DropFrom(_)) && instr.written.span == written.span;
        if !self.instrs().any(is_drop) {
            return None;
        }
        self.instrs().filter(|instr| instr.written.span == written.subject).find_map(|instr| match instr.op {
            // In `(owner, other?)`, the variable only waits in a temporary.
            Op::Declare { is_temporary: true, value } if self.is_loaded(value) => Some(Holder::Variable),
            Op::Declare { is_temporary: true, .. } => Some(Holder::Temporary),
            Op::Declare { .. } if self.regs[instr.dest].depth == Depth(0) => Some(Holder::Parameter),
            Op::Declare { .. } => Some(Holder::Variable),
            _ => None,
        })
    }

    /// Where the address of the variable or the temporary that has this name is last taken with `&`.
    pub(crate) fn borrowed_at(&self, name: Span) -> Option<Written> {
        let is_cell = |instr: &&Instr| instr.written.span == name && matches!(instr.op, Op::Declare { .. });
        let mut places = vec![self.instrs().find(is_cell)?.dest];
        let mut borrowed = None;
        for instr in self.instrs() {
            match instr.op {
                Op::Project(base, _) if places.contains(&base) => places.push(instr.dest),
                Op::Borrow(place, _) if places.contains(&place) => borrowed = Some(instr.written),
                _ => {}
            }
        }
        borrowed
    }

    /// Where the result is made: the last literal of the type, or else the last expression that is returned.
    pub(crate) fn result_site(&self, of: Option<AdtId>) -> Option<Written> {
        let builds = |instr: &&Instr| match instr.op {
            Op::Build { shape: AggKind::Adt(adt, _), .. }
            | Op::Call { callee: Callee::Target(Target::Constructor(adt, _)), .. } => Some(adt) == of,
            _ => false,
        };
        let returned = self.blocks.iter().filter_map(|(_, block)| match block.exit {
            Exit::Return(reg) => self.source_of(reg),
            _ => None,
        });
        self.instrs().filter(builds).last().map(|instr| instr.written).or_else(|| returned.last())
    }

    /// Whether the span is a call whose result is dropped at once.
    pub(crate) fn discards_at(&self, span: Span) -> bool {
        let is_in = |block: &Block| {
            block
                .instrs
                .iter()
                .enumerate()
                .any(|(position, instr)| instr.written.span == span && block.discards(position))
        };
        self.blocks.iter().any(|(_, block)| is_in(block))
    }

    /// Whether the span is a `?`, `return`, `break` or `continue`.
    pub(crate) fn jumps_at(&self, span: Span) -> bool {
        self.blocks.iter().any(|(_, block)| block.turn == Some(span) && !matches!(block.exit, Exit::Branch { .. }))
    }

    /// The expression whose value the register holds, unless it may be one of several, as after a `match`.
    pub(crate) fn source_of(&self, mut reg: Reg) -> Option<Written> {
        for _ in self.regs.ids() {
            let mut writes =
                self.instrs().filter(|instr| instr.dest == reg && !matches!(instr.op, Op::Const(Const::Nothing)));
            match (writes.next()?, writes.next()) {
                (_, Some(_)) => return None,
                (&Instr { op: Op::Copy(from), .. }, None) => reg = from,
                (only, None) => return Some(only.written),
            }
        }
        None
    }
}
