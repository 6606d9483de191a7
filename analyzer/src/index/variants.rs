//! Reads the variants and fields of a struct, an enum or a union.

use std::cell::OnceCell;

use super::{Adt, AdtKind, Field, TyId, Variant};
use crate::base::symbol::{Sym, Symbols};
use crate::syntax::c::enumerators::Enumerators;
use crate::syntax::lexer::Language;
use crate::syntax::rust::item::{Attributes, visibility};
use crate::syntax::token::Tokens;

pub(super) fn read(adt: &Adt, symbols: &Symbols) -> Vec<Variant> {
    if adt.kind != AdtKind::Enum {
        return vec![Variant { name: adt.name, fields: merged_fields(adt), discriminant: None }];
    }
    let mut enumerators = Enumerators::new(Language::Rust, symbols);
    let variants = adt.definitions.iter().flat_map(Tokens::split_expressions).filter_map(|variant| {
        let mut cursor = variant.cursor();
        let is_configured = !Attributes::parse(&mut cursor).cfgs.is_empty() || adt.definitions.len() > 1;
        let name = cursor.bump()?.sym;
        // A variant that may be left out makes the count of those after it unknown.
        let discriminant = enumerators.add(name, &if is_configured { variant.clone() } else { cursor.rest() });
        let is_tuple = cursor.at_group(b'(');
        Some(Variant { name, fields: fields(&cursor.any_group().unwrap_or_default(), is_tuple), discriminant })
    });
    variants.collect()
}

/// The fields of all the definitions that a struct has under different `cfg`s.
fn merged_fields(adt: &Adt) -> Vec<Field> {
    let mut all: Vec<Field> = Vec::new();
    for field in adt.definitions.iter().flat_map(|list| fields(list, adt.is_tuple)) {
        let is_same = |known: &Field| {
            known.tokens.len() == field.tokens.len()
                && known.tokens.iter().zip(field.tokens.iter()).all(|(a, b)| a.same_text(b))
        };
        match all.iter_mut().find(|known| known.name == field.name) {
            // Two `cfg`s give the field different types, so neither is assumed.
            Some(known) if !is_same(known) => known.ty = TyId::UNKNOWN.into(),
            Some(_) => {}
            None => all.push(field),
        }
    }
    all
}

fn fields(list: &Tokens, is_tuple: bool) -> Vec<Field> {
    let parsed = list.split_types().into_iter().enumerate().filter_map(|(position, field)| {
        let mut cursor = field.cursor();
        Attributes::parse(&mut cursor);
        let visibility = visibility(&mut cursor);
        let name = if is_tuple { Sym::position(position) } else { cursor.bump()?.sym };
        if !is_tuple {
            cursor.eat_operator(b":");
        }
        Some(Field { name, visibility, tokens: cursor.rest(), ty: OnceCell::new() })
    });
    parsed.collect()
}
