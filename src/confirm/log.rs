//! Reads memcheck's XML log of one process.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use roxmltree::{Document, Node};
use sysinfo::Pid;

use super::{Fault, FaultKind, Frame, Process};
use crate::paths;

/// Gives the files of debug information the names that the lint knows them by.
#[derive(Default)]
pub(super) struct Resolver(HashMap<PathBuf, PathBuf>);

impl Resolver {
    pub(super) fn resolve(&mut self, recorded: PathBuf) -> PathBuf {
        let resolve = |path: &PathBuf| match path.is_absolute() {
            true => paths::resolve(path),
            false => paths::normalise(path),
        };
        self.0.entry(recorded).or_insert_with_key(resolve).clone()
    }
}

/// What one log says.
pub(super) struct Log {
    pub(super) process: Process,
    /// The parent, if the log starts at a `fork` and not with a new program.
    pub(super) forked_from: Option<Pid>,
    /// Whether it goes on to the end of the search for leaks.
    pub(super) is_finished: bool,
}

/// The log of a process that was killed, or that became another program, just stops. So its
/// elements are cut out and parsed one by one.
pub(super) fn parse(log: &str, resolver: &mut Resolver) -> Result<Log, roxmltree::Error> {
    // Valgrind copies arguments and names as they are, though XML has no way to write these.
    let is_forbidden = |it| matches!(it, '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}') && !matches!(it, '\t' | '\n' | '\r');
    let log = &log.replace(is_forbidden, "\u{fffd}");
    let mut process = Process::default();
    if let Some(arguments) = elements(log, "argv").first() {
        let arguments = Document::parse(arguments)?;
        process.program = text(arguments.root_element(), "exe").unwrap_or_default().into();
    }
    let mut counts = HashMap::new();
    for pair in elements(log, "pair") {
        let pair = Document::parse(pair)?;
        let field = |name| text(pair.root_element(), name);
        if let (Some(id), Some(Ok(count))) = (field("unique"), field("count").map(str::parse)) {
            counts.insert(id.to_owned(), count);
        }
    }
    for error in elements(log, "error") {
        let error = Document::parse(error)?;
        let count = text(error.root_element(), "unique").and_then(|id| counts.get(id));
        process.faults.extend(fault(error.root_element(), *count.unwrap_or(&1), resolver));
    }
    // Only a new program is said to be running.
    let parent = elements(log, "ppid").pop().filter(|_| !log.contains("<state>RUNNING</state>"));
    let forked_from = parent.and_then(|it| it.trim_matches(|it: char| !it.is_ascii_digit()).parse().ok());
    Ok(Log { process, forked_from, is_finished: log.trim_end().ends_with("</valgrindoutput>") })
}

/// Each complete element with this name.
fn elements<'a>(log: &'a str, name: &str) -> Vec<&'a str> {
    let (open, close) = (format!("<{name}>"), format!("</{name}>"));
    let pieces = log.split_inclusive(&close).filter(|piece| piece.ends_with(&close));
    pieces.filter_map(|piece| Some(&piece[piece.rfind(&open)?..])).collect()
}

fn text<'a>(parent: Node<'a, '_>, name: &str) -> Option<&'a str> {
    parent.descendants().find(|node| node.has_tag_name(name))?.text()
}

fn fault(error: Node<'_, '_>, count: usize, resolver: &mut Resolver) -> Option<Fault> {
    let (mut at, mut freed, mut allocated) = (Vec::new(), Vec::new(), Vec::new());
    let mut message = text(error, "what").or(text(error, "text"))?;
    // Each stack follows the sentence that says what it is.
    let mut caption = None;
    for child in error.children() {
        if child.has_tag_name("auxwhat") {
            caption = child.text();
        } else if child.has_tag_name("stack") {
            let stack = match caption {
                None => &mut at,
                Some(caption) if caption.ends_with("free'd") && !caption.contains("not stack'd") => &mut freed,
                Some(caption) if caption.contains("alloc'd") => &mut allocated,
                Some(_) => continue,
            };
            let frames = child.children().filter(Node::is_element);
            *stack = frames.map(|node| frame(node, resolver)).collect();
        }
    }
    let kind = match (text(error, "kind")?, freed.is_empty()) {
        ("Leak_DefinitelyLost", _) => {
            allocated = std::mem::take(&mut at);
            message = message.split(" in loss record").next()?;
            FaultKind::Leak
        }
        ("InvalidFree", false) => FaultKind::DoubleFree,
        ("InvalidFree" | "MismatchedFree", _) => FaultKind::InvalidFree,
        ("InvalidRead" | "InvalidWrite" | "SyscallParam", false) => FaultKind::UseAfterFree,
        ("InvalidRead" | "InvalidWrite" | "InvalidJump" | "SyscallParam", _) => FaultKind::InvalidAccess,
        _ => return None,
    };
    Some(Fault { kind, message: message.to_owned(), count, at, freed, allocated, is_doubtful: false })
}

fn frame(node: Node<'_, '_>, resolver: &mut Resolver) -> Frame {
    let folder = Path::new(text(node, "dir").unwrap_or_default());
    let file = text(node, "file").map(|file| resolver.resolve(folder.join(file)));
    Frame {
        function: text(node, "fn").map(str::to_owned),
        object: text(node, "obj").unwrap_or_default().into(),
        source: file.zip(text(node, "line").and_then(|line| line.parse().ok())),
    }
}
