//! Prints the intermediate form, for `finalint debug` and for the tests of the lowerings.
//!
//! ```text
//! fn twice(r0) {
//!   bb0:
//!     r1 = declare r0                 // line 1: `n`, scope 0
//!     r2 = const ()
//!     r3 = load.take r1               // line 2
//!     r4 = const 2
//!     r5 = mul r3, r4
//!     r2 = r5
//!     drop scopes 0..                 // line 3
//!     return r2
//! }
//! ```

use std::fmt::{self, Write};

use super::{
    Access, AggKind, BlockId, Body, BodyId, Callee, Const, Conversion, Exit, Hints, Instr, Op, Operator, PointerKind,
    Projection, Reg, Source, Target, Test,
};
use crate::base::files::Span;
use crate::base::id::Id;
use crate::base::limits::with_stack;
use crate::index::{AdtId, AdtKind, Program, Ty, TyId};

/// The column at which comments start, unless the operation is wider.
const COMMENT_COLUMN: usize = 40;
/// Characters of source code in a comment. The rest is replaced by `…`.
const EXCERPT: usize = 32;

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "r{}", self.index())
    }
}

impl fmt::Display for BlockId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "bb{}", self.index())
    }
}

impl fmt::Display for BodyId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "body{}", self.index())
    }
}

/// The whole body, without the blocks that nothing leads to. A line number is shown where it changes.
pub(crate) fn body(program: &Program, body: &Body) -> String {
    let mut out = format!("{}({}) {{\n", source(program, body.source), list((0..body.params).map(Reg::new)));
    for &(span, refusal) in &body.refusals {
        let _ = writeln!(out, "  // line {} is missing: {refusal}", line(program, span));
    }
    let is_reached = reachable(body);
    let mut shown = None;
    for (id, block) in body.blocks.iter().filter(|(id, _)| is_reached[id.index()]) {
        let _ = writeln!(out, "  {id}{}:", if block.is_loop_head { " (loop)" } else { "" });
        for instr in &block.instrs {
            let here = (instr.written.span.file, line(program, instr.written.span));
            let number = if shown.replace(here) == Some(here) { None } else { Some(here.1) };
            let _ = writeln!(out, "    {}", commented(program, body, instr, number));
        }
        let _ = writeln!(out, "    {}", exit(program, block.exit));
    }
    out.push_str("}\n");
    out
}

pub(crate) fn exit(program: &Program, exit: Exit) -> String {
    match exit {
        Exit::Goto(block) => format!("goto {block}"),
        Exit::Branch { test, then, otherwise } => {
            let test = match test {
                Test::NonZero(reg) => reg.to_string(),
                Test::Variant(reg, adt, index) => format!("{reg} is {}", variant(program, adt, index)),
                Test::Cfg(cfg) => format!("cfg({})", program.cfgs.text(cfg, &program.symbols)),
            };
            format!("if {test} then {then} else {otherwise}")
        }
        Exit::Return(reg) => format!("return {reg}"),
        Exit::Abort => "abort".to_owned(),
    }
}

/// A type as Rust writes it. `_` is an unknown type, and `int` any integer.
pub(crate) fn ty(program: &Program, id: TyId) -> String {
    let each = |ids: &[TyId]| list(ids.iter().map(|&id| ty(program, id)));
    with_stack(|| match program.ty(id) {
        Ty::Unknown => "_".to_owned(),
        Ty::Number if id == TyId::BOOL => "bool".to_owned(),
        Ty::Number => "int".to_owned(),
        Ty::Param(position) => format!("T{position}"),
        Ty::Pointer { mutable, to } => format!("*{} {}", if mutable { "mut" } else { "const" }, ty(program, to)),
        Ty::Reference { mutable, to } => format!("&{}{}", if mutable { "mut " } else { "" }, ty(program, to)),
        Ty::Adt(adt, arguments) if arguments.is_empty() => adt_name(program, adt),
        Ty::Adt(adt, arguments) => format!("{}<{}>", adt_name(program, adt), each(&arguments)),
        Ty::Tuple(parts) => format!("({})", each(&parts)),
        Ty::List(element) => format!("[{}]", ty(program, element)),
        Ty::External(name) => program.symbols.text(name).to_string(),
    })
}

pub(crate) fn target(program: &Program, target: Target) -> String {
    let text = |name| program.symbols.text(name);
    match target {
        Target::Function(function) => program.function_name(function),
        Target::Symbol(name) => format!("extern {}", text(name)),
        Target::Constructor(adt, index) => variant(program, adt, index),
        Target::Member(adt, name) => format!("<{}>::{}", adt_name(program, adt), text(name)),
        Target::Dynamic(name, None) => format!("<_>::{}", text(name)),
        Target::Dynamic(name, Some(adt)) => format!("<_ or {}>::{}", adt_name(program, adt), text(name)),
        Target::Typed(owner, name) => format!("<{}>::{}", ty(program, owner), text(name)),
        Target::OwnMember(name) => format!("Self::{}", text(name)),
        Target::Unseen => "<unseen>".to_owned(),
    }
}

pub(crate) fn source(program: &Program, source: Source) -> String {
    match source {
        Source::Function(function) => format!("fn {}", program.function_name(function)),
        Source::Closure(function) => format!("closure in {}", program.function_name(function)),
        Source::C(name) => format!("c {}", program.symbols.text(name)),
    }
}

pub(crate) fn shape(program: &Program, shape: AggKind) -> String {
    match shape {
        AggKind::Adt(adt, index) => variant(program, adt, index),
        AggKind::Tuple => "tuple".to_owned(),
        AggKind::List => "list".to_owned(),
        AggKind::Closure(body) => format!("closure {body}"),
        AggKind::Once(body) => format!("closure.once {body}"),
        AggKind::Deferred => "deferred".to_owned(),
        AggKind::Many => "many".to_owned(),
        AggKind::Placed => "placed".to_owned(),
        AggKind::Alias => "alias".to_owned(),
    }
}

fn commented(program: &Program, body: &Body, instr: &Instr, line: Option<usize>) -> String {
    let mut notes = Vec::new();
    if let Some(line) = line {
        notes.push(format!("line {line}"));
    }
    let name = |cell: Reg| Some(excerpt(program, body.regs[cell].cell?));
    match instr.op {
        Op::Declare { .. } if let Some(name) = name(instr.dest) => {
            notes.push(format!("`{name}`, scope {}", body.regs[instr.dest].depth.0));
        }
        Op::Drop(cell) if let Some(name) = name(cell) => notes.push(format!("`{name}`")),
        _ => {}
    }
    let code = match instr.op {
        Op::Store { .. } | Op::Retain { .. } | Op::Release { .. } | Op::Drop(_) | Op::DropFrom(_) => {
            op(program, &instr.op)
        }
        _ => format!("{} = {}{}", instr.dest, op(program, &instr.op), hints(program, body.hints.get(&instr.dest))),
    };
    if notes.is_empty() { code } else { format!("{code:<COMMENT_COLUMN$} // {}", notes.join(": ")) }
}

/// ` of Owner with (A, B) -> Result`, as far as those are known.
fn hints(program: &Program, hints: Option<&Hints>) -> String {
    let labelled = hints.into_iter().flat_map(|hints| ["of", "with", "->"].into_iter().zip(hints.types()));
    labelled
        .filter(|found| found.1 != TyId::UNKNOWN)
        .map(|(label, known)| format!(" {label} {}", ty(program, known)))
        .collect()
}

fn op(program: &Program, op: &Op) -> String {
    let text = |name| program.symbols.text(name);
    match *op {
        Op::Const(value) => format!("const {}", constant(program, value)),
        Op::Copy(reg) => reg.to_string(),
        Op::Declare { value, is_temporary: false } => format!("declare {value}"),
        Op::Declare { value, is_temporary: true } => format!("declare.temp {value}"),
        Op::Project(base, how) => projection(program, base, how),
        Op::Borrow(place, kind) => format!("{}{place}", pointer(kind)),
        Op::Load(cell, how) => format!("load.{} {cell}", access(how)),
        Op::Store { cell, value } => format!("store {cell} <- {value}"),
        Op::Cast { value, to, is_explicit: true } => format!("cast {value} to {}", ty(program, to)),
        Op::Cast { value, to, is_explicit: false } => format!("coerce {value} to {}", ty(program, to)),
        Op::Convert { value, to, how } => format!("convert.{} {value} to {}", conversion(how), ty(program, to)),
        Op::Binary(unary @ (Operator::Not | Operator::Neg), operand, _) => format!("{} {operand}", unary.method()),
        Op::Binary(operator, left, right) => format!("{} {left}, {right}", operator.method()),
        Op::HasLength { list, count, or_more } => format!("len {list} {} {count}", if or_more { ">=" } else { "==" }),
        Op::Build { shape: kind, ref fields, rest } => {
            let fields = fields.iter().map(|&(name, value)| format!("{}: {value}", text(name)));
            format!("{} {{{}}}", shape(program, kind), list(fields.chain(rest.map(|rest| format!("..{rest}")))))
        }
        Op::Call { callee, ref args } => {
            let args = list(args.iter());
            match callee {
                Callee::Target(called) => format!("call {}({args})", target(program, called)),
                Callee::Value(called) => format!("call {called}({args})"),
                Callee::Method(name) => format!("call .{}({args})", text(name)),
            }
        }
        Op::Retain { value, count } => format!("retain {value} by {count}"),
        Op::Release { value, count } => format!("release {value} by {count}"),
        Op::Update { operator, cell, value } => format!("update.{} {cell}, {value}", operator.method()),
        Op::Drop(cell) => format!("drop {cell}"),
        Op::DropFrom(depth) => format!("drop scopes {}..", depth.0),
    }
}

fn constant(program: &Program, constant: Const) -> String {
    match constant {
        Const::Int(value) => value.to_string(),
        Const::Text(text) => format!("text {}", program.symbols.text(text).escape_debug()).replace("\\\"", "\""),
        Const::Named(name) | Const::External(name) => program.symbols.text(name).to_string(),
        Const::Function(function) => format!("fn {}", target(program, function)),
        Const::Static(id) => format!("static {}", program.function_name(id)),
        Const::Global(_) => "global".to_owned(),
        Const::Unknown => "?".to_owned(),
        Const::Nothing => "()".to_owned(),
    }
}

fn projection(program: &Program, base: Reg, projection: Projection) -> String {
    match projection {
        Projection::Field(name) => format!("{base}.{}", program.symbols.text(name)),
        Projection::Index(index) => format!("{base}[{index}]"),
        Projection::FromEnd(after) => format!("{base}[-{}]", after + 1),
        Projection::Subslice { before, after: 0 } => format!("{base}[{before}..]"),
        Projection::Subslice { before, after } => format!("{base}[{before}..-{after}]"),
        Projection::Capture(name) => format!("capture {base}.{}", program.symbols.text(name)),
        Projection::BorrowedIfArray => format!("borrow_if_array {base}"),
        Projection::Deref => format!("*{base}"),
        Projection::Peel => format!("peel {base}"),
    }
}

fn pointer(kind: PointerKind) -> &'static str {
    match kind {
        PointerKind::Place => "&place ",
        PointerKind::Reference { mutable: false } => "&",
        PointerKind::Reference { mutable: true } => "&mut ",
        PointerKind::Raw { mutable: false } => "&raw const ",
        PointerKind::Raw { mutable: true } => "&raw mut ",
        PointerKind::Number => "&number ",
        PointerKind::Opaque => "&opaque ",
    }
}

fn access(access: Access) -> &'static str {
    match access {
        Access::Take => "take",
        Access::Peek => "peek",
        Access::Bind => "bind",
        Access::BindForGuard => "guard",
        Access::Resume => "resume",
    }
}

fn conversion(how: Conversion) -> &'static str {
    match how {
        Conversion::From => "from",
        Conversion::Into => "into",
        Conversion::Error => "error",
        Conversion::Transmute => "transmute",
        Conversion::ToFnOnce => "fn_once",
        Conversion::Rebuilt => "rebuilt",
        Conversion::Erased => "erased",
    }
}

fn adt_name(program: &Program, adt: AdtId) -> String {
    program.symbols.text(program.adts[adt].name).to_string()
}

/// `Option::Some`, or just the name of a struct.
fn variant(program: &Program, adt: AdtId, index: u16) -> String {
    match program.variants(adt).get(usize::from(index)) {
        Some(variant) if program.adts[adt].kind == AdtKind::Enum => {
            format!("{}::{}", adt_name(program, adt), program.symbols.text(variant.name))
        }
        _ => adt_name(program, adt),
    }
}

fn list(items: impl Iterator<Item = impl ToString>) -> String {
    items.map(|item| item.to_string()).collect::<Vec<_>>().join(", ")
}

/// Counts from 1, in whichever file the span is.
pub(crate) fn line(program: &Program, span: Span) -> usize {
    let span = program.files.current(span);
    let text = program.files.text(span.file);
    let before = text.as_bytes().get(..span.start as usize).unwrap_or_default();
    memchr::memchr_iter(b'\n', before).count() + 1
}

/// The code at the span, on one line.
fn excerpt(program: &Program, span: Span) -> String {
    let code = program.files.snippet(span).split_whitespace().collect::<Vec<_>>().join(" ");
    match code.char_indices().nth(EXCERPT) {
        Some((end, _)) => format!("{}…", &code[..end]),
        None => code,
    }
}

/// For each block, whether a path leads to it from the entry.
fn reachable(body: &Body) -> Vec<bool> {
    let mut is_reached = vec![false; body.blocks.len()];
    let mut pending = vec![BlockId::new(0)];
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut is_reached[block.index()], true) {
            pending.extend(body.blocks[block].exit.targets());
        }
    }
    is_reached
}
