//! `never-finalised`: an owner is given up for C functions that only use its pointer. Lend them the pointer instead.

use std::ops::Range;

use tree_sitter::Node;

use super::argument::CArgument;
use super::binding::Binding;
use super::code::{self, is_place, parts, replace};
use super::finaliser::{given_up_field, lent_field};
use super::function::Function;
use super::hoist::Hoist;
use super::infer::{member, type_of};
use super::types::Type;
use crate::flow::Environment;
use crate::index::Receiver;
use crate::syntax::rust::item::Visibility;
use crate::{Edit, Finding, Fix};

pub(super) fn propose(function: &Function<'_>, finding: &Finding, env: &Environment<'_>) -> Option<Fix> {
    let call = function.code.node_at(&finding.location.range)?;
    let (owner, name) = owner_and_method(function, call)?;
    let site = Site { function, call, owner, readers: arguments_of(function, call)? };
    if !site.readers.iter().all(|reader| reader.is_only_used(env)) {
        return None;
    }
    let ty = type_of(function, owner);
    let edits = match &ty {
        Type::Text if name == "into_raw" => site.lend_text()?,
        Type::Boxed(content) if name == "into_raw" && content.has_no_drop(function.program) => site.lend_box()?,
        Type::Declared(..) if ty.can_live_longer(function.program) => {
            site.lend(&format!(".{}()", getter(function, &ty, name)?))?
        }
        _ => return None,
    };
    code::fix("Lend the pointer to C, and keep its owner".to_owned(), edits)
}

/// The parts of `owner.method()` or `Type::method(owner)`.
fn owner_and_method<'a>(function: &Function<'a>, call: Node<'a>) -> Option<(Node<'a>, &'a str)> {
    if let Some(call) = function.code.method_call(call) {
        return call.arguments.is_empty().then_some((call.receiver, call.name));
    }
    let (callee, arguments) = (call.child_by_field_name("function")?, parts(call.child_by_field_name("arguments")?));
    let [owner] = arguments[..] else { return None };
    let is_its_type = match (function.written_type(callee.child_by_field_name("path")?), type_of(function, owner)) {
        (Type::Boxed(_), Type::Boxed(_)) => true,
        (named, actual) => named == actual,
    };
    let is_operand = matches!(owner.kind(), "identifier" | "field_expression" | "call_expression" | "try_expression");
    (is_its_type && is_operand).then_some((owner, function.code.of(callee.child_by_field_name("name")?)))
}

/// The C calls that get the pointer, directly or through one variable. `None` if anything else gets it.
fn arguments_of<'a>(function: &Function<'a>, pointer: Node<'a>) -> Option<Vec<CArgument<'a>>> {
    let cast = with_casts(function, pointer);
    let statement = cast.parent()?;
    if statement.kind() != "let_declaration" {
        return Some(vec![CArgument::of(function, cast)?]);
    }
    let variable = Binding::of(function, statement.child_by_field_name("pattern")?)?;
    let argument = |mention: Node<'a>| match mention.parent()? {
        _ if variable.is_captured_at(mention) => None,
        // A parser gets `&mut cursor`. What that points at says nothing of the bytes.
        address if address.kind() == "reference_expression" => {
            let mut argument = CArgument::of(function, with_casts(function, address))?;
            argument.is_const = false;
            Some(argument)
        }
        _ => CArgument::of(function, with_casts(function, mention)),
    };
    let all: Vec<_> = variable.mentions(function).into_iter().map(argument).collect::<Option<_>>()?;
    (!all.is_empty()).then_some(all)
}

/// The expression with the casts that are applied to it.
fn with_casts<'a>(function: &Function<'a>, pointer: Node<'a>) -> Node<'a> {
    let cast = |node: &Node<'a>| match function.code.call_on(*node) {
        Some(call) => matches!(call.name, "cast" | "cast_const").then_some(call.node),
        None => node.parent().filter(|it| matches!(it.kind(), "type_cast_expression" | "parenthesized_expression")),
    };
    std::iter::successors(Some(pointer), cast).last().unwrap_or(pointer)
}

/// The method of a wrapper that lends the very field which `giver` gives up.
fn getter(function: &Function<'_>, wrapper: &Type, giver: &str) -> Option<String> {
    let (program, Type::Declared(adt, _)) = (function.program, wrapper) else { return None };
    let giver = member(program, wrapper, giver)?;
    let field = given_up_field(program, giver)?;
    let inherent = program.adts[*adt].impls.iter().map(|&id| &program.impls[id]).filter(|it| it.trait_name.is_none());
    let id = inherent.flat_map(|it| it.functions.iter().copied()).find(|&id| {
        let (method, signature) = (&program.functions[id], program.signature(id));
        let is_visible =
            method.visibility == Visibility::Public || method.module == program.functions[function.id].module;
        is_visible
            && method.cfg.is_none()
            && !method.is_unsafe
            && signature.receiver == Some(Receiver::Reference { mutable: false })
            && (signature.params.len(), signature.result) == (1, program.signature(giver).result)
            && lent_field(program, id).as_ref() == Some(&field)
    })?;
    Some(program.symbols.text(program.functions[id].name).to_string())
}

struct Site<'f, 'a> {
    function: &'f Function<'a>,
    /// The call that gives the owner up.
    call: Node<'a>,
    owner: Node<'a>,
    readers: Vec<CArgument<'a>>,
}

impl Site<'_, '_> {
    fn uses(&self) -> Vec<Range<usize>> {
        self.readers.iter().map(|reader| reader.call.byte_range()).collect()
    }

    /// Calls these borrowing `methods` in place of the one that gave the owner up.
    fn lend(&self, methods: &str) -> Option<Vec<Edit>> {
        let value = self.function.code.of(self.owner);
        if !is_place(self.owner) {
            return Hoist { node: self.call, value, suffix: methods, is_mutable: false, uses: &self.uses() }
                .keep(self.function);
        }
        Binding::keeping(self.function, self.owner)?;
        Some(vec![replace(self.call.byte_range(), &format!("{value}{methods}"))])
    }

    fn lend_text(&self) -> Option<Vec<Edit>> {
        if self.readers.iter().all(|reader| reader.is_const) {
            // `into_raw` gave a `*mut`. An argument takes a `*const` as well, and so does any cast but `as *mut _`.
            let user = self.call.parent()?;
            let takes_const = match user.kind() {
                "type_cast_expression" => !self.function.code.words(user.byte_range()).ends_with(&["mut", "_"]),
                kind => kind == "arguments",
            };
            return self.lend(if takes_const { ".as_ptr()" } else { ".as_ptr().cast_mut()" });
        }
        // To write through `as_ptr()` is undefined, so a function that might do so gets bytes that can be written.
        if is_place(self.owner) {
            Binding::keeping(self.function, self.owner)?;
        }
        let c_char = match self.function.imports("c_char") {
            true => "c_char".to_owned(),
            false => self.function.library_path("ffi", "c_char")?,
        };
        let value = format!("{}.as_bytes_with_nul().to_vec()", self.function.code.of(self.owner));
        let suffix = format!(".as_mut_ptr().cast::<{c_char}>()");
        Hoist { node: self.call, value: &value, suffix: &suffix, is_mutable: true, uses: &self.uses() }
            .bind(self.function)
    }

    fn lend_box(&self) -> Option<Vec<Edit>> {
        // Unlike `&mut *owner as *mut _`, this has the type that `into_raw` gave whatever is done with it.
        let address = self.function.library_path("ptr", "addr_of_mut")?;
        let value = self.function.code.of(self.owner);
        if self.owner.kind() == "identifier" {
            let mut edits = Binding::keeping(self.function, self.owner)?.make_mutable()?;
            edits.push(replace(self.call.byte_range(), &format!("{address}!(*{value})")));
            return Some(edits);
        }
        let hoist = Hoist { node: self.call, value, suffix: ")", is_mutable: true, uses: &self.uses() };
        let mut edits = hoist.bind(self.function).filter(|_| !is_place(self.owner))?;
        edits.last_mut()?.text.insert_str(0, &format!("{address}!(*"));
        Some(edits)
    }
}
