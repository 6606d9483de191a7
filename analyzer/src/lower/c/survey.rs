//! What one C function does with the fields behind its pointers, read off its lowered body.
//!
//! The order of operations is not followed: a variable stands for the first value that it gets.

use rustc_hash::{FxHashMap, FxHashSet};

use super::Types;
use crate::base::bounds::COUNT_TESTS;
use crate::base::files::FileId;
use crate::base::id::{Id, Interner, Table, ids};
use crate::base::symbol::Sym;
use crate::ir::{BlockId, Body, Callee, Const, Exit, Op, Operator, Projection, Reg, Target, Test};

ids! {
    /// Two registers have the same term if they are computed alike, as in `free(h->inner)` and `h->inner->refs`.
    TermId
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Term {
    /// A parameter, a call's result, a constant.
    Root(Reg),
    /// The address of a field of what is at this address.
    Field(TermId, Sym),
    /// What is at this address.
    Load(TermId),
}

/// A field of a struct. The struct's name is not known in `h->inner->refs` or `x->base.refs`.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Field {
    pub(super) of: Option<Sym>,
    pub(super) name: Sym,
}

/// One evaluation of `pointer->field` or `pointer->part.field`.
#[derive(Clone, Copy)]
pub(super) struct FieldUse {
    pub(super) field: Field,
    pub(super) address: Reg,
    pub(super) pointer: Reg,
    pub(super) owner: TermId,
    /// The parameter that the pointer is.
    pub(super) param: Option<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Up,
    /// By exactly one.
    Down,
    /// By a parameter, as in `atomic_sub(int *n, int amount)`.
    DownByParam,
}

/// `x->n++`, `--*n`, `x->n = x->n - 1`, or an atomic operation that does the same.
pub(super) struct Change {
    pub(super) direction: Direction,
    /// Where the old value is read.
    pub(super) read: Option<FieldUse>,
    /// The address that is written.
    pub(super) written: Reg,
    /// The value from before the change.
    pub(super) old: Reg,
    /// The parameter that points at the number, or at the struct that it is in.
    pub(super) param: Option<usize>,
}

pub(super) struct Call {
    pub(super) result: Reg,
    block: BlockId,
    /// `None` for a function pointer.
    pub(super) callee: Option<Sym>,
    /// That of the function, or of the field that points at it.
    pub(super) name: Option<Sym>,
    pub(super) args: Vec<Argument>,
}

pub(super) struct Argument {
    pub(super) term: TermId,
    /// The parameter that is passed on.
    pub(super) param: Option<usize>,
    /// The name of its type.
    pub(super) ty: Option<Sym>,
    /// The field whose address it is.
    pub(super) field: Option<FieldUse>,
}

pub(super) struct Survey {
    pub(super) file: FileId,
    pub(super) fields: Vec<FieldUse>,
    pub(super) changes: Vec<Change>,
    pub(super) calls: Vec<Call>,
    /// For each register, those whose values depend on it.
    feeds: FxHashMap<Reg, Vec<Reg>>,
    exits: Table<BlockId, Exit>,
    /// For each block that is on one side of a branch, the register that the nearest such branch tests.
    conditions: Vec<Option<Reg>>,
}

impl Survey {
    pub(super) fn of(body: &Body, types: &Types, file: FileId) -> Survey {
        let (fields, changes, calls, feeds, exits) = Default::default();
        let survey = Survey { file, fields, changes, calls, feeds, exits, conditions: conditions(body) };
        let (ops, terms, term_of, held, uses) = Default::default();
        let mut reader = Reader { survey, types, params: body.params, ops, terms, term_of, held, uses };
        for (id, block) in body.blocks.iter() {
            for instr in &block.instrs {
                reader.note_feeds(instr.dest, &instr.op, reader.survey.conditions[id.index()]);
                reader.read(instr.dest, &instr.op, id);
            }
            reader.survey.exits.push(block.exit);
        }
        reader.survey
    }

    /// The calls that are made or not by a test which depends on one of `sources`.
    ///
    /// `free` is one in `if (--x->refs == 0) free(x);` and in `if (--x->refs) return; free(x);`. It is not
    /// in `while (x->length) x->length--; free(x);`, where every way out leads through the call.
    pub(super) fn decided_by(&self, sources: Vec<Reg>) -> Vec<&Call> {
        let dependent = self.dependent(sources);
        let mut decided = FxHashSet::default();
        let tests = self.exits.iter().filter_map(|(branch, &exit)| match exit {
            Exit::Branch { test: Test::NonZero(tested), then, otherwise } if dependent.contains(&tested) => {
                Some((branch, then, otherwise))
            }
            _ => None,
        });
        for (branch, then, otherwise) in tests.take(COUNT_TESTS) {
            let (then, otherwise) = (self.reachable(then, branch), self.reachable(otherwise, branch));
            for (side, other) in [(&then, &otherwise), (&otherwise, &then)] {
                if other.iter().any(|&block| matches!(self.exits[block], Exit::Return(_))) {
                    decided.extend(side.difference(other).copied());
                }
            }
        }
        self.calls.iter().filter(|call| decided.contains(&call.block)).collect()
    }

    /// Whether the function's result tells of `sources`, as in `return --x->refs == 0;` and in
    /// `if (--x->refs) return 0;`. That of `return x->items[--x->length];` does not.
    pub(super) fn tells_of(&self, sources: Vec<Reg>) -> bool {
        let dependent = self.dependent(sources);
        self.exits.iter().any(|(block, &exit)| match exit {
            Exit::Return(result) => {
                dependent.contains(&result)
                    || self.conditions[block.index()].is_some_and(|tested| dependent.contains(&tested))
            }
            _ => false,
        })
    }

    fn dependent(&self, sources: Vec<Reg>) -> FxHashSet<Reg> {
        let (mut dependent, mut pending) = (FxHashSet::default(), sources);
        while let Some(reg) = pending.pop() {
            if dependent.insert(reg) {
                pending.extend(self.feeds.get(&reg).into_iter().flatten());
            }
        }
        dependent
    }

    fn reachable(&self, from: BlockId, avoiding: BlockId) -> FxHashSet<BlockId> {
        let (mut found, mut pending) = (FxHashSet::default(), vec![from]);
        while let Some(block) = pending.pop() {
            if block != avoiding && found.insert(block) {
                pending.extend(self.exits[block].targets());
            }
        }
        found
    }
}

fn conditions(body: &Body) -> Vec<Option<Reg>> {
    let mut entries = vec![0; body.blocks.len()];
    for (_, block) in body.blocks.iter() {
        block.exit.targets().into_iter().for_each(|next| entries[next.index()] += 1);
    }
    let mut conditions = vec![None; body.blocks.len()];
    for (id, block) in body.blocks.iter() {
        for next in block.exit.targets().into_iter().filter(|next| entries[next.index()] == 1) {
            conditions[next.index()] = block.exit.reads().or(conditions[id.index()]);
        }
    }
    conditions
}

/// Goes through a body once, and fills in its survey.
struct Reader<'a> {
    survey: Survey,
    types: &'a Types,
    params: usize,
    /// The operation that first sets each register.
    ops: FxHashMap<Reg, &'a Op>,
    terms: Interner<TermId, Term>,
    term_of: FxHashMap<Reg, TermId>,
    /// The first value of each variable.
    held: FxHashMap<Reg, Reg>,
    /// By the register that holds the field's address.
    uses: FxHashMap<Reg, FieldUse>,
}

impl<'a> Reader<'a> {
    fn term(&mut self, reg: Reg) -> TermId {
        *self.term_of.entry(reg).or_insert_with(|| self.terms.intern(Term::Root(reg)))
    }

    fn is_variable(&self, reg: Reg) -> bool {
        matches!(self.ops.get(&reg), Some(Op::Declare { .. }))
    }

    fn param(&self, term: TermId) -> Option<usize> {
        match self.terms[term] {
            Term::Root(reg) if reg.index() < self.params => Some(reg.index()),
            _ => None,
        }
    }

    fn type_of(&self, value: Reg) -> Option<Sym> {
        match self.ops.get(&value) {
            _ if let Some(&cast) = self.types.get(&value) => cast,
            Some(Op::Load(cell, _)) => *self.types.get(cell)?,
            _ => None,
        }
    }

    /// The operation that computes the term, seen through any variables that have held it.
    fn root_op(&self, reg: Reg) -> Option<&'a Op> {
        match self.term_of.get(&reg).map(|&term| self.terms[term]) {
            Some(Term::Root(root)) => self.ops.get(&root).copied(),
            _ => None,
        }
    }

    /// `-1` is lowered as `0 - 1`.
    fn constant(&self, reg: Reg) -> Option<i64> {
        let literal = |reg| if let Op::Const(Const::Int(value)) = self.root_op(reg)? { Some(*value) } else { None };
        match self.root_op(reg)? {
            &Op::Binary(Operator::Sub, zero, value) if literal(zero) == Some(0) => literal(value)?.checked_neg(),
            _ => literal(reg),
        }
    }

    /// `condition` is what decides whether the operation runs. `last` depends on the count in
    /// `if (--x->refs == 0) last = 1;`, and so does the result of `--x->refs == 0 && x->is_heap`.
    fn note_feeds(&mut self, dest: Reg, op: &Op, condition: Option<Reg>) {
        let mut edges = Vec::new();
        match op {
            // `x->items[--x->length]` depends on `length`, but a test of that element is no test of `length`.
            Op::Project(_, Projection::Deref) => {}
            // Nor does the result of a call say much of its arguments, unless it is like `likely(a)` or `load(&a, 0)`.
            Op::Call { args, .. }
                if args.iter().skip(1).any(|&arg| !matches!(self.ops.get(&arg), Some(Op::Const(_)))) => {}
            _ => op.reads(|reg| edges.push((reg, dest))),
        }
        match *op {
            Op::Store { cell, value } if self.is_variable(cell) => {
                edges.push((value, cell));
                edges.extend(condition.filter(|_| self.constant(value).is_some()).map(|tested| (tested, cell)));
            }
            // `down_ref(&x->refs, &left)` gives its answer in `left`.
            Op::Call { ref args, .. } => {
                for arg in args {
                    if let Some(&&Op::Borrow(cell, _)) = self.ops.get(arg)
                        && self.is_variable(cell)
                    {
                        edges.push((dest, cell));
                    }
                }
            }
            _ if self.ops.contains_key(&dest) => edges.extend(condition.map(|tested| (tested, dest))),
            _ => {}
        }
        for (from, to) in edges {
            self.survey.feeds.entry(from).or_default().push(to);
        }
    }

    fn read(&mut self, dest: Reg, op: &'a Op, block: BlockId) {
        self.ops.entry(dest).or_insert(op);
        let term = match *op {
            Op::Declare { value, .. } => {
                if !matches!(self.ops.get(&value), Some(Op::Const(Const::Unknown))) {
                    self.held.insert(dest, value);
                }
                self.term(dest)
            }
            Op::Load(cell, _) | Op::Project(cell, Projection::Deref) if let Some(&value) = self.held.get(&cell) => {
                self.alias(dest, value)
            }
            Op::Borrow(address, _) => self.alias(dest, address),
            Op::Load(address, _) => {
                let address = self.term(address);
                self.terms.intern(Term::Load(address))
            }
            Op::Project(base, Projection::Field(name)) => {
                self.note_field(dest, base, name);
                let base = self.term(base);
                self.terms.intern(Term::Field(base, name))
            }
            Op::Store { cell, value } if self.is_variable(cell) => {
                self.held.entry(cell).or_insert(value);
                return;
            }
            Op::Store { cell, value } => return self.note_change(cell, value),
            Op::Call { callee, ref args } => {
                let pointer = if let Callee::Value(cell) = callee { self.field_name(cell) } else { None };
                let callee = if let Callee::Target(Target::Symbol(name)) = callee { Some(name) } else { None };
                let args = args.iter().map(|&arg| self.argument(arg)).collect();
                self.survey.calls.push(Call { result: dest, block, callee, name: callee.or(pointer), args });
                self.term(dest)
            }
            _ => self.term(dest),
        };
        self.term_of.insert(dest, term);
    }

    fn field_name(&self, address: Reg) -> Option<Sym> {
        if let Op::Project(_, Projection::Field(name)) = self.ops.get(&address)? { Some(*name) } else { None }
    }

    fn alias(&mut self, dest: Reg, of: Reg) -> TermId {
        if let Some(&field) = self.uses.get(&of) {
            self.uses.insert(dest, field);
        }
        self.term(of)
    }

    fn note_field(&mut self, address: Reg, base: Reg, name: Sym) {
        let found = match (self.uses.get(&base), self.ops.get(&base)) {
            (Some(&outer), _) => FieldUse { field: Field { of: None, name }, address, ..outer },
            (None, Some(Op::Project(cell, Projection::Deref))) if let Some(&pointer) = self.held.get(cell) => {
                let (field, owner) = (Field { of: self.type_of(pointer), name }, self.term(pointer));
                FieldUse { field, address, pointer, owner, param: self.param(owner) }
            }
            _ => return,
        };
        self.uses.insert(address, found);
        self.survey.fields.push(found);
    }

    fn note_change(&mut self, written: Reg, value: Reg) {
        let Some(&Op::Binary(operator, old, amount)) = self.root_op(value) else { return };
        let direction = match (operator, self.constant(amount)) {
            (Operator::Sub, Some(1)) | (Operator::Add, Some(-1)) => Direction::Down,
            (Operator::Sub, None) if self.term_of.get(&amount).is_some_and(|&term| self.param(term).is_some()) => {
                Direction::DownByParam
            }
            (Operator::Add, amount) if amount.is_none_or(|amount| amount > 0) => Direction::Up,
            _ => return,
        };
        let (address, old_term) = (self.term(written), self.term(old));
        if self.terms[old_term] != Term::Load(address) {
            return;
        }
        let mut load = old;
        while let Some(Op::Load(cell, _)) = self.ops.get(&load)
            && let Some(&value) = self.held.get(cell).filter(|&&value| value < load)
        {
            load = value;
        }
        let read = if let Some(Op::Load(cell, _)) = self.ops.get(&load) { self.uses.get(cell).copied() } else { None };
        let param = self.param(read.map_or(address, |read| read.owner));
        self.survey.changes.push(Change { direction, read, written, old: load, param });
    }

    fn argument(&mut self, value: Reg) -> Argument {
        // `free((char *)x - HEADER)` frees the block that `x` is in.
        let pointer = if let Some(&Op::Binary(Operator::Sub, base, _)) = self.root_op(value) { base } else { value };
        let term = self.term(pointer);
        Argument { term, param: self.param(term), ty: self.type_of(value), field: self.uses.get(&value).copied() }
    }
}
