//! Moves a part of a plan into a setting.

use fastrand::Rng;

use super::{Action, Node, Op, Plan, Style, each_block};
use crate::generate::template::{Family, Need, Role, TEMPLATES, Template};

/// Puts a setting of `family` in the way of one action. That is the faulty one if there is one, so that
/// the fault cannot be found without following the setting.
pub(super) fn settle(plan: &mut Plan, family: Family, rng: &mut Rng) {
    let mut actions = Vec::new();
    each_node(plan, |node| {
        if let Op::Act(action) = node.op {
            actions.push((action, node.style));
        }
    });
    let faulty = actions.iter().find(|(action, _)| action.template.is_faulty());
    let Some(&(action, style)) = faulty.or_else(|| rng.choice(&actions)) else {
        return;
    };
    let (owner, mut kind) = (action.owners[0], 0);
    each_node(plan, |node| match node.op {
        Op::Own(id, index) | Op::Keep(id, index, _) if id == owner => kind = index,
        _ => {}
    });
    let fits = |it: &&Template| it.origin.family == family && it.suits(plan.kinds[kind]) && can_settle(it, action);
    let Some(setting) = rng.choice(TEMPLATES.iter().filter(fits).collect::<Vec<_>>()) else {
        return;
    };
    // Elsewhere than at its owner's end, the action may be in a loop, where the owner cannot be moved.
    if setting.need == Need::Last && action.template.need != Need::Last {
        return;
    }
    if setting.role == Role::Callee && rng.u8(..3) == 0 {
        plan.kinds[kind].callee = Some(setting);
        return;
    }
    let mut is_done = false;
    each_node(plan, |node| {
        // Styles are random, so no other node has this one.
        let is_chosen = node.style == style;
        match (setting.role, &mut node.op) {
            (Role::Home, Op::Own(id, _)) if *id == owner => node.op = Op::Keep(owner, kind, setting),
            (Role::Action, Op::Act(action)) if is_chosen => action.template = setting,
            (Role::Callee, Op::Act(action)) if is_chosen => action.callee = Some(setting),
            (Role::Visit, _) if is_chosen && !is_done => {
                *node = Node { op: Op::Visit(owner, setting), style: Style(rng.u64(1..)), body: vec![node.clone()] };
                is_done = true;
            }
            _ => {}
        }
    });
}

fn can_settle(setting: &Template, action: Action) -> bool {
    match setting.role {
        Role::Action => setting.is_faulty() == action.template.is_faulty(),
        Role::Home | Role::Callee => true,
        Role::Visit => !matches!(action.template.need, Need::Movable | Need::Last),
        Role::Field | Role::Entry => false,
    }
}

fn each_node(plan: &mut Plan, mut visit: impl FnMut(&mut Node)) {
    each_block(&mut plan.body, &mut |nodes| nodes.iter_mut().for_each(&mut visit));
}
