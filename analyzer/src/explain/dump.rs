//! `finalint debug`: a function's IR, its states line by line, and what became of its values.

use std::collections::BTreeSet;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::base::bounds;
use crate::base::files::Span;
use crate::base::limits::with_stack;
use crate::domain::{At, Loss, Mark, ObjId, Origin, Printer, Recording, Serial, Snapshot};
use crate::flow::{Environment, Fault, Run};
use crate::foreign::Knowledge;
use crate::index::{CrateRole, FnId, Outline};
use crate::ir::{AggKind, BodyId, Op, print};
use crate::session::Inspector;

pub(crate) fn of(inspector: &Inspector<'_>, name: &str) -> Option<String> {
    let (env, program) = (inspector.env, inspector.env.program);
    let mut dump = Dump { env, lines: Vec::new() };
    for (id, function) in program.functions.iter() {
        let is_named = *program.symbols.text(function.name) == *name || program.function_name(id) == name;
        if is_named && function.role != CrateRole::Model && Outline::of(program, id).has_body() {
            dump.function(inspector, id);
        }
    }
    if dump.lines.is_empty()
        && let Knowledge::Body(body, span) = env.evidence.about(program.symbols.intern(name), None).knowledge
    {
        dump.heading(&format!("{name} at {}", dump.place(span)));
        dump.body(body);
    }
    (!dump.lines.is_empty()).then(|| dump.lines.join("\n") + "\n")
}

struct Dump<'a> {
    env: &'a Environment<'a>,
    lines: Vec<String>,
}

impl Dump<'_> {
    fn heading(&mut self, title: &str) {
        if !self.lines.is_empty() {
            self.lines.push(String::new());
        }
        self.lines.push(format!("== {title}"));
    }

    fn section(&mut self, title: &str, lines: BTreeSet<String>) {
        self.heading(title);
        if lines.is_empty() {
            self.lines.push("none".to_owned());
        }
        self.lines.extend(lines);
    }

    /// `lib.rs:12`.
    fn place(&self, span: Span) -> String {
        let path = self.env.program.files.path(span.file);
        let file =
            path.as_deref().and_then(|path| path.file_name()).map_or("a model".into(), |name| name.to_string_lossy());
        format!("{file}:{}", print::line(self.env.program, span))
    }

    /// The innermost place of the site that is not in a model.
    fn site(&self, at: At) -> Option<String> {
        let point =
            self.env.sites.chain(at).filter(|point| !self.env.program.is_model_file(point.written.span.file)).last()?;
        let call = point.c.map(|c| format!(" in {}", self.env.program.symbols.text(c.symbol)));
        Some(format!("{}{}", self.place(point.written.span), call.unwrap_or_default()))
    }

    fn function(&mut self, inspector: &Inspector<'_>, id: FnId) {
        let program = self.env.program;
        self.heading(&format!("{} at {}", program.function_name(id), self.place(program.functions[id].span)));
        self.body(self.env.bodies.of(program, id));

        let (triage, run) = inspector.watch(id);
        self.heading("Runs");
        self.lines.push(
            match inspector.is_entry(id) {
                true => "A check runs it as an entry point.",
                false => {
                    "A check does not run it as an entry point: it is reached through its callers, or cannot matter."
                }
            }
            .to_owned(),
        );
        let count = |run: &Run| run.faults.iter().filter(|fault| !fault.is_note()).count();
        self.lines.push(format!(
            "Faults with states joined: {}. On separate paths, shown below: {}.",
            count(&triage),
            count(&run)
        ));
        if run.is_pruned {
            self.lines.push("Some paths were left out.".to_owned());
        }
        for &(span, refusal) in &run.gaps {
            self.lines.push(format!("{}: {refusal}", self.place(span)));
        }

        let snapshots: Vec<_> = run.snapshots.iter().filter_map(Recording::last).collect();
        self.paths(&run.snapshots);
        self.section("Values that stopped being tracked", self.losses(&snapshots));
        self.section(
            "Calls that were not resolved",
            run.calls.unresolved.iter().map(|&name| program.symbols.text(name).to_string()).collect(),
        );
        let (mut suspected, found) = (self.faults(&triage), self.faults(&run));
        suspected.retain(|fault| !found.contains(fault));
        if !suspected.is_empty() {
            self.section("Suspicions that no path confirmed", suspected);
        }
        self.section("Faults", found);
    }

    /// With the closures inside it.
    fn body(&mut self, id: BodyId) {
        let body = self.env.bodies.get(id);
        self.lines.push(print::body(self.env.program, &body).trim_end().to_owned());
        for instr in body.blocks.iter().flat_map(|(_, block)| &block.instrs) {
            if let Op::Build { shape: AggKind::Closure(closure), .. } = instr.op {
                self.lines.push(format!("{closure}:"));
                with_stack(|| self.body(closure));
            }
        }
    }

    /// Each path from where it leaves the ones before it, with only what each line changes.
    fn paths(&mut self, all: &[Recording]) {
        let address = |recording: &Recording| recording.last().map(std::ptr::from_ref);
        let continued: FxHashSet<_> =
            all.iter().filter_map(|recording| address(recording.last()?.state.recording())).collect();
        let paths: Vec<_> =
            all.iter().filter(|recording| address(recording).is_some_and(|last| !continued.contains(&last))).collect();
        let mut printed_in = FxHashMap::default();
        for (number, path) in (1..).zip(paths.iter().take(bounds::DUMPED_PATHS)) {
            let snapshots = path.snapshots();
            let shared: Vec<usize> = snapshots
                .iter()
                .map_while(|&snapshot| printed_in.get(&std::ptr::from_ref(snapshot)).copied())
                .collect();
            let fork = shared.last().map(|earlier| format!(", which starts as path {earlier} does"));
            self.heading(&format!("Path {number} of {}{}", paths.len(), fork.unwrap_or_default()));
            let mut known = FxHashMap::default();
            for (at, &snapshot) in snapshots.iter().enumerate() {
                printed_in.entry(std::ptr::from_ref(snapshot)).or_insert(number);
                let place = self.place(snapshot.written.span);
                if snapshots.get(at + 1).is_none_or(|next| self.place(next.written.span) != place) {
                    let changes = self.changes(snapshot, &mut known);
                    if at >= shared.len() {
                        self.lines.push(place);
                        self.lines.extend(changes);
                    }
                }
            }
        }
    }

    /// The objects that read differently from when they were last shown.
    fn changes(&self, snapshot: &Snapshot, known: &mut FxHashMap<Serial, String>) -> Vec<String> {
        let (state, printer) = (&snapshot.state, Printer { layout: self.env.layout, state: &snapshot.state });
        let body = snapshot.body.map(|body| self.env.bodies.get(body));
        let variable = |obj: ObjId| {
            let mut regs = state.regs().iter().filter(|entry| entry.1.as_object() == Some(obj));
            regs.find_map(|entry| body.as_ref()?.regs[entry.0].cell).filter(|_| state[obj].origin() == Origin::Variable)
        };
        let mut changes = Vec::new();
        for (obj, object) in state
            .objects()
            .filter(|(_, object)| object.origin() != Origin::Temporary || self.env.layout.has_glue(object.content()))
        {
            let text = printer.object(obj);
            if known.insert(object.serial(), text.clone()).as_ref() != Some(&text) {
                let name = variable(obj).map(|name| format!("{}: ", self.env.program.files.snippet(name)));
                changes.push(format!("    {}{text}", name.unwrap_or_default()));
            }
        }
        changes
    }

    fn losses(&self, snapshots: &[&Snapshot]) -> BTreeSet<String> {
        let mut losses = BTreeSet::new();
        for (_, object) in snapshots.iter().flat_map(|snapshot| snapshot.state.objects()) {
            if let Some(Loss { reason, at }) = object.loss()
                && let Some(place) = self.site(at)
            {
                losses.insert(format!("#{} at {place}: {reason}", object.serial()));
            }
        }
        losses
    }

    fn faults(&self, run: &Run) -> BTreeSet<String> {
        run.faults.iter().filter(|fault| !fault.is_note()).map(|fault| self.fault(fault)).collect()
    }

    fn fault(&self, fault: &Fault) -> String {
        let event = format!("{:?}", fault.event);
        let name = event.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        let story =
            Mark::ALL.iter().filter_map(|&mark| Some(format!("\n    {mark:?} at {}", self.site(fault.marks[mark])?)));
        std::iter::once(name.to_owned()).chain(story).collect()
    }
}
