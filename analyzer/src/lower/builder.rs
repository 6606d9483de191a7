//! Assembles a control-flow graph, and works out how long each register is needed.

use crate::base::files::Span;
use crate::base::id::{Id, Table};
use crate::base::limits::Refusal;
use crate::ir::{Block, BlockId, Body, Const, Depth, Exit, Hints, Instr, Op, Reg, RegInfo, Source, Test, Written};

/// Room for the blocks of most bodies, and for the instructions of most blocks.
const USUAL_SIZE: usize = 16;

pub(super) struct Builder {
    /// The block at which each label was placed. A forward jump needs a target before that block exists,
    /// so exits hold labels until `finish` replaces them. A label that is never placed leads to an abort.
    labels: Table<BlockId, Option<BlockId>>,
    body: Body,
    /// Those of the last block. It gets them when it ends, in a vector of just their size.
    instrs: Vec<Instr>,
    /// Where the operations being emitted were written.
    pub(super) written: Written,
    /// The condition or pattern that the branches being emitted test.
    pub(super) turn: Option<Span>,
}

impl Builder {
    pub(super) fn new(source: Source, params: usize, span: Span) -> Builder {
        let (blocks, regs) = (Table::with_capacity(USUAL_SIZE), Table::with_capacity(4 * USUAL_SIZE));
        let (refusals, captures, hints) = Default::default();
        let body = Body {
            source,
            params,
            blocks,
            regs,
            refusals,
            captures,
            has_unsafe_value_call: false,
            hints,
            is_generic: false,
        };
        let (labels, instrs) = (Table::with_capacity(USUAL_SIZE), Vec::with_capacity(USUAL_SIZE));
        let mut builder = Builder { labels, body, instrs, written: Written::at(span), turn: None };
        builder.open();
        for _ in 0..params {
            builder.reg();
        }
        builder
    }

    fn open(&mut self) -> BlockId {
        if !self.instrs.is_empty() {
            let (current, mut instrs) = (self.current(), Vec::with_capacity(self.instrs.len()));
            instrs.append(&mut self.instrs);
            self.body.blocks[current].instrs = instrs;
        }
        self.body.blocks.push(Block { instrs: Vec::new(), exit: Exit::Abort, turn: None, is_loop_head: false })
    }

    pub(super) fn source(&self) -> Source {
        self.body.source
    }

    fn current(&self) -> BlockId {
        BlockId::new(self.body.blocks.len() - 1)
    }

    pub(super) fn refuse(&mut self, span: Span, refusal: Refusal) {
        self.body.refusals.push((span, refusal));
    }

    pub(super) fn note_unsafe_value_call(&mut self) {
        self.body.has_unsafe_value_call = true;
    }

    pub(super) fn hint(&mut self, reg: Reg, hints: Hints) {
        self.body.hints.insert(reg, hints);
    }

    pub(super) fn note_generic(&mut self) {
        self.body.is_generic = true;
    }

    pub(super) fn reg(&mut self) -> Reg {
        self.body.regs.push(RegInfo {
            is_promoted: false,
            first_set: BlockId::new(0),
            last_use: BlockId::new(0),
            cell: None,
            depth: Depth::default(),
        })
    }

    /// Has the cell in `reg` dropped by any jump out of its scope.
    pub(super) fn own(&mut self, reg: Reg, name: Span, depth: Depth) {
        let info = &mut self.body.regs[reg];
        (info.cell, info.depth) = (Some(name), depth);
    }

    pub(super) fn promote(&mut self, cell: Reg) {
        self.body.regs[cell].is_promoted = true;
    }

    pub(super) fn emit(&mut self, op: Op) -> Reg {
        let dest = self.reg();
        self.emit_into(dest, op);
        dest
    }

    pub(super) fn emit_into(&mut self, dest: Reg, op: Op) {
        self.instrs.push(Instr { dest, op, written: self.written });
    }

    pub(super) fn constant(&mut self, constant: Const) -> Reg {
        self.emit(Op::Const(constant))
    }

    pub(super) fn label(&mut self) -> BlockId {
        self.labels.push(None)
    }

    /// Ends the block. Whatever is emitted before the next label is placed cannot be reached.
    pub(super) fn exit(&mut self, exit: Exit) {
        let current = self.current();
        self.body.blocks[current].exit = exit;
        if matches!(exit, Exit::Branch { .. }) {
            self.body.blocks[current].turn = self.turn;
        }
        self.open();
    }

    /// Notes that the block will end in the `?`, `return`, `break` or `continue` that is being lowered.
    pub(super) fn note_jump(&mut self) {
        let current = self.current();
        self.body.blocks[current].turn = Some(self.written.span);
    }

    pub(super) fn goto(&mut self, label: BlockId) {
        self.exit(Exit::Goto(label));
    }

    /// Puts the label here. The code before it falls through.
    pub(super) fn place(&mut self, label: BlockId) {
        if !self.instrs.is_empty() || self.body.blocks.len() == 1 {
            self.goto(label);
        }
        self.labels[label] = Some(self.current());
    }

    /// Goes on only if the test passes.
    pub(super) fn require(&mut self, test: Test, otherwise: BlockId) {
        let then = self.label();
        self.exit(Exit::Branch { test, then, otherwise });
        self.place(then);
    }

    /// Starts a new block, where states that have become the same can merge.
    pub(super) fn sequence_point(&mut self) {
        let label = self.label();
        self.place(label);
    }

    pub(super) fn finish(mut self) -> Body {
        let unreachable = self.open();
        let Body { blocks, regs, params, .. } = &mut self.body;
        // For each block, the last block that jumps back to it.
        let mut loop_ends = vec![None; blocks.len()];
        let mut defined = vec![usize::MAX; regs.len()];
        defined[..*params].fill(0);
        for id in blocks.ids() {
            let block = &mut blocks[id];
            for target in block.exit.targets_mut() {
                *target = self.labels[*target].unwrap_or(unreachable);
                if *target <= id {
                    loop_ends[target.index()] = Some(id);
                }
            }
            for instr in &block.instrs {
                instr.op.reads(|reg| regs[reg].last_use = id);
                defined[instr.dest.index()] = defined[instr.dest.index()].min(id.index());
            }
            if let Some(reg) = block.exit.reads() {
                regs[reg].last_use = id;
            }
        }
        for (info, &block) in regs.values_mut().zip(&defined).filter(|found| *found.1 != usize::MAX) {
            info.first_set = BlockId::new(block);
        }
        for (block, end) in blocks.values_mut().zip(&loop_ends) {
            block.is_loop_head = end.is_some();
        }
        if loop_ends.iter().any(Option::is_some) {
            keep_through_loops(regs, &defined, &loop_ends);
        }
        blocks.shrink_to_fit();
        regs.shrink_to_fit();
        self.body
    }
}

/// In `let n = 3; loop { use(n); more() }`, `n` is last read in the loop's first block, but the next
/// round reads it again. So a register that is defined before a loop and read in it is kept to its end.
fn keep_through_loops(regs: &mut Table<Reg, RegInfo>, defined: &[usize], loop_ends: &[Option<BlockId>]) {
    let mut open: Vec<(usize, BlockId)> = Vec::new();
    let mut by_last_use: Vec<Reg> = regs.ids().collect();
    by_last_use.sort_by_key(|&reg| regs[reg].last_use);
    let mut next_head = 0;
    for reg in by_last_use {
        let last_use = regs[reg].last_use;
        while next_head <= last_use.index() {
            open.extend(loop_ends[next_head].map(|end| (next_head, end)));
            next_head += 1;
        }
        open.retain(|&(_, end)| end >= last_use);
        let around = open.iter().filter(|&&(head, _)| head > defined[reg.index()]);
        regs[reg].last_use = around.map(|&(_, end)| end).max().unwrap_or(last_use);
    }
}
