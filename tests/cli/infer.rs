//! `finalint infer`.

use crate::sandbox::{MANIFEST, Sandbox, list, text};

/// Frees a document twice at line 19, if `doc_finish` frees.
const TWICE: &str = r#"use std::ffi::c_void;
unsafe extern "C" {
    fn doc_open() -> *mut c_void;
    fn doc_finish(doc: *mut c_void);
}
pub struct Doc(*mut c_void);
impl Drop for Doc {
    fn drop(&mut self) {
        unsafe { doc_finish(self.0) }
    }
}
impl Doc {
    pub fn open() -> Doc {
        Doc(unsafe { doc_open() })
    }
}
impl Clone for Doc {
    fn clone(&self) -> Doc {
        Doc(self.0)
    }
}
"#;

fn symbols(sandbox: &Sandbox, arguments: &str) -> Vec<String> {
    let document = sandbox.run(&format!("infer --format json {arguments}")).ends(0, "").json();
    list(&document["contracts"]).iter().map(|it| text(&it["symbol"]).to_owned()).collect()
}

#[test]
fn pasting_the_contracts_makes_a_possible_finding_certain() {
    let sandbox = Sandbox::new(&[("Cargo.toml", MANIFEST), ("src/lib.rs", TWICE)]);
    assert_eq!(sandbox.json("")["findings"][0]["confidence"], "possible");
    let drafts = sandbox.run("infer").ends(0, "inferred 2 contracts for 2 guessed C functions").stdout;
    let (comments, _) = drafts.split_once("[contracts.doc_finish]\nparams.1 = \"frees\"\n").expect(&drafts);
    assert!(comments.starts_with("# src/lib.rs:"), "{drafts}");

    sandbox.write("finalint.toml", drafts);
    let report = sandbox.json("");
    assert_eq!((text(&report["findings"][0]["confidence"]), report.get("warnings")), ("certain", None));
    assert_eq!(sandbox.run("infer").ends(0, "no C function is guessed").stdout, "");
}

#[test]
fn a_function_of_two_members_gets_one_table_and_paths_select() {
    let sandbox = Sandbox::new(&[("Cargo.toml", "workspace.members = ['a', 'b']")]);
    for member in ["a", "b"] {
        sandbox.write(&format!("{member}/Cargo.toml"), MANIFEST.replace("demo", member));
        sandbox.write(&format!("{member}/src/lib.rs"), TWICE.replace("doc_open", &format!("{member}_open")));
    }
    assert_eq!(symbols(&sandbox, ""), ["a_open", "b_open", "doc_finish"]);
    assert_eq!(symbols(&sandbox, "b"), ["b_open", "doc_finish"]);
    sandbox.write("finalint.toml", sandbox.run("infer").stdout);
    assert!(!sandbox.run("check").ends(1, "all known").stderr.contains("warning"));
    sandbox.run("infer gone").ends(2, "cannot check gone");
}

#[test]
fn without_the_packs_a_function_of_libc_is_inferred_too() {
    let library = TWICE.replace("doc_finish", "fclose").replace("doc_open", "tmpfile");
    let sandbox = Sandbox::new(&[("lib.rs", &library)]);
    assert!(symbols(&sandbox, "").is_empty());
    assert_eq!(symbols(&sandbox, "--no-packs"), ["fclose", "tmpfile"]);
}
