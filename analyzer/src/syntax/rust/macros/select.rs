//! The branches of `cfg_if!` and `cfg_select!`.

use crate::base::symbol::sym;
use crate::syntax::rust::cfg::{CfgId, Cfgs};
use crate::syntax::rust::item::cfg_branches;
use crate::syntax::token::{Cursor, Tokens};

/// Code, and when it is chosen if no earlier branch is. The final `else` or `_` has no predicate.
pub(crate) type Branch = (Option<CfgId>, Tokens);

pub(crate) fn cfg_if(arguments: &Tokens, cfgs: &Cfgs) -> Vec<Branch> {
    let branches = cfg_branches(arguments).into_iter();
    let mut branches: Vec<_> = branches.map(|(predicate, code)| (predicate.map(|it| cfgs.parse(&it)), code)).collect();
    if branches.last().is_none_or(|last| last.0.is_some()) {
        branches.push((None, Tokens::default()));
    }
    branches
}

/// A configuration that matches no branch does not compile, so no empty one is added.
pub(crate) fn cfg_select(arguments: &Tokens, cfgs: &Cfgs) -> Option<Vec<Branch>> {
    let mut branches = Vec::new();
    let mut cursor = arguments.cursor();
    while !cursor.done() {
        let predicate = cursor.capture(|cursor| cursor.skip_until(|cursor| cursor.at_operator(b"=>")));
        if !cursor.eat_operator(b"=>") {
            return None;
        }
        let code = cursor.group(b'{').unwrap_or_else(|| cursor.capture(Cursor::skip_expression));
        cursor.eat_operator(b",");
        let is_wildcard = predicate.first()?.is(sym::UNDERSCORE);
        branches.push(((!is_wildcard).then(|| cfgs.parse(&predicate)), code));
    }
    (!branches.is_empty()).then_some(branches)
}
