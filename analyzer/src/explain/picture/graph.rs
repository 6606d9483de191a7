//! The heap of one moment, as variables, owners, cells and values.

use rustc_hash::FxHashSet;

use super::Letters;
use super::sketch::NO_FINALISER;
use crate::base::bounds;
use crate::base::symbol::Sym;
use crate::domain::Serial;
use crate::{Node, NodeKind};

/// What a node stands for, the same in every scene.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Key {
    pub(super) kind: NodeKind,
    pub(super) object: Serial,
    pub(super) fields: Vec<Sym>,
}

/// Something that a graph shows, and how many times it has shown the same before.
type Fact = (Shown, usize);

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Shown {
    Holding(NodeKind, Serial),
    Finaliser(String),
    Fate(Serial, String),
}

#[derive(Default)]
pub(super) struct Graph {
    pub(super) keys: Vec<Key>,
    pub(super) nodes: Vec<Node>,
    /// The node of the fault's value, or of its cell if it is about an entry.
    pub(super) focus: Option<usize>,
}

impl Graph {
    fn parents(&self, of: usize) -> impl Iterator<Item = usize> {
        (0..self.nodes.len()).filter(move |&node| self.nodes[node].targets.contains(&of))
    }

    pub(super) fn focus_value(&self) -> Option<Serial> {
        self.focus.map(|focus| &self.keys[focus]).filter(|key| key.kind == NodeKind::Value).map(|key| key.object)
    }

    /// The cells that hold the fault's value, or the cell that the fault is about.
    pub(super) fn holders(&self) -> Vec<Key> {
        let around = self.focus.into_iter().flat_map(|focus| self.parents(focus).chain([focus]));
        around.map(|node| self.keys[node].clone()).filter(|key| key.kind == NodeKind::Cell).collect()
    }

    /// Keeps the fault's value, the `cells` and what they hold, and whatever leads to those.
    pub(super) fn keep_around(&mut self, cells: &FxHashSet<Key>) {
        let all = 0..self.nodes.len();
        let cells: Vec<_> = all.clone().filter(|&node| cells.contains(&self.keys[node])).collect();
        let mut kept: Vec<_> = self.focus.into_iter().chain(cells.iter().copied()).collect();
        let mut next = 0;
        while let Some(&node) = kept.get(next) {
            next += 1;
            let new: Vec<_> = self.parents(node).filter(|parent| !kept.contains(parent)).collect();
            kept.extend(new);
        }
        kept.extend(cells.iter().flat_map(|&cell| &self.nodes[cell].targets));
        let variables = all.filter(|node| self.nodes[*node].kind == NodeKind::Variable && kept.contains(node));
        let crowd: Vec<_> = variables.rev().skip(bounds::DRAWN_VARIABLES).collect();
        self.retain(|node| kept.contains(&node) && !crowd.contains(&node));
        self.hide_private_cells();
    }

    /// A variable's own cell is worth a box only when something else has its address.
    fn hide_private_cells(&mut self) {
        let mut hidden = Vec::new();
        for variable in 0..self.nodes.len() {
            if let (NodeKind::Variable, &[cell]) = (self.nodes[variable].kind, &self.nodes[variable].targets[..])
                && self.keys[cell] == (Key { kind: NodeKind::Cell, ..self.keys[variable].clone() })
                && self.parents(cell).count() == 1
                && self.nodes[cell].detail.is_empty()
            {
                self.nodes[variable].targets = std::mem::take(&mut self.nodes[cell].targets);
                hidden.push(cell);
            }
        }
        self.retain(|node| !hidden.contains(&node));
    }

    fn retain(&mut self, keep: impl Fn(usize) -> bool) {
        let order: Vec<_> = (0..self.nodes.len()).filter(|&node| keep(node)).collect();
        let new = |old: usize| order.binary_search(&old).ok();
        let node = |&old: &usize| {
            let targets = self.nodes[old].targets.iter().copied().filter_map(new).collect();
            Node { targets, ..self.nodes[old].clone() }
        };
        *self = Graph {
            keys: order.iter().map(|&old| self.keys[old].clone()).collect(),
            nodes: order.iter().map(node).collect(),
            focus: self.focus.and_then(new),
        };
    }

    /// What the graph shows, for telling whether a scene adds anything. Names do not count, so moving an owner to
    /// another variable is no news.
    pub(super) fn facts(&self) -> FxHashSet<Fact> {
        let mut facts = FxHashSet::default();
        for (key, node) in self.keys.iter().zip(&self.nodes) {
            let values =
                node.targets.iter().map(|&target| &self.keys[target]).filter(|key| key.kind == NodeKind::Value);
            let own = match node.kind {
                NodeKind::Owner if node.detail != NO_FINALISER => Some(Shown::Finaliser(node.detail.clone())),
                NodeKind::Value => node.fate.clone().map(|fate| Shown::Fate(key.object, fate)),
                _ => None,
            };
            for shown in values.map(|value| Shown::Holding(node.kind, value.object)).chain(own) {
                (0..).find(|&before| facts.insert((shown.clone(), before)));
            }
        }
        facts
    }

    /// Whether what took the place of the fault's value has been freed.
    pub(super) fn has_freed_successor(&self) -> bool {
        let is_freed = |node: usize| self.nodes[node].kind == NodeKind::Value && self.nodes[node].fate.is_some();
        (0..self.nodes.len()).any(|node| is_freed(node) && Some(node) != self.focus)
    }

    /// Removes what still leads to a lost value. The analysis has seen that none of it is used to free it.
    pub(super) fn cut_off(&mut self) {
        let mut stale: Vec<_> = self.focus.into_iter().flat_map(|focus| self.parents(focus)).collect();
        let leads_nowhere = |stale: &[usize], node: usize| {
            let targets = &self.nodes[node].targets;
            !stale.contains(&node) && !targets.is_empty() && targets.iter().all(|target| stale.contains(target))
        };
        while let Some(node) = (0..self.nodes.len()).find(|&node| leads_nowhere(&stale, node)) {
            stale.push(node);
        }
        let focus = self.focus;
        self.retain(|node| Some(node) == focus || !stale.contains(&node));
    }

    /// Marks the node of this kind that is the focus, or leads straight to it.
    pub(super) fn blame(&mut self, kind: NodeKind, fate: &str) {
        let around = self.focus.into_iter().flat_map(|focus| [focus].into_iter().chain(self.parents(focus)));
        let of_kind = around.filter(|&node| self.nodes[node].kind == kind);
        if let Some(node) = of_kind.min_by_key(|&node| self.nodes[node].detail == NO_FINALISER) {
            (self.nodes[node].is_faulty, self.nodes[node].fate) = (true, Some(fate.to_owned()));
        }
    }

    /// Lists the variables that lead to the same thing in one node.
    fn join_aliases(&mut self) {
        let mut joined = Vec::new();
        for node in (0..self.nodes.len()).filter(|&node| self.keys[node].kind == NodeKind::Variable) {
            let Node { name, targets, .. } = self.nodes[node].clone();
            let is_alias = |other: &&mut Node| other.kind == NodeKind::Variable && other.targets == targets;
            if let Some(first) = self.nodes[..node].iter_mut().find(is_alias) {
                if first.name.split(", ").all(|known| known != name) {
                    first.name += &format!(", {name}");
                }
                joined.push(node);
            }
        }
        self.retain(|node| !joined.contains(&node));
    }

    pub(super) fn finish(mut self, letters: &mut Letters) -> Vec<Node> {
        self.join_aliases();
        for (key, node) in self.keys.iter().zip(&mut self.nodes).filter(|(key, _)| key.kind == NodeKind::Value) {
            node.name = letters.of(key.object);
        }
        self.nodes
    }
}
