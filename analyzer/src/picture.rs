//! A finding as a series of diagrams of the heap.

use crate::Location;

/// How a fault comes about, on one path that leads to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Picture {
    /// The scenes, in the order in which they happen. The last shows the fault.
    pub scenes: Vec<Scene>,
    /// What is wrong in the last scene.
    pub outcome: String,
}

/// The part of the heap that matters to a fault, at one moment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Scene {
    /// The calls that are under way, outermost first, and then the code that is running.
    pub code: Vec<Location>,
    /// What the finding's trace says of this moment, if anything.
    pub captions: Vec<String>,
    /// The diagram. Variables come in the order of their declarations.
    pub nodes: Vec<Node>,
}

/// One thing in a diagram.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Node {
    /// What it is.
    pub kind: NodeKind,
    /// What it is called: a variable, a type, a field, or a letter for a value.
    pub name: String,
    /// An owner's finaliser, a value's role, or what a cell holds if an arrow does not say it all.
    pub detail: String,
    /// What has become of it, such as "freed".
    pub fate: Option<String>,
    /// Whether the fault is here.
    pub is_faulty: bool,
    /// What it holds or points at, as indices into [`Scene::nodes`].
    pub targets: Vec<usize>,
}

/// What a [`Node`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NodeKind {
    /// A variable, a part of one, or a temporary.
    Variable,
    /// A volatile's entry, or a value whose type has a `Drop`.
    Owner,
    /// A place that holds a pointer or a handle.
    Cell,
    /// What a finaliser would free.
    Value,
}
