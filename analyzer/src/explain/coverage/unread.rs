//! The code that was not read, and that no skip names.

use super::survey::Survey;
use crate::base::files::Span;
use crate::base::symbol::Sym;
use crate::index::Gap;
use crate::session::Inspector;
use crate::{Location, Reason, UnreadCode};

pub(super) fn of(inspector: &Inspector<'_>, survey: &Survey) -> Vec<UnreadCode> {
    let program = inspector.env.program;
    let unexpanded = |name: Sym| Reason {
        name: "macro",
        message: format!("the macro `{}!` was not expanded", program.symbols.text(name)),
    };
    let at = |span: Span, reason: Reason| Some(UnreadCode { location: program.files.locate(span)?, reason });
    let among_items = inspector.gaps.iter().filter_map(|gap| match gap {
        &Gap::Macro(span, name) => at(span, unexpanded(name)),
        &Gap::Include(span) => {
            let message = "`include!` names a file that only a build can tell, such as generated bindings".to_owned();
            at(span, Reason { name: Reason::INCLUDE, message })
        }
        Gap::Missing(by, path) => {
            let name = by.parent().and_then(|folder| path.strip_prefix(folder).ok()).unwrap_or(path);
            let reason = Reason { name: "missing-file", message: format!("`{}` is not there", name.display()) };
            Some(UnreadCode { location: Location::new(by.clone(), 0..0), reason })
        }
        Gap::Refused(..) | Gap::Unreadable(..) => None,
    });
    // A statement that does not parse has no name, and is a skip.
    let in_bodies = survey.unread.iter().filter_map(|&(place, unread)| at(place, unexpanded(unread.name?)));
    let mut all: Vec<_> = among_items.chain(in_bodies).collect();
    all.sort_by_cached_key(|code| (code.location.path.clone(), code.location.range.start, code.reason.clone()));
    all.dedup();
    all
}
