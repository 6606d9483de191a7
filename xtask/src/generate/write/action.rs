//! Writes an action: what a program does to an owner.

use super::fill::Blanks;
use super::owner::{Access, Binding};
use super::{Scope, Spelling, Writer, condition};
use crate::generate::plan::{Action, Node};
use crate::generate::template::Need;

/// One use of an action.
struct Filling<'a> {
    action: Action,
    owners: Vec<&'a Binding>,
    gap: &'a [Node],
    scope: &'a Scope,
}

impl Writer<'_> {
    pub(super) fn act(&mut self, action: Action, gap: &[Node], scope: &Scope, spelling: &mut Spelling) -> String {
        let template = action.template;
        let ids = &action.owners[..1 + usize::from(template.has_two_owners())];
        let owners: Vec<_> = ids.iter().filter_map(|&id| self.usable(id, scope)).collect();
        let possible = owners.len() == ids.len()
            && ids.get(1) != ids.first()
            && template.suits(self.kinds[owners[0].kind])
            && (owners[0].movable || !matches!(template.need, Need::Movable | Need::Last))
            && (scope.can_exit() || !template.text.contains("$exit"));
        if !possible {
            return String::new();
        }
        if template.is_faulty() {
            let [first, second] = action.conditions.map(|test| test.table());
            for table in [first & second, first & !second, !first & second, !first & !second] {
                let reach = self.reach.when(table);
                self.fair &= reach.actual != 0 || reach.local == 0;
            }
        }
        if template.text.contains("rounds()") {
            self.symbol("rounds".to_owned());
            self.runs *= 4.0;
        }
        let (suffix, kind) = (self.fresh(""), owners[0].kind);
        let filling = Filling { action, owners, gap, scope };
        let blanks = Blanks { suffix, kind, callee: action.callee };
        let (text, items) = self.fill_template(template, &blanks, spelling, &mut |writer, name, argument, spelling| {
            writer.expand(name, argument, &filling, spelling)
        });
        self.add_items(&blanks, &items);
        if template.is_faulty() || template.need == Need::Last {
            self.spoiled.extend(ids);
        }
        text
    }

    fn expand(&mut self, name: &str, argument: &str, filling: &Filling<'_>, spelling: &mut Spelling) -> Option<String> {
        let (which, name) = name.strip_suffix('2').map_or((0, name), |name| (1, name));
        let test = filling.action.conditions[which];
        let owner = filling.owners.get(which).unwrap_or(&filling.owners[0]);
        let (kind, route) = (owner.kind, owner.route(spelling));
        Some(match name {
            "get" => self.access(kind, &route, Access::Get, spelling),
            "set" => self.access(kind, &route, Access::Set(argument), spelling),
            "slot" => self.access(kind, &route, Access::Address, spelling),
            "copied" => self.accessor(kind, &owner.path, Access::Get),
            "owner" => owner.path.clone(),
            "place" => owner.place.clone(),
            "raw" => format!("&mut {}.0", owner.path),
            "disarm" => self.arm(kind, &owner.path, false),
            "rearm" => self.arm(kind, &owner.path, true),
            "cond" => condition(test),
            "exit" => self.exit(test, filling.scope, spelling),
            "gap" => {
                let busy = |id| filling.owners.iter().any(|owner| owner.id == id);
                let free = filling.scope.owners.iter().filter(|owner| !busy(owner.id));
                let owners = free.map(Binding::borrowed).collect();
                self.block(filling.gap, &Scope { owners, returns: None, in_loop: false, handle: None })
            }
            _ => return None,
        })
    }
}
