//! Changes to a program that keep its behaviour, and so must keep the lint's verdict.

use std::fmt;

use fastrand::Rng;

use super::plan::{Node, Op, Plan, Style};
use super::template::{Need, Role};
use super::write::{Layout, Program, write};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Rewrite {
    Rename,
    Reorder,
    ExtractHelper,
    MoveToModule,
    PadWithComment,
    PadWithCode,
    ShuffleEntryPoints,
}

impl Rewrite {
    pub(super) const ALL: [Rewrite; 7] = [
        Rewrite::Rename,
        Rewrite::Reorder,
        Rewrite::ExtractHelper,
        Rewrite::MoveToModule,
        Rewrite::PadWithComment,
        Rewrite::PadWithCode,
        Rewrite::ShuffleEntryPoints,
    ];

    /// The layout whose verdict the rewrite must keep. A public function has to be right for callers that
    /// the program lacks, so making it public may change the verdict, and only shuffling must not.
    pub(super) fn original(self) -> Layout {
        if self == Rewrite::ShuffleEntryPoints { Layout::Public } else { Layout::Plain }
    }

    /// The rewritten program and its layout, if `plan` has a place for this rewrite.
    pub(super) fn apply(self, plan: &Plan) -> Option<(Program, Layout)> {
        let layout = match self {
            Rewrite::Rename => Layout::Renamed,
            Rewrite::Reorder => Layout::Reordered,
            Rewrite::MoveToModule => Layout::InModule,
            Rewrite::PadWithComment => Layout::Commented,
            Rewrite::PadWithCode => Layout::Padded,
            Rewrite::ShuffleEntryPoints => Layout::PublicReordered,
            Rewrite::ExtractHelper => return Some((extract_helper(plan)?, Layout::Plain)),
        };
        Some((write(plan)?, layout))
    }

    /// What the lint reads of the rewritten program.
    pub(super) fn text(self, plan: &Plan) -> Option<String> {
        self.apply(plan).map(|(program, layout)| program.text(layout))
    }
}

impl fmt::Display for Rewrite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Rewrite::Rename => "renamed",
            Rewrite::Reorder => "reordered",
            Rewrite::ExtractHelper => "extracted",
            Rewrite::MoveToModule => "moved",
            Rewrite::PadWithComment => "commented",
            Rewrite::PadWithCode => "padded",
            Rewrite::ShuffleEntryPoints => "shuffled",
        })
    }
}

fn extract_helper(plan: &Plan) -> Option<Program> {
    let lengths = plan.block_lengths().into_iter().enumerate();
    let mut places: Vec<_> = lengths.flat_map(|(block, length)| (0..length).map(move |index| (block, index))).collect();
    Rng::with_seed(plan.style.0).shuffle(&mut places);
    places.into_iter().find_map(|(block, index)| {
        let changed = plan.edited(block, |nodes| {
            if is_self_contained(&nodes[index]) {
                let body = vec![nodes[index].clone()];
                nodes[index] = Node { op: Op::Call, style: Style::default(), body };
            }
        });
        write(&changed.filter(|changed| changed != plan)?)
    })
}

/// Whether the statement does the same in a function that borrows its owners.
fn is_self_contained(node: &Node) -> bool {
    let alone = match node.op {
        Op::Exit(_) | Op::Entry(_) => false,
        Op::Keep(.., template) => template.role != Role::Field,
        Op::Act(action) => {
            !action.template.text.contains("$exit") && !matches!(action.template.need, Need::Movable | Need::Last)
        }
        _ => true,
    };
    alone && node.body.iter().all(is_self_contained)
}
