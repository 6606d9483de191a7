//! Writes a setting, and the body within it.

use super::fill::Blanks;
use super::owner::Binding;
use super::{Parameters, Reach, Returns, Scope, Spelling, Writer};
use crate::generate::plan::{Node, OwnerId};
use crate::generate::template::{Context, Role, Template};

/// A run that starts a thread takes as long as this many that do not.
const COST_OF_A_THREAD: f64 = 8.0;

/// One use of a setting.
struct Setting<'a> {
    template: &'static Template,
    /// The owner that the setting gives its body.
    owner: OwnerId,
    kind: usize,
    body: &'a [Node],
    scope: &'a Scope,
}

impl Writer<'_> {
    /// Writes `body` with `owner` in a home, or in a field of the library's handle.
    pub(super) fn keep(
        &mut self,
        (owner, kind, template): (OwnerId, usize, &'static Template),
        body: &[Node],
        scope: &Scope,
        spelling: &mut Spelling,
    ) -> String {
        if !template.suits(self.kinds[kind]) || (template.role == Role::Field && scope.handle.is_none()) {
            return self.own(owner, kind, body, scope, spelling);
        }
        self.setting(&Setting { template, owner, kind, body, scope }, spelling)
    }

    pub(super) fn visit(
        &mut self,
        (owner, template): (OwnerId, &'static Template),
        body: &[Node],
        scope: &Scope,
        spelling: &mut Spelling,
    ) -> String {
        match self.usable(owner, scope) {
            Some(&Binding { kind, .. }) if template.suits(self.kinds[kind]) => {
                self.setting(&Setting { template, owner, kind, body, scope }, spelling)
            }
            _ => self.block(body, scope),
        }
    }

    fn setting(&mut self, setting: &Setting<'_>, spelling: &mut Spelling) -> String {
        let &Setting { template, owner, kind, scope, .. } = setting;
        let blanks = Blanks { suffix: self.fresh(""), kind, callee: None };
        let visited = self.usable(owner, scope);
        let mut parameters = Parameters::default();
        let (text, items) = self.fill_template(template, &blanks, spelling, &mut |writer, name, argument, _| {
            let at = |path: &str| Binding::new(owner, kind, path);
            let (start, binding) = match name {
                "borrow" => return Some(format!("{}{}", writer.borrow(kind), visited?.place)),
                "field" => return Some(format!("{}.field{}", scope.handle.as_ref()?, owner.0)),
                "params" | "args" => return Some(Parameters::mark(name)),
                "body" => (String::new(), visited?.borrowed()),
                "at" => (String::new(), at(argument).borrowed()),
                "with" if argument.chars().all(char::is_alphanumeric) => (String::new(), at("").behind(argument)),
                "with" => {
                    let held = writer.fresh("held");
                    (format!("let {held} = {argument}; "), at("").behind(&held))
                }
                "own" => {
                    let name = writer.fresh("owner");
                    (format!("let mut {name} = {argument}; "), at(&name))
                }
                _ => return None,
            };
            Some(start + &writer.body_of(setting, binding, &mut parameters))
        });
        let items: Vec<_> = items.iter().map(|item| parameters.put_in(item)).collect();
        if template.role == Role::Field {
            let [type_name, value] = items.try_into().expect("a field has a type and a first value");
            self.fields.entry(owner).or_insert((type_name, value));
        } else {
            self.add_items(&blanks, &items);
        }
        // The block ends the borrows and unlocks the locks.
        format!(" {{ {} }}", parameters.put_in(&text))
    }

    /// Writes the body, which has the setting's owner as `binding`.
    fn body_of(&mut self, setting: &Setting<'_>, binding: Binding, parameters: &mut Parameters) -> String {
        let context = setting.template.context;
        let mut outer = setting.scope.clone();
        outer.owners.retain(|other| other.id != setting.owner);
        let borrowed = Scope { owners: outer.owners.iter().map(Binding::borrowed).collect(), ..outer.clone() };
        let mut inner = match context {
            Context::InLine => outer.clone(),
            Context::Loop => Scope { in_loop: true, ..borrowed },
            Context::Closure => Scope { returns: Some(Returns::Unit), in_loop: false, ..borrowed },
            Context::Sealed => Scope { returns: None, in_loop: false, ..borrowed },
            Context::Function | Context::Thread => Scope::of_function(Returns::Unit),
        };
        if context == Context::Function {
            inner.owners = outer.owners.iter().map(|other| other.behind(&self.fresh("given"))).collect();
        }
        inner.owners.push(binding);

        let runs = std::mem::replace(&mut self.runs, 1.0);
        let body = match context {
            Context::InLine => self.block(setting.body, &inner),
            Context::Loop => {
                let left_outer = std::mem::replace(&mut self.left_loop, Reach::NONE);
                let body = self.block(setting.body, &inner);
                self.reach = self.reach.or(std::mem::replace(&mut self.left_loop, left_outer));
                body
            }
            _ => self.callee(setting.body, &inner),
        };
        self.runs = runs * self.runs.powi(setting.template.times);
        match context {
            Context::Function => {
                *parameters = self.parameters(outer.owners.iter().zip(&inner.owners), &body);
                return format!("unsafe {{ {body} }}");
            }
            Context::Thread => self.runs *= COST_OF_A_THREAD,
            _ => {}
        }
        body
    }
}
