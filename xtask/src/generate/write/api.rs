//! Writes a library's public functions, and the caller that the lint does not see.

use super::fill::Blanks;
use super::{Parameters, Returns, Scope, Spelling, Writer};
use crate::generate::plan::{INPUTS, Node, Op};
use crate::generate::template::Template;

/// The caller uses these names, so they have no number, and the rewrite that renames leaves them alone.
const ENTRIES: [&str; 3] = ["refresh", "update", "process"];

impl Writer<'_> {
    /// The library's public items, and a safe `main` that makes every sequence of up to two calls.
    pub(super) fn library(&mut self, nodes: &[Node]) -> (String, String) {
        let (mut items, mut calls, mut runs) = (Vec::new(), Vec::new(), 0.0);
        let entries = nodes.iter().filter_map(|node| if let Op::Entry(it) = node.op { Some((it, node)) } else { None });
        for ((template, node), name) in entries.zip(ENTRIES) {
            self.runs = 1.0;
            self.spoiled.clear();
            let (call, public) = self.entry(name, template, node);
            calls.push(call);
            items.extend(public);
            runs += self.runs;
        }
        self.runs = f64::from(1 << INPUTS) * (1.0 + runs + runs * runs);

        let (mut types, mut values) = (Vec::new(), Vec::new());
        for (owner, (type_name, value)) in &self.fields {
            types.push(format!("field{}: {type_name}", owner.0));
            values.push(format!("field{}: {value}", owner.0));
        }
        let (types, values, items) = (types.join(", "), values.join(", "), items.join(" "));
        let public = format!(
            "pub struct Handle {{ {types} }} \
             impl Handle {{ pub fn new() -> Self {{ unsafe {{ Handle{{ {values} }} }} }} }} {items}"
        );
        let last = calls.pop().expect("a library has an entry");
        let others: String = calls.iter().map(|call| format!("if coin() {{ {call} }} else ")).collect();
        let inputs: String = (0..INPUTS).map(|n| format!("let input{n} = coin(); ")).collect();
        let caller = format!(
            "unsafe extern \"C\" {{ safe fn coin() -> bool; safe fn rounds() -> i32; safe fn next_run() -> bool; }} \
             fn main() {{ while next_run() {{ {inputs}let mut handle = Handle::new(); \
             for _ in 0..rounds() {{ {others} {{ {last} }} }} }} }}"
        );
        (public, caller)
    }

    /// The caller's statement, and the library's items.
    fn entry(&mut self, entry: &str, template: &'static Template, node: &Node) -> (String, Vec<String>) {
        let blanks = Blanks { suffix: self.fresh(""), kind: 0, callee: None };
        let mut parameters = Parameters::default();
        let spelling = &mut Spelling::new(node.style);
        let (call, items) =
            self.fill_template(template, &blanks, spelling, &mut |writer, name, handle, _| match name {
                "name" => Some(entry.to_owned()),
                "params" | "args" => Some(Parameters::mark(name)),
                "open" => {
                    let scope = Scope { handle: Some(handle.to_owned()), ..Scope::of_function(Returns::Unit) };
                    let body = writer.callee(&node.body, &scope);
                    parameters = writer.parameters([], &body);
                    Some(format!("unsafe {{ {body} }}"))
                }
                _ => None,
            });
        (parameters.put_in(&call), items.iter().map(|item| parameters.put_in(item)).collect())
    }
}
