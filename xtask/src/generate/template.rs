//! Reads the templates that programs are made of. `templates/README.md` describes their format.

use std::fmt;
use std::sync::LazyLock;

use super::plan::{Kind, Shape};

/// Marks the statement of a template that is meant to be wrong.
pub(super) const FAULT_MARK: &str = "<!>";

pub(super) static TEMPLATES: LazyLock<Vec<Template>> =
    LazyLock::new(|| Family::ALL.into_iter().flat_map(Family::templates).collect());

/// A file of templates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, clap::ValueEnum)]
pub(super) enum Family {
    /// Straight code, which every program has.
    Actions,
    Collections,
    Statics,
    Traits,
    Generics,
    Closures,
    Libraries,
    Lifecycles,
    Loans,
}

impl Family {
    pub(super) const ALL: [Family; 9] = [
        Family::Actions,
        Family::Collections,
        Family::Statics,
        Family::Traits,
        Family::Generics,
        Family::Closures,
        Family::Libraries,
        Family::Lifecycles,
        Family::Loans,
    ];

    pub(super) const SETTINGS: &[Family] = Family::ALL.split_at(1).1;

    /// The file's name and text.
    fn file(self) -> (&'static str, &'static str) {
        match self {
            Family::Actions => ("actions", include_str!("templates/actions.txt")),
            Family::Collections => ("collections", include_str!("templates/collections.txt")),
            Family::Statics => ("statics", include_str!("templates/statics.txt")),
            Family::Traits => ("traits", include_str!("templates/traits.txt")),
            Family::Generics => ("generics", include_str!("templates/generics.txt")),
            Family::Closures => ("closures", include_str!("templates/closures.txt")),
            Family::Libraries => ("libraries", include_str!("templates/libraries.txt")),
            Family::Lifecycles => ("lifecycles", include_str!("templates/lifecycles.txt")),
            Family::Loans => ("loans", include_str!("templates/loans.txt")),
        }
    }

    fn templates(self) -> Vec<Template> {
        let mut templates: Vec<Template> = Vec::new();
        for (line, text) in (1..).zip(self.file().1.lines()) {
            if let Some(item) = text.strip_prefix("    ") {
                templates.last_mut().expect("an item follows its template").items.push(item);
            } else if !text.is_empty() && !text.starts_with('#') {
                templates.push(Template::parse(Origin { family: self, line }, text));
            }
        }
        templates
    }
}

impl fmt::Display for Family {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.file().0)
    }
}

/// Where a template is written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Origin {
    pub(super) family: Family,
    line: usize,
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.txt:{}", self.family, self.line)
    }
}

/// Statements with placeholders, and the items that they need.
#[derive(Debug, PartialEq)]
pub(super) struct Template {
    pub(super) origin: Origin,
    pub(super) role: Role,
    pub(super) need: Need,
    pub(super) context: Context,
    /// How many times the body runs at most.
    pub(super) times: i32,
    /// A field that needs only `&Handle`, or an entry that has no more.
    pub(super) is_shared: bool,
    pub(super) text: &'static str,
    pub(super) items: Vec<&'static str>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// Does something to an owner.
    Action,
    /// Makes an owner and keeps it somewhere.
    Home,
    /// Reaches an owner that exists.
    Visit,
    /// Reaches a C function.
    Callee,
    /// Keeps an owner in a library's handle.
    Field,
    /// A public function of a library.
    Entry,
}

/// The owners that a template suits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Need {
    Any,
    Volatile,
    Inline,
    Counted,
    /// Its finaliser can be switched off.
    Switch,
    /// It can be assigned as a whole.
    Whole,
    /// It can be moved out and back.
    Movable,
    /// It can be moved out for good, so this is the last action on it.
    Last,
    /// It can go to another thread.
    Send,
}

/// Where a setting has its body, which decides what the body can use and how it can leave.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Context {
    InLine,
    /// In a loop that runs at least once.
    Loop,
    /// In a closure that returns nothing.
    Closure,
    /// In a function that returns nothing, and gets the other owners as parameters.
    Function,
    /// In a closure on another thread, which has no other owner.
    Thread,
    /// Before code that must run, so it cannot leave early.
    Sealed,
}

impl Template {
    fn parse(origin: Origin, line: &'static str) -> Template {
        let (header, text) = line.split_once(" | ").unwrap_or_else(|| panic!("{origin} has no header"));
        let (mut role, mut need, mut context) = (Role::Action, Need::Any, Context::InLine);
        let (mut times, mut is_shared) = (1, false);
        for word in header.split(' ') {
            match word {
                "home" => role = Role::Home,
                "visit" => role = Role::Visit,
                "callee" => role = Role::Callee,
                "field" => role = Role::Field,
                "entry" => role = Role::Entry,
                "any" => need = Need::Any,
                "volatile" => need = Need::Volatile,
                "inline" => need = Need::Inline,
                "counted" => need = Need::Counted,
                "switch" => need = Need::Switch,
                "whole" => need = Need::Whole,
                "movable" => need = Need::Movable,
                "last" => need = Need::Last,
                "send" => need = Need::Send,
                "loop" => context = Context::Loop,
                "closure" => context = Context::Closure,
                "function" => context = Context::Function,
                "thread" => context = Context::Thread,
                "sealed" => context = Context::Sealed,
                "shared" => is_shared = true,
                _ => times = word.parse().unwrap_or_else(|_| panic!("{origin} has the unknown word `{word}`")),
            }
        }
        Template { origin, role, need, context, times, is_shared, text, items: Vec::new() }
    }

    pub(super) fn is_faulty(&self) -> bool {
        self.items.iter().chain([&self.text]).any(|text| text.contains(FAULT_MARK))
    }

    pub(super) fn has_two_owners(&self) -> bool {
        self.text.contains("$get2") || self.text.contains("$slot2")
    }

    pub(super) fn suits(&self, kind: Kind) -> bool {
        match self.need {
            Need::Any | Need::Movable | Need::Last => true,
            Need::Volatile => kind.shape == Shape::Volatile,
            Need::Send => kind.shape != Shape::Volatile,
            Need::Inline => kind.shape == Shape::Inline,
            Need::Counted => kind.counted && !matches!(kind.shape, Shape::Inline | Shape::Pointee),
            Need::Switch => matches!(kind.shape, Shape::Volatile | Shape::Flagged),
            // These two have their cell elsewhere, so assigning them would strand an alias.
            Need::Whole => !matches!(kind.shape, Shape::Volatile | Shape::Pointee),
        }
    }
}
