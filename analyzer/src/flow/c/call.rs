//! One call of a C function: its arguments as C sees them, and which evidence answers it.

use finalint_rules::contract::Param;
use finalint_rules::conventions::Peculiarity;

use super::{body, callback, contract, custody, unknown};
use crate::base::symbol::Sym;
use crate::domain::{State, Val};
use crate::flow::Outcomes;
use crate::flow::context::Context;
use crate::flow::interpreter::Interpreter;
use crate::flow::language::statics;
use crate::flow::transfer::escaping::escape_bytes;
use crate::flow::transfer::{counts, typing};
use crate::foreign::{CFunction, CUse, Guess, Knowledge, printed_as_address};
use crate::index::{FnId, Outline, Program, Ty, TyId};
use crate::ir::PointerKind;

pub(crate) struct CCall {
    pub(crate) function: CFunction,
    pub(crate) declaration: Option<FnId>,
    pub(crate) args: Vec<Val>,
}

impl CCall {
    pub(crate) fn using(&self, param: usize, guess: Option<Guess>) -> Option<CUse> {
        Some(CUse { symbol: self.function.symbol, param: Some(param), guess })
    }

    pub(crate) fn returning(&self) -> Option<CUse> {
        Some(CUse { symbol: self.function.symbol, param: None, guess: None })
    }

    /// Which argument a contract means, if this call has it.
    pub(crate) fn position(&self, program: &Program, param: Param) -> Option<usize> {
        let index = match param {
            Param::Index(index) => index,
            Param::Named(name) => {
                program.signature(self.declaration?).position(program.symbols.intern(name.as_str()))?
            }
            _ => self.args.len().checked_sub(1)?,
        };
        (index < self.args.len()).then_some(index)
    }

    pub(crate) fn argument(&self, program: &Program, param: Param) -> Val {
        self.position(program, param).map_or(Val::UNKNOWN, |index| self.args[index].clone())
    }

    pub(super) fn declared_param(&self, program: &Program, index: usize) -> Option<TyId> {
        program.signature(self.declaration?).params.get(index).map(|param| param.1)
    }

    pub(crate) fn declared_result(&self, program: &Program) -> TyId {
        self.declaration.map_or(TyId::UNKNOWN, |id| program.signature(id).result)
    }

    /// Whether a parameter is declared mutable, and what it points at.
    pub(crate) fn declared_pointee(&self, program: &Program, index: usize) -> Option<(bool, TyId)> {
        match program.ty(self.declared_param(program, index)?) {
            Ty::Pointer { mutable, to } | Ty::Reference { mutable, to } => Some((mutable, to)),
            _ => None,
        }
    }

    /// Whether it is declared as a `*const T`. A `*const c_void` is as often data that C keeps for its user.
    pub(super) fn only_reads(&self, program: &Program, index: usize) -> bool {
        self.declared_pointee(program, index).is_some_and(|(mutable, to)| !mutable && !program.is_opaque(to))
    }

    pub(super) fn has_callback(&self, program: &Program) -> bool {
        let mut found = Vec::new();
        self.args.iter().for_each(|arg| callback::functions_in(program, arg, &mut found));
        !found.is_empty() || (0..self.args.len()).any(|index| self.is_unseen_callback(program, index))
    }

    /// Whether the parameter is for a function, and it is not known which one is passed.
    pub(super) fn is_unseen_callback(&self, program: &Program, index: usize) -> bool {
        let is_code = |ty| match program.ty(ty) {
            Ty::Adt(_, arguments) => arguments.first() == Some(&TyId::CODE),
            _ => ty == TyId::CODE,
        };
        !matches!(self.args[index], Val::Function(_) | Val::Int(_) | Val::Named(_))
            && self.declared_param(program, index).is_some_and(is_code)
    }

    /// Whether it is declared as a pointer to a pointer.
    pub(crate) fn takes_pointer_cell(&self, program: &Program, index: usize) -> bool {
        self.declared_pointee(program, index).is_some_and(|(_, to)| matches!(program.ty(to), Ty::Pointer { .. }))
    }
}

pub(crate) fn call_c(
    interp: &mut Interpreter<'_>,
    mut state: State,
    symbol: Sym,
    declaration: Option<FnId>,
    args: Vec<Val>,
) -> Outcomes {
    args.iter().for_each(|arg| statics::hand_over(&mut interp.cx, &mut state, arg));
    let mut call = CCall { function: interp.cx.c_function(symbol), declaration, args };
    for index in 0..call.args.len() {
        call.args[index] = c_argument(
            &mut interp.cx,
            &mut state,
            call.args[index].clone(),
            call.declared_param(interp.program, index),
        );
    }
    let is_declared_to_diverge = call.declaration.is_some_and(|id| Outline::of(interp.program, id).diverges());
    if is_declared_to_diverge || call.function.peculiarity == Some(Peculiarity::Diverges) {
        return Outcomes::new();
    }
    if call.function.peculiarity == Some(Peculiarity::MovesBytes) {
        for bytes in call.args.iter().take(2).filter_map(Val::as_ptr) {
            escape_bytes(&mut interp.cx, &mut state, bytes);
        }
    }
    counts::hand_to_c(&mut interp.cx, &mut state, &call.args);
    hide_printed_addresses(&interp.cx, &state, &mut call.args);
    custody::check_arguments(&mut interp.cx, &mut state, &call);
    callback::follow(interp, &mut state, &call);
    call_as(interp, state, call)
}

/// Makes the call by the evidence that it comes with.
pub(crate) fn call_as(interp: &mut Interpreter<'_>, mut state: State, call: CCall) -> Outcomes {
    match call.function.knowledge.clone() {
        Knowledge::Contract(contract) => {
            // In `stop(p); free(p)`, the unknown `stop` is not the destructor.
            if interp.cx.is_learning() && !contract.written.partial {
                for obj in call.args.iter().filter_map(Val::as_object) {
                    unknown::note_later_call(&mut interp.cx, &mut state, obj, call.function.symbol);
                }
            }
            contract::apply_contract(interp, state, &call, &contract)
        }
        Knowledge::Body(body, _) => body::call_c_body(interp, state, call, body),
        Knowledge::Nothing if let Some(taker) = interp.env.owners.inferred.takers.get(&call.function.symbol) => {
            contract::apply_contract(interp, state, &call, &taker.contract)
        }
        Knowledge::Nothing => unknown::call_unknown(interp, state, &call),
    }
}

/// `%p` in a format string prints an address, and does not follow it.
fn hide_printed_addresses(cx: &Context<'_>, state: &State, args: &mut [Val]) {
    let format = args.iter().enumerate().find_map(|(at, arg)| match *state[arg.as_object()?].content() {
        Val::Named(text) => Some((at, printed_as_address(&cx.program.symbols.text(text))?)),
        _ => None,
    });
    let Some((at, are_addresses)) = format else { return };
    for (arg, _) in args[at + 1..].iter_mut().zip(are_addresses).filter(|pair| pair.1) {
        *arg = Val::UNKNOWN;
    }
}

/// C sees `NonNull`, `Option<&T>` and transparent wrappers as the pointer inside.
fn c_argument(cx: &mut Context<'_>, state: &mut State, mut arg: Val, declared: Option<TyId>) -> Val {
    while let Val::Agg(agg) = &arg {
        arg = match &agg.fields[..] {
            [(_, only)] if agg.adt().is_some() && !cx.layout.has_glue(&arg) => only.clone(),
            [] if agg.adt() == Some(cx.program.library().option) => Val::Int(0),
            _ => return arg,
        };
    }
    match (declared.map(|ty| (ty, cx.program.ty(ty))), &arg) {
        (Some((ty, Ty::Pointer { .. })), _) => typing::coerce(cx, state, arg, ty),
        (_, &Val::Ptr(ptr)) if let PointerKind::Reference { mutable } = ptr.kind => {
            ptr.with(PointerKind::Raw { mutable })
        }
        _ => arg,
    }
}
