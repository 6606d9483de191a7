//! `repeated-finaliser`: remove a `set_final` that does nothing on any path.

use super::code::{Code, extent, holds, step};
use super::local::{Local, Use};
use crate::{Finding, Fix, StepKind};

pub(super) fn propose(code: &Code<'_>, finding: &Finding, all: &[Finding]) -> Option<Fix> {
    let local = Local::of(code, step(finding, StepKind::Finalised)?)?;
    let around = code.around(&finding.location.range);
    let statements = around.iter().filter(|node| node.kind() == "expression_statement").map(|&node| extent(node));
    // The outermost, so that no empty `unsafe` block is left.
    let statement = statements.take_while(|it| local.registers(it.clone()) == Some(local.finaliser)).last()?;

    // After another fault, the call shows what its author meant, and that fault's cure needs it.
    let between = local.registration.end..statement.start;
    let follows_fault =
        all.iter().any(|it| it.location.path == finding.location.path && holds(&between, &it.location.range));
    let uses = local.uses(local.horizon(statement.clone())?);
    let may_have_changed = uses.iter().any(|(mention, what)| *what == Use::Other && !holds(&statement, mention));
    if follows_fault || may_have_changed || statement.start < local.registration.end {
        return None;
    }
    Some(Fix { title: "Remove the repeated `set_final`".to_owned(), edits: vec![code.remove(statement)?] })
}
