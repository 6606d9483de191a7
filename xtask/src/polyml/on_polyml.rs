//! Writes a sequence as Standard ML.

use super::step::{Action, Expression, ROOTS, Root, Step};
use std::fmt;

/// Poly/ML's `alloc` leaves its storage as `malloc` gave it.
const HELPERS: &str = "\
val zero = alloc 1 voidStar; assign voidStar zero null;
fun zeroed n = let val v = alloc n voidStar in
  List.app (fn i => assign voidStar (offset i voidStar v) zero) (List.tabulate (n, fn i => i)); v end;
";

pub(super) fn script(prelude: &str, steps: &[Step]) -> String {
    let roots = (0..ROOTS).map(|index| format!("val r{index} = ref null;\n"));
    let steps = steps.iter().map(|step| format!("{}; release [];\n", statement(step.action)));
    [prelude, HELPERS].map(str::to_owned).into_iter().chain(roots).chain(steps).collect()
}

pub(super) fn statement(action: Action) -> String {
    match action {
        Action::Bind(Root(index), value) => format!("r{index} := {value}"),
        Action::Release(Root(index)) => format!("r{index} := null"),
        Action::Assign(root, value) => format!("assign voidStar {root} ({value})"),
        Action::AssignPair { to, from } => {
            format!("assign (Cstruct [voidStar, voidStar]) {to} {from}")
        }
        Action::Set(root) => format!("assign voidStar {root} (new ())"),
        Action::SetFinal(root, f) => format!("setFinal (sym {:?}) {root}", f.symbol()),
        Action::PassValue(root, f) => format!("unary {:?} {root}", f.symbol()),
        Action::PassAddress(root, f) => format!("unary {:?} (address {root})", f.symbol()),
    }
}

impl fmt::Display for Root {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "(!r{})", self.0)
    }
}

impl fmt::Display for Expression {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::New => write!(f, "new ()"),
            Self::Cells => write!(f, "cells ()"),
            Self::Alloc(count) => write!(f, "zeroed {count}"),
            Self::Text => write!(f, "toCstring \"text\""),
            Self::Same(root) => write!(f, "{root}"),
            Self::Address(root) => write!(f, "address {root}"),
            Self::Deref(root) => write!(f, "deref {root}"),
            Self::Offset(root, count) => {
                write!(f, "offset {} voidStar {root}", count.to_string().replace('-', "~"))
            }
        }
    }
}
