//! Owners in Rust: their types, their variables and aliases, and the ways to reach their cells.

use super::{Scope, Spelling, Writer};
use crate::generate::plan::{Node, OwnerId, Shape};

/// How the code in a scope reaches an owner.
#[derive(Clone)]
pub(super) struct Binding {
    pub(super) id: OwnerId,
    pub(super) kind: usize,
    /// What to write before a `.`.
    pub(super) path: String,
    /// What to write after a `&`, or before a `=`.
    pub(super) place: String,
    pub(super) movable: bool,
    aliases: Vec<Route>,
}

impl Binding {
    /// An owner that can be moved out of `path`.
    pub(super) fn new(id: OwnerId, kind: usize, path: &str) -> Binding {
        Binding { id, kind, path: path.to_owned(), place: path.to_owned(), movable: true, aliases: Vec::new() }
    }

    pub(super) fn borrowed(&self) -> Binding {
        Binding { movable: false, ..self.clone() }
    }

    /// The same owner, reached only through the variable `reference`.
    pub(super) fn behind(&self, reference: &str) -> Binding {
        Binding { path: reference.to_owned(), place: format!("*{reference}"), aliases: Vec::new(), ..self.borrowed() }
    }

    pub(super) fn route(&self, spelling: &mut Spelling) -> Route {
        let mut aliases = self.aliases.iter().rev();
        let alias = aliases.nth(spelling.pick(self.aliases.len() + 1));
        alias.cloned().unwrap_or(Route::Owner(self.path.clone()))
    }
}

/// One way to an owner's cell.
#[derive(Clone)]
pub(super) enum Route {
    /// The owner, or for a volatile any entry over its cell.
    Owner(String),
    /// A raw pointer to the cell.
    Pointer(String),
}

/// What can be done to a cell.
#[derive(Clone, Copy)]
pub(super) enum Access<'a> {
    Get,
    Set(&'a str),
    Address,
}

/// Reaches the cell of `owner` without any method of the generated type.
fn directly(shape: Shape, owner: &str, access: Access<'_>) -> String {
    let place = match (shape, access) {
        (Shape::Volatile, Access::Get) => return format!("{owner}.get()"),
        (Shape::Volatile, Access::Set(value)) => return format!("{owner}.set({value})"),
        (Shape::Volatile, Access::Address) => return format!("{owner}.address().get()"),
        (Shape::Cell, Access::Get) => return format!("{owner}.0.get()"),
        (Shape::Cell, Access::Set(value)) => return format!("{owner}.0.set({value})"),
        (Shape::Cell, Access::Address) => return format!("{owner}.0.as_ptr()"),
        (Shape::NonNull, Access::Get) => {
            return format!("{owner}.0.map(NonNull::as_ptr).unwrap_or(ptr::null_mut())");
        }
        (Shape::NonNull, Access::Set(value)) => {
            return format!("{owner}.0 = NonNull::new({value})");
        }
        (Shape::NonNull, Access::Address) => {
            return format!("(&raw mut {owner}.0).cast::<*mut c_char>()");
        }
        (Shape::Tuple, _) => format!("{owner}.0"),
        (Shape::Named | Shape::Flagged, _) => format!("{owner}.raw0"),
        (Shape::Inline, _) => format!("{owner}.0.data"),
        (Shape::Pointee, _) => format!("(*{owner}.0).name"),
    };
    match access {
        Access::Get => place,
        Access::Set(value) => format!("{place} = {value}"),
        Access::Address => format!("&mut {place}"),
    }
}

impl Writer<'_> {
    pub(super) fn access(&mut self, kind: usize, route: &Route, access: Access<'_>, spelling: &mut Spelling) -> String {
        match (route, access) {
            (Route::Owner(owner), _) if spelling.pick(3) == 2 => self.accessor(kind, owner, access),
            (Route::Owner(owner), _) => directly(self.kinds[kind].shape, owner, access),
            (Route::Pointer(cell), Access::Get) => format!("(*{cell})"),
            (Route::Pointer(cell), Access::Set(value)) => match spelling.pick(3) {
                0 => format!("*{cell} = {value}"),
                1 => format!("{cell}.write({value})"),
                _ => format!("ptr::write({cell}, {value})"),
            },
            (Route::Pointer(cell), Access::Address) => cell.clone(),
        }
    }

    /// Reaches the cell of `owner` through a method.
    pub(super) fn accessor(&mut self, kind: usize, owner: &str, access: Access<'_>) -> String {
        let shape = self.kinds[kind].shape;
        if shape == Shape::Volatile {
            return directly(shape, owner, access);
        }
        let (name, signature, inside, argument) = match access {
            Access::Get => ("value0", "(&self) -> *mut c_char", access, ""),
            Access::Set(value) => ("put0", "(&mut self, text: *mut c_char)", Access::Set("text"), value),
            Access::Address => ("slot0", "(&mut self) -> *mut *mut c_char", access, ""),
        };
        self.method(kind, name, signature, &directly(shape, "self", inside));
        format!("{owner}.{name}({argument})")
    }

    fn method(&mut self, kind: usize, name: &str, signature: &str, body: &str) {
        let owner = self.type_name(kind);
        let text = format!("impl {owner} {{ pub? fn {name}{signature} {{ unsafe {{ {body} }} }} }}");
        self.item(&format!("{owner}::{name}"), text);
    }

    pub(super) fn borrow(&self, kind: usize) -> &'static str {
        if self.kinds[kind].shape == Shape::Volatile { "&" } else { "&mut " }
    }

    /// The C function that frees the values of this kind of owner.
    fn destructor(&mut self, kind: usize) -> String {
        let mut spelling = Spelling::new(self.kinds[kind].style);
        let callee = self.kinds[kind].callee;
        let symbol = match (self.kinds[kind].shape, spelling.evidence()) {
            (Shape::Inline, evidence) => self.symbol(evidence.symbol("buffer_destroy")),
            (Shape::Pointee, evidence) => self.symbol(evidence.symbol("record_free")),
            _ if self.kinds[kind].counted => self.symbol("ext_release".to_owned()),
            _ if spelling.pick(2) == 0 && callee.is_none() => "libc::free".to_owned(),
            (_, evidence) => self.symbol(evidence.symbol("free")),
        };
        match callee {
            Some(callee) => self.indirect(&symbol, callee),
            None => symbol,
        }
    }

    /// Declares the type of this kind of owner, and gives its name.
    pub(super) fn type_name(&mut self, kind: usize) -> String {
        let fields = match self.kinds[kind].shape {
            Shape::Volatile => return "Vol<*mut c_char>".to_owned(),
            Shape::Tuple => "(pub? *mut c_char);",
            Shape::Named => " { pub? raw0: *mut c_char }",
            Shape::Flagged => " { pub? raw0: *mut c_char, pub? owned0: bool }",
            Shape::Cell => "(pub? Cell<*mut c_char>);",
            Shape::NonNull => "(pub? Option<NonNull<c_char>>);",
            Shape::Inline => "(pub? Buffer);",
            Shape::Pointee => "(pub? *mut Record);",
        };
        let name = format!("Owner{kind}");
        if !self.items.contains_key(&name) {
            self.item(&name, format!("pub? struct {name}{fields}"));
            let body = self.drop_body(kind);
            let text = format!("impl Drop for {name} {{ fn drop(&mut self) {{ unsafe {{ {body} }} }} }}");
            self.item(&format!("{name}::drop"), text);
        }
        name
    }

    fn drop_body(&mut self, kind: usize) -> String {
        let (shape, free) = (self.kinds[kind].shape, self.destructor(kind));
        let value = directly(shape, "self", Access::Get);
        let plain = format!("{free}({value}.cast());");
        match (shape, Spelling::new(self.kinds[kind].style).pick(16) % 4) {
            (Shape::Inline, _) => format!("{free}(&mut self.0);"),
            (Shape::Pointee, _) => format!("{free}(self.0);"),
            (Shape::Flagged, _) => format!("if self.owned0 {{ {plain} }}"),
            (Shape::NonNull, _) => {
                format!("if let Some(text) = self.0 {{ {free}(text.as_ptr().cast()); }}")
            }
            (_, 0) => plain,
            (_, 1) => format!("if !{value}.is_null() {{ {plain} }}"),
            (_, 2) => format!("{free}({}.cast());", self.accessor(kind, "self", Access::Get)),
            _ => {
                self.method(kind, "dispose0", "(&mut self)", &plain);
                "self.dispose0();".to_owned()
            }
        }
    }

    /// Switches the finaliser of a volatile, or the flag of a flagged owner.
    pub(super) fn arm(&mut self, kind: usize, owner: &str, on: bool) -> String {
        match (self.kinds[kind].shape, on) {
            (Shape::Volatile, true) => format!("{owner}.set_final({})", self.destructor(kind)),
            (Shape::Volatile, false) => format!("{owner}.clear_final()"),
            _ => format!("{owner}.owned0 = {on}"),
        }
    }

    /// An expression for a new owner of `value`.
    pub(super) fn wrap(&mut self, kind: usize, value: &str, spelling: &mut Spelling) -> String {
        let (shape, name) = (self.kinds[kind].shape, self.type_name(kind));
        let in_place = !matches!(shape, Shape::Volatile | Shape::Pointee) && spelling.pick(2) == 0;
        let text = if in_place { value } else { "text" };
        let made = match shape {
            Shape::Volatile => {
                let arm = self.arm(kind, "made", true);
                let body = format!("let made = Vol::new(text); unsafe {{ {arm}; }} made");
                let function = format!("own{kind}");
                let text = format!("pub? fn {function}(text: *mut c_char) -> {name} {{ {body} }}");
                self.item(&function, text);
                return format!("{function}({value})");
            }
            Shape::Tuple => format!("{name}({text})"),
            Shape::Named => format!("{name}{{ raw0: {text} }}"),
            Shape::Flagged => format!("{name}{{ raw0: {text}, owned0: true }}"),
            Shape::Cell => format!("{name}(Cell::new({text}))"),
            Shape::NonNull => format!("{name}(NonNull::new({text}))"),
            Shape::Inline => format!("{name}(Buffer{{ data: {text}, size: 0 }})"),
            Shape::Pointee => {
                let evidence = Spelling::new(self.kinds[kind].style).evidence();
                let new = self.symbol(evidence.symbol("record_new"));
                format!(
                    "let record = {new}(); libc::free((*record).name.cast()); \
                     (*record).name = text; {name}(record)"
                )
            }
        };
        if in_place {
            return made;
        }
        self.method(kind, "adopt0", "(text: *mut c_char) -> Self", &made);
        format!("{name}::adopt0({value})")
    }

    /// A statement that makes `variable` an owner of `value`.
    pub(super) fn declare(&mut self, kind: usize, (variable, value): (&str, &str), spelling: &mut Spelling) -> String {
        if self.kinds[kind].shape == Shape::Volatile && spelling.pick(2) == 0 {
            let arm = self.arm(kind, variable, true);
            return format!("let mut {variable} = Vol::<*mut c_char>::new({value}); {arm}");
        }
        format!("let mut {variable} = {}", self.wrap(kind, value, spelling))
    }

    /// A statement after which `owner`, which it may move, will not free its value.
    pub(super) fn release(&mut self, kind: usize, owner: &str, spelling: &mut Spelling) -> String {
        let shape = self.kinds[kind].shape;
        match (shape, spelling.pick(4)) {
            (Shape::Volatile, 0..=2) | (Shape::Flagged, 2) => self.arm(kind, owner, false),
            // Forgetting these would leak more than the value.
            (Shape::Volatile | Shape::Pointee, _) => directly(shape, owner, Access::Set("ptr::null_mut()")),
            (_, 0) => format!("mem::forget({owner})"),
            (_, 1) => format!("let _ = mem::ManuallyDrop::new({owner})"),
            _ => {
                let value = directly(shape, "self", Access::Get);
                let body = format!("let text = {value}; mem::forget(self); text");
                self.method(kind, "into_raw0", "(self) -> *mut c_char", &body);
                format!("{owner}.into_raw0()")
            }
        }
    }

    pub(super) fn own(
        &mut self,
        id: OwnerId,
        kind: usize,
        body: &[Node],
        scope: &Scope,
        spelling: &mut Spelling,
    ) -> String {
        let name = self.fresh("owner");
        let value = match spelling.pick(7) {
            6 => "ptr::null_mut()".to_owned(),
            _ => self.new_value(spelling),
        };
        let at = |path: String| Binding::new(id, kind, &path);
        let storage = spelling.pick(10);
        if storage < 5 {
            let start = self.declare(kind, (&name, &value), spelling);
            return format!("{start}; {}", self.with(at(name), body, scope));
        }
        let (made, held) = (self.wrap(kind, &value, spelling), self.fresh("held"));
        let (stored, binding) = match storage {
            5 => (format!("(0, {made})"), at(format!("{name}.1"))),
            6 => {
                let (holder, inner) = (format!("Holder{kind}"), self.type_name(kind));
                self.item(&holder, format!("pub? struct {holder} {{ pub? inner0: {inner} }}"));
                (format!("{holder}{{ inner0: {made} }}"), at(format!("{name}.inner0")))
            }
            7 => (format!("Box::new({made})"), at(String::new()).behind(&name)),
            _ => (format!("Some({made})"), at(String::new()).behind(&held)),
        };
        let body = self.with(binding, body, scope);
        let body = match storage {
            8 => format!("if let Some({held}) = &mut {name} {{ {body} }}"),
            9 => format!("let {held} = {name}.as_mut().unwrap(); {body}"),
            _ => body,
        };
        format!("let mut {name} = {stored}; {body}")
    }

    pub(super) fn alias(&mut self, id: OwnerId, body: &[Node], scope: &Scope, spelling: &mut Spelling) -> String {
        let Some(owner) = self.usable(id, scope) else {
            return self.block(body, scope);
        };
        let (name, path) = (self.fresh("alias"), &owner.path);
        let volatile = self.kinds[owner.kind].shape == Shape::Volatile;
        let mut binding = owner.borrowed();
        let (route, value) = match spelling.pick(if volatile { 6 } else { 2 }) {
            0 => {
                binding = Binding { aliases: binding.aliases, ..owner.behind(&name) };
                (None, format!("{}{}", self.borrow(owner.kind), owner.place))
            }
            1 => {
                let route = owner.route(spelling);
                let cell = self.access(owner.kind, &route, Access::Address, spelling);
                (Some(Route::Pointer(name.clone())), format!("{cell} as *mut *mut c_char"))
            }
            2 => {
                (binding.path, binding.place) = (name.clone(), name.clone());
                (Some(Route::Owner(path.clone())), format!("{path}.clone()"))
            }
            3 => (Some(Route::Owner(name.clone())), format!("{path}.address().deref()")),
            4 => (Some(Route::Owner(name.clone())), format!("{path}.offset(0)")),
            _ => (Some(Route::Pointer(format!("{name}.get()"))), format!("{path}.address()")),
        };
        binding.aliases.extend(route);
        format!("let {name} = {value}; {}", self.with(binding, body, scope))
    }

    pub(super) fn usable<'s>(&self, id: OwnerId, scope: &'s Scope) -> Option<&'s Binding> {
        let mut owners = scope.owners.iter();
        owners.find(|owner| owner.id == id && !self.spoiled.contains(&id))
    }

    fn with(&mut self, binding: Binding, body: &[Node], scope: &Scope) -> String {
        let mut scope = scope.clone();
        scope.owners.retain(|owner| owner.id != binding.id);
        scope.owners.push(binding);
        self.block(body, &scope)
    }
}
