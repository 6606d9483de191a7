//! `double-finalise`: a finaliser runs on a value that something else frees too.

use finalint_rules::Rule;

use crate::StepKind;
use crate::base::bounds;
use crate::check::case::{Case, Cases, Places, Root, parting};
use crate::check::dangling::Dangling;
use crate::check::rule::{Check, Ending, Method, Plot, Wording};
use crate::check::story::Story;
use crate::domain::{End, Mark, Object, Point};
use crate::flow::{Event, Fault, Interest};
use crate::index::{AdtId, Program, Ty, TyId};
use crate::ir::Holder;

pub(super) struct DoubleFinalise;

impl Check for DoubleFinalise {
    fn detect(&self, event: Event, value: &Object) -> Option<Interest> {
        let Event::ReleasedAgain { first, second, is_lent: false } = event else { return None };
        Some(Interest::Fault(match first {
            End::Stale => return None,
            End::FreedByHand | End::Given if second != End::Finalised => Mark::Used,
            End::FreedByHand | End::Given => Mark::Ended,
            End::Finalised if value.is_also_held() => Mark::Held,
            End::Finalised if second != End::Finalised => Mark::Used,
            End::Finalised if value.has_two_owners() => Mark::Owned,
            End::Finalised => Mark::Finaliser,
        }))
    }

    fn watches(&self, value: &Object) -> bool {
        value.ended().is_some()
    }

    fn is_reported(&self, case: &Case<'_>, all: &Cases<'_>) -> bool {
        // Say C reallocates through a copy, and the copy then gets a finaliser. Where `realloc` succeeds the
        // original is stale, and where it fails the old block has two owners. That is one mistake, so only the
        // first is reported.
        let is_stale = |other: &Case<'_>| {
            first_end(other.fault) == Some(End::Stale)
                && other.fault.marks[Mark::Owned] == case.fault.marks[Mark::OwnedBefore]
        };
        // If a finaliser frees the value too, the first release is blamed for that.
        let has_same_start = |other: &Case<'_>| other.fault.cause() == case.fault.marks[Mark::Ended];
        match first_end(case.fault) {
            _ if is_twice_by_hand(case.fault) => {
                !all.beside(case).any(has_same_start) && !follows_from_two_owners(case.fault, all)
            }
            Some(End::Finalised) => !follows_from_two_owners(case.fault, all) && !all.beside(case).any(is_stale),
            Some(End::FreedByHand) => !follows_from_two_owners(case.fault, all),
            _ => true,
        }
    }

    /// Where two finalisers free one value and no event gave it a second owner, either could be blamed. Of a `Box`
    /// and a `Drop` that frees the same block, it should be the `Drop`, which the user can change.
    fn other_cause(&self, fault: &Fault) -> Option<Mark> {
        (first_end(fault) == Some(End::Finalised) && fault.cause() == fault.marks[Mark::Finaliser])
            .then_some(Mark::Ended)
    }

    fn root(&self, case: &Case<'_>, all: &Cases<'_>) -> Option<Root> {
        let (places, fault) = (all.places, case.fault);
        let frames = |mark| places.frames(fault.marks[mark]);
        if is_twice_by_hand(fault) {
            return Some(Root {
                floor: parting(&frames(Mark::Ended), &case.frames)?,
                ..Root::among(case.frames.clone())
            });
        }
        if first_end(fault) != Some(End::Finalised) {
            return outside_shared_helper(places, fault);
        }
        if let Some(dangling) = returned(places, fault) {
            return Some(dangling.root());
        }
        match overlap(places, fault) {
            Some(Overlap::Field) => Some(Root::among(frames(Mark::Ended))),
            Some(Overlap::Part) => Some(Root::among(frames(Mark::Owned))),
            // `fn from(buffer: Buffer) -> Text { Text(buffer.data) }` makes a second owner and drops the first, so no
            // caller can use it rightly. Test: `key_value_library/default_then_into`.
            None => {
                let ended = frames(Mark::Ended);
                let floor = parting(&case.frames, &ended)?;
                (places.dropped_at(&ended[floor]) == Some(Holder::Parameter))
                    .then(|| Root { floor, ..Root::among(case.frames.clone()) })
            }
        }
    }

    fn blames_method(&self, fault: &Fault, method: Method) -> bool {
        first_end(fault) != Some(End::Finalised) || method.is_derived_clone || method.is_drop
    }

    fn is_cured_by_forgetting(&self, fault: &Fault) -> bool {
        matches!(first_end(fault), Some(End::FreedByHand | End::Given))
    }

    fn ending(&self, fault: &Fault) -> Ending {
        match first_end(fault) {
            Some(End::Given) => Ending { outcome: "A was given away, so it is freed twice", ..FREED_TWICE },
            _ => FREED_TWICE,
        }
    }

    fn tell(&self, story: &mut Story<'_>, _: &Case<'_>, all: &Cases<'_>) -> Wording {
        if is_twice_by_hand(story.fault) {
            return twice_by_hand(story);
        }
        if let Some(first) = first_end(story.fault).filter(|&first| first != End::Finalised) {
            return released_by_hand(story, first);
        }
        story.made();
        story.owned(Mark::OwnedBefore);
        let (message, help) = match returned(all.places, story.fault) {
            Some(dangling) => freed_after_return(story, &dangling),
            None => {
                story.owned(Mark::Owned);
                match story.function(Mark::Held) {
                    Some(keeper) => kept_by_c(story, &keeper),
                    None if story.fault.marks[Mark::Used].is_set() => freed_after_finaliser(story),
                    None => two_finalisers(story),
                }
            }
        };
        Wording { rule: Rule::DoubleFinalise, message, help }
    }
}

/// How the code at the primary location can keep the marked finaliser from freeing the value.
fn disarm(story: &Story<'_>, finaliser: Mark) -> String {
    if story.is_volatile(finaliser) {
        "call `clear_final`".to_owned()
    } else if story.drops_owner(finaliser) {
        format!("give up {} with `mem::forget` or `ManuallyDrop`", story.finalised(finaliser))
    } else {
        "null the field or clear a flag that the `Drop` checks".to_owned()
    }
}

/// Words a fault in which the value is freed or given away, and then finalised.
pub(super) fn released_by_hand(story: &mut Story<'_>, first: End) -> Wording {
    let function = story.function(Mark::Ended).unwrap_or_else(|| "this".to_owned());
    let (act, more) = match first {
        End::Given => ("takes ownership of", ", or give it a copy or a reference of its own"),
        _ => ("frees", ", or leave the freeing to the finaliser"),
    };
    story.made();
    story.owned(Mark::OwnedBefore);
    story.owned(Mark::Owned);
    story.step(Mark::Ended, StepKind::Freed, format!("{function} {act} the value here"));
    story.turn();
    story.finaliser(Mark::Finaliser, "frees it too");
    let more = story.jump().map_or(more.to_owned(), |jump| format!(", before the {jump} can leave"));
    Wording {
        rule: Rule::DoubleFinalise,
        message: format!("{function} {act} a value that {} finalises too", story.finalised(Mark::Finaliser)),
        help: format!("{} when {function} {act} the value{more}", disarm(story, Mark::Finaliser)),
    }
}

/// Whether no finaliser does either release.
fn is_twice_by_hand(fault: &Fault) -> bool {
    matches!(fault.event, Event::ReleasedAgain { first, second, .. } if first != End::Finalised && second != End::Finalised)
}

fn twice_by_hand(story: &mut Story<'_>) -> Wording {
    let [first, second] =
        [Mark::Ended, Mark::Used].map(|mark| story.function(mark).unwrap_or_else(|| "this".to_owned()));
    let (act, done) = match first_end(story.fault) {
        Some(End::Given) => ("takes ownership of", "taken"),
        _ => ("frees", "freed"),
    };
    story.made();
    story.step(Mark::Ended, StepKind::Freed, format!("{first} {act} the value here"));
    story.turn();
    story.step(Mark::Used, StepKind::Freed, format!("{second} releases it again here"));
    // Two blocks under `cfg`s are often two ways to do one thing.
    if story.fault.cfg.is_combination() {
        story.doubt = Some((story.primary.written.span, "some build is assumed to have both releases".to_owned()));
    }
    Wording {
        rule: Rule::DoubleFinalise,
        message: format!("{second} releases a value that {first} has already {done}"),
        help: "remove one of the two, or null the pointer after the first so that this path skips the second"
            .to_owned(),
    }
}

fn freed_after_return(story: &mut Story<'_>, dangling: &Dangling) -> (String, String) {
    let is_adopted = story.has(Mark::OwnedBefore);
    if !is_adopted {
        story.owned(Mark::Owned);
    }
    story.finaliser(Mark::Ended, "frees the value");
    Dangling::step(story);
    if is_adopted {
        story.owned(Mark::Owned);
    }
    story.finaliser(Mark::Finaliser, "frees it again");
    story.step(Mark::Used, StepKind::Freed, "it is freed again here".to_owned());
    let owner = story.finalised(Mark::Ended);
    (
        format!("{owner} is finalised before a pointer to its value is returned, and the caller frees it again"),
        dangling.help(story),
    )
}

fn kept_by_c(story: &mut Story<'_>, keeper: &str) -> (String, String) {
    story.step(Mark::Held, StepKind::Finalised, format!("{keeper} keeps the value here"));
    story.turn();
    story.finaliser(Mark::Ended, "frees the value");
    story.finaliser(Mark::Finaliser, "frees it again");
    story.step(Mark::Used, StepKind::Freed, "it is freed again here".to_owned());
    // The finaliser that frees the keeper is the one that ends in C code.
    let ends_in_c = |mark| {
        let last = story.places.sites.chain(story.fault.marks[mark]).last();
        last.is_some_and(|last| story.places.function(&last).is_none())
    };
    let own = if ends_in_c(Mark::Ended) && story.has(Mark::Finaliser) { Mark::Finaliser } else { Mark::Ended };
    let disarm = match ends_in_c(Mark::Ended) && ends_in_c(Mark::Finaliser) && !story.is_volatile(Mark::Owned) {
        true => "give up the value's owner, as with `mem::forget`,".to_owned(),
        false => disarm(story, own),
    };
    (
        format!("{keeper} takes over a value that its owner still finalises"),
        format!("{disarm} when {keeper} keeps the value, or give it one of its own"),
    )
}

fn freed_after_finaliser(story: &mut Story<'_>) -> (String, String) {
    let function = story.function(Mark::Used).unwrap_or_else(|| "this".to_owned());
    story.step(Mark::Held, StepKind::Finalised, "another pointer to the value is kept here".to_owned());
    story.turn();
    story.finaliser(Mark::Ended, "frees the value");
    story.step(Mark::Used, StepKind::Freed, format!("{function} releases it again here"));
    (
        format!("{function} releases a value that {} has already finalised", story.finalised(Mark::Ended)),
        format!("leave the value to its finaliser, or {} first", disarm(story, Mark::Ended)),
    )
}

fn two_finalisers(story: &mut Story<'_>) -> (String, String) {
    let (one, other) = (story.finalised(Mark::Ended), story.finalised(Mark::Finaliser));
    story.step(Mark::Held, StepKind::Finalised, "the value gets another owner here".to_owned());
    story.turn();
    story.finaliser(Mark::Ended, "frees the value");
    story.finaliser(Mark::Finaliser, "frees it again");
    if let Some(owner) = story.derived_on() {
        return (
            format!("the derived `Clone` of {owner} copies a pointer that its `Drop` frees"),
            "remove `Clone`, or write it by hand so that it duplicates the value or takes another reference".to_owned(),
        );
    }
    let overlap = overlap(story.places, story.fault);
    let message = match overlap {
        Some(Overlap::Field) => "this `Drop` frees a value that the `Drop` of its field frees too".to_owned(),
        _ if one == other => format!("the value is finalised twice, each time by {one}"),
        _ => format!("{one} and {other} both finalise the same value"),
    };
    let give = "give the new owner a copy of the value or a reference of its own";
    let dropped = [Mark::Ended, Mark::Finaliser].into_iter().find(|&mark| story.drops_owner(mark));
    let help = match (overlap, story.jump().filter(|_| story.fault.turn.is_some())) {
        (Some(Overlap::Field), _) => {
            "remove this call: the field is dropped afterwards, and frees the value".to_owned()
        }
        (Some(Overlap::Part), _) => {
            "give the new owner a copy of the value, or clear the place that it is taken from".to_owned()
        }
        (None, Some(jump)) => format!("give up the first owner before the {jump} can leave"),
        _ if story.is_volatile(Mark::Owned) => format!("{give}, or call `clear_final` on one of the two"),
        _ if dropped.is_some() => format!("{give}, or `mem::forget` the old owner if the value is meant to move"),
        _ => give.to_owned(),
    };
    (message, help)
}

/// The function that returned the value after its first finaliser had run, if one did.
fn returned(places: Places<'_>, fault: &Fault) -> Option<Dangling> {
    Dangling::of(places, fault).filter(Dangling::is_returned)
}

/// How the `Drop`s of two types come to free a value that was given only one owner.
#[derive(Clone, Copy)]
enum Overlap {
    /// The first is that of a struct, and the second that of its field. Test: `drop_shapes/outer_drop_frees_too`.
    Field,
    /// One of them frees it as a part of something else, which it was taken from.
    /// Test: `drop_shapes/pointee_field_stolen`.
    Part,
}

fn overlap(places: Places<'_>, fault: &Fault) -> Option<Overlap> {
    let frames = |mark| places.frames(fault.marks[mark]);
    let dropped = |mark| frames(mark).iter().rev().find_map(|point| places.drop_of(point));
    if fault.cause() != fault.marks[Mark::Finaliser] {
        return None;
    }
    let (first, second) = (dropped(Mark::Ended)?, dropped(Mark::Finaliser)?);
    let is_made_here = |owned: &Point| owned.body.is_some();
    if has_field(places.program, first, second, 0) {
        Some(Overlap::Field)
    } else {
        (first != second && frames(Mark::Owned).last().is_some_and(is_made_here)).then_some(Overlap::Part)
    }
}

/// Whether `outer` holds an `inner` by value. It is `depth` types inside the one that was asked about.
fn has_field(program: &Program, outer: AdtId, inner: AdtId, depth: usize) -> bool {
    fn holds(program: &Program, ty: TyId, inner: AdtId, depth: usize) -> bool {
        let inside = |&ty: &TyId| holds(program, ty, inner, depth + 1);
        match program.ty(ty) {
            _ if depth > bounds::OWNER_TYPE_DEPTH => false,
            Ty::Adt(adt, arguments) => {
                adt == inner || arguments.iter().any(inside) || has_field(program, adt, inner, depth + 1)
            }
            Ty::Tuple(all) => all.iter().any(inside),
            Ty::List(of) => inside(&of),
            _ => false,
        }
    }
    let mut fields = program.variants(outer).iter().flat_map(|variant| &variant.fields);
    fields.any(|field| holds(program, program.field_ty(outer, field, &[]), inner, depth))
}

/// Where a method frees the value through a private helper that the `Drop` needs as it is, the call of that helper.
/// Test: `drop_shapes/drop_through_helper`.
fn outside_shared_helper(places: Places<'_>, fault: &Fault) -> Option<Root> {
    let (program, mut frames) = (places.program, places.frames(fault.marks[Mark::Ended]));
    let finaliser = places.frames(fault.marks[Mark::Finaliser]);
    let inside = finaliser.iter().rposition(|point| places.drop_of(point).is_some())?;
    let is_shared = |point: &Point| finaliser[inside + 1..].iter().any(|other| other.body == point.body);
    let level = frames.iter().position(is_shared)?;
    let (caller, helper) = (places.function(frames.get(level.checked_sub(1)?)?)?, places.function(&frames[level])?);
    frames.truncate(level);
    (!program.is_public(helper) && program.self_adt(caller) == places.drop_of(&finaliser[inside]))
        .then(|| Root::among(frames))
}

pub(super) const FREED_TWICE: Ending =
    Ending { plot: Plot::Released, label: "freed twice", outcome: "A is freed twice" };

/// How the value had ended, if the fault is that it was released again.
pub(super) fn first_end(fault: &Fault) -> Option<End> {
    match fault.event {
        Event::ReleasedAgain { first, is_lent: false, .. } => Some(first),
        _ => None,
    }
}

/// Whether the fault only follows from a second owner, which is reported where the value got it. After
/// `let second = Text(text.0)`, each later use or free of the value would otherwise be a finding of its own.
/// Test: `generated/second_owner_in_a_loop`.
pub(super) fn follows_from_two_owners(fault: &Fault, all: &Cases<'_>) -> bool {
    let is_about_owner = |fault: &Fault| fault.cause() == fault.marks[Mark::Owned];
    if is_about_owner(fault) || !fault.marks[Mark::OwnedBefore].is_set() {
        return false;
    }
    let Some(second) = all.places.frames(fault.marks[Mark::Owned]).pop() else { return false };
    let mut reported =
        all.faults.iter().filter(|other| first_end(other.fault) == Some(End::Finalised) && is_about_owner(other.fault));
    reported.any(|other| other.frames.last().is_some_and(|frame| frame.written == second.written))
}
