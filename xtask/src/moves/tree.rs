//! Chooses a form for each hole, and expands the choices into code.
//!
//! One walk does both, as only the walk knows which variables and exits a hole can use. It also mends
//! a tree that the shrinker has cut: a choice that does not fit its place becomes the least one.

use std::fmt::Write as _;
use std::mem;

use fastrand::Rng;

use super::form::{Edition, FORMS, Form, Hole, Piece, Sort, Typed};
use super::program::{Owner, PROBE_MARK, Program};

/// The most forms that a program has, apart from the least forms that fill its remaining holes.
const MAX_FORMS: usize = 7;

/// A program with more slots than this is drawn again, to keep programs quick to compile and to read.
const MAX_SLOTS: usize = 20;

#[derive(Clone, Debug)]
pub(super) enum Tree {
    /// Still to be drawn, with so many forms to spend.
    Open(usize),
    /// The simplest thing that fits.
    Least,
    /// The nearest unused variable of the sort.
    Variable,
    Input(char),
    /// Which of the exits on offer, and its value.
    Exit(usize, Box<Tree>),
    /// `generic` is the sort of `$T`. There is a child for each of the form's choices.
    Form {
        form: &'static Form,
        generic: Sort,
        children: Vec<Tree>,
    },
}

impl Tree {
    /// The form, with the least choices.
    pub(super) fn of(form: &'static Form, generic: Sort) -> Tree {
        Tree::Form { form, generic, children: Vec::new() }
    }

    /// A statement that evaluates this tree.
    pub(super) fn into_statement(self) -> Tree {
        let Tree::Form { form, generic, .. } = self else { return self };
        let around = |name, generic, child| Tree::Form { form: Form::named(name), generic, children: vec![child] };
        let statement = match form.gives.sort(generic) {
            Sort::Stmt => self,
            Sort::Bool => around("if-else", Sort::Buf, self),
            Sort::Ref => around("extend", Sort::Buf, self),
            owner => around("let", owner, self),
        };
        if form.tries { around("function-body", Sort::Buf, statement) } else { statement }
    }

    pub(super) fn children(&self) -> &[Tree] {
        match self {
            Tree::Form { children, .. } => children,
            Tree::Exit(_, value) => std::slice::from_ref(value),
            _ => &[],
        }
    }
}

/// All that decides a program.
#[derive(Clone, Debug)]
pub(super) struct Plan {
    pub(super) edition: Edition,
    pub(super) owner: Owner,
    pub(super) body: Tree,
}

impl Plan {
    pub(super) fn random(rng: &mut Rng, wider: bool) -> Program {
        let edition = Edition::ALL[rng.usize(..Edition::ALL.len())];
        let owner = Owner::ALL[rng.usize(..Owner::ALL.len())];
        loop {
            let plan = Plan { edition, owner, body: Tree::Open(rng.usize(2..=MAX_FORMS)) };
            let program = plan.walk(rng.fork(), wider);
            if (1..=MAX_SLOTS).contains(&program.slots) {
                return program;
            }
        }
    }

    /// The program of a plan that has nothing left to draw.
    pub(super) fn expand(self) -> Program {
        self.walk(Rng::with_seed(0), true)
    }

    fn walk(mut self, rng: Rng, wider: bool) -> Program {
        let mut walk = Walk {
            rng,
            wider,
            edition: self.edition,
            owner: self.owner,
            used: Vec::new(),
            forms: Vec::new(),
            items: String::new(),
            names: 0,
            probes: 0,
            slots: 0,
        };
        let scope = Scope { variables: Vec::new(), exits: vec![Exit { text: "return".to_owned(), value: None }] };
        let statement = walk.fill(&mut self.body, Sort::Stmt, &scope);
        let body = format!("{{ {statement} }} {}", walk.probe());
        Program { plan: self, forms: walk.forms, items: walk.items, body, slots: walk.slots }
    }
}

#[derive(Clone)]
struct Exit {
    text: String,
    value: Option<Sort>,
}

/// What a hole can use, with the nearest last.
#[derive(Clone, Default)]
struct Scope {
    variables: Vec<(String, Sort)>,
    exits: Vec<Exit>,
}

impl Scope {
    fn enter(&self, hole: &Hole, generic: Sort, number: &str) -> Scope {
        let mut scope = self.clone();
        if hole.hides_exits {
            scope.exits.clear();
        }
        if hole.hides_variables {
            scope.variables.clear();
        }
        for (name, sort) in &hole.variables {
            scope.variables.push((name.replace('#', number), sort.sort(generic)));
        }
        for (text, value) in &hole.exits {
            scope.exits.push(Exit { text: text.replace('#', number), value: value.map(|it| it.sort(generic)) });
        }
        scope
    }
}

struct Walk {
    rng: Rng,
    wider: bool,
    edition: Edition,
    owner: Owner,
    /// The variables that some hole has taken.
    used: Vec<String>,
    forms: Vec<&'static Form>,
    items: String,
    names: usize,
    probes: usize,
    slots: usize,
}

impl Walk {
    fn fill(&mut self, tree: &mut Tree, sort: Sort, scope: &Scope) -> String {
        let variable = self.unused(scope).find(|(_, own)| *own == sort).map(|(name, _)| name.clone());
        if let Tree::Open(budget) = *tree {
            let takes_variable = variable.is_some() && budget == 0 && self.rng.u8(..8) != 0;
            *tree = if takes_variable { Tree::Variable } else { self.draw(budget, sort, scope) };
        }
        if let (Tree::Variable, Some(name)) = (&*tree, variable) {
            self.used.push(name.clone());
            return name;
        }
        let mut code = match tree {
            Tree::Form { form, generic, children } if self.fits(form, sort, scope) => {
                if form.gives == Typed::Generic {
                    *generic = sort;
                }
                self.expand(form, *generic, children, scope)
            }
            _ => {
                let (form, generic, mut children) = (sort.least_form(), Sort::Buf, Vec::new());
                let code = self.expand(form, generic, &mut children, scope);
                *tree = Tree::Form { form, generic, children };
                code
            }
        };
        if sort == Sort::Stmt {
            code = format!("{code} {}", self.probe());
        }
        code
    }

    fn unused<'a>(&'a self, scope: &'a Scope) -> impl Iterator<Item = &'a (String, Sort)> {
        scope.variables.iter().rev().filter(|(name, _)| !self.used.contains(name))
    }

    fn fits(&self, form: &Form, sort: Sort, scope: &Scope) -> bool {
        let returns_option = |exit: &Exit| exit.text == "return" && exit.value == Some(Sort::Opt);
        form.can_give(sort)
            && form.since <= self.edition
            && (self.wider || !form.wider)
            && (!scope.exits.is_empty() || !form.needs_an_exit())
            && (!form.tries || scope.exits.iter().any(returns_option))
    }

    /// Chooses a form, and shares the rest of the budget among its holes.
    fn draw(&mut self, budget: usize, sort: Sort, scope: &Scope) -> Tree {
        let form = if budget == 0 { sort.least_form() } else { self.draw_form(sort, scope) };
        let nearest = self.unused(scope).next().map(|(_, sort)| *sort);
        let generic = match nearest {
            Some(sort) if self.rng.u8(..4) != 0 => sort,
            _ if self.rng.bool() => Sort::Buf,
            _ => Sort::OWNERS[self.rng.usize(..Sort::OWNERS.len())],
        };
        let mut tickets = Vec::new();
        for (index, piece) in form.choices().enumerate() {
            match piece {
                Piece::Hole(hole) if hole.wants == Typed::Fixed(Sort::Stmt) => tickets.extend([index; 3]),
                Piece::Hole(_) => tickets.push(index),
                _ => {}
            }
        }
        let mut budgets = vec![0; form.choices().count()];
        for _ in 1..budget {
            if let Some(&index) = self.rng.choice(&tickets) {
                budgets[index] += 1;
            }
        }
        Tree::Form { form, generic, children: budgets.into_iter().map(Tree::Open).collect() }
    }

    fn draw_form(&mut self, sort: Sort, scope: &Scope) -> &'static Form {
        // The generic forms are many, and would crowd out a sort's own.
        let generic = Sort::OWNERS.contains(&sort) && self.rng.bool();
        let forms = FORMS.iter().filter(|form| (form.gives == Typed::Generic) == generic);
        let forms: Vec<_> = forms.filter(|form| self.fits(form, sort, scope)).collect();
        // Few places allow `?`, so it is favoured where one does.
        match forms.iter().find(|form| form.tries) {
            Some(form) if self.rng.bool() => form,
            _ => forms[self.rng.usize(..forms.len())],
        }
    }

    fn expand(&mut self, form: &'static Form, generic: Sort, children: &mut Vec<Tree>, outer: &Scope) -> String {
        self.forms.push(form);
        let is_numbered = form.pieces.iter().any(|piece| matches!(piece, Piece::Text(text) if text.contains('#')));
        self.names += usize::from(is_numbered);
        let number = self.names.to_string();
        children.resize(form.choices().count(), Tree::Least);
        let mut children = children.iter_mut();
        let mut child = || children.next().expect("there is a child for each choice");

        let top_level = Scope::default();
        let mut scope = outer;
        let mut text = String::new();
        let mut code = None;
        for piece in &form.pieces {
            match piece {
                Piece::Text(more) => text += &more.replace('#', &number),
                Piece::Hole(hole) => {
                    let sort = hole.wants.sort(generic);
                    let filled = self.fill(child(), sort, &scope.enter(hole, generic, &number));
                    let bare = sort == Sort::Stmt || hole.delimited || is_operand(&filled);
                    text += &if bare { filled } else { format!("({filled})") };
                }
                Piece::Input => text.push(self.input(child())),
                Piece::Exit => text += &self.exit(child(), scope),
                Piece::Probe => text += &self.probe(),
                Piece::Spy => text += &self.spy(),
                Piece::Cell => {
                    _ = write!(text, "&s.p{}", self.slots);
                    self.slots += 1;
                }
                Piece::Type => text += generic.rust_type(),
                Piece::Field => text += self.owner.field(),
                Piece::Items => (code, scope) = (Some(mem::take(&mut text)), &top_level),
            }
        }
        let Some(code) = code else { return text };
        _ = writeln!(self.items, "{text}");
        code
    }

    fn input(&mut self, tree: &mut Tree) -> char {
        let input = match *tree {
            Tree::Input(input) => input,
            Tree::Open(_) => self.rng.char('a'..='c'),
            _ => 'a',
        };
        *tree = Tree::Input(input);
        input
    }

    fn exit(&mut self, tree: &mut Tree, scope: &Scope) -> String {
        let (index, mut value) = match mem::replace(tree, Tree::Least) {
            Tree::Exit(index, value) => (index.min(scope.exits.len() - 1), *value),
            Tree::Open(_) => (self.rng.usize(..scope.exits.len()), Tree::Open(0)),
            _ => (0, Tree::Least),
        };
        let exit = &scope.exits[index];
        let mut code = exit.text.clone();
        match exit.value {
            Some(sort) => _ = write!(code, " {}", self.fill(&mut value, sort, scope)),
            None => value = Tree::Least,
        }
        *tree = Tree::Exit(index, Box::new(value));
        code
    }

    fn probe(&mut self) -> String {
        self.probes += 1;
        format!("{PROBE_MARK}{}{PROBE_MARK}", self.probes)
    }

    fn spy(&mut self) -> String {
        let probe = self.probe();
        let name = format!("Spy{}", self.probes);
        _ = writeln!(self.items, "struct {name}<'a>(&'a Seen);");
        _ = writeln!(self.items, "impl<'a> Drop for {name}<'a> {{ fn drop(&mut self) {{ let s = self.0; {probe} }} }}");
        format!("{name}(s)")
    }
}

/// Whether the expression binds as tightly as a method call: `f(a + b).0` does, and `*x` does not.
fn is_operand(code: &str) -> bool {
    let mut depth = 0;
    for (index, letter) in code.char_indices() {
        match letter {
            '(' | '[' => depth += 1,
            ')' | ']' => depth -= 1,
            '!' if index > 0 => {}
            _ if depth > 0 || letter.is_alphanumeric() || "_.:<>?".contains(letter) => {}
            _ => return false,
        }
    }
    true
}
