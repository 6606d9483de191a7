//! What the analysis believes about one C function, in words.

use finalint_rules::contract::Effect;

use crate::Belief;
use crate::flow::{Engine, Knowledge};
use crate::index::{CrateRole, FnKind, Program, Ty};

pub(super) fn of(engine: &mut Engine<'_>, program: &Program, name: &str) -> Belief {
    let symbol = program.symbols.intern(name);
    let is_declaration = |(_, function): &(_, &crate::index::Function)| {
        function.kind == FnKind::Foreign(symbol) && function.role != CrateRole::Model
    };
    let declaration = program.functions.iter().find(is_declaration).map(|(id, _)| id);
    match engine.knowledge(symbol) {
        Knowledge::Configured(contract) => return Belief::Configured((*contract).clone()),
        Knowledge::BuiltIn(contract) => return Belief::BuiltIn((*contract).clone()),
        Knowledge::Body(body, span) => {
            if let (Some(location), Some(sentences)) = (program.files.locate(span), engine.describe(body, symbol)) {
                return Belief::Body(location, sentences);
            }
            return of(engine, program, name);
        }
        Knowledge::Nothing => {}
    }

    let destructor = engine.assumed_destructor(symbol);
    let mut sentences = Vec::new();
    if let Some(call) = destructor {
        let what =
            if call.assumed == Some(Effect::Frees) { "parameter" } else { "what is at the address in parameter" };
        sentences.push(format!(
            "It is assumed to free {what} {}, because a `Drop` passes its field there last.",
            call.param + 1
        ));
    }
    let params = declaration.into_iter().flat_map(|id| program.signature(id).params.iter().enumerate());
    for (index, &(_, ty)) in params.filter(|&(index, _)| destructor.is_none_or(|call| call.param != index)) {
        let (Ty::Pointer { mutable, to } | Ty::Reference { mutable, to }) = program.ty(ty) else { continue };
        sentences.push(match (mutable, matches!(program.ty(to), Ty::Pointer { .. })) {
            (true, true) => format!("It is assumed to overwrite the cell at parameter {}, which is declared as a mutable pointer to a pointer.", index + 1),
            (false, true) => format!("It only reads the cell at parameter {}, which is declared `const`.", index + 1),
            (_, false) => format!("It is assumed to borrow parameter {}.", index + 1),
        });
    }
    if declaration.is_none() {
        sentences.push(
            "It is assumed to overwrite a pointer whose mutable address it gets, and to borrow any other.".to_owned(),
        );
    }
    Belief::Assumed(declaration.and_then(|id| program.files.locate(program.functions[id].span)), sentences)
}
