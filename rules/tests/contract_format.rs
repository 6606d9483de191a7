//! The TOML format of contracts: what it accepts, and what it says about the rest.

use finalint_rules::contract::{Constant, Contract, Contracts, Effect, Param, Success, Test, Value, When};

fn contract(text: &str, symbol: &str) -> Option<Contract> {
    toml::from_str::<Contracts>(text).unwrap().get(symbol)
}

const EVERYTHING: &str = r#"
[f]
params.1 = ["advances", { effect = "takes", when = "sometimes" }]
params.2 = { effect = "overwrites", when = "success", with = "lent" }
params.last = { effect = "overwrites", when = "failure", type = "GError" }
params.10 = { effect = "overwrites", when = { param = 2, lacks = "GLOB_APPEND" } }
params.3 = { effect = "frees", fields = ["message"] }
returns = { into = 1 }
success = "zero"
source = "f(3)"
"#;

#[test]
fn every_key_reaches_the_model() {
    let f = contract(EVERYTHING, "f").unwrap();
    let lacks_append =
        When::Argument { param: Param::Index(1), test: Test::Lacks(Constant::Name("GLOB_APPEND".into())) };
    let clauses = f.params.iter();
    let clauses: Vec<_> = clauses.map(|c| (c.param, c.effect, c.when.clone())).collect();
    assert_eq!(
        clauses,
        [
            (Param::Index(0), Effect::Advances, When::Always),
            (Param::Index(0), Effect::Takes, When::Sometimes),
            (Param::Index(1), Effect::Overwrites, When::Success),
            (Param::Index(2), Effect::Frees, When::Always),
            (Param::Index(9), Effect::Overwrites, lacks_append),
            (Param::Last, Effect::Overwrites, When::Failure),
        ]
    );
    assert_eq!((f.params[2].with, f.params[4].with), (Value::Lent, Value::New));
    assert_eq!(f.params[3].fields, ["message"]);
    assert_eq!(f.params[5].type_name.as_deref(), Some("GError"));
    assert_eq!(f.returns, Some(Value::Into(Param::Index(0))));
    assert_eq!(f.success, Some(Success::Zero));
    assert_eq!(f.source.as_deref(), Some("f(3)"));
    assert!(!f.partial);
}

#[test]
fn a_contract_describes_itself() {
    assert_eq!(
        contract(EVERYTHING, "f").unwrap().describe().join("\n"),
        "It advances the pointer that argument 1 points at.
Sometimes it takes ownership of argument 1.
On success it overwrites what argument 2 points at, without freeing the old value, with a lent \
value that the caller must not release.
It frees argument 3, or drops one reference to it. The field `message` is freed with it.
When argument 2 lacks `GLOB_APPEND`, it overwrites what argument 10 points at, without freeing the \
old value, with a new value that the caller must release.
On failure it overwrites what the last argument points at, without freeing the old value, with a \
new value that the caller must release, if that argument's type is a pointer to `GError`.
It only borrows any other argument.
It returns a pointer into argument 1.
A result of 0 means success."
    );
}

const CONDITIONS_AND_SLOTS: &str = r#"
[f]
params.out = { effect = "overwrites", when = ["success", "empty"], destructor = "free", family = "malloc" }
params.2 = { effect = "frees", when = { result_not = "EAGAIN" }, contents = true, size = 3 }
params.4 = { effect = "keeps", by = 2, destructor = 5, when = { param = 5, differs = -1, assume = true } }
params.6 = { effect = "stores", slot = { of = 2, name = "data", key = 7 } }
params.8 = ["changes", { effect = "detaches", when = { result = 3 } }]
returns = [{ value = { stored = "out" }, when = { param = 9, equals = 0 } }, { value = { lent_by = 2 } }]
nullable = true
family = "acme"
success = "zero"
"#;

#[test]
fn conditions_and_slots_describe_themselves() {
    let f = contract(CONDITIONS_AND_SLOTS, "f").unwrap();
    assert_eq!(f.mentioned().len(), 10);
    assert_eq!(
        f.describe().join("\n"),
        "When the result is not `EAGAIN`, it frees argument 2, or drops one reference to it. All that C has put in the \
struct is freed with it. It frees only as much as argument 3 says.
When argument 5 is not `-1` or is not known, it keeps argument 4 for argument 2 to use later. If argument 5 is a \
function, that frees it later.
It stores argument 6 in the slot `data` of argument 2 that argument 7 chooses.
It changes argument 8, which ends the loans that last until a change.
When the result is `3`, it may give the caller argument 8, or something that it has lent.
When it succeeds and the cell holds null, it overwrites what the argument `out` points at, without freeing the old \
value, with a new value that the caller must release. If the argument `free` is a function, that frees what is left \
in that value's slots later. That value is of the family `malloc`.
It only borrows any other argument.
When argument 9 is `0`, it returns what the cell at the argument `out` then holds.
Otherwise it returns a value that argument 2 lends until it is freed, or null.
What it makes or releases is of the family `acme`.
A result of 0 means success."
    );
}

#[test]
fn a_printed_contract_reads_back_the_same() {
    for text in [EVERYTHING, CONDITIONS_AND_SLOTS, "[f]"] {
        let f = contract(text, "f").unwrap();
        let printed = f.to_toml("f$UNIX2003").replace("[contracts.", "[");
        assert_eq!(contract(&printed, "f$UNIX2003"), Some(f), "{printed}");
    }
}

#[test]
fn an_empty_table_only_reads() {
    assert_eq!(contract("[f]", "f"), Some(Contract::default()));
    assert_eq!(contract("[f]", "g"), None);
}

#[test]
fn errors_give_the_reason_and_the_place() {
    // The text of `[f]`, the part that the error must point at, and how its message starts.
    #[rustfmt::skip]
    let cases = [
        ("parms.1 = 'frees'", "parms", "unknown field `parms`, expected one of `params`,"),
        ("params.1 = 'free'", "'free'", "unknown variant `free`, expected one of `reads`,"),
        ("params.1 = ['reads', 'free']", "'free'", "unknown variant `free`, expected"),
        ("params.1 = [{ efect = 'frees' }]", "efect", "unknown field `efect`, expected"),
        ("params.1 = { effect = 'free' }", "'free'", "unknown variant `free`, expected"),
        ("params.1 = { when = 'always' }", "{ when = 'always' }", "missing field `effect`"),
        ("params.1 = []", "[]", "invalid length 0"),
        ("params.1 = 3", "3", "invalid type: integer `3`, expected an effect"),
        ("params.0 = 'frees'", "0", "invalid position `0`, expected a number from 1"),
        ("params.01 = 'frees'", "01", "invalid position `01`"),
        ("params.out-cell = 'frees'", "out-cell", "invalid position `out-cell`"),
        ("params.1 = 'stores'", "'stores'", "`stores` needs a `slot`"),
        ("params.1 = { effect = 'takes', by = 2 }", "{ effect = 'takes', by = 2 }", "`by` goes"),
        ("params.1 = { effect = 'frees', when = { result = 1, has = 2 } }", "{ result = 1, has = 2 }", "expected `param`"),
        ("params.1 = { effect = 'frees', when = ['empty', 'failure'] }", "[f]", "missing field `success`"),
        ("returns = [{ value = 'new' }, { value = 'lent' }]", "[{ value = 'new' }, { value = 'lent' }]", "only the last"),
        ("returns = [{ value = 'new', when = 'empty' }]", "[f]", "a case of `returns` can depend only"),
        ("params.1 = { effect = 'frees', when = 'ok' }", "'ok'", "unknown variant `ok`, expected"),
        ("params.1 = { effect = 'frees', when = { param = 2, is = 1 } }", "is", "unknown field `is`"),
        ("params.1 = { effect = 'frees', when = { param = 2 } }", "{ param = 2 }", "expected exactly one"),
        ("params.1 = { effect = 'frees', with = 'new' }", "{ effect = 'frees', with = 'new' }", "`with` goes"),
        ("params.1 = { effect = 'takes', fields = ['a'] }", "{ effect = 'takes', fields = ['a'] }", "`fields` goes"),
        ("params.1 = { effect = 'frees', when = 'success' }", "[f]", "missing field `success`"),
        ("returns = 'owned'", "'owned'", "unknown variant `owned`, expected one of `new`,"),
        ("returns = { arg = 1 }", "arg", "unknown variant `arg`, expected"),
        ("returns = { into = 0 }", "0", "invalid position `0`"),
        ("success = 'true'", "'true'", "unknown variant `true`, expected one of `zero`,"),
        ("['libc::free']", "'libc::free'", "invalid key \"libc::free\""),
    ];
    for (body, place, message) in cases {
        let text = format!("[f]\n{body}");
        let error = toml::from_str::<Contracts>(&text).unwrap_err();
        assert!(error.message().starts_with(message), "{error}");
        assert_eq!(&text[error.span().unwrap()], place, "{error}");
    }
}

#[test]
fn a_star_stands_for_any_text() {
    let cases = [
        ("*", "f", true),
        ("*_free", "x_free", true),
        ("*_free", "x_free_all", false),
        ("x_*", "x_", true),
        ("ab*ba", "aba", false),
        ("x*_get0_*", "x509_get0_key", true),
        ("*a*b*", "ba", false),
        ("a**b", "ab", true),
    ];
    for (pattern, symbol, matches) in cases {
        let found = contract(&format!("['{pattern}']"), symbol);
        assert_eq!(found.is_some(), matches, "{pattern} on {symbol}");
    }
}

#[test]
fn patterns_merge_and_an_exact_contract_wins_whole() {
    let text = "
        'x_*' = { params.1 = 'takes', params.2 = 'retains', returns = 'new', source = 'wide' }
        'x_*_free' = { params.1 = 'frees', source = 'narrow' }
        x_own_free = {}";
    let merged = contract(text, "x_list_free").unwrap();
    let effects: Vec<_> = merged.params.iter().map(|clause| clause.effect).collect();
    assert_eq!(effects, [Effect::Frees, Effect::Retains]);
    assert_eq!(merged.returns, Some(Value::New));
    assert_eq!(merged.source.as_deref(), Some("narrow; wide"));
    assert!(merged.partial);
    assert_eq!(contract(text, "x_own_free"), Some(Contract::default()));
}

#[test]
fn a_clause_is_never_read_under_another_patterns_success() {
    let text = "
        'x_*' = { params.2 = { effect = 'takes', when = 'success' }, success = 'nonzero' }
        'x_add_*' = { success = 'zero' }";
    let when = |symbol| contract(text, symbol).unwrap().params[0].when.clone();
    assert_eq!(when("x_push"), When::Success);
    assert_eq!(when("x_add_item"), When::Sometimes);
}
