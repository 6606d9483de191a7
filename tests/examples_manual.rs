//! `docs/rules.md` is generated from the rules' pages.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use finalint_rules::Rule;

const INTRODUCTION: &str = "\
<!-- Generated from rules/pages by `BLESS=1 cargo test --test examples_manual`. -->

# Rules

`finalint explain RULE` prints a rule's page. Each example is a whole program, which the tests lint,
compile and run under a memory checker. `//~ RULE` marks the line of the finding, and `//~| RULE` a step
of its trace.

| Rule | Fires when |
|---|---|
";

fn manual() -> String {
    let mut text = INTRODUCTION.to_owned();
    for rule in Rule::ALL {
        writeln!(text, "| [`{rule}`](#{rule}) | {} |", rule.summary()).unwrap();
    }
    for rule in Rule::ALL {
        text.push('\n');
        for line in rule.page().lines() {
            let is_heading = line.starts_with("# ") || line.starts_with("## ");
            writeln!(text, "{}{line}", if is_heading { "#" } else { "" }).unwrap();
        }
    }
    text
}

#[test]
fn the_manual_is_up_to_date() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules.md");
    if env::var_os("BLESS").is_some() {
        fs::write(&path, manual()).unwrap();
    }
    assert!(
        fs::read_to_string(&path).unwrap() == manual(),
        "docs/rules.md is stale: run `BLESS=1 cargo test --test examples_manual`"
    );
}
