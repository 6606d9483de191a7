//! `finalint debug`, and the worked example that `docs/architecture.md` makes of it.

use crate::sandbox::*;

/// What is under the heading `== TITLE`.
#[track_caller]
fn section<'a>(dump: &'a str, title: &str) -> &'a str {
    let (_, rest) = dump.split_once(&format!("== {title}\n")).unwrap_or_else(|| panic!("no `{title}` in\n{dump}"));
    rest.split("\n\n").next().unwrap().trim_end()
}

#[test]
fn the_ir_the_states_and_the_fault_are_shown() {
    let dump = Sandbox::package(LEAK).run("debug run").ends(0, "").stdout;
    assert!(section(&dump, "run at lib.rs:5").contains("= call renew("), "{dump}");
    assert!(section(&dump, "Runs").starts_with("A check runs it as an entry point."), "{dump}");
    let (before, after) = section(&dump, "Path 1 of 1").split_once("lib.rs:9\n").unwrap();
    assert!(before.contains("(Fresh, owned)") && after.contains("(Fresh, owned, Displaced)"), "{dump}");
    assert_eq!(section(&dump, "Values that stopped being tracked"), "none");
    assert!(section(&dump, "Faults").ends_with("Written at renew.c:1"), "{dump}");
}

#[test]
fn a_value_that_stops_being_tracked_has_a_reason() {
    let sandbox = Sandbox::package(&LEAK.replace(CALL, &format!("other::keep(text.get()); {CALL}")));
    assert_eq!(sandbox.findings(""), NONE);
    let dump = sandbox.run("debug run").ends(0, "").stdout;
    let losses = section(&dump, "Values that stopped being tracked");
    assert!(losses.ends_with(" at lib.rs:9: a C function with no contract may keep or free it"), "{dump}");
    assert_eq!(section(&dump, "Faults"), "none");
}

#[test]
fn a_method_is_named_with_or_without_its_type() {
    let sandbox = Sandbox::package("struct A; impl A { fn reset() {} }\nstruct B; impl B { fn reset() {} }\n");
    let shown = |name: &str| {
        let dump = sandbox.run(&format!("debug {name}")).ends(0, "").stdout;
        ["== A::reset at lib.rs:1\n", "== B::reset at lib.rs:2\n"].map(|heading| dump.contains(heading))
    };
    assert_eq!(shown("reset"), [true, true]);
    assert_eq!(shown("B::reset"), [false, true]);
}

#[test]
fn a_c_function_has_only_its_ir() {
    let dump = Sandbox::package(LEAK).run("debug renew").ends(0, "").stdout;
    assert!(section(&dump, "renew at renew.c:1").contains("= call extern strdup("), "{dump}");
    assert!(!dump.contains("== Runs"), "{dump}");
}

#[test]
fn an_unknown_function_or_path_is_an_error() {
    let sandbox = Sandbox::package(LEAK);
    assert_eq!(sandbox.run("debug walk").ends(2, "no function with a body is called `walk`").stdout, "");
    sandbox.run("debug strdup").ends(2, "no function with a body is called `strdup`");
    sandbox.run("debug run gone.rs").ends(2, "gone.rs: no such file");
}

#[test]
fn the_worked_example_shows_what_is_printed() {
    let (_, rest) = include_str!("../../docs/architecture.md").split_once("\n## A worked example\n").unwrap();
    let example = rest.split("\n## ").next().unwrap();
    let blocks = |fence: &'static str| example.split(fence).skip(1).map(|rest| rest.split_once("```").unwrap().0);
    let sandbox = Sandbox::new(&[("text.rs", blocks("```rust\n").next().unwrap())]);
    let dump = sandbox.run("debug greet text.rs").ends(0, "").stdout;
    let printed = format!("\n{dump}{}", sandbox.run("check text.rs").ends(1, "1 finding").stdout);

    // Each run of lines between two `...` is printed whole, and after the one before it.
    let excerpts: Vec<_> = blocks("```text\n").flat_map(|block| block.split("...\n")).collect();
    assert!(!excerpts.is_empty());
    let mut rest = &printed[..];
    for excerpt in excerpts {
        let Some(start) = rest.find(&format!("\n{excerpt}")) else {
            panic!("docs/architecture.md shows\n{excerpt}but the output is{printed}");
        };
        // The excerpt's last line end stays, as the start of the next line.
        rest = &rest[start + excerpt.len()..];
    }
}

#[test]
fn no_join_makes_an_owner_with_a_copied_pointer_seem_to_leak() {
    let each = |line: fn(usize) -> String| (0..5).map(line).collect::<String>();
    let moves = each(|n| {
        format!(
            "let text = make(); let raw{n} = text.0;
            let (left, right) = if libc::rand() > 0 {{ (Some(text), None) }} else {{ (None, Some(text)) }};"
        )
    });
    let library = format!(
        "pub struct Text(*mut libc::c_char);
        impl Drop for Text {{ fn drop(&mut self) {{ unsafe {{ libc::free(self.0.cast()) }} }} }}
        unsafe fn make() -> Text {{ let raw = libc::strdup(c\"a\".as_ptr()); assert!(!raw.is_null()); Text(raw) }}
        pub unsafe fn sort() {{ {moves} {} }}",
        each(|n| format!("libc::puts(raw{n});"))
    );
    let dump = Sandbox::package(&library).run("debug sort").ends(0, "").stdout;
    assert!(section(&dump, "Runs").contains("Faults with states joined: 0."), "{dump}");
}
