use std::collections::BTreeSet;
use std::fs;

use super::library::Library;
use super::preprocess;
use super::settled::Settled;
use super::tally::Tally;

const SOURCE: &str = "
typedef struct item { char *name; void *data; int users; } item, *handle;
typedef void (*destructor)(void *);
item *item_new(void) { return calloc(1, sizeof(item)); }
void item_free(handle it) { free(it); }
int item_close(item *it, int busy) { if (busy) return 5; free(it); return 0; }
char *item_name(item *it) { return it->name; }
item *item_self(item *it, int bad) { if (bad) return 0; return it; }
void item_set(item *it, void *data, destructor done) { it->data = data; }
int item_open(item **out, int bad) { *out = 0; if (bad) return -1; *out = item_new(); return 0; }
int item_find(item **out, int bad) { if (bad) return -1; *out = item_new(); return 0; }
void item_renew(char **text) { free(*text); *text = malloc(8); }
void item_pass(item *it) { elsewhere(it); }
int item_count(const item *it) { return it->users; }
void item_log(const char *format, ...) { }
void item_old(flags, it) int flags; item *it; { free(it); }
static void item_private(item *it) { free(it); }
";

fn tally(source: &str, library: &Library, contract: &str) -> Tally {
    Tally::of(&format!("[contracts]\n{contract}"), source, library).unwrap()
}

fn disagreements(tally: &Tally) -> Vec<&str> {
    tally.disagreements.iter().map(|key| key.1.as_str()).collect()
}

#[test]
fn a_right_contract_agrees() {
    for contract in [
        "item_new = { returns = 'new' }",
        "item_free = { params.1 = 'frees' }",
        "item_close = { params.1 = { effect = 'frees', when = { result_not = 5 } } }",
        "item_close = { params.1 = { effect = 'frees', when = { param = 2, equals = 0 } } }",
        "item_name = { returns = { lent_by = 1 } }",
        "item_self = { returns = { argument = 1 }, nullable = true }",
        "item_set = { params.2 = { effect = 'keeps', destructor = 3 } }",
        "item_find = { params.1 = { effect = 'overwrites', when = 'success' }, success = 'zero' }",
        "item_renew = { params.1 = 'replaces' }",
        "item_count = {}",
        "item_old = { params.2 = 'frees' }",
        "'item_f*ee' = { params.1 = 'frees' }",
    ] {
        let tally = tally(SOURCE, &Library::default(), contract);
        assert_eq!((tally.contracts, tally.agree, disagreements(&tally)), (1, 1, vec![]), "{contract}");
    }
}

#[test]
fn a_wrong_contract_disagrees() {
    for (contract, expected) in [
        ("item_nwe = {}", "is not defined"),
        ("item_private = { params.1 = 'frees' }", "is not defined"),
        ("item_new = { params.1 = 'reads' }", "has no parameter 1"),
        ("item_count = { params.1 = 'clears' }", "has another type for parameter 1"),
        ("item_set = { params.2 = { effect = 'keeps', destructor = 1 } }", "has another type for parameter 1"),
        ("item_count = { returns = 'new' }", "has another type of result"),
        ("item_new = { returns = 'lent' }", "may return a new value"),
        ("item_name = { returns = 'new' }", "may return a lent value"),
        ("item_self = { returns = { argument = 1 } }", "may return null"),
        ("item_free = {}", "may free parameter 1"),
        ("item_close = { params.1 = 'frees' }", "may not free parameter 1"),
        ("item_set = {}", "may keep parameter 2"),
        ("item_count = { params.1 = 'keeps' }", "may not keep parameter 1"),
        ("item_find = {}", "may store a new value through parameter 1"),
        ("item_find = { params.1 = 'overwrites' }", "may not store a value through parameter 1"),
        ("item_renew = { params.1 = 'overwrites' }", "may free what is at parameter 1"),
        (
            "item_open = { params.1 = { effect = 'overwrites', when = 'success' }, success = 'zero' }",
            "stores null through parameter 1 on failure",
        ),
    ] {
        let tally = tally(SOURCE, &Library::default(), contract);
        assert_eq!((tally.agree, disagreements(&tally)), (0, vec![expected]), "{contract}");
    }
}

#[test]
fn what_is_not_followed_neither_agrees_nor_disagrees() {
    for (contract, understood) in
        [("item_pass = { params.1 = 'frees' }", 1), ("item_pass = {}", 1), ("item_log = { params.3 = 'keeps' }", 0)]
    {
        let tally = tally(SOURCE, &Library::default(), contract);
        assert_eq!((tally.found, tally.understood, tally.agree, tally.disagree()), (1, understood, 0, 0), "{contract}");
    }
}

#[test]
fn new_and_delete_are_followed_in_cpp() {
    let source = r#"
        Box::Box() : size{0} { }
        extern "C" {
        box_t *box_create() { return new box_t; }
        void box_destroy(box_t *box) { delete box; }
        }"#;
    let library = toml::from_str("crate = ''\nroot = ''\nsources = []\nlanguage = 'C++'").unwrap();
    let tally = tally(source, &library, "box_create = { returns = 'new' }\nbox_destroy = { params.1 = 'frees' }");
    assert_eq!(tally.agree, 2);
}

#[test]
fn a_library_is_preprocessed_without_its_build() {
    let root = tempfile::tempdir().unwrap();
    let source = "#include <stdio.h>\n#include \"../config.h\"\n#include \"names.h\"\n#error not configured\n\
                  #ifdef WITH_ITEMS\nDESTRUCTOR(item)\n#endif\n";
    fs::write(root.path().join("item.c"), source).unwrap();
    let template = "{- perl -}\n#define DESTRUCTOR(name) void name##_free(void *p) { free(p); }\n";
    fs::write(root.path().join("names.h.in"), template).unwrap();
    let settings = "crate = ''\nroot = ''\nsources = ['.']\ninclude = ['.']\nprelude = '#define WITH_ITEMS'";
    let library = toml::from_str(settings).unwrap();
    let source = preprocess::run(&library, root.path()).unwrap();
    assert_eq!(tally(&source, &library, "item_free = { params.1 = 'frees' }").agree, 1);
}

#[test]
fn unsettled_and_stale_disagreements_are_problems() {
    let entry =
        |reason| format!("[[lib]]\nfunctions = ['a', 'b']\ndisagreement = 'is not defined'\nreason = '{reason}'");
    let found = BTreeSet::from(["b", "c"].map(|name| (name.to_owned(), "is not defined".to_owned())));
    let problems = Settled::parse(&entry("It is a macro.")).unwrap().problems("lib", &found);
    assert_eq!(problems, ["unsettled: lib: c is not defined", "stale: lib: a is not defined"]);
    assert!(Settled::parse(&entry(" ")).is_err());
}
