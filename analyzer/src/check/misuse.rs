//! The help of `outlives-owner`: a few lines of safe code that would go wrong, and the signature that rules them out.
//! Test: `tests/misuse.rs`, which compiles and runs them.

use crate::flow::{Dependence, Escape, Survivor, Usage};
use crate::index::{AdtId, FnId, Outline, Program, Spelling, SpeltParameter, Ty};

/// The lifetime that the new signature gets.
const OWNER: &str = "'owner";

pub(super) struct Misuse<'p> {
    program: &'p Program,
    escape: Escape,
    spelling: Spelling<'p>,
}

impl<'p> Misuse<'p> {
    pub(super) fn new(program: &'p Program, escape: Escape) -> Misuse<'p> {
        Misuse { program, escape, spelling: Spelling::of(program, escape.function) }
    }

    pub(super) fn parameter_name(&self, index: usize) -> String {
        parameter_name(self.program, self.escape.function, index)
    }

    pub(super) fn help(&self) -> String {
        let Some(lender) = self.escape.lender else {
            return "store the value beside the C object that keeps it, so that it is dropped afterwards".to_owned();
        };
        let (code, cure) = match self.escape.dependence {
            Dependence::Callback | Dependence::GuardedCallback => {
                (self.borrowing_closure(lender), self.static_bound(lender))
            }
            _ => (Some(self.early_drop(lender)), self.lifetime(lender)),
        };
        match code {
            Some(code) => format!("this safe code compiles, and uses freed memory:\n{code}\n{cure}"),
            None => cure,
        }
    }

    /// Calls the function, drops the lender, and uses what depends on it.
    fn early_drop(&self, lender: usize) -> String {
        let (call, mut parameters) = self.call(lender, str::to_owned);
        let SpeltParameter { reference, ty } = self.spelling.parameter(lender);
        let mutable = if reference == Some(true) { "mut " } else { "" };
        parameters.insert(0, format!("{mutable}{}: {}", self.variable(lender), owned(&ty)));
        let (first, survivor) = match self.escape.survivor {
            Survivor::Result => (self.binding(&call), "result".to_owned()),
            Survivor::Argument(index) => (format!("let _ = {call};"), self.variable(index)),
        };
        let last = match self.escape.usage {
            Usage::Itself => format!("println!(\"{{{survivor}:?}}\");"),
            Usage::Field(name) => format!("println!(\"{{:?}}\", {survivor}.{});", self.program.symbols.text(name)),
            Usage::Method(method) if self.program.is_drop(method) => format!("drop({survivor});"),
            Usage::Method(method) => {
                let (others, spelling) =
                    (1..self.program.signature(method).params.len(), Spelling::of(self.program, method));
                let names: Vec<_> = others.clone().map(|index| format!("other{index}")).collect();
                parameters
                    .extend(others.zip(&names).map(|(index, name)| declaration(name, &spelling.parameter(index))));
                let name = self.program.symbols.text(self.program.functions[method].name);
                format!("let _ = {survivor}.{name}({});", names.join(", "))
            }
            Usage::Inner => format!("// Whatever uses `{survivor}` now reaches the freed value."),
        };
        let lines = [first, format!("drop({});", self.variable(lender)), last];
        function(&self.spelling.all_generics(), &parameters, &self.spelling.all_bounds(), &lines)
    }

    /// Gives the function a closure that borrows a string, and drops the string. `None` if it takes no closure.
    fn borrowing_closure(&self, lender: usize) -> Option<String> {
        let (count, has_result) = self.spelling.closure_shape(lender)?;
        let body = if has_result { "{ println!(\"{view}\"); todo!() }" } else { "println!(\"{view}\")" };
        let closure = format!("move |{}| {body}", vec!["_"; count].join(", "));
        let (call, parameters) = self.call(lender, |_| closure.clone());
        let call = match self.escape.dependence {
            Dependence::GuardedCallback => format!("std::mem::forget({call});"),
            _ => format!("let _ = {call};"),
        };
        let lines = [
            "let text = String::from(\"borrowed\");".to_owned(),
            "let view = text.as_str();".to_owned(),
            call,
            "drop(text); // C can still call the closure.".to_owned(),
        ];
        let own = self.spelling.parameter(lender).ty;
        let is_other = |part: &String| part.split([':', ' ']).next() != Some(&own);
        let [generics, bounds] = [self.spelling.all_generics(), self.spelling.all_bounds()]
            .map(|parts| parts.into_iter().filter(is_other).collect::<Vec<_>>());
        Some(function(&generics, &parameters, &bounds, &lines))
    }

    /// The call, and the declarations of its arguments other than the lender, which `pass` spells.
    fn call(&self, lender: usize, pass: impl Fn(&str) -> String) -> (String, Vec<String>) {
        let (program, id) = (self.program, self.escape.function);
        let (mut arguments, mut declarations) = (Vec::new(), Vec::new());
        let has_receiver = program.signature(id).receiver.is_some();
        for index in 0..program.signature(id).params.len() {
            let (name, parameter) = (self.variable(index), self.spelling.parameter(index));
            let borrow = if index == 0 && has_receiver { "" } else { ampersand(&parameter) };
            if index == lender {
                arguments.push(format!("{borrow}{}", pass(&name)));
            } else {
                declarations.push(declaration(&name, &parameter));
                arguments.push(name);
            }
        }
        let callee = match has_receiver {
            true => format!("{}.{}", arguments.remove(0), program.symbols.text(program.functions[id].name)),
            false => program.function_name(id),
        };
        (format!("{callee}({})", arguments.join(", ")), declarations)
    }

    /// Binds the result, out of its `Option` or `Result`.
    fn binding(&self, call: &str) -> String {
        let (program, library) = (self.program, self.program.library());
        let (mut ty, mut wrappers) = (program.signature(self.escape.function).result, Vec::new());
        while let Ty::Adt(adt, arguments) = program.ty(ty)
            && let (true, Some(&inner)) = (adt == library.option || adt == library.result, arguments.first())
        {
            wrappers.push(if adt == library.option { "Some" } else { "Ok" });
            ty = inner;
        }
        let pattern =
            wrappers.iter().rev().fold("mut result".to_owned(), |inner, wrapper| format!("{wrapper}({inner})"));
        if wrappers.is_empty() {
            format!("let {pattern} = {call};")
        } else {
            format!("let {pattern} = {call} else {{ return }};")
        }
    }

    /// The signature in which the survivor borrows from the lender.
    fn lifetime(&self, lender: usize) -> String {
        let (name, parameter) = (self.parameter_name(lender), self.spelling.parameter(lender));
        let borrow = format!("&{OWNER} {}", if parameter.reference == Some(true) { "mut " } else { "" });
        let mut parameters = self.spelling.declared_parameters();
        parameters[lender] =
            if name == "self" { format!("{borrow}self") } else { format!("{name}: {borrow}{}", parameter.ty) };
        let (mut generics, mut result) = (self.spelling.generics(), self.spelling.result());
        let holder = self.escape.holder.map(|adt| self.type_name(adt));
        let cure = match (self.escape.survivor, self.spelling.result_with(OWNER), holder) {
            (Survivor::Result, Some(tied), _) => {
                result = tied;
                // In `fn get<'a>(&self) -> &'a T`, nothing names `'a` any more.
                let rest = [&parameters[..], &generics, &self.spelling.bounds()].concat().join(" ");
                let uses = |name: &String| rest.split(|letter| !is_part(letter)).filter(|word| word == name).count();
                generics.retain(|name| !name.starts_with('\'') || uses(name) != 1);
                "make the result borrow".to_owned()
            }
            (survivor, _, Some(holder)) => {
                if survivor == Survivor::Result {
                    result = with_lifetime(&result.replace("Self", &holder), &holder);
                }
                format!("give `{holder}` a lifetime, as with a `PhantomData<&{OWNER} ()>`, and make it borrow")
            }
            _ => "make it borrow".to_owned(),
        };
        if self.escape.survivor == Survivor::Result {
            generics.insert(0, OWNER.to_owned());
        }
        format!("{cure}:\n{}", self.signature(&generics, &parameters, &result, &self.spelling.bounds()))
    }

    /// The signature in which the lender cannot borrow.
    fn static_bound(&self, lender: usize) -> String {
        let (ty, mut bounds) = (self.spelling.parameter(lender).ty, self.spelling.bounds());
        let names =
            self.spelling.all_generics().into_iter().filter_map(|it| Some(it.split([':', ' ']).next()?.to_owned()));
        let open: Vec<_> = names.filter(|name| ty.split(|letter| !is_part(letter)).any(|word| word == name)).collect();
        let mut parameters = self.spelling.declared_parameters();
        if open.is_empty() {
            parameters[lender] += " + 'static";
        }
        bounds.extend(open.iter().map(|name| format!("{name}: 'static")));
        let signature = self.signature(&self.spelling.generics(), &parameters, &self.spelling.result(), &bounds);
        format!("require `{}` to be `'static`:\n{signature}", self.parameter_name(lender))
    }

    fn signature(&self, generics: &[String], parameters: &[String], result: &str, bounds: &[String]) -> String {
        let name = self.program.symbols.text(self.program.functions[self.escape.function].name);
        format!("    {}", header(&name, generics, parameters, result, bounds))
    }

    /// The caller's name for an argument.
    fn variable(&self, index: usize) -> String {
        match self.parameter_name(index) {
            name if name == "self" => "owner".to_owned(),
            name => name,
        }
    }

    fn type_name(&self, adt: AdtId) -> String {
        self.program.symbols.text(self.program.adts[adt].name).to_string()
    }
}

fn parameter_name(program: &Program, function: FnId, index: usize) -> String {
    let name = Outline::of(program, function).parameter_names().nth(index).flatten();
    let name = name.map(|name| program.symbols.text(name).to_string()).filter(|name| name != "_");
    name.unwrap_or_else(|| format!("argument{}", index + 1))
}

/// Whether the letter can be in the name of a type or a lifetime.
fn is_part(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '\'')
}

fn ampersand(parameter: &SpeltParameter) -> &'static str {
    parameter.reference.map_or("", |is_mutable| if is_mutable { "&mut " } else { "&" })
}

fn declaration(name: &str, parameter: &SpeltParameter) -> String {
    format!("{name}: {}{}", ampersand(parameter), parameter.ty)
}

/// The type that owns what a reference to `ty` borrows.
fn owned(ty: &str) -> String {
    match ty {
        "str" => "String".to_owned(),
        "CStr" => "std::ffi::CString".to_owned(),
        "Path" => "std::path::PathBuf".to_owned(),
        _ if ty.starts_with('[') && !ty.contains(';') => format!("Vec<{}>", &ty[1..ty.len() - 1]),
        _ => ty.to_owned(),
    }
}

/// `Option<Reader<T>>` becomes `Option<Reader<'owner, T>>`.
fn with_lifetime(result: &str, holder: &str) -> String {
    match result.split_once(holder) {
        Some((before, after)) if let Some(rest) = after.strip_prefix('<') => {
            format!("{before}{holder}<{OWNER}, {rest}")
        }
        Some((before, after)) => format!("{before}{holder}<{OWNER}>{after}"),
        None => result.to_owned(),
    }
}

fn header(name: &str, generics: &[String], parameters: &[String], result: &str, bounds: &[String]) -> String {
    let part =
        |before: &str, text: String, after: &str| if text.is_empty() { text } else { format!("{before}{text}{after}") };
    let (generics, bounds) = (part("<", generics.join(", "), ">"), part(" where ", bounds.join(", "), ""));
    format!("fn {name}{generics}({}){}{bounds}", parameters.join(", "), part(" -> ", result.to_owned(), ""))
}

fn function(generics: &[String], parameters: &[String], bounds: &[String], lines: &[String]) -> String {
    let body: String = lines.iter().map(|line| format!("        {line}\n")).collect();
    format!("    {} {{\n{body}    }}", header("misuse", generics, parameters, "", bounds))
}
