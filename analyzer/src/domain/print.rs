//! Values and objects as text, for `finalint debug` and for tests.

use std::fmt;

use super::duty::Debt;
use super::layout::Layout;
use super::object::Object;
use super::ownership::Suspicion;
use super::range::Range;
use super::state::State;
use super::value::{Lazy, ObjId, Val};
use crate::base::id::Id;
use crate::ir::{PointerKind, print};

pub(crate) struct Printer<'a> {
    pub(crate) layout: Layout<'a>,
    pub(crate) state: &'a State,
}

impl Printer<'_> {
    /// `#3`. In a recording, an object has one name in all states.
    pub(crate) fn name(&self, obj: ObjId) -> String {
        match self.state[obj].serial {
            0 => format!("#{}", obj.index()),
            serial => format!("#{serial}"),
        }
    }

    pub(crate) fn value(&self, value: &Val) -> String {
        let program = self.layout.program;
        match value {
            Val::Nothing => "()".to_owned(),
            Val::Lazy(Lazy { ty, live, .. }) => {
                format!("{} {}", if *live { "any" } else { "unknown" }, print::ty(program, *ty))
            }
            Val::Int(number) => number.to_string(),
            Val::Named(name) => format!("{:?}", program.symbols.text(*name)),
            Val::Ptr(ptr) => {
                let sigil = match ptr.kind {
                    PointerKind::Reference { mutable: true } => "&mut ",
                    PointerKind::Reference { mutable: false } => "&",
                    _ => "",
                };
                let fields: Vec<_> = self
                    .layout
                    .paths
                    .fields(ptr.path)
                    .iter()
                    .map(|&name| format!(".{}", program.symbols.text(name)))
                    .collect();
                format!("{sigil}{}{}", self.name(ptr.obj), fields.concat())
            }
            Val::Test(obj, operator, constant) => format!("{}.{}({constant})", self.name(*obj), operator.method()),
            Val::Agg(agg) => {
                let fields: Vec<_> = agg
                    .fields
                    .iter()
                    .map(|(name, field)| format!("{}: {}", program.symbols.text(*name), self.value(field)))
                    .collect();
                let fields = if fields.is_empty() { String::new() } else { format!(" {{ {} }}", fields.join(", ")) };
                format!("{}{fields}", print::shape(program, agg.shape))
            }
            Val::Function(target) => format!("fn {}", print::target(program, *target)),
        }
    }

    /// `#3 (foreign, owned) = ..`: what is known about the object, and then its content unless that is unknown.
    pub(crate) fn object(&self, obj: ObjId) -> String {
        let object = &self.state[obj];
        let content =
            if object.content == Val::UNKNOWN { String::new() } else { format!(" = {}", self.value(&object.content)) };
        format!("{} ({}){content}", self.name(obj), self.facts(object).join(", "))
    }

    fn facts(&self, object: &Object) -> Vec<String> {
        let (ownership, relations) = (object.ownership, object.relations());
        let mut facts = vec![format!("{:?}", object.origin)];
        let flags = [
            (object.is_inline_value, "inline"),
            (object.is_owned(), "owned"),
            (object.has_two_owners(), "twice"),
            (object.is_also_held(), "also held"),
            (ownership.is_shared, "shared"),
            (ownership.is_addressed, "addressed"),
            (ownership.is_rewritten, "rewritten"),
            (relations.is_kept_by_c, "kept by C"),
        ];
        facts.extend(flags.iter().filter(|flag| flag.0).map(|flag| flag.1.to_owned()));
        facts.extend(ownership.excuse.map(|excuse| format!("{:?}", excuse.0)));
        facts.extend(object.ended().map(|end| format!("{end:?}")));
        facts.extend(object.suspicion().map(|suspicion| {
            match suspicion {
                Suspicion::Displaced { .. } => "Displaced",
                Suspicion::Used => "Used",
                Suspicion::Copied { .. } => "Copied",
                Suspicion::LastSeen(_) => "LastSeen",
            }
            .to_owned()
        }));
        facts.extend(object.loss.map(|loss| format!("{:?}", loss.reason)));
        let is_plain = object.debt() == Debt::New && object.is_owned();
        if object.debt() > Debt::Covered && object.ended().is_none() && !is_plain {
            facts.push(format!("{:?} {:?}", object.debt(), object.duty.custody));
        }
        if object.is_expired() {
            facts.push("expired".to_owned());
        }
        facts.extend(relations.needs.iter().map(|need| format!("needs {}", self.name(need.value))));
        if ownership.extra_refs > 0 {
            facts.push(format!("+{} refs", ownership.extra_refs));
        }
        if object.range != Range::ANY && !object.origin.is_cell() {
            facts.push(format!("in {}", object.range));
        }
        facts.extend(object.status.map(|status| if status.succeeded { "success" } else { "failure" }.to_owned()));
        let related = [
            ("inside", relations.inside.as_slice()),
            ("keeps", relations.keeps.as_slice()),
            ("lent for", relations.term.as_slice()),
            ("succeeds", &relations.succeeds),
            ("decides", &relations.decides),
            ("derived from", &relations.derived_from),
        ];
        for (relation, others) in related {
            facts.extend(others.iter().map(|&other| format!("{relation} {}", self.name(other))));
        }
        for (slot, value) in &relations.slots {
            facts.push(format!("{} in slot {}", self.value(value), self.layout.program.symbols.text(slot.name)));
        }
        facts
    }
}

/// The registers, and then every object, one to a line.
impl fmt::Display for Printer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.state.regs().iter().try_for_each(|(reg, value)| writeln!(f, "{reg} = {}", self.value(value)))?;
        self.state.ids().try_for_each(|obj| writeln!(f, "{}", self.object(obj)))
    }
}
