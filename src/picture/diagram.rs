//! Lays out a scene. Each row is a chain from left to right: variable, owner, cell, value. A chain
//! that runs into a box of another row stops there, which leaves the rest of its row free for the wire.

use finalint_analyzer::{Node, NodeKind};

use super::canvas::{Canvas, Ink, Point, width};
use super::shortened;
use crate::output::escape;

/// Longer names are cut short.
const NAME_LENGTH: usize = 36;
/// The room between two columns, besides two for each wire that runs down it.
const GUTTER: usize = 3;

#[derive(Clone, Copy)]
struct Slot {
    column: usize,
    row: usize,
}

/// What is written on a node, made safe to print.
struct Label {
    name: String,
    detail: String,
    fate: String,
}

impl Label {
    fn of(node: &Node) -> Label {
        let safe = |text: &str| shortened(&escape::line(text), NAME_LENGTH);
        let dot = if node.kind == NodeKind::Cell && !node.targets.is_empty() { "●" } else { "" };
        let fate = safe(node.fate.as_deref().unwrap_or_default());
        Label { name: safe(&node.name), detail: safe(&format!("{dot}{}", node.detail)), fate }
    }

    fn width(&self, kind: NodeKind) -> usize {
        match kind {
            NodeKind::Variable => width(&self.name) + 1,
            _ => [&self.name, &self.detail, &self.fate].into_iter().map(|text| width(text) + 4).max().unwrap_or(0),
        }
    }
}

struct Placer<'a> {
    nodes: &'a [Node],
    slots: Vec<Option<Slot>>,
    rows: usize,
}

impl Placer<'_> {
    fn all(nodes: &[Node]) -> Vec<Slot> {
        let mut placer = Placer { nodes, slots: vec![None; nodes.len()], rows: 0 };
        let is_root = |node: &usize| nodes.iter().all(|other| !other.targets.contains(node));
        // What is left after the roots is on a cycle.
        for node in (0..nodes.len()).filter(is_root).chain(0..nodes.len()) {
            if placer.slots[node].is_none() {
                placer.rows += 1;
                placer.place(node, 0);
            }
        }
        placer.slots.into_iter().flatten().collect()
    }

    fn place(&mut self, node: usize, leftmost: usize) {
        let nodes = self.nodes;
        let column = leftmost.max(match nodes[node].kind {
            NodeKind::Variable => 0,
            NodeKind::Owner => 1,
            NodeKind::Cell => 2,
            _ => 3,
        });
        self.slots[node] = Some(Slot { column, row: self.rows - 1 });
        let mut is_first = true;
        for &target in &nodes[node].targets {
            // A cell is drawn beside its owner, and not beside what has its address.
            let is_owned = nodes.iter().any(|other| other.kind == NodeKind::Owner && other.targets.contains(&target));
            let waits = is_owned && nodes[target].kind == NodeKind::Cell && nodes[node].kind != NodeKind::Owner;
            if self.slots[target].is_none() && !waits {
                self.rows += usize::from(!std::mem::take(&mut is_first));
                self.place(target, column + 1);
            }
        }
    }
}

struct Column {
    left: usize,
    width: usize,
    /// The nodes here that wires from other rows lead to. Each has a lane in the gutter to the left.
    lanes: Vec<usize>,
}

struct Diagram<'a> {
    nodes: &'a [Node],
    labels: Vec<Label>,
    slots: Vec<Slot>,
    columns: Vec<Column>,
    /// The middle line of each row.
    middles: Vec<usize>,
    canvas: Canvas,
}

pub(super) fn draw(nodes: &[Node]) -> Canvas {
    let (labels, slots) = (nodes.iter().map(Label::of).collect(), Placer::all(nodes));
    let mut diagram =
        Diagram { nodes, labels, slots, columns: Vec::new(), middles: Vec::new(), canvas: Canvas::default() };
    diagram.measure_columns();
    diagram.measure_rows();
    (0..nodes.len()).for_each(|node| diagram.node(node));
    edges(nodes).for_each(|(from, to)| diagram.arrow(from, to));
    diagram.canvas
}

fn edges(nodes: &[Node]) -> impl Iterator<Item = (usize, usize)> {
    nodes.iter().enumerate().flat_map(|(from, node)| node.targets.iter().map(move |&to| (from, to)))
}

impl Diagram<'_> {
    fn measure_columns(&mut self) {
        let slots = &self.slots;
        let mut right = 0;
        for column in 0..=slots.iter().map(|slot| slot.column).max().unwrap_or(0) {
            let here = || (0..slots.len()).filter(|&node| slots[node].column == column);
            let width = here().map(|node| self.labels[node].width(self.nodes[node].kind)).max().unwrap_or(0);
            let is_bent = |(from, to): (usize, usize)| slots[from].column < column && slots[from].row != slots[to].row;
            let lanes: Vec<_> =
                here().filter(|&node| edges(self.nodes).any(|edge| edge.1 == node && is_bent(edge))).collect();
            let left = if right == 0 || width == 0 { right } else { right + GUTTER + 2 * lanes.len() };
            right = left + width;
            self.columns.push(Column { left, width, lanes });
        }
    }

    /// Whether the nodes are one above the other, so that a short arrow can join them.
    fn is_stacked(&self, from: usize, to: usize) -> bool {
        self.slots[from].column == self.slots[to].column && self.slots[from].row == self.slots[to].row + 1
    }

    fn measure_rows(&mut self) {
        let mut top = 0;
        for row in 0..=self.slots.iter().map(|slot| slot.row).max().unwrap_or(0) {
            let is_here = |node: usize| self.slots[node].row == row;
            let has_box =
                (0..self.nodes.len()).any(|node| is_here(node) && self.nodes[node].kind != NodeKind::Variable);
            top += usize::from(edges(self.nodes).any(|(from, to)| is_here(from) && self.is_stacked(from, to)));
            self.middles.push(top + usize::from(has_box));
            top += if has_box { 3 } else { 1 };
        }
    }

    /// The middle of the node's left side, and its width.
    fn extent(&self, node: usize) -> (Point, usize) {
        let Slot { column, row } = self.slots[node];
        let Column { left, width, .. } = self.columns[column];
        let kind = self.nodes[node].kind;
        ((left, self.middles[row]), if kind == NodeKind::Variable { self.labels[node].width(kind) } else { width })
    }

    fn ink(&self, node: usize) -> Ink {
        let node = &self.nodes[node];
        match node.kind {
            _ if node.is_faulty => Ink::Fault,
            _ if node.fate.is_some() => Ink::Ended,
            NodeKind::Variable => Ink::Strong,
            NodeKind::Owner => Ink::Owner,
            NodeKind::Value => Ink::Value,
            _ => Ink::Plain,
        }
    }

    fn node(&mut self, node: usize) {
        let (((x, y), outer), ink) = (self.extent(node), self.ink(node));
        let Label { name, detail, fate } = &self.labels[node];
        let [top_left, top_right, bottom_left, bottom_right, across, side] = match &self.nodes[node] {
            Node { kind: NodeKind::Variable, .. } => return self.canvas.write((x, y), name, ink),
            Node { is_faulty: true, .. } => ["┏", "┓", "┗", "┛", "━", "┃"],
            Node { kind: NodeKind::Value, .. } => ["╭", "╮", "╰", "╯", "─", "│"],
            _ => ["┌", "┐", "└", "┘", "─", "│"],
        };
        let border = |text: &str| match text {
            "" => across.repeat(outer - 2),
            _ => format!(" {text} {}", across.repeat(outer - 4 - width(text))),
        };
        let room = outer - 2 - width(detail);
        let before = if self.nodes[node].kind == NodeKind::Cell { room / 2 } else { 1 };
        let inside = format!("{}{detail}{}", " ".repeat(before), " ".repeat(room - before));
        self.canvas.write((x, y - 1), &format!("{top_left}{}{top_right}", border(name)), ink);
        self.canvas.write((x, y), &format!("{side}{inside}{side}"), ink);
        self.canvas.write((x, y + 1), &format!("{bottom_left}{}{bottom_right}", border(fate)), ink);
    }

    fn arrow(&mut self, from: usize, to: usize) {
        let (((x, y), outer), ((target_x, target_y), _)) = (self.extent(from), self.extent(to));
        let start = (x + outer, y);
        if self.is_stacked(from, to) {
            return self.canvas.write((x + outer / 2, y - 2), "▲", Ink::Plain);
        }
        if self.nodes[from].kind != NodeKind::Variable {
            self.canvas.write((start.0 - 1, y), if self.nodes[from].is_faulty { "┠" } else { "├" }, self.ink(from));
        }
        if target_x <= x {
            // A wire that went backwards would cross boxes.
            let reference = format!("──▶ {}", self.reference(to));
            return self.canvas.write(start, &reference, Ink::Plain);
        }
        let end = (target_x - 1, target_y);
        match self.columns[self.slots[to].column].lanes.iter().rev().position(|&lane| lane == to) {
            Some(lane) if y != target_y => {
                let lane = target_x - GUTTER - 2 * lane;
                self.canvas.wire(&[start, (lane, y), (lane, target_y), end]);
            }
            _ => self.canvas.wire(&[start, end]),
        }
        self.canvas.write(end, "▶", Ink::Plain);
    }

    /// Names a node by the variable at the start of its row.
    fn reference(&self, node: usize) -> String {
        let starts_row =
            |other: &usize| self.slots[*other].row == self.slots[node].row && self.slots[*other].column == 0;
        match (0..self.nodes.len()).find(starts_row).filter(|_| self.nodes[node].kind != NodeKind::Value) {
            Some(variable) => format!("the {} of {}", self.labels[node].name, self.labels[variable].name),
            None => self.labels[node].name.clone(),
        }
    }
}
