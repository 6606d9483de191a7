//! Writes out a program: with probes for the judge, or with uses of raw pointers for the lint.

use std::collections::BTreeSet;
use std::fmt::Write as _;

use serde::{Deserialize, Serialize};

use super::form::{Edition, Form, Typed};
use super::tree::Plan;

/// Stands on both sides of a probe's number in expanded code.
pub(super) const PROBE_MARK: char = '§';

/// The comment on the line of the planted use.
pub(super) const PLANTED_MARK: &str = "/* planted */";

/// Paragraphs, each of which a program gets if it mentions the name that the paragraph defines.
const ITEMS: &str = include_str!("library/items.txt");

const C_FUNCTIONS: &str = "fn malloc(size: usize) -> *mut c_void; fn strdup(text: *const c_char) -> *mut c_char; \
    fn puts(text: *const c_char) -> c_int; fn free(block: *mut c_void);";

/// How `Buf` holds its pointer. The order is that of the paragraphs of `owners.txt`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Owner {
    Named,
    Numbered,
    NonNull,
}

impl Owner {
    pub(super) const ALL: [Owner; 3] = [Owner::Named, Owner::Numbered, Owner::NonNull];

    pub(super) fn field(self) -> &'static str {
        if self == Owner::Numbered { "0" } else { "text" }
    }

    fn definition(self) -> &'static str {
        include_str!("library/owners.txt").split("\n\n").nth(self as usize).expect("each owner has a paragraph")
    }
}

/// A read through the pointer in a slot, at a probe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(super) struct Use {
    pub(super) probe: u32,
    pub(super) slot: u32,
}

#[derive(Clone)]
pub(super) struct Program {
    pub(super) plan: Plan,
    pub(super) forms: Vec<&'static Form>,
    pub(super) items: String,
    pub(super) body: String,
    pub(super) slots: usize,
}

/// A crate without the declarations of the C functions, which differ for the judge and the lint.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Source {
    pub(super) edition: Edition,
    pub(super) code: String,
}

impl Source {
    /// The whole of a `lib.rs`.
    pub(super) fn standalone(&self) -> String {
        let safety = if self.edition == Edition::E2024 { "unsafe " } else { "" };
        format!("{}\n{}", self.code, lay_out(&format!("{safety}extern \"C\" {{ {C_FUNCTIONS} }}")))
    }
}

impl Program {
    /// The names of its forms, without those that only fill a hole.
    pub(super) fn form_names(&self) -> BTreeSet<&'static str> {
        let is_least = |form: &Form| matches!(form.gives, Typed::Fixed(sort) if sort.least_form().name == form.name);
        self.forms.iter().filter(|form| !is_least(form)).map(|form| form.name).collect()
    }

    pub(super) fn size(&self) -> usize {
        self.items.len() + self.body.len()
    }

    pub(super) fn probed(&self) -> Source {
        let mut source = self.write(|probe| format!("s.probe({probe});"));
        let slots = self.each_slot(|slot| format!("self.p{slot}.get()"));
        _ = writeln!(source.code, "impl Seen {{ fn probe(&self, n: u32) {{ crate::probe(n, &[{slots}]) }} }}");
        source
    }

    pub(super) fn with_uses(&self, uses: &BTreeSet<Use>, planted: Option<Use>) -> Source {
        self.write(|probe| {
            let mut code = String::new();
            for it in uses.iter().chain(&planted).filter(|it| it.probe == probe) {
                let mark = if Some(*it) == planted { PLANTED_MARK } else { "" };
                _ = write!(code, "unsafe {{ puts(s.p{}.get()){mark} }}; ", it.slot);
            }
            code
        })
    }

    fn each_slot(&self, write: impl Fn(usize) -> String) -> String {
        (0..self.slots).map(write).collect::<Vec<_>>().join(", ")
    }

    fn write(&self, at_probe: impl Fn(u32) -> String) -> Source {
        let slots = self.each_slot(|slot| format!("p{slot}: unset()"));
        let marked = format!(
            "pub fn run(a: bool, b: bool, c: bool) {{ let s = &Seen {{ {slots} }}; {} }}\n{}",
            self.body, self.items
        );
        let mut code = String::new();
        for (index, part) in marked.split(PROBE_MARK).enumerate() {
            if index % 2 == 0 {
                code += part;
                continue;
            }
            // In `{ match f(&temporary) { .. } PROBE }`, the `match` must not become the block's
            // value when the probe has no use, as that would change when its temporaries die.
            if code.trim_end().ends_with('}') {
                code = format!("{}; ", code.trim_end());
            }
            code += &at_probe(part.parse().expect("a probe has a number"));
        }
        let mut code = lay_out(&code);
        let fields = self.each_slot(|slot| format!("p{slot}: Slot"));
        _ = writeln!(code, "\nstruct Seen {{ {fields} }}\n{}", self.plan.owner.definition().trim());
        add_library_items(&mut code);
        Source { edition: self.plan.edition, code }
    }
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_').filter(|word| !word.is_empty())
}

fn add_library_items(code: &mut String) {
    let mut mentioned: BTreeSet<_> = words(code).chain(words(C_FUNCTIONS)).collect();
    let (mut spare, mut added): (Vec<_>, _) = (ITEMS.split("\n\n").collect(), String::new());
    while let Some(index) = spare.iter().position(|item| mentioned.contains(defined_name(item))) {
        let item = spare.remove(index);
        mentioned.extend(words(item));
        _ = writeln!(added, "{}", item.trim());
    }
    *code += &added;
}

fn defined_name(item: &str) -> &str {
    let name = if item.starts_with("use ") {
        words(item).last()
    } else {
        words(item).skip_while(|word| !["fn", "struct", "enum", "type"].contains(word)).nth(1)
    };
    name.expect("each item defines a name")
}

/// Gives each statement a line. Braces that hold no statement stay on one.
fn lay_out(code: &str) -> String {
    let code = code.split_whitespace().collect::<Vec<_>>().join(" ");
    let mut text = String::new();
    // For each open bracket, whether its contents have lines of their own.
    let mut open: Vec<bool> = Vec::new();
    let mut line_ended = false;
    for (index, letter) in code.char_indices() {
        if letter == ' ' && line_ended {
            continue;
        }
        if ")]}".contains(letter) {
            line_ended |= open.pop() == Some(true);
        }
        if line_ended {
            text.truncate(text.trim_end().len());
            text.push('\n');
            text += &"    ".repeat(open.iter().filter(|&&broken| broken).count());
        }
        text.push(letter);
        line_ended = match letter {
            '(' | '[' | '{' => {
                open.push(letter == '{' && holds_semicolon(&code[index..]));
                open.last() == Some(&true)
            }
            ';' => open.last() != Some(&false),
            '}' => open.is_empty(),
            _ => false,
        };
    }
    text + "\n"
}

/// Whether there is a semicolon within the braces that `code` starts with.
fn holds_semicolon(code: &str) -> bool {
    let mut depth = 0;
    for letter in code.chars() {
        match letter {
            ';' => return true,
            '{' => depth += 1,
            '}' if depth == 1 => break,
            '}' => depth -= 1,
            _ => {}
        }
    }
    false
}
