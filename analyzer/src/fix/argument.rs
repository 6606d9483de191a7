//! What a C function does with one of its arguments on every path.
//!
//! A finding tells of one path. On another, the function may keep a pointer that a fix would free, or leave one that a
//! fix would forget, and a second analysis need not report that.

use finalint_rules::contract::{Param, Value, When};
use tree_sitter::Node;

use super::code::parts;
use super::function::Function;
use crate::base::symbol::Sym;
use crate::domain::{Origin, Reach, Val};
use crate::flow::{CTrial, Environment, try_c_function};
use crate::foreign::{Effect, Knowledge};
use crate::index::{FnKind, Namespace, Res, Ty};

/// Functions of the C library that take every string as a `const char *`. The `libc` crate's declarations are not read,
/// and none tells of the variadic arguments of `printf`.
const CONST_STRINGS: &str = "access atof atoi atol chdir chmod chown creat dlopen fdopen fopen fprintf fputs \
    getenv getgrnam getpwnam if_nametoindex link lstat mkdir mkfifo open openat opendir \
    perror popen printf puts remove rename rmdir setenv shm_open shm_unlink stat strcasecmp \
    strcmp strdup strlen strncmp symlink syslog system unlink unsetenv";

pub(super) struct CArgument<'a> {
    pub(super) call: Node<'a>,
    /// Whether the parameter is a `*const T`. No contract tells if a function writes through any other.
    pub(super) is_const: bool,
    symbol: Sym,
    index: usize,
}

impl<'a> CArgument<'a> {
    /// `None` unless the expression is an argument of a C function.
    pub(super) fn of(function: &Function<'a>, argument: Node<'a>) -> Option<CArgument<'a>> {
        let list = argument.parent().filter(|it| it.kind() == "arguments")?;
        let (call, index) = (list.parent()?, parts(list).iter().position(|it| *it == argument)?);
        let (program, path) = (function.program, function.code.of(call.child_by_field_name("function")?));
        let is_listed = |symbol| CONST_STRINGS.split(' ').any(|name| *name == *program.symbols.text(symbol));
        let (symbol, is_const) = match function.resolve(path, Namespace::Value)? {
            Res::Function(id) if let FnKind::Foreign(symbol) = program.functions[id].kind => {
                match program.signature(id).params.get(index) {
                    Some(&(_, ty)) => (symbol, matches!(program.ty(ty), Ty::Pointer { mutable: false, .. })),
                    None => (symbol, is_listed(symbol)),
                }
            }
            Res::External(symbol) | Res::Unmodelled(symbol) => {
                (symbol, path.trim_start_matches("::").starts_with("libc::") && is_listed(symbol))
            }
            _ => return None,
        };
        Some(CArgument { call, is_const, symbol, index })
    }

    /// Whether the function frees or takes it whatever happens, or else the pointer in the cell that it is the address
    /// of.
    pub(super) fn is_always_released(&self, env: &Environment<'_>, is_address: bool) -> bool {
        let function = env.evidence.about(self.symbol, None);
        match function.knowledge.clone() {
            Knowledge::Contract(contract) => contract.clauses.iter().any(|clause| {
                let releases = match is_address {
                    true => matches!(clause.effect, Effect::Clears | Effect::Destroys),
                    false => matches!(clause.effect, Effect::Frees | Effect::Takes),
                };
                releases && clause.param == Param::Index(self.index) && clause.when == When::Always
            }),
            Knowledge::Body(body, _) => {
                try_c_function(env, function, body).is_some_and(|CTrial { params, outcomes }| {
                    let Some(&(pointer, inner)) = params.get(self.index) else { return false };
                    let value = if is_address { inner.obj } else { pointer.obj };
                    // `if (!file) return;` leaves nothing behind.
                    outcomes.iter().all(|(state, _)| {
                        state[value].ended().is_some() || state[value].range().only_value() == Some(0)
                    })
                })
            }
            Knowledge::Nothing => false,
        }
    }

    /// Whether the function neither frees it nor leaves a copy anywhere, and the same for the pointer in the cell that
    /// it may be the address of. `strchr` returns a copy, which counts unless its result is thrown away.
    pub(super) fn is_only_used(&self, env: &Environment<'_>) -> bool {
        let (function, index) = (env.evidence.about(self.symbol, None), self.index);
        let is_used = self.call.parent().is_none_or(|it| it.kind() != "expression_statement");
        match function.knowledge.clone() {
            Knowledge::Contract(contract) => {
                let is_other = |param: Param| matches!(param, Param::Index(other) if other != index);
                let is_apart = |value: Value| match value {
                    Value::Argument(param) | Value::Into(param) | Value::LentBy(param) => is_other(param),
                    value => matches!(value, Value::New | Value::Lent | Value::Null),
                };
                let mut results =
                    contract.written.returns_when.iter().map(|case| case.1).chain(contract.written.returns);
                let is_harmless = contract.clauses.iter().all(|clause| match clause.effect {
                    Effect::Reads | Effect::Advances => true,
                    Effect::Overwrites(value) => is_other(clause.param) && is_apart(value),
                    _ => is_other(clause.param),
                });
                is_harmless && !contract.written.partial && (!is_used || results.all(is_apart))
            }
            Knowledge::Body(body, _) => {
                try_c_function(env, function, body).is_some_and(|CTrial { params, outcomes }| {
                    let Some(&(pointer, inner)) = params.get(index) else { return false };
                    let others: Vec<_> = params.iter().filter(|it| it.0 != pointer).map(|it| Val::Ptr(it.0)).collect();
                    outcomes.iter().all(|(state, result)| {
                        let kept = Reach::from(state, others.iter().chain(is_used.then_some(result)));
                        let is_left = |obj| {
                            state[obj].ended().is_none()
                                && state[obj].origin() != Origin::Untracked
                                && !kept.contains(obj)
                        };
                        is_left(pointer.obj) && is_left(inner.obj)
                    })
                })
            }
            Knowledge::Nothing => false,
        }
    }
}
