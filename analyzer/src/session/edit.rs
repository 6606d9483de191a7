//! Brings an analysis up to date when only function bodies have changed, as they do in an editor.

use std::path::Path;
use std::sync::Arc;

use super::Analysis;
use crate::Sources;
use crate::index::{FnId, FnKind, Gap, local_item_tokens};
use crate::syntax::files::Span;
use crate::syntax::lexer::lex;
use crate::syntax::symbol::sym;
use crate::syntax::token::Hygiene;

/// Each edit leaves a little behind, so the analysis starts afresh now and then.
const EDITS: usize = 1_000;

impl Analysis {
    /// Whether the analysis now matches the sources. If not, it is of no further use.
    pub(super) fn catch_up(&mut self, sources: &dyn Sources) -> bool {
        if self.c_texts.borrow().iter().any(|(path, text)| sources.read(path) != *text) {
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
        changed.into_iter().all(|(path, text)| text.is_ok_and(|text| self.edit(&path, text).is_some()))
    }

    fn edit(&mut self, path: &Path, new: Arc<str>) -> Option<()> {
        self.edits += 1;
        let files = &self.program.files;
        let is_here = |span: Span| files.path(span.file).is_some_and(|known| *known == *path);
        let is_broken = self.gaps.iter().any(|gap| matches!(gap, Gap::Refused(span, _) if is_here(*span)));
        let loaded = self.files.get_mut(path).filter(|_| self.edits < EDITS && !is_broken)?;
        let old = std::mem::replace(&mut loaded.text, Ok(new.clone())).ok()?;
        let file = files.current(Span::start_of(loaded.lexed.as_ref()?.0)).file;

        let same = |a: &mut dyn Iterator<Item = u8>, b: &mut dyn Iterator<Item = u8>| {
            a.zip(b).take_while(|(a, b)| a == b).count()
        };
        let prefix = same(&mut old.bytes(), &mut new.bytes());
        let suffix = same(&mut old.bytes().skip(prefix).rev(), &mut new.bytes().skip(prefix).rev());
        let changed = Span { file, start: prefix as u32, end: (old.len() - suffix) as u32 };

        // The innermost body around the change. A macro or `#[path]` may have made several functions of it.
        let around = self.program.functions.iter().filter(|(_, function)| function.kind == FnKind::Rust).filter_map(
            |(id, function)| {
                let body = function.body.as_ref()?;
                let (open, close) = (body.first().filter(|open| is_here(open.span))?, body.last()?);
                let inside = Span { file, start: files.current(open.span).end, end: files.current(close.span).start };
                inside.contains(changed).then_some((inside, id, open.hygiene == Hygiene::default()))
            },
        );
        let around: Vec<(Span, FnId, bool)> = around.collect();
        let inside = around.iter().map(|found| found.0).max()?;
        around.iter().all(|found| found.2).then_some(())?;

        let file = files.edit(file, new.clone(), changed.end as usize);
        let end = (inside.end as usize + new.len()).checked_sub(old.len())? + 1;
        let lexed = lex(&new, inside.start as usize - 1..end, file, &self.program.symbols);
        let body = lexed.tokens;
        (lexed.error.is_none()
            && body.first()?.width() == body.len()
            && body.last()?.span.end as usize == end
            && !body.mentions(sym::INCLUDE))
        .then_some(())?;
        let items = local_item_tokens(&body);
        for &(_, id, _) in around.iter().filter(|found| found.0 == inside) {
            let before = local_item_tokens(&self.program.functions[id].body.replace(body.clone())?);
            (before.len() == items.len() && before.iter().zip(&items).all(|(old, new)| old.same_text(new)))
                .then_some(())?;
            // The nested items keep their tokens, whose places are carried forward only outside the change.
            let is_clear = |span: Span| span.end <= changed.start || span.start as usize >= new.len() - suffix;
            items.iter().all(|token| is_clear(token.span)).then_some(())?;
            let stale = self.memory.forget(id);
            self.verdicts.retain(|entry, verdict| entry.function != id && !verdict.rests_on(&stale));
            self.facts.forget(id);
        }
        self.is_studied = false;
        Some(())
    }
}
