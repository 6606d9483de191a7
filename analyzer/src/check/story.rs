//! Tells a fault as a trace, in the user's own names.

use super::case::Places;
use crate::base::bounds;
use crate::base::files::Span;
use crate::domain::{At, Mark, Point, Turn};
use crate::flow::Fault;
use crate::foreign::{CUse, Ground, Guess};
use crate::index::Program;
use crate::ir::{Holder, Source};
use crate::syntax::rust::cfg::Does;
use crate::{Assumption, Step, StepKind};

pub(crate) struct Story<'a> {
    pub(crate) program: &'a Program,
    pub(crate) places: Places<'a>,
    pub(crate) fault: &'a Fault,
    pub(crate) primary: Point,
    pub(crate) steps: Vec<Step>,
    /// What the rule itself has to assume.
    pub(crate) doubt: Option<(Span, String)>,
}

impl<'a> Story<'a> {
    pub(crate) fn new(places: Places<'a>, fault: &'a Fault, primary: Point) -> Story<'a> {
        Story { program: places.program, places, fault, primary, steps: Vec::new(), doubt: None }
    }

    pub(crate) fn point(&self, mark: Mark) -> Option<Point> {
        self.places.frames(self.fault.marks[mark]).pop()
    }

    /// Whether the event happened in code that the user can see.
    pub(crate) fn has(&self, mark: Mark) -> bool {
        self.point(mark).is_some()
    }

    /// The code at the span, in backticks, if it is short and on one line.
    pub(crate) fn quote(&self, span: Span) -> Option<String> {
        let text = self.program.files.snippet(span);
        let text = text.strip_prefix("&mut ").unwrap_or(&text);
        let is_quotable =
            !text.is_empty() && text.chars().count() <= bounds::QUOTED_CHARS && !text.contains(['\n', '`']);
        is_quotable.then(|| format!("`{text}`"))
    }

    /// What the marked event acts on: a receiver, an assigned place, or a variable that is dropped.
    pub(crate) fn subject(&self, mark: Mark) -> Option<String> {
        // The subject of `Vol::adopt(strdup(text), free)` is the value. The volatile is named where it is addressed.
        if mark == Mark::Owned && self.is_adopted() {
            return self.subject(Mark::Addressed);
        }
        self.quote(self.point(mark)?.written.subject)
    }

    /// Whether a constructor of `Vol` gave the value its owner.
    fn is_adopted(&self) -> bool {
        self.places.sites.chain(self.fault.marks[Mark::Owned]).any(|point| match self.places.source(&point) {
            Some(Source::Function(id)) => {
                self.program.self_adt(id) == Some(self.program.library().vol)
                    && self.program.signature(id).receiver.is_none()
            }
            _ => false,
        })
    }

    /// The C function that the marked event is a call of.
    pub(crate) fn function(&self, mark: Mark) -> Option<String> {
        Some(format!("`{}`", self.program.symbols.text(self.point(mark)?.c?.symbol)))
    }

    /// Whether the marked event is one of a volatile's.
    pub(crate) fn is_volatile(&self, mark: Mark) -> bool {
        let library = self.program.library();
        self.places.sites.chain(self.fault.marks[mark]).any(|point| match self.places.source(&point) {
            Some(Source::Function(id)) => {
                self.program.self_adt(id).is_some_and(|adt| adt == library.vol || adt == library.entry)
            }
            _ => false,
        })
    }

    /// The owner whose finaliser the marked event is: its variable, or else its type.
    pub(crate) fn finalised(&self, mark: Mark) -> String {
        let chain: Vec<_> = self.places.sites.chain(self.fault.marks[mark]).collect();
        let dropped = |point: &Point| self.places.drop_of(point);
        let first = chain.iter().position(|point| dropped(point).is_some());
        let site =
            chain[..first.unwrap_or(0)].iter().rfind(|point| !self.program.is_model_file(point.written.span.file));
        let is_temporary = site.is_some_and(|point| self.places.dropped_at(point) == Some(Holder::Temporary));
        let variable = site.and_then(|point| self.quote(point.written.subject));
        let owner = chain.iter().filter_map(dropped).find(|&adt| !self.program.is_model(adt));
        let owner = owner.or_else(|| chain.iter().find_map(dropped).filter(|_| !self.is_volatile(mark)));
        variable
            .or_else(|| {
                let name = self.program.symbols.text(self.program.adts[owner?].name);
                Some(format!("{}`{name}`", if is_temporary { "a temporary " } else { "" }))
            })
            .unwrap_or_else(|| "its owner".to_owned())
    }

    /// Whether the function of the primary location drops the owner whose finaliser the marked event is. Only then
    /// can it `mem::forget` that owner.
    pub(crate) fn drops_owner(&self, mark: Mark) -> bool {
        let frames = self.places.frames(self.fault.marks[mark]);
        let outside: Vec<_> = frames.iter().take_while(|point| self.places.drop_of(point).is_none()).collect();
        // The last may be a call of `drop`.
        let drops = |point: &Point| self.places.dropped_at(point).is_some() || outside.last() == Some(&point);
        outside.iter().any(|point| point.body == self.primary.body && drops(point))
    }

    /// The `?`, the keyword or the macro's name with which a jump starts, in backticks.
    pub(crate) fn jump_word(&self, span: Span) -> String {
        let text = self.program.files.snippet(span);
        let is_part = |letter: char| letter.is_alphanumeric() || matches!(letter, '_' | ':' | '!' | '?');
        format!("`{}`", text.split(|letter| !is_part(letter)).next().unwrap_or_default())
    }

    pub(crate) fn is_jump(&self, point: &Point) -> bool {
        point.body.is_some_and(|body| self.places.bodies.get(body).jumps_at(point.written.span))
    }

    /// The jump that skips what would have made up for the fault, if it is in the function that is blamed.
    pub(crate) fn jump(&self) -> Option<String> {
        let turned = self.point(Mark::Turned).filter(|_| self.fault.turn == Some(Turn::Jump));
        let dropped =
            || self.places.frames(self.fault.marks[Mark::Finaliser]).into_iter().find(|point| self.is_jump(point));
        let jump = turned.or_else(dropped).filter(|point| point.body == self.primary.body)?;
        Some(self.jump_word(jump.written.span))
    }

    /// Adds the branch or the jump that leads to the fault.
    pub(crate) fn turn(&mut self) {
        let (Some(point), Some(turn)) = (self.point(Mark::Turned), self.fault.turn) else { return };
        let message = match turn {
            Turn::Branch { passed: true } => "on this path, this test passes".to_owned(),
            Turn::Branch { passed: false } => "on this path, this test fails".to_owned(),
            Turn::Jump => format!("{} leaves early here", self.jump_word(point.written.span)),
        };
        self.push(StepKind::Branched, point.written.span, message);
    }

    pub(crate) fn push(&mut self, kind: StepKind, span: Span, message: String) {
        let Some(location) = self.program.files.locate(span) else { return };
        if self.steps.last().is_none_or(|last| (&last.location, &last.message) != (&location, &message)) {
            self.steps.push(Step::new(kind, location, message));
        }
    }

    fn name_of(&self, point: &Point) -> String {
        match self.places.source(point) {
            Some(Source::Function(id)) => format!("`{}`", self.program.function_name(id)),
            Some(Source::C(symbol)) => format!("`{}`", self.program.symbols.text(symbol)),
            _ => "the closure".to_owned(),
        }
    }

    /// Adds the marked event to the trace, if it happened.
    pub(crate) fn step(&mut self, mark: Mark, kind: StepKind, message: String) {
        self.step_at(self.fault.marks[mark], kind, message);
    }

    /// Adds an event, after the calls that lead to it.
    pub(crate) fn step_at(&mut self, at: At, kind: StepKind, message: String) {
        let frames = self.places.frames(at);
        for (level, pair) in frames.windows(2).enumerate() {
            let Some(location) = self.program.files.locate(pair[0].written.span) else { continue };
            let is_shown = level < bounds::CALLS_SHOWN / 2
                || level + bounds::CALLS_SHOWN / 2 + 1 >= frames.len()
                || pair[0] == self.primary;
            let is_drop = self.places.drop_of(&pair[1]).is_some();
            let call = match self.quote(pair[0].written.subject).filter(|_| is_drop) {
                Some(owner) if self.is_jump(&pair[0]) => {
                    format!("{} leaves early here, and drops {owner}", self.jump_word(pair[0].written.span))
                }
                Some(owner) => format!("{owner} is dropped here"),
                None => format!("{} is called here", self.name_of(&pair[1])),
            };
            if is_shown && !self.steps.iter().any(|step| step.location == location && step.message == call) {
                self.push(StepKind::Called, pair[0].written.span, call);
            }
        }
        let Some(point) = frames.last() else { return };
        self.push(kind, point.written.span, message);
        if at != self.fault.cause() {
            return;
        }
        if let Some(aside) = point.written.aside {
            self.push(StepKind::Called, aside, "through this macro".to_owned());
        }
        if let Some(inside) =
            self.places.sites.chain(at).last().filter(|last| matches!(self.places.source(last), Some(Source::C(_))))
        {
            self.push(kind, inside.written.span, format!("{} does so here", self.name_of(&inside)));
        }
    }

    /// Adds where the value comes from.
    pub(crate) fn made(&mut self) {
        let message = self
            .function(Mark::Made)
            .map_or("the value is made here".to_owned(), |function| format!("the value comes from {function}"));
        self.step(Mark::Made, StepKind::Made, message);
    }

    /// Adds where it got an owner.
    pub(crate) fn owned(&mut self, mark: Mark) {
        let Some(point) = self.point(mark) else { return };
        let subject = self.subject(mark);
        let message = match subject {
            Some(owner) if point.body.is_none() => format!("the `Drop` of {owner} finalises the value"),
            Some(cell) if self.is_volatile(mark) => format!("{cell} is finalised, and holds the value"),
            _ if mark == Mark::Owned && self.has(Mark::OwnedBefore) => "the value gets another owner here".to_owned(),
            _ => "the value gets an owner here".to_owned(),
        };
        self.step(mark, StepKind::Finalised, message);
    }

    /// Adds the run of a finaliser.
    pub(crate) fn finaliser(&mut self, mark: Mark, what: &str) {
        let message = format!("the finaliser of {} runs here and {what}", self.finalised(mark));
        self.step(mark, StepKind::FinaliserRuns, message);
    }

    /// Adds the call elsewhere in the package from which the fault's guess was inferred, if there is one.
    pub(crate) fn inference(&mut self) {
        let Some(guess) = self.fault.guess(self.places.sites) else { return };
        let Some((at, ground)) = self.places.inferred.ground(guess) else { return };
        let function = self.program.symbols.text(guess.symbol);
        let message = match ground {
            Ground::GivenUp => format!("`{function}` is taken to own that argument, since this caller gives it up"),
            Ground::Released => format!("`{function}` is taken to make a new value, since this caller releases it"),
            Ground::BothFreed => {
                format!("`{function}` is taken to make a new value, since this caller frees both that and its argument")
            }
        };
        self.push(StepKind::Inferred, at, message);
    }

    pub(crate) fn assumption(&self) -> Option<Assumption> {
        let CUse { symbol, param, guess } = self.fault.guess(self.places.sites)?;
        let taker = self.places.inferred.takers.get(&symbol);
        let symbol = self.program.symbols.text(symbol).to_string();
        let effect = |effect: &str| Some(format!("params.{} = {effect}", param? + 1));
        let value = |value: &str| match param {
            Some(_) => effect(&format!("{{ effect = \"overwrites\", with = {value} }}")),
            None => Some(format!("returns = {value}")),
        };
        let word = |word: &str| effect(&format!("{word:?}"));
        let (confirming, clearing) = match guess? {
            Guess::Overwrites => (word("overwrites")?, word("replaces")?),
            Guess::Replaces => (word("replaces")?, word("reads")?),
            Guess::Clears => (word("clears")?, word("reads")?),
            Guess::Frees => (word("frees")?, word("reads")?),
            Guess::Takes => (word("takes")?, word("reads")?),
            Guess::Reads => (word("reads")?, word("takes")?),
            Guess::Keeps => (word("keeps")?, word("reads")?),
            Guess::Makes => (value("\"new\"")?, value("\"unknown\"")?),
            Guess::Lends => (value("{ lent_by = 1 }")?, value("\"unknown\"")?),
        };
        let is_bare = symbol.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_');
        let key = if is_bare { symbol.clone() } else { format!("{symbol:?}") };
        let table = |line: String| format!("[contracts.{key}]\n{line}\n");
        // An inferred contract also says on which results the value is taken.
        let inferred = taker.filter(|_| guess == Some(Guess::Takes)).map(|it| it.contract.written.to_toml(&symbol));
        Some(Assumption {
            confirming: inferred.unwrap_or_else(|| table(confirming)),
            clearing: table(clearing),
            symbol,
        })
    }

    /// The unread code on the way to the fault, and what it is assumed to do.
    pub(crate) fn unread(&self) -> Option<Step> {
        let Some(unread) = self.program.cfgs.unread(&self.fault.cfg) else {
            let (span, message) = self.doubt.clone()?;
            return Some(Step::new(StepKind::Called, self.program.files.locate(span)?, message));
        };
        let name = unread.name.map(|name| self.program.symbols.text(name));
        let code = match &name {
            Some(name) => format!("`{name}!` could not be expanded"),
            None => "this statement could not be parsed".to_owned(),
        };
        let message = match unread.does {
            Does::GoOn => format!("{code}, and is assumed not to leave the function"),
            Does::Leave => format!("{code}, and is assumed to leave the function"),
            Does::ReturnAnything => {
                format!("`{}` has too many paths to follow, and is assumed to return any value", name?)
            }
            Does::PickElement => "it is not known which element this is, and one of them is assumed".to_owned(),
            Does::GiveAnything => format!(
                "a `{}` comes out of code that is not followed, and is assumed to be in any state that the package \
                 can leave one in",
                name?
            ),
            Does::PassAnything => format!(
                "no call of `{}` could be followed, so its arguments are assumed to be in any state that the package \
                 can leave them in",
                name?
            ),
            Does::PassFullCell => format!(
                "`{}` is `unsafe`, and may require its caller to empty the cell first; it is assumed not to",
                name?
            ),
            Does::CallBack => "C is assumed to pass this data to the callback beside it".to_owned(),
            Does::Convert => {
                "this `into` is assumed to call the only `From` for its type; naming the target would settle it"
                    .to_owned()
            }
        };
        let span = if self.program.is_model_file(unread.span.file) { self.primary.written.span } else { unread.span };
        Some(Step::new(StepKind::Called, self.program.files.locate(span)?, message))
    }

    /// The function that the primary location is in.
    pub(crate) fn item(&self) -> String {
        match self.places.source(&self.primary) {
            Some(Source::Function(id) | Source::Closure(id)) => self.program.function_name(id),
            _ => String::new(),
        }
    }

    /// Whether the primary location is a `#[derive(Clone)]`, and on which type.
    pub(crate) fn derived_on(&self) -> Option<String> {
        let Some(Source::Function(id)) = self.places.source(&self.primary) else { return None };
        let adt = &self.program.adts[self.program.self_adt(id)?];
        (adt.derive_clone == Some(self.program.functions[id].span))
            .then(|| format!("`{}`", self.program.symbols.text(adt.name)))
    }
}
