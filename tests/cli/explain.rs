//! `finalint explain SYMBOL` shows what the check went by, and nothing else.

use crate::sandbox::{LEAK, MANIFEST, Sandbox};

#[track_caller]
fn explains(sandbox: &Sandbox, arguments: &str, has: &[&str], lacks: &[&str]) {
    let said = sandbox.run(&format!("explain {arguments}")).ends(0, "").stdout;
    assert!(has.iter().all(|words| said.contains(words)), "{said}");
    assert!(!lacks.iter().any(|words| said.contains(words)), "{said}");
}

#[test]
fn each_package_that_calls_the_function_is_heard_and_no_other() {
    let sandbox = Sandbox::new(&[("Cargo.toml", "workspace.members = ['a', 'b']")]);
    for member in ["a", "b"] {
        sandbox.write(&format!("{member}/Cargo.toml"), MANIFEST.replace("demo", member));
        sandbox.write(&format!("{member}/src/lib.rs"), LEAK);
    }
    sandbox.write("a/finalint.toml", "contracts.renew.params.1 = 'replaces'");
    let configured = "the contract in a/finalint.toml\n  Used for 1 call: a/src/lib.rs:9:9\n";
    let assumed = "assumed from b/src/lib.rs:3:8\n  Used for 1 call: b/src/lib.rs:9:9\n";
    explains(&sandbox, "renew", &[configured, assumed], &[]);
    explains(&sandbox, "renew --config a/finalint.toml", &["Used for 2 calls"], &["assumed"]);
    sandbox.write("a/src/lib.rs", "");
    explains(&sandbox, "renew", &[assumed], &["finalint.toml"]);
}

#[test]
fn a_pattern_leaves_the_rest_to_guesses() {
    let sandbox = Sandbox::new(&[("lib.rs", LEAK), ("finalint.toml", "contracts.'ren*'.returns = 'new'")]);
    explains(&sandbox, "renew", &["the contract in finalint.toml", "does not speak of is guessed"], &[]);
    sandbox.write("finalint.toml", "contracts.'ren*'.params.1 = { effect = 'replaces', type = 'Other' }");
    explains(&sandbox, "renew", &["assumed from lib.rs:3", "says nothing of the arguments"], &["finalint.toml"]);
}

#[test]
fn a_rust_function_of_that_name_is_told_apart() {
    let library = "pub struct Text;\nimpl Drop for Text { fn drop(&mut self) {} }\n\
                   pub fn strdup(text: &Text) {}\npub unsafe fn obj_unref(obj: *mut u8) {}\n\
                   pub unsafe fn run(obj: *mut u8) { strdup(&Text); obj_unref(obj); shut() }\n\
                   unsafe extern \"C\" { #[link_name = \"shut64\"] fn shut(); }\n";
    let sandbox = Sandbox::new(&[("lib.rs", library), ("finalint.toml", "contracts.obj_unref.params.1 = 'frees'")]);
    explains(&sandbox, "strdup", &["Used for no call", "lib.rs:3:8: A Rust function has this name"], &[]);
    explains(&sandbox, "obj_unref", &["Used for 1 call", "takes the place of the Rust function"], &[]);
    explains(&sandbox, "shut", &["Used for no call", "links to `shut64`"], &[]);
}

#[test]
fn a_body_that_is_too_much_to_follow_gives_way() {
    let sandbox = Sandbox::package(LEAK);
    let step = |level: usize| {
        format!("void f{level}(char **t, char *a) {{ if (g()) f{0}(t, strdup(a)); else f{0}(t, a); }}\n", level + 1)
    };
    let body: String = (0..2000).map(step).collect();
    sandbox.write("src/renew.c", body + "void renew(char **text) { f0(text, *text); }\n");
    explains(
        &sandbox,
        "renew",
        &["assumed from src/lib.rs:3", "too much to follow, so it is not used"],
        &["its body at"],
    );
    let functions = &sandbox.run("coverage --format json").json()["functions"];
    assert_eq!((&functions[1]["evidence"], &functions[1]["unfollowed_body"]), (&"guessed".into(), &true.into()));
    assert_eq!(sandbox.json("")["findings"][0]["assumption"]["symbol"], "renew");
}
