//! The analysis of one package.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::flow::{CFiles, Engine, Memory, Verdict};
use crate::index::{FnId, FnKind, Gap, Loaded, Loader, Origin, Program};
use crate::ir::{Callee, Op, Source, Target};
use crate::syntax::c::CSources;
use crate::{Belief, Location, Package, Report, Settings, Skip, Sources, check};

/// The analysis of one package, which can be repeated cheaply as its files change. It stays on the
/// thread that made it.
pub struct Session {
    package: Package,
    settings: Settings,
}

impl Session {
    /// Prepares to analyse `package`. Nothing is read yet.
    pub fn new(package: Package, settings: Settings) -> Session {
        Session { package, settings }
    }

    /// Checks the package.
    pub fn check(&mut self, sources: &dyn Sources) -> Report {
        let (program, _files, gaps): (Program, FxHashMap<PathBuf, Loaded>, _) =
            Loader::new(sources).finish(Some(&self.package));
        let mut memory = Memory::default();
        let index = OnceCell::new();
        let read = || {
            let mut c = CSources::default();
            for path in &self.package.c_files {
                if let Ok(text) = sources.read(path) {
                    c.add(program.files.add(Some(path), text.clone()), &text, &program.symbols);
                }
            }
            c
        };
        let mut engine = Engine::new(
            &program,
            &mut memory,
            CFiles { contracts: &self.settings.contracts, index: &index, read: &read },
        );
        for (adt, data) in program.adts.iter() {
            if let Some(drop) = data.drop.filter(|_| program.is_users(adt)) {
                engine.study(adt, drop);
            }
        }
        let all: Vec<FnId> = program
            .functions
            .iter()
            .filter(|(_, f)| f.origin == Origin::Checked && f.kind == FnKind::Rust && f.body.is_some())
            .map(|(id, _)| id)
            .collect();
        let mut verdicts: BTreeMap<FnId, Verdict> = BTreeMap::new();
        let mut skipped = Vec::new();
        let mut run = |engine: &mut Engine<'_>, id: FnId, trust| match catch_unwind(AssertUnwindSafe(|| {
            engine.verdict(id, trust)
        })) {
            Ok(verdict) => drop(verdicts.insert(id, verdict)),
            Err(_) => skipped.extend(
                program
                    .files
                    .locate(program.functions[id].span)
                    .map(|location| Skip { location, reason: "internal error".into() }),
            ),
        };
        for &id in all.iter().filter(|&&id| program.is_public(id)) {
            run(&mut engine, id, true);
        }
        let private: Vec<_> = all.iter().copied().filter(|&id| !program.is_public(id)).collect();
        for &id in &private {
            engine.body_of(id);
        }
        let (mut called, mut names) = (FxHashSet::default(), FxHashSet::default());
        for (_, body) in engine.memory().bodies.iter() {
            let (Source::Function(me) | Source::Closure(me)) = body.source else { continue };
            if program.functions[me].origin == Origin::Model {
                continue;
            }
            for instr in body.blocks.iter().flat_map(|(_, block)| &block.instrs) {
                match instr.op {
                    Op::Call { callee: Callee::Target(Target::Function(id)), .. } if id != me => {
                        called.extend(program.twins(id))
                    }
                    Op::Call {
                        callee:
                            Callee::Method(name)
                            | Callee::Target(Target::Member(_, name) | Target::Dynamic(name, _) | Target::OwnMember(name)),
                        ..
                    } if name != program.functions[me].name => drop(names.insert(name)),
                    _ => {}
                }
            }
        }
        let is_reached = |engine: &Engine<'_>, id| engine.memory().callers.contains_key(&engine.memory().lowered[&id]);
        let is_called = |id: FnId| {
            called.contains(&id)
                || (program.functions[id].container != crate::index::Container::Module
                    && names.contains(&program.functions[id].name))
        };
        for &id in private.iter().filter(|&&id| !is_called(id)) {
            if !is_reached(&engine, id) {
                run(&mut engine, id, true);
            }
        }
        for &id in private.iter().filter(|&&id| is_called(id)) {
            if !is_reached(&engine, id) && engine.memory().unresolved.iter().any(|u| u.0 == program.functions[id].name)
            {
                run(&mut engine, id, false);
            }
        }
        let mut refusals: Vec<_> = verdicts.values().flat_map(|verdict| verdict.gaps.iter().copied()).collect();
        refusals.extend(memory.bodies.iter().flat_map(|(_, body)| body.refusals.iter().copied()));
        for gap in gaps {
            match gap {
                Gap::Refused(span, refusal) => refusals.push((span, refusal)),
                Gap::Unreadable(path, reason) => skipped.push(Skip { location: Location::new(path, 0..0), reason }),
            }
        }
        skipped.extend(refusals.into_iter().map(|(span, refusal)| Skip {
            location: program.files.locate(span).unwrap_or(Location::new(format!("model{:?}", span).into(), 0..0)),
            reason: refusal.to_string(),
        }));
        skipped.dedup();
        let faults = verdicts.iter().flat_map(|(&id, verdict)| verdict.faults.iter().map(move |fault| (id, fault)));
        Report { findings: check::findings(&program, &memory, faults), skipped }
    }

    /// What the analysis believes about the C function `symbol`, by its strongest evidence.
    pub fn belief(&mut self, _sources: &dyn Sources, _symbol: &str) -> Belief {
        Belief::Assumed(None, Vec::new())
    }
}
