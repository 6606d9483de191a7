//! The pointers in what an unseen caller gets back, and how that caller can get at each.

use rustc_hash::FxHashSet;
use smallvec::SmallVec;

use crate::base::symbol::Sym;
use crate::domain::{Agg, Family, Layout, ObjId, Origin, Ptr, State, Val};
use crate::index::{AdtId, AdtKind};
use crate::ir::AggKind;
use crate::syntax::rust::item::Visibility;

pub(super) struct Exposed {
    pub(super) pointer: Ptr,
    /// The fields of the package's own structs on the way to it, outermost first.
    pub(super) fields: SmallVec<[(AdtId, Sym); 2]>,
    /// Whether one of those is hidden from other crates.
    pub(super) is_hidden: bool,
    /// What the references on the way to it point at.
    pub(super) references: SmallVec<[ObjId; 2]>,
}

/// Looks through Rust's own blocks, such as those of a `Vec` or an `Rc`, and not through C's.
pub(super) fn pointers(layout: Layout<'_>, state: &State, value: &Val) -> Vec<Exposed> {
    let (mut found, mut seen) = (Vec::new(), FxHashSet::default());
    let mut pending = vec![(value.clone(), SmallVec::new(), false, SmallVec::new())];
    while let Some((value, fields, is_hidden, references)) = pending.pop() {
        match value {
            Val::Agg(agg) => {
                for (name, inner) in &agg.fields {
                    let (mut fields, own) = (fields.clone(), own_field(layout, &agg, *name));
                    fields.extend(own.map(|(adt, _)| (adt, *name)));
                    pending.push((
                        inner.clone(),
                        fields,
                        is_hidden || own.is_some_and(|own| own.1 != Visibility::Public),
                        references.clone(),
                    ));
                }
            }
            Val::Ptr(pointer) => {
                let object = &state[pointer.obj];
                let is_rusts = object.family() == Some(Family::Rust)
                    || object.origin().is_cell()
                    || object.is_inline_value()
                    || (pointer.is_reference() && object.origin() == Origin::Untracked);
                if is_rusts && seen.insert(pointer) {
                    let mut through: SmallVec<_> = references.clone();
                    through.extend(pointer.is_reference().then_some(pointer.obj));
                    pending.push((layout.read(state, pointer), fields.clone(), is_hidden, through));
                }
                found.push(Exposed { pointer, fields, is_hidden, references });
            }
            _ => {}
        }
    }
    found
}

fn own_field(layout: Layout<'_>, agg: &Agg, name: Sym) -> Option<(AdtId, Visibility)> {
    let (program, AggKind::Adt(adt, _)) = (layout.program, agg.shape) else { return None };
    if program.is_model(adt) || program.adts[adt].kind != AdtKind::Struct {
        return None;
    }
    Some((adt, program.variants(adt)[0].fields.iter().find(|field| field.name == name)?.visibility))
}
