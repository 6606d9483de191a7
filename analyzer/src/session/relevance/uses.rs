//! What a function or a type may use directly. An edge too many costs time, and one too few a finding.

use rustc_hash::FxHashSet;

use super::members::Members;
use crate::base::cancel::catch_panic;
use crate::base::symbol::Sym;
use crate::index::{AdtId, CrateRole, FnId, FnKind, Program, Ty, TyId};
use crate::ir::{AggKind, BodyId, Callee, Const, Conversion, Intrinsic, Op, PointerKind, Target};
use crate::lower::Lowered;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A raw pointer, a handle or a C function, or something unread that may be one.
    Raw,
    Function(FnId),
    /// A call of any function of this name that fits, since a receiver's type is not known until the code is run.
    Method(Sym, Fit),
    /// A mention of the name. It runs nothing by itself. But if the call cannot be resolved, the private
    /// functions of that name become entry points.
    Name(Sym),
    /// Having a value of this type.
    Adt(AdtId),
    Type(TyId),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Fit {
    /// `x.name(…)`, with this many arguments in all.
    Receiver(usize),
    /// `Trait::name`
    Any,
}

pub(super) fn of(program: &Program, members: &Members, bodies: &Lowered, node: Node) -> Vec<Node> {
    match node {
        Node::Raw => Vec::new(),
        Node::Function(id) => of_function(program, bodies, id),
        Node::Method(name, fit) => {
            members.named(name).filter(|&id| fits(program, id, fit)).map(Node::Function).collect()
        }
        Node::Name(name) => {
            let own = members.named(name).filter(|&id| program.functions[id].role == CrateRole::Checked);
            own.map(Node::Function).collect()
        }
        Node::Adt(adt) => of_adt(program, adt).into_iter().chain(members.implicit(adt).map(Node::Function)).collect(),
        Node::Type(ty) => program.ty_choices(ty).iter().flat_map(|choice| of_type(program, choice.meaning)).collect(),
    }
}

fn fits(program: &Program, id: FnId, fit: Fit) -> bool {
    let signature = program.signature(id);
    fit == Fit::Any || (signature.receiver.is_some() && fit == Fit::Receiver(signature.params.len()))
}

fn of_type(program: &Program, ty: TyId) -> Vec<Node> {
    match program.ty(ty) {
        // Such a value is raw only for a caller that is, or for unsafe code that passes it to C.
        Ty::Unknown | Ty::Param(_) | Ty::Number | Ty::External(_) => Vec::new(),
        Ty::Pointer { to, .. } => vec![Node::Raw, Node::Type(to)],
        Ty::Reference { to, .. } | Ty::List(to) => vec![Node::Type(to)],
        Ty::Tuple(all) => all.iter().copied().map(Node::Type).collect(),
        Ty::Adt(adt, arguments) => arguments.iter().copied().map(Node::Type).chain([Node::Adt(adt)]).collect(),
    }
}

fn of_adt(program: &Program, adt: AdtId) -> Vec<Node> {
    match program.adts[adt].role {
        CrateRole::Model if is_raw_model(program, adt) => vec![Node::Raw],
        // The pointer inside a `Box` gets out only through a function whose signature shows it.
        CrateRole::Model => Vec::new(),
        CrateRole::Checked | CrateRole::Dependency => field_types(program, adt).map(Node::Type).collect(),
    }
}

fn field_types(program: &Program, adt: AdtId) -> impl Iterator<Item = TyId> {
    let fields = program.variants(adt).iter().flat_map(|variant| &variant.fields);
    fields.map(move |field| program.field_ty(adt, field, &[]))
}

/// Whether it is a model's type that can break the rules of ownership with no pointer in sight, as in
/// `ManuallyDrop::drop(&mut text)` and `File::from_raw_fd(3)`.
pub(super) fn is_raw_model(program: &Program, adt: AdtId) -> bool {
    let library = program.library();
    let owns_number = || program.adts[adt].drop.is_some() && field_types(program, adt).any(|ty| ty == TyId::NUMBER);
    [library.vol, library.entry, library.raw, library.non_null, library.atomic_ptr].contains(&adt)
        || [library.manually_drop, library.maybe_uninit, library.unsafe_cell].contains(&adt)
        || (program.is_model(adt) && owns_number())
}

fn of_function(program: &Program, bodies: &Lowered, id: FnId) -> Vec<Node> {
    let (function, signature) = (&program.functions[id], program.signature(id));
    let types = signature.params.iter().map(|param| param.1).chain([signature.result]).chain(program.scope(id).self_ty);
    let mut uses: Vec<_> = types.map(Node::Type).chain(function.twin.map(Node::Function)).collect();
    match bodies.intrinsic(id) {
        // It stands in for safe macros, such as `assert_eq!(a, b)`, and only looks at its arguments.
        Some(Intrinsic::Touch) => return Vec::new(),
        None if matches!(function.kind, FnKind::Foreign(_)) => return vec![Node::Raw],
        // All of `cvol` is raw: `get_sym` gives a C function as any type.
        _ if function.span.file == program.adts[program.library().vol].span.file => return vec![Node::Raw],
        // Any other model handles pointers on behalf of safe code, so only its signature counts.
        _ if function.role == CrateRole::Model || function.body.is_none() => {}
        _ => match catch_panic(|| bodies.of(program, id)) {
            Ok(body) => add_body(program, bodies, body, &mut uses),
            // The internal error comes again, and is reported, when the function is run.
            Err(_) => uses.push(Node::Raw),
        },
    }
    // Whatever may call it is kept already, so no more of the dependency has to be lowered.
    if function.role == CrateRole::Dependency && uses.contains(&Node::Raw) {
        return vec![Node::Raw];
    }
    // This order decides the one in which bodies are lowered and numbered, so it must not be that of a hash.
    let mut seen = FxHashSet::default();
    uses.retain(|&node| seen.insert(node));
    uses
}

/// Adds what the body and its closures use, whether or not any path gets there.
fn add_body(program: &Program, bodies: &Lowered, body: BodyId, uses: &mut Vec<Node>) {
    let mut pending = vec![body];
    while let Some(body) = pending.pop() {
        let code = bodies.get(body);
        if code.has_unsafe_value_call {
            uses.push(Node::Raw);
        }
        for instr in code.blocks.iter().flat_map(|(_, block)| &block.instrs) {
            uses.extend(code.hints.get(&instr.dest).into_iter().flat_map(|hints| hints.types()).map(Node::Type));
            match instr.op {
                Op::Build { shape: AggKind::Closure(closure) | AggKind::Once(closure), .. } => pending.push(closure),
                ref op => add_op(program, op, uses),
            }
        }
    }
}

fn add_op(program: &Program, op: &Op, uses: &mut Vec<Node>) {
    match *op {
        Op::Call { callee: Callee::Target(target), .. } | Op::Const(Const::Function(target)) => {
            add_target(program, target, uses)
        }
        Op::Call { callee: Callee::Method(name), ref args } => {
            uses.extend([Node::Method(name, Fit::Receiver(args.len())), Node::Name(name)])
        }
        Op::Const(Const::Global(ty)) => uses.push(Node::Type(ty)),
        Op::Const(Const::Static(id)) => uses.push(Node::Function(id)),
        Op::Convert { how: Conversion::Transmute, to, .. } => uses.extend([Node::Raw, Node::Type(to)]),
        Op::Cast { to, .. } | Op::Convert { to, .. } => uses.push(Node::Type(to)),
        Op::Borrow(_, PointerKind::Raw { .. }) => uses.push(Node::Raw),
        // It may be a C function however it is spelt, as in `fd.map(sys::CloseThing)`.
        Op::Const(Const::External(_)) => uses.push(Node::Raw),
        Op::Build { shape: AggKind::Adt(adt, _), .. } => uses.push(Node::Adt(adt)),
        // The rest work on what the above and the parameters give.
        _ => {}
    }
}

fn add_target(program: &Program, target: Target, uses: &mut Vec<Node>) {
    match target {
        Target::Function(id) => uses.push(Node::Function(id)),
        Target::Symbol(_) => uses.push(Node::Raw),
        Target::Constructor(adt, _) => uses.push(Node::Adt(adt)),
        Target::Member(adt, name) => {
            let loose = program.loose_methods(name).map(|found| found.0);
            uses.extend(program.candidates(adt, name).into_iter().chain(loose).map(Node::Function));
            uses.extend([Node::Adt(adt), Node::Name(name)]);
        }
        Target::Dynamic(name, Some(adt)) => uses.extend([Node::Adt(adt), Node::Method(name, Fit::Any)]),
        Target::Dynamic(name, None) | Target::OwnMember(name) => uses.push(Node::Method(name, Fit::Any)),
        // Only a run makes the second.
        Target::Unseen | Target::Typed(..) => {}
    }
}
