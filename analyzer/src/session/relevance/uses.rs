//! What a function or a type may use directly. An edge too many costs time, and one too few a finding.

use std::panic::{AssertUnwindSafe, catch_unwind};

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::symbol::Sym;
use crate::index::{AdtId, Container, CrateRole, FnId, FnKind, Program, Ty, TyId};
use crate::ir::{AggKind, BodyId, Callee, Const, Conversion, Op, PointerKind, Target};
use crate::lower::Lowered;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Node {
    /// A raw pointer, a handle or a C function, or something unread that may be one.
    Raw,
    Function(FnId),
    /// Every method of this name, since a receiver's type is not known until the code is run.
    Method(Sym),
    Adt(AdtId),
    Type(TyId),
}

/// The functions that can be called with no path that resolves to them.
#[derive(Default)]
pub(super) struct Methods {
    by_name: FxHashMap<Sym, Vec<FnId>>,
    /// A drop, `a + b`, `*a` and `?` call functions that the text does not name. So whoever has a value
    /// is taken to call all of its type's functions, and those of any trait's impl that take the type.
    by_type: FxHashMap<AdtId, Vec<FnId>>,
}

impl Methods {
    pub(super) fn of(program: &Program) -> Methods {
        let mut methods = Methods::default();
        for (id, function) in program.functions.iter().filter(|(_, it)| it.container != Container::Module) {
            let is_model = function.role == CrateRole::Model;
            // `x.get()` is a volatile's only where there is a volatile, and that is raw already.
            if !(is_model && program.self_adt(id).is_some_and(|adt| is_raw_model(program, adt))) {
                methods.by_name.entry(function.name).or_default().push(id);
            }
            if is_model {
                continue;
            }
            let mut types = Vec::from_iter(program.scope(id).self_ty);
            if program.trait_name(id).is_some() {
                types.extend(program.signature(id).params.iter().map(|param| param.1));
            }
            while let Some(ty) = types.pop() {
                for choice in program.ty_choices(ty) {
                    match program.ty(choice.meaning) {
                        Ty::Reference { to, .. } => types.push(to),
                        // `impl From<String> for Name` runs only where there is a `Name`.
                        Ty::Adt(adt, _) if !program.is_model(adt) || program.self_adt(id) == Some(adt) => {
                            methods.by_type.entry(adt).or_default().push(id)
                        }
                        _ => {}
                    }
                }
            }
        }
        methods
    }
}

pub(super) fn of(program: &Program, methods: &Methods, bodies: &Lowered, node: Node) -> Vec<Node> {
    let functions = |ids: Option<&Vec<FnId>>| ids.into_iter().flatten().map(|&id| Node::Function(id)).collect();
    match node {
        Node::Raw => Vec::new(),
        Node::Function(id) => of_function(program, bodies, id),
        Node::Method(name) => functions(methods.by_name.get(&name)),
        Node::Adt(adt) => [of_adt(program, adt), functions(methods.by_type.get(&adt))].concat(),
        Node::Type(ty) => program.ty_choices(ty).iter().flat_map(|choice| of_type(program, choice.meaning)).collect(),
    }
}

fn of_type(program: &Program, ty: TyId) -> Vec<Node> {
    match program.ty(ty) {
        // A value of a type parameter is raw only if it comes from a caller that is.
        Ty::Unknown | Ty::Param(_) | Ty::Number => Vec::new(),
        Ty::Pointer { to, .. } => vec![Node::Raw, Node::Type(to)],
        Ty::External(_) => vec![Node::Raw],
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

/// Whether a model's type can break the rules of ownership with no pointer in sight, as in
/// `ManuallyDrop::drop(&mut text)` and `File::from_raw_fd(3)`.
fn is_raw_model(program: &Program, adt: AdtId) -> bool {
    let library = program.library();
    let owns_number = program.adts[adt].drop.is_some() && field_types(program, adt).any(|ty| ty == TyId::NUMBER);
    owns_number
        || [library.vol, library.entry, library.raw, library.non_null].contains(&adt)
        || [library.manually_drop, library.maybe_uninit, library.unsafe_cell].contains(&adt)
}

fn of_function(program: &Program, bodies: &Lowered, id: FnId) -> Vec<Node> {
    let (function, signature) = (&program.functions[id], program.signature(id));
    let types = signature.params.iter().map(|param| param.1).chain([signature.result]).chain(program.scope(id).self_ty);
    // A dependency's function is lowered only if a path gets to it, so what it does is not known here.
    if matches!(function.kind, FnKind::Foreign(_)) || function.role == CrateRole::Dependency {
        return vec![Node::Raw];
    } else if function.role == CrateRole::Model {
        return of_model(program, id, types.collect());
    }
    let mut uses: Vec<_> = types.map(Node::Type).chain(function.twin.map(Node::Function)).collect();
    if function.body.is_some() {
        match catch_unwind(AssertUnwindSafe(|| bodies.of(program, id))) {
            Ok(body) => add_body(bodies, body, &mut uses),
            // The internal error comes again, and is reported, when the function is run.
            Err(_) => uses.extend([Node::Raw]),
        }
    }
    // This order decides the one in which bodies are lowered and numbered, so it must not be that of a hash of names.
    let mut seen = FxHashSet::default();
    uses.retain(|&node| seen.insert(node));
    uses
}

/// A model's body handles pointers on behalf of safe code, so only the types of its signature count.
fn of_model(program: &Program, id: FnId, mut types: Vec<TyId>) -> Vec<Node> {
    // All of `cvol` is raw: `get_sym` gives a C function as any type.
    if program.functions[id].span.file == program.adts[program.library().vol].span.file {
        return vec![Node::Raw];
    }
    let mut uses = Vec::new();
    while let Some(ty) = types.pop() {
        // The models do not declare their type parameters, so `T` looks like a type of an unread crate.
        if matches!(program.ty(ty), Ty::External(_)) {
            continue;
        }
        for node in of_type(program, ty) {
            match node {
                Node::Type(inner) => types.push(inner),
                _ => uses.push(node),
            }
        }
    }
    uses
}

/// Adds what the body and its closures use, whether or not any path gets there.
fn add_body(bodies: &Lowered, body: BodyId, uses: &mut Vec<Node>) {
    let mut pending = vec![body];
    while let Some(body) = pending.pop() {
        for instr in bodies.get(body).blocks.iter().flat_map(|(_, block)| &block.instrs) {
            match instr.op {
                Op::Call { callee: Callee::Target(target), .. } | Op::Const(Const::Function(target)) => {
                    add_target(target, uses)
                }
                Op::Call { callee: Callee::Method(name, ty), .. } => uses.extend([Node::Method(name), Node::Type(ty)]),
                Op::Convert { how: Conversion::Transmute, to, .. } => uses.extend([Node::Raw, Node::Type(to)]),
                Op::Cast { to, .. } | Op::Convert { to, .. } => uses.extend([Node::Type(to)]),
                Op::Borrow(_, PointerKind::Raw { .. }) | Op::Const(Const::Named(_)) => uses.extend([Node::Raw]),
                Op::Build { shape: AggKind::Adt(adt, _), .. } => uses.extend([Node::Adt(adt)]),
                Op::Build { shape: AggKind::Closure(closure) | AggKind::Once(closure), .. } => pending.push(closure),
                // The rest, such as the call of a value, work on what the above and the parameters give.
                _ => {}
            }
        }
    }
}

fn add_target(target: Target, uses: &mut Vec<Node>) {
    match target {
        Target::Function(id) => uses.extend([Node::Function(id)]),
        Target::Symbol(_) => uses.extend([Node::Raw]),
        Target::Constructor(adt, _) => uses.extend([Node::Adt(adt)]),
        Target::Member(adt, name) | Target::Dynamic(name, Some(adt)) => {
            uses.extend([Node::Adt(adt), Node::Method(name)])
        }
        Target::Dynamic(name, None) | Target::OwnMember(name) => uses.extend([Node::Method(name)]),
        Target::Unseen => {}
    }
}
