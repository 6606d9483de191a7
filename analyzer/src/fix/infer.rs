//! The type of an expression, where declarations and the commonest functions of `std` settle it.

use tree_sitter::Node;

use super::binding::Binding;
use super::code::{MethodCall, parts, statements};
use super::function::Function;
use super::types::Type;
use crate::base::bounds::TYPED_EXPRESSIONS;
use crate::index::{CrateRole, FnId, Namespace, Program, Receiver, Res};

pub(super) fn type_of<'a>(function: &Function<'a>, expression: Node<'a>) -> Type {
    Inference { function, depth: 0 }.of(expression)
}

pub(super) fn type_of_variable<'a>(function: &Function<'a>, binding: Binding<'a>) -> Type {
    Inference { function, depth: 0 }.variable(binding).unwrap_or(Type::Unknown)
}

/// A method that takes `&self` or `&mut self`.
pub(super) struct Borrower {
    pub(super) is_mutable: bool,
    pub(super) result: Type,
}

pub(super) fn borrower(program: &Program, receiver: &Type, name: &str) -> Option<Borrower> {
    let view = |of: Type| Type::Reference(Box::new(of));
    let result = match (receiver, receiver.target(), name) {
        (Type::Boxed(of), _, "as_ref" | "as_mut") => view((**of).clone()),
        (_, Type::Declared(..), _) => {
            let signature = program.signature(member(program, receiver.target(), name)?);
            let Receiver::Reference { mutable } = signature.receiver? else { return None };
            return Some(Borrower { is_mutable: mutable, result: Type::of(program, signature.result) });
        }
        (_, Type::Text | Type::View | Type::Vec(_) | Type::List(_), "as_ptr" | "as_mut_ptr") => Type::Pointer,
        (_, Type::Text | Type::View | Type::Vec(_) | Type::List(_), "len" | "is_empty") => Type::Plain,
        (_, Type::Text | Type::View, "as_bytes" | "as_bytes_with_nul" | "to_bytes" | "to_bytes_with_nul") => {
            view(Type::List(Box::new(Type::Plain)))
        }
        (_, Type::Text | Type::View, "as_c_str" | "as_str") => view(Type::View),
        (_, Type::Vec(of) | Type::List(of), "as_slice" | "as_mut_slice") => view(Type::List(of.clone())),
        _ => return None,
    };
    Some(Borrower { is_mutable: name.starts_with("as_mut"), result })
}

/// The function of a declared type that has this name, if there is just one.
pub(super) fn member(program: &Program, ty: &Type, name: &str) -> Option<FnId> {
    let Type::Declared(adt, _) = ty else { return None };
    match program.candidates(*adt, program.symbols.intern(name))[..] {
        [only] => Some(only),
        _ => None,
    }
}

#[derive(Clone, Copy)]
struct Inference<'f, 'a> {
    function: &'f Function<'a>,
    depth: usize,
}

impl<'a> Inference<'_, 'a> {
    fn of(self, node: Node<'a>) -> Type {
        if let Some(known) = self.function.types.borrow().get(&node.id()) {
            return known.clone();
        }
        let deeper = (self.depth < TYPED_EXPRESSIONS).then_some(Inference { depth: self.depth + 1, ..self });
        let ty = deeper.and_then(|deeper| deeper.expression(node)).unwrap_or(Type::Unknown);
        self.function.types.borrow_mut().insert(node.id(), ty.clone());
        ty
    }

    fn boxed(self, node: Node<'a>) -> Box<Type> {
        Box::new(self.of(node))
    }

    fn expression(self, node: Node<'a>) -> Option<Type> {
        let Function { code, program, .. } = self.function;
        let field = |name| node.child_by_field_name(name);
        Some(match node.kind() {
            "identifier" | "self" => self.variable(Binding::of(self.function, node)?)?,
            "integer_literal" | "float_literal" | "boolean_literal" | "char_literal" => Type::Plain,
            "string_literal" if code.of(node).starts_with('b') => {
                Type::Reference(Box::new(Type::List(Box::new(Type::Plain))))
            }
            "string_literal" => Type::Reference(Box::new(Type::View)),
            "parenthesized_expression" | "unsafe_block" | "else_clause" => self.of(*parts(node).first()?),
            "block" => {
                let last = *statements(node).last().filter(|last| !code.of(**last).ends_with(';'))?;
                self.of(if last.kind() == "expression_statement" { last.named_child(0)? } else { last })
            }
            "type_cast_expression" => self.function.written_type(field("type")?),
            "struct_expression" => self.function.written_type(field("name")?),
            "array_expression" => Type::List(self.boxed(*parts(node).first()?)),
            "reference_expression" => Type::Reference(self.boxed(field("value")?)),
            "unary_expression" if code.of(node).starts_with('*') => match self.of(*parts(node).first()?) {
                Type::Reference(to) | Type::Boxed(to) => *to,
                _ => return None,
            },
            "try_expression" => payload(self.of(*parts(node).first()?))?,
            "field_expression" => {
                let name = code.of(field("field")?);
                self.of(field("value")?).target().fields(program).into_iter().find(|it| it.0 == name)?.1
            }
            "if_expression" => self.any_of([field("consequence")?, field("alternative")?])?,
            "match_expression" => {
                self.any_of(parts(field("body")?).iter().filter_map(|arm| arm.child_by_field_name("value")))?
            }
            "macro_invocation" => match (code.of(field("macro")?), &parts(*parts(node).last()?)[..]) {
                ("format", _) => Type::Text,
                ("vec", [first, ..]) if first.kind() == "integer_literal" => Type::Vec(Box::new(Type::Plain)),
                _ => return None,
            },
            "call_expression" => match code.method_call(node) {
                Some(call) => self.method(&call)?,
                None => self.call(field("function")?, parts(field("arguments")?).first().map(|it| self.of(*it)))?,
            },
            _ => return None,
        })
    }

    /// The type of branches that must all have the same, though `None` or `return` does not show it.
    fn any_of(self, branches: impl IntoIterator<Item = Node<'a>>) -> Option<Type> {
        branches.into_iter().map(|branch| self.of(branch)).find(|ty| *ty != Type::Unknown)
    }

    fn variable(self, binding: Binding<'a>) -> Option<Type> {
        let Binding { name, holder } = binding;
        let Function { code, program, id, .. } = *self.function;
        if holder.kind() == "self_parameter" {
            return Some(Type::of(program, program.signature(id).params.first()?.1));
        }
        if !binding.is_whole() {
            let pattern = name.parent().filter(|it| it.kind() == "mut_pattern").unwrap_or(name).parent()?;
            let variant = pattern.child_by_field_name("type").map(|it| code.of(it));
            let is_outermost = pattern.parent().is_some_and(|it| it == holder || it.kind() == "match_pattern");
            return payload(self.of(scrutinee(holder)?))
                .filter(|_| is_outermost && matches!(variant, Some("Some" | "Ok")));
        }
        if let Some(written) = holder.child_by_field_name("type") {
            return Some(self.function.written_type(written));
        }
        match holder.kind() {
            "let_declaration" => Some(self.of(holder.child_by_field_name("value")?)),
            "closure_expression" => {
                let call =
                    code.method_call(holder.parent()?.parent()?).filter(|it| it.arguments.last() == Some(&holder))?;
                payload(self.of(call.receiver))
                    .filter(|_| matches!(call.name, "map" | "map_or" | "map_or_else" | "and_then"))
            }
            _ => None,
        }
    }

    /// The result of calling a path or a closure. `first` is the type of the first argument, if there is one.
    fn call(self, callee: Node<'a>, first: Option<Type>) -> Option<Type> {
        let Function { code, program, .. } = *self.function;
        if callee.kind() == "closure_expression" {
            return Some(self.of(callee.child_by_field_name("body")?));
        }
        if Binding::of(self.function, callee).is_some() {
            return None;
        }
        let result = |id| Type::of(program, program.signature(id).result);
        if let (Some(path), Some(name)) = (callee.child_by_field_name("path"), callee.child_by_field_name("name")) {
            match (self.function.written_type(path), code.of(name), first.clone()) {
                // The error holds only the bytes.
                (Type::Text, "new", Some(_)) => return Some(Type::Result(Box::new(Type::Text), Box::new(Type::Text))),
                (Type::Text, "new" | "from" | "default" | "from_vec_unchecked", _) => return Some(Type::Text),
                (Type::Boxed(_), "new", Some(value)) => return Some(Type::Boxed(Box::new(value))),
                (ty @ Type::Declared(..), name, _) => return member(program, &ty, name).map(result),
                _ => {}
            }
        }
        match self.function.resolve(code.of(callee), Namespace::Value)? {
            Res::Variant(adt, _) if adt == program.library().option => Some(Type::Option(Box::new(first?))),
            Res::Adt(adt) if !program.is_model(adt) => Some(Type::Declared(adt, Vec::new())),
            Res::Function(id) if program.functions[id].role != CrateRole::Model => Some(result(id)),
            _ => None,
        }
    }

    fn method(self, call: &MethodCall<'a>) -> Option<Type> {
        let (program, receiver) = (self.function.program, self.of(call.receiver));
        if let Some(borrower) = borrower(program, &receiver, call.name) {
            return Some(borrower.result);
        }
        let mapped =
            |of: Box<Type>| self.call(*call.arguments.last()?, Some(*of)).or(Some(Type::Unknown)).map(Box::new);
        let unknown = || Box::new(Type::Unknown);
        Some(match (receiver, call.name) {
            (ty @ Type::Declared(..), name) => Type::of(program, program.signature(member(program, &ty, name)?).result),
            (
                Type::Option(of) | Type::Result(of, _),
                "unwrap" | "expect" | "unwrap_or" | "unwrap_or_else" | "unwrap_or_default",
            ) => *of,
            (Type::Option(of), "map") => Type::Option(mapped(of)?),
            (Type::Option(of), "and_then") => *mapped(of)?,
            (Type::Option(of), "as_ref" | "as_mut") => Type::Option(Box::new(Type::Reference(of))),
            (Type::Option(of), "take" | "filter" | "or" | "or_else" | "clone") | (Type::Result(of, _), "ok") => {
                Type::Option(of)
            }
            (Type::Option(of), "ok_or" | "ok_or_else") | (Type::Result(of, _), "map_err") => {
                Type::Result(of, unknown())
            }
            (Type::Option(of), "transpose") => match *of {
                Type::Result(value, error) => Type::Result(Box::new(Type::Option(value)), error),
                _ => return None,
            },
            (Type::Result(of, error), "map") => Type::Result(mapped(of)?, error),
            (Type::Items(of), "map") => Type::Items(mapped(of)?),
            (Type::Items(of), "collect") => match self.function.written_type(call.type_argument?) {
                Type::Vec(_) => Type::Vec(of),
                other => other,
            },
            (Type::Pointer, "as_ptr" | "cast" | "cast_mut" | "cast_const") => Type::Pointer,
            (other, name) => match (other.target().clone(), name) {
                (Type::Text | Type::View | Type::Plain, "to_string") | (Type::Text | Type::View, "to_owned") => {
                    Type::Text
                }
                (Type::Text, "clone") => Type::Text,
                (Type::Vec(of) | Type::List(of), "to_vec") | (Type::Vec(of), "clone") => Type::Vec(of),
                (Type::Vec(of) | Type::List(of), "iter" | "iter_mut") => Type::Items(Box::new(Type::Reference(of))),
                _ => return None,
            },
        })
    }
}

/// What the pattern of a match arm or of an `if let` is matched against.
pub(super) fn scrutinee(holder: Node<'_>) -> Option<Node<'_>> {
    let owner = if holder.kind() == "match_arm" { holder.parent()?.parent()? } else { holder };
    owner.child_by_field_name("value").filter(|_| owner.kind() != "for_expression")
}

fn payload(ty: Type) -> Option<Type> {
    match ty {
        Type::Option(of) | Type::Result(of, _) | Type::Items(of) => Some(*of),
        _ => None,
    }
}
