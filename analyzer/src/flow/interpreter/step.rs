//! What each operation does to one state.

use finalint_rules::contract;

use super::Interpreter;
use crate::base::symbol::sym;
use crate::domain::{Lazy, Origin, Ptr, RAW, SHARED, State, Val};
use crate::flow::language::{closure, coercion, conversion, generics, list, operator, statics};
use crate::flow::transfer::store::Writer;
use crate::flow::transfer::{cells, ownership, store, typing};
use crate::flow::{Outcomes, one, overwrite};
use crate::ir::{Access, AggKind, Body, Callee, Const, Op, Target};

impl Interpreter<'_> {
    pub(crate) fn step(&mut self, mut state: State, op: &Op, body: &Body) -> Outcomes {
        let value = match *op {
            Op::Const(constant) => return self.constant(state, constant),
            Op::Copy(reg) => state.reg(reg),
            Op::Declare { value, is_temporary } => {
                let value = state.reg(value);
                Val::Ptr(Ptr::place(state.add(if is_temporary { Origin::Temporary } else { Origin::Variable }, value)))
            }
            Op::Project(base, projection) => {
                let base = state.address(base);
                return self.project(state, base, projection);
            }
            Op::Borrow(cell, kind) => state.address(cell).with(kind),
            Op::Load(cell, access) => match (state.address(cell), access) {
                (cell, Access::Bind | Access::BindForGuard) if cell.is_reference() => Val::Ptr(cell),
                (cell, Access::Resume) => state[cell.obj].set_content(Val::Nothing),
                (cell, _) if !self.cx.semantics().has_ownership => {
                    let value = cells::copy_of(&mut self.cx, &mut state, cell);
                    self.layout.as_address(&value).unwrap_or(value)
                }
                (cell, Access::Take | Access::Bind) => cells::take(&mut self.cx, &mut state, cell),
                (cell, Access::Peek | Access::BindForGuard) => cells::copy_of(&mut self.cx, &mut state, cell),
            },
            Op::Store { cell, value } => {
                let (cell, value) = (state.address(cell), state.reg(value));
                return self.assign(state, cell, value);
            }
            Op::Cast { value, to, is_explicit } => {
                let value = state.reg(value);
                if let Some((reference, wanted)) = coercion::pending_coercion(&self.cx, &state, &value, to) {
                    return coercion::deref_to(self, state, reference, wanted);
                }
                typing::cast(&mut self.cx, &mut state, value, to, is_explicit)
            }
            Op::Convert { value, to, how } => {
                let value = state.reg(value);
                return conversion::call_conversion(self, state, value, to, how);
            }
            Op::Binary(operator, left, right) => {
                let (left, right) = (state.reg(left), state.reg(right));
                return operator::operate(self, state, operator, left, right);
            }
            Op::HasLength { list, count, or_more } => {
                let list = state.address(list);
                list::has_length(&self.cx, &state, list, count, or_more)
            }
            Op::Build { shape: AggKind::Closure(closure), ref fields, .. } => {
                let variables = fields.iter().map(|&(name, reg)| (name, state.address(reg))).collect();
                closure::close_over(&mut self.cx, &mut state, closure, variables)
            }
            Op::Build { shape, ref fields, rest } => {
                let fields = fields.iter().map(|&(name, reg)| (name, state.reg(reg))).collect();
                let rest = rest.map(|reg| state.address(reg));
                typing::build(&mut self.cx, &mut state, shape, fields, rest)
            }
            Op::Call { callee, ref args } => {
                let mut args: Vec<Val> = args.iter().map(|&reg| state.reg(reg)).collect();
                return match callee {
                    Callee::Target(target) => self.call_target(state, target, args),
                    Callee::Value(cell) => {
                        let cell = state.address(cell);
                        self.call_value(state, cell, args)
                    }
                    Callee::Method(name) => {
                        let receiver = args.remove(0).as_ptr().unwrap_or_else(|| state.elsewhere());
                        match name {
                            sym::INTO | sym::TRY_INTO => conversion::call_into(self, state, receiver, name, args),
                            _ => self.call_method(state, receiver, name, args),
                        }
                    }
                };
            }
            Op::Retain { value, count } => {
                // If the count is a known number, C's own `refs++` and `--refs == 0` are simply computed. Only an
                // unknown count needs the extra reference to be noted on the object.
                let count = state.address(count);
                if let Some(obj) =
                    state.reg(value).as_object().filter(|_| !matches!(self.layout.read(&state, count), Val::Int(_)))
                {
                    ownership::retain(&mut self.cx, &mut state, obj);
                }
                Val::Nothing
            }
            Op::Release { value, count } => {
                let count = state.address(count);
                if let Some(obj) = state.reg(value).as_object() {
                    ownership::resolve_count(&mut self.cx, &mut state, obj, count);
                }
                Val::Nothing
            }
            Op::Update { operator, cell, value } => {
                let (cell, value) = (state.address(cell), state.reg(value));
                return operator::update(self, state, operator, cell, value);
            }
            Op::Drop(cell) => return self.end_scope(state, cell, body),
            Op::DropFrom(depth) => return self.end_scopes(state, depth, body),
        };
        one(state, value)
    }

    fn constant(&mut self, mut state: State, constant: Const) -> Outcomes {
        let value = match constant {
            Const::Int(value) => Val::Int(value),
            Const::Text(text) => {
                let literal = state.add(Origin::Literal, Val::Named(text));
                state[literal].history_mut().made = self.cx.here(None);
                Ptr::place(literal).with(if self.cx.semantics().has_ownership { SHARED } else { RAW })
            }
            // `T::RELEASE`, which each impl of a trait sets to a function.
            Const::Named(name) if let Some(owner) = generics::named_type(&self.cx, name) => {
                return self.call_target(state, Target::Typed(owner, name), Vec::new());
            }
            Const::Named(name) | Const::External(name) => {
                contract::constant(&self.program.symbols.text(name)).map_or(Val::Named(name), Val::Int)
            }
            // The value may be called where the type parameters are not known.
            Const::Function(Target::Dynamic(name, _) | Target::OwnMember(name))
                if let Some(owner) = generics::named_type(&self.cx, name) =>
            {
                Val::Function(Target::Typed(owner, name))
            }
            Const::Function(Target::Dynamic(sym::INTO, _))
                if let Some(hints) = generics::hints(&self.cx, sym::INTO)
                    && self.program.adt_of(hints.result).is_some() =>
            {
                Val::Function(Target::Typed(hints.result, sym::FROM))
            }
            Const::Static(id) => return statics::address(self, state, id),
            Const::Function(target) => Val::Function(target),
            // Its type says which methods it has, as in `COUNT.with(|count| …)`.
            Const::Global(ty) if self.program.adt_of(ty).is_some() => {
                Val::Ptr(Ptr::place(state.add(Origin::Global, Lazy::of(ty, false))))
            }
            Const::Global(_) => Val::Ptr(state.elsewhere()),
            Const::Unknown => generics::constant(&self.cx).map_or(Val::UNKNOWN, Val::Int),
            Const::Nothing => Val::Nothing,
        };
        one(state, value)
    }

    pub(crate) fn assign(&mut self, mut state: State, cell: Ptr, value: Val) -> Outcomes {
        let writer = if self.cx.semantics().has_ownership { Writer::Rust } else { Writer::C(None) };
        let value = match self.layout.declared_ty(&state, cell) {
            Some(ty) => typing::coerce(&mut self.cx, &mut state, value, ty),
            None => value,
        };
        overwrite::displace(self, &mut state, cell, &value, writer);
        let dropped = if writer == Writer::Rust { self.drop_in_place(state, cell) } else { one(state, Val::Nothing) };
        self.then(dropped, |this, mut state, _| {
            store::store(&mut this.cx, &mut state, cell, value.clone(), None);
            one(state, Val::Nothing)
        })
    }
}
