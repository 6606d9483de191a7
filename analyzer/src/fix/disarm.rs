//! `double-finalise` and `use-after-finalise`: a function takes an owner, frees or returns its pointer, and lets the
//! owner's `Drop` run too. Put the owner in a `ManuallyDrop`.
//!
//! That is done just before the statement which disposes of the pointer, so that an earlier `?` still drops the owner.

use tree_sitter::Node;

use super::access::Access;
use super::argument::CArgument;
use super::binding::{Binding, is_known_macro};
use super::code::{
    self, ancestors, descendants, has_attribute, holds, is_field, parts, remove_keyword, replace, statements,
};
use super::finaliser::{Release, lent_field, sole_release};
use super::function::Function;
use super::hoist::outermost;
use super::infer::{member, type_of, type_of_variable};
use super::types::Type;
use crate::base::bounds::{DROPPED_TYPE_DEPTH, TYPED_EXPRESSIONS};
use crate::flow::Environment;
use crate::index::{AdtKind, FnId, Program, Ty};
use crate::{Finding, Fix, StepKind};

pub(super) fn propose<'a>(function: &Function<'a>, finding: &Finding, env: &Environment<'_>) -> Option<Fix> {
    let code = function.code;
    let disposed = Disposed::of(function, finding)?;
    let (owner, blamed) = (disposed.owner, code.node_at(&finding.location.range)?);
    let disposal = match finding.trace.iter().any(|it| it.kind == StepKind::Returned && it.location == finding.location)
    {
        true => disposed.as_result(blamed)?,
        false => disposed.is_released_by(blamed, env).then_some(blamed)?,
    };
    let statement = statement_of(function, disposal)?;

    let mentions = owner.mentions(function);
    let (earlier, later) = mentions.split_at(mentions.partition_point(|it| it.start_byte() < statement.start_byte()));
    let access = |mention: &Node<'a>| Access::of(function, *mention).filter(|_| !owner.is_captured_at(*mention));
    let is_printed = |mention: &&Node<'_>| {
        ancestors(**mention).find(|it| it.kind() == "macro_invocation").is_some_and(|it| is_known_macro(function, it))
    };
    let before: Vec<_> = earlier.iter().filter(|it| !is_printed(it)).map(access).collect::<Option<_>>()?;
    let after: Vec<_> = later.iter().map(access).collect::<Option<_>>()?;
    let is_mutable = after.iter().any(|it| it.is_mutable);
    // The owner moves, which an earlier address would not follow. And through `DerefMut` it is borrowed whole, so that
    // `f(&mut this.a, this.b)` may not compile.
    if before.iter().any(|it| it.takes_address) || (is_mutable && after.len() > 1) {
        return None;
    }

    let name = code.of(owner.name);
    let mut edits = Vec::new();
    if later.is_empty() {
        edits.push(code.insert_before(statement, &format!("{}({name});", function.library_path("mem", "forget")?)));
    } else {
        let wrapper = function.library_path("mem", "ManuallyDrop")?;
        let new = if name == "self" { function.fresh_name("this") } else { name.to_owned() };
        let keyword = if is_mutable { "mut " } else { "" };
        edits.push(code.insert_before(statement, &format!("let {keyword}{new} = {wrapper}::new({name});")));
        edits.extend(later.iter().filter(|_| new != name).map(|it| replace(it.byte_range(), &new)));
    }
    if before.len() == earlier.len() && !before.iter().any(|it| it.is_mutable) {
        edits.extend(owner.mut_keyword().map(remove_keyword));
    }
    code::fix(format!("Keep the `Drop` of `{name}` from running too"), edits)
}

/// A parameter whose drop makes the release of a finding, and does nothing else.
struct Disposed<'f, 'a> {
    function: &'f Function<'a>,
    owner: Binding<'a>,
    /// The fields that lead from the parameter to the pointer.
    path: Vec<String>,
    /// What the `Drop` calls.
    releaser: String,
}

impl<'f, 'a> Disposed<'f, 'a> {
    /// `None` if several parameters could be meant.
    fn of(function: &'f Function<'a>, finding: &Finding) -> Option<Disposed<'f, 'a>> {
        let at = &finding.trace.iter().find(|step| step.kind == StepKind::FinaliserRuns)?.location;
        let names = descendants(function.node.child_by_field_name("parameters")?);
        let mut all = names.filter_map(|name| {
            let owner = Binding::of(function, name).filter(Binding::is_whole)?;
            let (mut path, drop) = sole_drop(function.program, type_of_variable(function, owner))?;
            let Release { function: releaser, field } = sole_release(function.program, drop, at)?;
            path.push(field);
            Some(Disposed { function, owner, path, releaser })
        });
        all.next().filter(|_| all.next().is_none())
    }

    /// The function's last expression, if that hands the pointer over.
    fn as_result(&self, blamed: Node<'a>) -> Option<Node<'a>> {
        let (function, program) = (self.function, self.function.program);
        // For `let raw = self.raw; raw`, the finding points at the `let`.
        let result = match Binding::of(function, blamed) {
            Some(variable) => outermost(variable.mentions(function).pop()?),
            None => blamed,
        };
        let rest = function.code.words(result.end_byte()..function.node.end_byte());
        // A `*const` is only lent. Whoever gets it would not free it.
        let is_lent = matches!(program.ty(program.signature(function.id).result), Ty::Pointer { mutable: false, .. });
        (rest.iter().all(|it| matches!(*it, "}" | ";")) && !is_lent && self.is_pointer(result)).then_some(result)
    }

    /// Whether the call always disposes of the pointer. Where C takes it only on success, the `Drop` is needed on
    /// failure.
    fn is_released_by(&self, call: Node<'a>, env: &Environment<'_>) -> bool {
        let (function, code) = (self.function, self.function.code);
        let is_as_in_drop = code.callee_name(call) == Some(&self.releaser);
        call.child_by_field_name("arguments").map(parts).unwrap_or_default().into_iter().any(|argument| {
            let cell = argument.child_by_field_name("value").filter(|_| argument.kind() == "reference_expression");
            let is_released = |it: CArgument<'a>| it.is_always_released(env, cell.is_some());
            self.is_pointer(cell.unwrap_or(argument))
                && (is_as_in_drop || CArgument::of(function, argument).is_some_and(is_released))
        })
    }

    /// Whether the value is the very pointer that the `Drop` releases, and not some part of what that points at.
    fn is_pointer(&self, mut value: Node<'a>) -> bool {
        let mut path = Vec::new();
        for _ in 0..TYPED_EXPRESSIONS {
            let Some((source, field)) = source_of(self.function, value) else { break };
            path.splice(..0, field);
            value = source;
        }
        Binding::of(self.function, value) == Some(self.owner) && path == self.path
    }
}

/// The `Drop` that is all that dropping this struct runs, after the fields that lead to it: its own, or that of its one
/// field which has any. To forget `struct File { raw: *mut FILE, path: String }` would leak the path.
fn sole_drop(program: &Program, mut ty: Type) -> Option<(Vec<String>, FnId)> {
    let mut path = Vec::new();
    for _ in 0..DROPPED_TYPE_DEPTH {
        let Type::Declared(adt, _) = ty else { return None };
        let mut dropped = ty.fields(program);
        dropped.retain(|(_, field)| !field.has_no_drop(program));
        match (program.adts[adt].kind, program.adts[adt].drop, &dropped[..]) {
            (AdtKind::Struct, Some(drop), []) => return Some((path, drop)),
            (AdtKind::Struct, None, [(name, only)]) => {
                path.push(name.clone());
                ty = only.clone();
            }
            _ => return None,
        }
    }
    None
}

/// The expression that this one is a copy of, or else a field of, with the name of that field.
fn source_of<'a>(function: &Function<'a>, node: Node<'a>) -> Option<(Node<'a>, Option<String>)> {
    let (code, program) = (function.code, function.program);
    let field = |name| node.child_by_field_name(name);
    let source = match (node.kind(), code.method_call(node)) {
        (_, Some(call)) => match type_of(function, call.receiver) {
            Type::Pointer if type_of(function, node) == Type::Pointer => call.receiver,
            ty => return Some((call.receiver, Some(lent_field(program, member(program, &ty, call.name)?)?))),
        },
        ("field_expression", _) => return Some((field("value")?, Some(code.of(field("field")?).to_owned()))),
        ("call_expression", _) if matches!(code.callee_name(node)?, "Some" | "Ok") => {
            parts(field("arguments")?).pop()?
        }
        ("type_cast_expression", _) => field("value")?,
        ("parenthesized_expression" | "return_expression", _) => parts(node).pop()?,
        ("identifier", _) => {
            let variable = Binding::of(function, node).filter(|it| it.is_whole() && it.mut_keyword().is_none())?;
            variable.holder.child_by_field_name("value")?
        }
        _ => return None,
    };
    Some((source, None))
}

/// The statement that has the disposal in it, if that runs whenever the statement starts, and all the rest of the
/// function follows in the same block.
fn statement_of<'a>(function: &Function<'a>, disposal: Node<'a>) -> Option<Node<'a>> {
    let code = function.code;
    let (mut block, mut statement) = (function.node.child_by_field_name("body")?, None);
    // The last statement may be an `unsafe` block that has the others in it.
    while statement.is_none() {
        let all = statements(block);
        let found = *all.iter().find(|it| holds(&it.byte_range(), &disposal.byte_range()))?;
        let inner = descendants(found).find(|it| !matches!(it.kind(), "expression_statement" | "unsafe_block"));
        match inner.filter(|it| it.kind() == "block" && all.last() == Some(&found) && statements(*it).len() > 1) {
            Some(inner) if !has_attribute(found) => block = inner,
            _ => statement = Some(found),
        }
    }
    let statement = statement.filter(|it| !has_attribute(*it))?;

    let mut inner = outermost(disposal);
    while inner != statement {
        let outer = inner.parent()?;
        let is_certain = match outer.kind() {
            "block" => statements(outer).first() == Some(&inner),
            "unsafe_block" | "expression_statement" => true,
            "let_declaration" => is_field(outer, "value", inner),
            // The `Drop` has nothing to free either.
            "if_expression" if is_field(outer, "consequence", inner) => {
                let test = code.words(outer.child_by_field_name("condition")?.byte_range());
                matches!(test[..], ["!", _, ".", _, ".", "is_null", "(", ")"])
                    && code.of(disposal).contains(&test[1..4].concat())
            }
            _ => outermost(inner) != inner,
        };
        if !is_certain {
            return None;
        }
        inner = outer;
    }
    let may_leave = |node: Node<'a>| {
        node.end_byte() <= disposal.end_byte()
            && !holds(&node.byte_range(), &disposal.byte_range())
            && matches!(node.kind(), "try_expression" | "return_expression" | "macro_invocation")
    };
    // `Deref` cannot be called in a `const fn`.
    let is_const = code
        .words(function.node.start_byte()..block.start_byte())
        .iter()
        .take_while(|it| **it != "fn")
        .any(|it| *it == "const");
    (!is_const && !descendants(statement).any(may_leave)).then_some(statement)
}
