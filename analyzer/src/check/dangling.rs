//! A pointer that outlives its owner, because the owner is a temporary or dies in the function that returns or stores
//! the pointer. Whether the pointer is then used, freed or given a new owner, the mistake is the same, so the rules
//! share its place and its words.

use super::case::{Places, Root, parting};
use super::story::Story;
use crate::StepKind;
use crate::domain::{Mark, Point};
use crate::flow::{Event, Fault};
use crate::ir::{Holder, Source, Written};

/// Where the owner dies too soon.
pub(super) struct Dangling {
    /// The calls that lead to the code to change.
    frames: Vec<Point>,
    /// The frame at which that function drops the owner, or calls what does.
    dropped: Point,
    holder: Option<Holder>,
    is_returned: bool,
}

impl Dangling {
    /// For a fault whose value has been finalised.
    pub(super) fn of(places: Places<'_>, fault: &Fault) -> Option<Dangling> {
        let frames = |mark| places.frames(fault.marks[mark]);
        let (ended, returned) = (frames(Mark::Ended), frames(Mark::Returned));
        let used = parting(&ended, &frames(Mark::Used));
        // `fn set_name(&mut self) { let name = CString::new(..); self.name = name.as_ptr() }` is wrong whoever goes on
        // to give the struct to C. Test: `lifecycle/setter_stores_pointer_to_its_local`.
        let left_behind = parting(&ended, &frames(Mark::Made)).filter(|&made| {
            fault.event == Event::ReachedAfterEnd
                && used.is_some_and(|used| used < made)
                && places.dropped_at(&ended[made]) == Some(Holder::Variable)
        });
        let level = returned.len().checked_sub(1).or(left_behind).or(used)?;
        let dropped = *ended.get(level)?;
        let (holder, is_returned) = (places.dropped_at(&dropped), !returned.is_empty());
        // A temporary in a block's last expression is dropped at the brace, but is made where its name is.
        let named = Point { written: Written::at(dropped.written.subject), ..dropped };
        let frames = match holder {
            Some(Holder::Temporary) => [&ended[..level], &[named]].concat(),
            _ if is_returned => returned,
            _ if left_behind.is_some() => [&ended[..level], &[named]].concat(),
            _ => return None,
        };
        Some(Dangling { frames, dropped, holder, is_returned })
    }

    pub(super) fn root(self) -> Root {
        Root::at(self.frames)
    }

    pub(super) fn is_returned(&self) -> bool {
        self.is_returned
    }

    /// Adds the return to the trace.
    pub(super) fn step(story: &mut Story<'_>) {
        if let Some(point) = story.places.frames(story.fault.marks[Mark::Returned]).pop() {
            story.push(StepKind::Returned, point.written.span, "the dangling pointer is returned".to_owned());
        }
    }

    pub(super) fn help(&self, story: &Story<'_>) -> String {
        let owner = story.quote(self.dropped.written.subject).unwrap_or_else(|| "the owner".to_owned());
        let is_closure = matches!(story.places.source(&self.dropped), Some(Source::Closure(_)));
        match self.holder {
            Some(Holder::Temporary) if !self.is_returned => {
                "bind this temporary to a variable that lives until after the pointer's last use".to_owned()
            }
            _ if !self.is_returned => {
                format!("{owner} is dropped while its pointer is still stored: store the owner beside the pointer")
            }
            Some(Holder::Parameter) if is_closure => format!(
                "the closure takes {owner} by value and drops it: let it borrow, as with `.as_ref()` before `map`, \
                 from a variable that outlives the pointer"
            ),
            _ if story.is_volatile(Mark::Ended) => {
                format!("return {owner} itself, or call `clear_final` first if the caller is to free the value")
            }
            Some(Holder::Parameter) => format!(
                "wrap {owner} in `ManuallyDrop` if the caller is to free the value, or take it by reference if not"
            ),
            _ => format!(
                "return {owner} itself and let the caller take the pointer, or give up its ownership first if the \
                 caller is to free the value"
            ),
        }
    }
}
