//! Writes a plan out as Rust: its control flow here, and the rest in the submodules.

mod action;
mod api;
mod fill;
mod layout;
mod owner;
mod setting;

use std::collections::{BTreeMap, BTreeSet};

use fastrand::Rng;

use super::library::{self, Evidence};
use super::plan::{Condition, INPUTS, Kind, Literal, Node, Op, OwnerId, Plan, Shape, Style};
use super::template::{Family, Origin};
pub(super) use layout::{Layout, Program, REPEAT_MARK};
use owner::Binding;

/// A program with more combinations of inputs than this is too slow to judge.
const MOST_RUNS: f64 = 20_000.0;

/// The same for a program with a setting, where a run makes more owners.
const MOST_RUNS_IN_A_SETTING: f64 = 4_000.0;

/// The program that `plan` describes, or `None` if running it would not be a fair or quick test.
pub(super) fn write(plan: &Plan) -> Option<Program> {
    let mut writer = Writer {
        kinds: &plan.kinds,
        items: BTreeMap::new(),
        symbols: BTreeSet::from(["coin".to_owned(), "next_run".to_owned()]),
        callees: BTreeMap::new(),
        fields: BTreeMap::new(),
        templates: BTreeSet::new(),
        spoiled: Vec::new(),
        names: 0,
        reach: Reach::ALL,
        left_loop: Reach::NONE,
        runs: f64::from(1 << INPUTS),
        fair: true,
    };
    let (top, caller) = if plan.is_library() {
        let (public, caller) = writer.library(&plan.body);
        (public, Some(caller))
    } else {
        let returns = Returns::pick(&mut Spelling::new(plan.style));
        let body = writer.block(&plan.body, &Scope::of_function(returns));
        let parameters: Vec<_> = (0..INPUTS).map(|n| format!("input{n}: bool")).collect();
        (returns.function("run0", &parameters, &body), None)
    };
    let is_straight = writer.templates.iter().all(|origin| origin.family == Family::Actions);
    let most_runs = if is_straight { MOST_RUNS } else { MOST_RUNS_IN_A_SETTING };
    (writer.fair && writer.runs <= most_runs).then(|| Program::new(top, caller, writer))
}

/// The program of a plan that is known to have one.
pub(super) fn program(plan: &Plan) -> Program {
    write(plan).expect("only plans that can be written are kept")
}

/// What the judge runs for such a plan.
pub(super) fn runnable(plan: &Plan) -> String {
    program(plan).runnable(Layout::Plain)
}

/// Makes the choices that a [`Style`] stands for.
struct Spelling(Option<Rng>);

impl Spelling {
    fn new(style: Style) -> Spelling {
        Spelling((style != Style::default()).then(|| Rng::with_seed(style.0)))
    }

    /// A number below `options`, of which 0 must be the plainest.
    fn pick(&mut self, options: usize) -> usize {
        self.0.as_mut().map_or(0, |rng| rng.usize(..options))
    }

    fn evidence(&mut self) -> Evidence {
        [Evidence::Body, Evidence::Contract][self.pick(2)]
    }
}

/// The combinations of inputs that reach a statement, as bits.
#[derive(Clone, Copy)]
struct Reach {
    /// In the program as it runs.
    actual: u8,
    /// If the function around it could be called with any arguments.
    local: u8,
}

impl Reach {
    const ALL: Reach = Reach { actual: !0, local: !0 };
    const NONE: Reach = Reach { actual: 0, local: 0 };

    fn when(self, table: u8) -> Reach {
        Reach { actual: self.actual & table, local: self.local & table }
    }

    fn or(self, other: Reach) -> Reach {
        Reach { actual: self.actual | other.actual, local: self.local | other.local }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Returns {
    Unit,
    Option,
}

impl Returns {
    fn pick(spelling: &mut Spelling) -> Returns {
        [Returns::Unit, Returns::Unit, Returns::Option][spelling.pick(3)]
    }

    fn function(self, name: &str, parameters: &[String], body: &str) -> String {
        let (result, tail) = match self {
            Returns::Unit => ("", ""),
            Returns::Option => (" -> Option<()>", "Some(())"),
        };
        let parameters = parameters.join(", ");
        format!("pub? fn {name}({parameters}){result} {{ unsafe {{ {body} }} {tail} }}")
    }
}

/// What a statement may use.
#[derive(Clone)]
struct Scope {
    owners: Vec<Binding>,
    /// `None` where returning would cut an action short.
    returns: Option<Returns>,
    in_loop: bool,
    /// The handle of a library's entry.
    handle: Option<String>,
}

impl Scope {
    fn of_function(returns: Returns) -> Scope {
        Scope { owners: Vec::new(), returns: Some(returns), in_loop: false, handle: None }
    }

    fn can_exit(&self) -> bool {
        self.in_loop || self.returns.is_some()
    }
}

/// What a function needs from its caller.
#[derive(Default)]
struct Parameters {
    declared: Vec<String>,
    passed: Vec<String>,
}

impl Parameters {
    /// Stands for `$params` or `$args` until the body is written, which says what they are.
    fn mark(placeholder: &str) -> String {
        format!("<{placeholder}>")
    }

    fn put_in(&self, text: &str) -> String {
        let text = text.replace(&Self::mark("params"), &self.declared.join(", "));
        text.replace(&Self::mark("args"), &self.passed.join(", ")).replace(", )", ")")
    }
}

struct Writer<'a> {
    kinds: &'a [Kind],
    /// The items that the code so far needs, by name. `pub?` stands for their visibility.
    items: BTreeMap<String, String>,
    /// The C functions that it calls.
    symbols: BTreeSet<String>,
    /// The expression for each C function that is reached through a setting.
    callees: BTreeMap<(Origin, String), String>,
    /// The type and first value of each field of a library's handle.
    fields: BTreeMap<OwnerId, (String, String)>,
    templates: BTreeSet<Origin>,
    /// Owners that are moved or may hold a bad value. Touching one again could add a second fault
    /// to the one that was planted.
    spoiled: Vec<OwnerId>,
    names: usize,
    reach: Reach,
    /// What reaches a `break` or `continue` of the innermost loop.
    left_loop: Reach,
    /// An upper bound on the combinations of inputs.
    runs: f64,
    /// False once there is a fault that only another caller could bring about.
    fair: bool,
}

impl Writer<'_> {
    fn fresh(&mut self, stem: &str) -> String {
        self.names += 1;
        format!("{stem}{}", self.names)
    }

    fn item(&mut self, name: &str, text: String) {
        self.items.entry(name.to_owned()).or_insert(text);
    }

    fn symbol(&mut self, symbol: String) -> String {
        assert!(library::signature(&symbol).is_some(), "{symbol} is not declared");
        self.symbols.insert(symbol.clone());
        symbol
    }

    fn block(&mut self, nodes: &[Node], scope: &Scope) -> String {
        let statements: Vec<_> = nodes.iter().map(|node| self.node(node, scope)).collect();
        statements.join(" ")
    }

    fn node(&mut self, node: &Node, scope: &Scope) -> String {
        let (spelling, body) = (&mut Spelling::new(node.style), &node.body[..]);
        match node.op {
            Op::Own(owner, kind) => self.own(owner, kind, body, scope, spelling),
            Op::Alias(owner) => self.alias(owner, body, scope, spelling),
            Op::Act(action) => self.act(action, body, scope, spelling),
            Op::If(test, split) => self.branch(test, body.split_at(split.min(body.len())), scope, spelling),
            Op::Loop => self.repeat(body, scope, spelling),
            Op::Exit(test) => self.exit(test, scope, spelling),
            Op::Call => match spelling.pick(5) {
                0..=2 => self.helper(body, scope, spelling),
                _ => self.closure(body, scope, spelling),
            },
            Op::Keep(owner, kind, template) => self.keep((owner, kind, template), body, scope, spelling),
            Op::Visit(owner, template) => self.visit((owner, template), body, scope, spelling),
            Op::Entry(_) => self.block(body, scope),
        }
    }

    fn branch(
        &mut self,
        test: Condition,
        (yes, no): (&[Node], &[Node]),
        scope: &Scope,
        spelling: &mut Spelling,
    ) -> String {
        let before = self.reach;
        self.reach = before.when(test.table());
        let yes = self.block(yes, scope);
        let after_yes = std::mem::replace(&mut self.reach, before.when(!test.table()));
        let no = self.block(no, scope);
        self.reach = self.reach.or(after_yes);
        let test = condition(test);
        let otherwise = if no.trim().is_empty() { String::new() } else { format!(" else {{ {no} }}") };
        match spelling.pick(6) {
            4 => format!("match {test} {{ true => {{ {yes} }} false => {{ {no} }} }}"),
            5 => {
                let flag = self.fresh("flag");
                format!("let {flag} = {test}; if {flag} {{ {yes} }}{otherwise}")
            }
            _ => format!("if {test} {{ {yes} }}{otherwise}"),
        }
    }

    fn repeat(&mut self, body: &[Node], scope: &Scope, spelling: &mut Spelling) -> String {
        let (before, runs) = (self.reach, std::mem::replace(&mut self.runs, 1.0));
        let outer = std::mem::replace(&mut self.left_loop, Reach::NONE);
        let body = self.block(body, &Scope { in_loop: true, ..scope.clone() });
        self.runs = runs * (1.0 + self.runs + self.runs * self.runs);
        self.reach = self.reach.or(std::mem::replace(&mut self.left_loop, outer));
        let form = spelling.pick(6);
        if form == 5 {
            return format!("for _ in 0..2 {{ {body} }}");
        }
        self.reach = before;
        let (rounds, left) = (self.symbol("rounds".to_owned()), self.fresh("left"));
        match form {
            3 => format!("let mut {left} = {rounds}(); while {left} > 0 {{ {left} -= 1; {body} }}"),
            4 => format!(
                "let mut {left} = {rounds}(); \
                 loop {{ if {left} == 0 {{ break; }} {left} -= 1; {body} }}"
            ),
            _ => format!("for _ in 0..{rounds}() {{ {body} }}"),
        }
    }

    fn exit(&mut self, test: Condition, scope: &Scope, spelling: &mut Spelling) -> String {
        let mut jumps = Vec::new();
        match scope.returns {
            Some(Returns::Unit) => jumps.push("return"),
            Some(Returns::Option) => jumps.extend(["return None", "?"]),
            None => {}
        }
        if scope.in_loop {
            jumps.extend(["break", "continue"]);
        }
        if jumps.is_empty() {
            return String::new();
        }
        let jump = jumps[spelling.pick(jumps.len())];
        let (text, leaving, staying) = if spelling.pick(5) == 4 {
            self.runs *= 2.0;
            ("coin()".to_owned(), !0, !0)
        } else {
            (condition(test), test.table(), !test.table())
        };
        if matches!(jump, "break" | "continue") {
            self.left_loop = self.left_loop.or(self.reach.when(leaving));
        }
        self.reach = self.reach.when(staying);
        match (jump, spelling.pick(4)) {
            ("?", _) => format!("{}({text})?;", self.rust_helper("unless")),
            (_, 3) => format!("let Some(()) = {}({text}) else {{ {jump}; }};", self.rust_helper("unless")),
            _ => format!("if {text} {{ {jump}; }}"),
        }
    }

    /// The body of a function that is called here, which then goes on as before.
    fn callee(&mut self, body: &[Node], scope: &Scope) -> String {
        let before = self.reach;
        self.reach.local = !0;
        let body = self.block(body, scope);
        self.reach = before;
        body
    }

    fn closure(&mut self, body: &[Node], scope: &Scope, spelling: &mut Spelling) -> String {
        let mut inner = Scope::of_function(Returns::Unit);
        inner.owners = scope.owners.iter().map(Binding::borrowed).collect();
        let runs = std::mem::replace(&mut self.runs, 1.0);
        let body = self.callee(body, &inner);
        let (name, form) = (self.fresh("closure"), spelling.pick(3));
        self.runs = runs * self.runs.powi(if form == 2 { 2 } else { 1 });
        match form {
            0 => format!("let mut {name} = || {{ {body} }}; {name}();"),
            1 => format!("{}(|| {{ {body} }});", self.rust_helper("apply")),
            _ => format!("let mut {name} = || {{ {body} }}; {name}(); {name}();"),
        }
    }

    fn helper(&mut self, body: &[Node], scope: &Scope, spelling: &mut Spelling) -> String {
        let returns = Returns::pick(spelling);
        let is_struct = |owner: &Binding| self.kinds[owner.kind].shape != Shape::Volatile;
        let receiver = scope.owners.iter().rposition(is_struct).filter(|_| spelling.pick(2) == 1);
        // An owner that has moved cannot be borrowed as `self`.
        let receiver = receiver.filter(|&index| !self.spoiled.contains(&scope.owners[index].id));
        let mut inner = Scope::of_function(returns);
        for (index, owner) in scope.owners.iter().enumerate() {
            let name = if receiver == Some(index) { "self".to_owned() } else { self.fresh("given") };
            inner.owners.push(owner.behind(&name));
        }
        let body = self.callee(body, &inner);
        let owners = scope.owners.iter().zip(&inner.owners).filter(|(_, inner)| inner.path != "self");
        let Parameters { mut declared, passed } = self.parameters(owners, &body);
        if receiver.is_some() {
            declared.insert(0, "&mut self".to_owned());
        }
        let (name, arguments) = (self.fresh("helper"), passed.join(", "));
        let function = returns.function(&name, &declared, &body);
        let Some(receiver) = receiver.map(|index| &scope.owners[index]) else {
            self.item(&name, function);
            return format!("{name}({arguments});");
        };
        let type_name = self.type_name(receiver.kind);
        self.item(&name, format!("impl {type_name} {{ {function} }}"));
        format!("{}.{name}({arguments});", receiver.path)
    }

    /// The owners and inputs that a function's `body` uses. Each owner is given as its caller has it, and
    /// then as the function does.
    fn parameters<'b>(
        &mut self,
        owners: impl IntoIterator<Item = (&'b Binding, &'b Binding)>,
        body: &str,
    ) -> Parameters {
        let words: BTreeSet<_> = body.split(|c: char| !c.is_alphanumeric()).collect();
        let mut parameters = Parameters::default();
        for (outer, inner) in owners {
            if words.contains(inner.path.as_str()) {
                let (borrow, name) = (self.borrow(outer.kind), self.type_name(outer.kind));
                parameters.declared.push(format!("{}: {borrow}{name}", inner.path));
                parameters.passed.push(format!("{borrow}{}", outer.place));
            }
        }
        for input in (0..INPUTS).map(|n| format!("input{n}")) {
            if words.contains(input.as_str()) {
                parameters.declared.push(format!("{input}: bool"));
                parameters.passed.push(input);
            }
        }
        parameters
    }

    /// Declares one of the small Rust functions that programs share, and gives its name.
    fn rust_helper(&mut self, stem: &str) -> String {
        let rest = match stem {
            "unless" => "(stop: bool) -> Option<()> { if stop { None } else { Some(()) } }",
            "apply" => "(work: impl FnOnce()) { work(); }",
            "pass" => "<T>(value: T) -> T { value }",
            "consume" => "<T>(_value: T) { }",
            "fill_if" => {
                self.symbol(Evidence::Contract.symbol("fill"));
                "(cell: *mut *mut c_char, wanted: bool) { if wanted { unsafe { ext_fill(cell); } } }"
            }
            _ => panic!("unknown helper {stem}"),
        };
        let name = format!("{stem}0");
        self.item(&name, format!("pub? fn {name}{rest}"));
        name
    }
}

fn condition(test: Condition) -> String {
    let text = |literal: Literal| format!("{}input{}", if literal.negated { "!" } else { "" }, literal.input);
    match test {
        Condition::Is(only) => text(only),
        Condition::And(left, right) => format!("{} && {}", text(left), text(right)),
        Condition::Or(left, right) => format!("{} || {}", text(left), text(right)),
    }
}
