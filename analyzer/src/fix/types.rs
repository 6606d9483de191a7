//! Types, as far as a fix has to tell them apart. What is not certain is `Unknown`.

use crate::base::bounds::DROPPED_TYPE_DEPTH;
use crate::index::{AdtId, AdtKind, Field, Program, Ty, TyId};

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Type {
    Unknown,
    /// A number, a marker, a function pointer: anything else that is `Copy` and borrows nothing.
    Plain,
    /// A raw pointer or a `NonNull`.
    Pointer,
    Reference(Box<Type>),
    /// A `CString` or a `String`.
    Text,
    /// A `CStr` or a `str`.
    View,
    /// An array or a slice.
    List(Box<Type>),
    Vec(Box<Type>),
    Boxed(Box<Type>),
    /// An `Rc` or an `Arc`.
    Counted,
    Option(Box<Type>),
    Result(Box<Type>, Box<Type>),
    /// An iterator.
    Items(Box<Type>),
    /// A type of the package or of a dependency, with its arguments.
    Declared(AdtId, Vec<TyId>),
}

impl Type {
    pub(super) fn of(program: &Program, ty: TyId) -> Type {
        let library = program.library();
        let inner = |ty: TyId| Box::new(Type::of(program, ty));
        match program.ty(ty) {
            _ if ty == TyId::CODE => Type::Plain,
            Ty::Number => Type::Plain,
            Ty::Tuple(all) if all.iter().all(|&it| Type::of(program, it) == Type::Plain) => Type::Plain,
            Ty::Pointer { .. } => Type::Pointer,
            Ty::Reference { to, .. } => Type::Reference(inner(to)),
            Ty::List(of) => Type::List(inner(of)),
            Ty::Adt(adt, arguments) if !program.is_model(adt) => Type::Declared(adt, arguments.to_vec()),
            Ty::Adt(adt, arguments) => {
                let at = |index: usize| arguments.get(index).copied().unwrap_or(TyId::UNKNOWN);
                match adt {
                    _ if adt == library.non_null => Type::Pointer,
                    _ if adt == library.c_string => Type::Text,
                    _ if adt == library.c_str => Type::View,
                    _ if adt == library.rc => Type::Counted,
                    _ if adt == library.option => Type::Option(inner(at(0))),
                    _ if adt == library.result => Type::Result(inner(at(0)), inner(at(1))),
                    // In a box that is a `dyn` type, whose drop may do anything.
                    _ if adt == library.boxed && at(0) == TyId::CODE => Type::Boxed(Box::new(Type::Unknown)),
                    _ if adt == library.boxed => Type::Boxed(inner(at(0))),
                    _ if &*program.symbols.text(program.adts[adt].name) == "Vec" => Type::Vec(inner(at(0))),
                    _ => Type::Unknown,
                }
            }
            _ => Type::Unknown,
        }
    }

    /// The name and the type of each field of each variant, if it is a declared type.
    pub(super) fn fields(&self, program: &Program) -> Vec<(String, Type)> {
        let Type::Declared(adt, arguments) = self else { return Vec::new() };
        let type_of = |field: &Field| match &*program.symbols.text(field.type_name()) {
            // The index has no types for these.
            "PhantomData" | "PhantomPinned" | "f32" | "f64" => Type::Plain,
            _ => Type::of(program, program.field_ty(*adt, field, arguments)),
        };
        let name = |field: &Field| match field.name.as_position() {
            Some(position) => position.to_string(),
            None => program.symbols.text(field.name).to_string(),
        };
        let fields = program.variants(*adt).iter().flat_map(|variant| &variant.fields);
        fields.map(|field| (name(field), type_of(field))).collect()
    }

    /// What a field or a method is looked for in.
    pub(super) fn target(&self) -> &Type {
        match self {
            Type::Reference(to) | Type::Boxed(to) => to.target(),
            other => other,
        }
    }

    /// Whether it is surely not `Copy`.
    pub(super) fn is_moved(&self, program: &Program) -> bool {
        match self {
            Type::Text | Type::Vec(_) | Type::Boxed(_) | Type::Counted => true,
            Type::Option(of) | Type::Result(of, _) => of.is_moved(program),
            Type::Declared(adt, _) => program.adt_has_glue(*adt),
            _ => false,
        }
    }

    /// Whether dropping it surely does nothing.
    pub(super) fn has_no_drop(&self, program: &Program) -> bool {
        self.all_parts(program, DROPPED_TYPE_DEPTH, &|part| match part {
            Type::Plain | Type::Pointer | Type::Reference(_) => Some(true),
            Type::Declared(adt, _) if program.adts[*adt].is_copy => Some(true),
            Type::Declared(adt, _) if program.adts[*adt].drop.is_none() => None,
            Type::List(_) | Type::Option(_) | Type::Result(..) => None,
            _ => Some(false),
        })
    }

    /// Whether it can be dropped later than it is now. A `MutexGuard` cannot, and nor can a `Statement<'db>` with a
    /// `Drop`: the one would hold its lock for longer, and the other its borrow, which may then not compile.
    pub(super) fn can_live_longer(&self, program: &Program) -> bool {
        self.all_parts(program, DROPPED_TYPE_DEPTH, &|part| match part {
            Type::Plain | Type::Pointer | Type::Reference(_) | Type::Text | Type::View | Type::Counted => Some(true),
            Type::Declared(adt, _) if program.adts[*adt].is_copy => Some(true),
            Type::Declared(adt, _) if program.has_generics(*adt) => Some(part.has_no_drop(program)),
            Type::Unknown => Some(false),
            _ => None,
        })
    }

    /// Whether `judge` accepts the type. Where it has no answer, it must accept all the types inside.
    fn all_parts(&self, program: &Program, depth: usize, judge: &dyn Fn(&Type) -> Option<bool>) -> bool {
        let Some(depth) = depth.checked_sub(1) else { return false };
        let accepts = |part: &Type| part.all_parts(program, depth, judge);
        judge(self).unwrap_or_else(|| match self {
            Type::List(of) | Type::Vec(of) | Type::Boxed(of) | Type::Option(of) | Type::Items(of) => accepts(of),
            Type::Result(value, error) => accepts(value) && accepts(error),
            Type::Declared(adt, _) if program.adts[*adt].kind == AdtKind::Union => true,
            Type::Declared(..) => self.fields(program).iter().all(|(_, field)| accepts(field)),
            _ => false,
        })
    }
}
