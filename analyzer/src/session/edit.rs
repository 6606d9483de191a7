//! Brings an analysis up to date when only function bodies have changed, as they do in an editor.

use std::path::Path;
use std::sync::Arc;

use super::analysis::Analysis;
use crate::Sources;
use crate::base::files::{FileId, Span};
use crate::base::symbol::sym;
use crate::index::{FnId, FnKind, Gap, local_item_tokens};
use crate::syntax::lexer::lex;
use crate::syntax::token::Hygiene;

/// Each edit leaves a little behind, so the analysis starts afresh now and then.
const EDITS: usize = 1_000;
/// So it does when more bodies than this have changed in one file.
pub(super) const BODIES: usize = 8;
/// And when edits have added more sites than the first check made, and more than this. Sites are never freed, and an
/// edited body gets new ones for each chain of calls that leads to it. By then the edits have cost about as much as a
/// fresh start does.
pub(super) const SPARE_SITES: usize = 20_000;

impl Analysis {
    /// Whether the analysis now matches the sources. If not, it is of no further use. It gives up on a file in which
    /// more than this many `bodies` have changed.
    pub(super) fn catch_up(&mut self, sources: &dyn Sources, bodies: usize) -> bool {
        if self.cache.c_texts.borrow().iter().any(|(path, text)| sources.read(path) != *text) {
            return false;
        }
        let reread = self.files.iter().map(|(path, file)| (path, file, sources.read(path)));
        let is_same = |old: &Result<Arc<str>, _>, new: &Result<Arc<str>, _>| {
            matches!((old, new), (Ok(old), Ok(new)) if Arc::ptr_eq(old, new)) || old == new
        };
        let changed: Vec<_> = reread
            .filter(|(_, file, text)| !is_same(&file.text, text))
            .map(|(path, _, text)| (path.clone(), text))
            .collect();
        changed.into_iter().all(|(path, text)| text.is_ok_and(|text| self.edit_each(&path, &text, bodies).is_some()))
    }

    /// Takes in the changed bodies one at a time, from the top of the file.
    fn edit_each(&mut self, path: &Path, new: &Arc<str>, bodies: usize) -> Option<()> {
        for _ in 0..bodies {
            let loaded = self.files.get(path)?;
            let old = loaded.text.clone().ok()?;
            let file = self.program.files.current(Span::start_of(loaded.lexed.as_ref()?.0)).file;
            let changed = difference(file, &old, new);
            if !self.bodies_around(path, changed).is_empty() {
                return self.edit(path, new.clone(), changed);
            }
            let first = self
                .bodies_around(path, Span { end: changed.start, ..changed })
                .iter()
                .map(|body| body.0)
                .max_by_key(|span| span.offsets())?;
            let rest = lex(new, first.start as usize - 1..new.len(), file, &self.program.symbols).tokens;
            let end = rest.get(rest.first()?.width() - 1)?.span.start;
            let between: Arc<str> = [new.get(..end as usize)?, &old[first.end as usize..]].concat().into();
            let changed = difference(file, &old, &between);
            self.edit(path, between, changed)?;
        }
        None
    }

    /// The inside of each body around the span, its function, and whether no macro wrote it. A macro
    /// or `#[path]` may have made several functions of one body.
    fn bodies_around(&self, path: &Path, span: Span) -> Vec<(Span, FnId, bool)> {
        let files = &self.program.files;
        let functions = self.program.functions.iter().filter(|(_, function)| function.kind == FnKind::Rust);
        let around = functions.filter_map(|(id, function)| {
            let body = function.body.as_ref()?;
            let (open, close) = (body.first()?, body.last()?);
            if !files.is_version_of(open.span.file, path) {
                return None;
            }
            let inside = Span { start: files.current(open.span).end, end: files.current(close.span).start, ..span };
            inside.contains(span).then_some((inside, id, open.hygiene == Hygiene::default()))
        });
        around.collect()
    }

    /// Takes in a text that differs in the `changed` part of one body.
    fn edit(&mut self, path: &Path, new: Arc<str>, changed: Span) -> Option<()> {
        self.edits += 1;
        let is_worn = self.edits >= EDITS
            || self.first_sites.is_some_and(|first| self.cache.sites.len() > first + first.max(SPARE_SITES));
        let files = &self.program.files;
        let is_broken =
            self.gaps.iter().any(|gap| matches!(gap, Gap::Refused(span, _) if files.is_version_of(span.file, path)));
        let loaded = self.files.get_mut(path).filter(|_| !is_worn && !is_broken)?;
        let old = std::mem::replace(&mut loaded.text, Ok(new.clone())).ok()?;
        let suffix = old.len() - changed.end as usize;
        let around = self.bodies_around(path, changed);
        let inside = around.iter().map(|found| found.0).max_by_key(|span| span.offsets())?;
        if around.iter().any(|&(_, _, is_written_by_hand)| !is_written_by_hand) {
            return None;
        }

        let file = files.edit(changed.file, new.clone(), changed.end as usize);
        let end = (inside.end as usize + new.len()).checked_sub(old.len())? + 1;
        let lexed = lex(&new, inside.start as usize - 1..end, file, &self.program.symbols);
        let body = lexed.tokens;
        let is_one_block = body.first()?.width() == body.len() && body.last()?.span.end as usize == end;
        if lexed.error.is_some() || !is_one_block || body.mentions(sym::INCLUDE) {
            return None;
        }
        let items = local_item_tokens(&body, &self.program.symbols);
        for &(_, id, _) in around.iter().filter(|found| found.0 == inside) {
            if !self.program.needs_same_crates(id, &body) {
                return None;
            }
            let before =
                local_item_tokens(&self.program.functions[id].body.replace(body.clone())?, &self.program.symbols);
            let has_same_items =
                before.len() == items.len() && before.iter().zip(&items).all(|(old, new)| old.same_text(new));
            // The nested items keep their tokens, whose places are carried forward only outside the change.
            let is_clear = |span: Span| span.end <= changed.start || span.start as usize >= new.len() - suffix;
            if !has_same_items || !items.iter().all(|token| is_clear(token.span)) {
                return None;
            }
            let stale = self.cache.forget(&self.program, id);
            self.verdicts.retain(|entry, verdict| entry.function != id && !stale.contains(verdict.reads));
            self.relevance.forget(id);
        }
        self.is_studied = false;
        Some(())
    }
}

/// The shortest part of `old` that has to be replaced to make `new`.
fn difference(file: FileId, old: &str, new: &str) -> Span {
    let prefix = old.bytes().zip(new.bytes()).take_while(|(a, b)| a == b).count();
    let ends = old.as_bytes()[prefix..].iter().rev().zip(new.as_bytes()[prefix..].iter().rev());
    Span { file, start: prefix as u32, end: (old.len() - ends.take_while(|(a, b)| a == b).count()) as u32 }
}
