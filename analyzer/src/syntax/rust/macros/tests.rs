use super::{Expansion, Macro};
use crate::base::files::Files;
use crate::base::limits::Refusal;
use crate::base::symbol::Symbols;
use crate::syntax::lexer::lex;
use crate::syntax::token::{Hygiene, Token, TokenKind, Tokens};

const OWN: Hygiene = Hygiene(1);

fn tokens(text: &str, symbols: &Symbols) -> Tokens {
    lex(text, 0..text.len(), Files::default().add(None, text.into()), symbols).tokens
}

fn expand(rules: &str, arguments: &str, mut budget: usize, symbols: &Symbols) -> Result<Option<Vec<Token>>, Refusal> {
    let how = Expansion { symbols, hygiene: OWN, home: 7, budget: &mut budget };
    let expanded = Macro::parse(&tokens(rules, symbols), symbols).expand(&tokens(arguments, symbols), how)?;
    Ok(expanded.map(|tokens| tokens.to_vec()))
}

/// Each case is the arguments, and what they expand to if a rule matches. Spaces do not count.
#[track_caller]
fn check(rules: &str, cases: &[(&str, Option<&str>)]) {
    let symbols = Symbols::default();
    let spelt = |tokens: &[Token]| {
        let spell = |token: &Token| match token.kind {
            TokenKind::Punct(byte) | TokenKind::Open(byte) => char::from(byte).to_string(),
            TokenKind::Close(byte) => format!("/{}", char::from(byte)),
            _ => symbols.text(token.sym).to_string(),
        };
        tokens.iter().map(spell).collect::<Vec<_>>().join(" ")
    };
    for &(arguments, expected) in cases {
        let found = expand(rules, arguments, 10_000, &symbols).unwrap();
        let expected = expected.map(|text| spelt(&tokens(text, &symbols)));
        assert_eq!(found.as_deref().map(spelt), expected, "{rules} on `{arguments}`");
    }
}

#[test]
fn the_first_rule_that_matches_is_used() {
    check(
        "() => { none }; (a) => { word }; ([$x:tt]) => { group }; ($x:ident) => { name };",
        &[
            ("", Some("none")),
            ("a", Some("word")),
            ("b", Some("name")),
            ("[1]", Some("group")),
            ("(1)", None),
            ("a a", None),
        ],
    );
    check("(a = $($x:tt)*) => { one }", &[("a = b", Some("one")), ("a == b", None), ("a => b", None)]);
    check("($x:tt : $($y:tt)*) => { field }", &[("a: b", Some("field")), ("a:::b", Some("field")), ("a::b", None)]);
}

/// Each case is a specifier, the arguments, and those with brackets around what the fragment takes.
#[test]
fn where_a_fragment_ends() {
    for (specifier, arguments, expected) in [
        ("block", "{ a; b } c", Some("[{ a; b }] c")),
        ("block", "(a)", None),
        ("expr", "f::<A, B>(x), y", Some("[(f::<A, B>(x))], y")),
        ("expr", "|a, b| a, c", Some("[(|a, b| a)], c")),
        ("expr", "a < b, c > d", Some("[(a < b)], c > d")),
        ("expr", "a as Map<K, V> => b", Some("[(a as Map<K, V>)] => b")),
        ("expr", "let a = b", None),
        ("ident", "self.a", Some("[self].a")),
        ("ident", "_", None),
        ("item", "pub fn f() -> A {} struct B;", Some("[pub fn f() -> A {}] struct B;")),
        ("item", "const A: B = C { d }; e", Some("[const A: B = C { d };] e")),
        ("lifetime", "'a b", Some("['a] b")),
        ("lifetime", "'a'", None),
        ("literal", "-1 - 2", Some("[-1] - 2")),
        ("literal", "true", Some("[true]")),
        ("literal", "a", None),
        ("meta", "cfg(a, b), c", Some("[cfg(a, b)], c")),
        ("pat", "A(x) | B { x } if x", Some("[A(x) | B { x }] if x")),
        ("pat", "1..=5 => a", Some("[1..=5] => a")),
        ("path", "a::B<C, D> { e }", Some("[a::B<C, D>] { e }")),
        ("path", "&A", None),
        ("stmt", "let a = b; c", Some("[let a = b]; c")),
        ("tt", "(a b) c", Some("[(a b)] c")),
        ("tt", "..= a", Some("[..=] a")),
        ("tt", "", None),
        ("ty", "&'a mut [Map<K, V>] = b", Some("[&'a mut [Map<K, V>]] = b")),
        ("ty", "fn(A) -> B, c", Some("[fn(A) -> B], c")),
        ("ty", "dyn A + B where", Some("[dyn A + B] where")),
        ("ty", "1", None),
        ("vis", "pub(crate) fn", Some("[pub(crate)] fn")),
        ("vis", "fn", Some("[] fn")),
    ] {
        check(&format!("($x:{specifier} $($rest:tt)*) => {{ [$x] $($rest)* }}"), &[(arguments, expected)]);
    }
}

#[test]
fn an_expression_keeps_its_precedence() {
    check("($x:expr) => { $x * 2 }", &[("a + b", Some("(a + b) * 2")), ("a.b(c + d)", Some("a.b(c + d) * 2"))]);
}

#[test]
fn repetitions() {
    check(
        "($($x:ident),* $(,)?) => { $($x);* }",
        &[("", Some("")), ("a, b", Some("a; b")), ("a, b,", Some("a; b")), ("a,,", None), ("a b", None)],
    );
    check("($($x:ident)+) => { $($x)&&+ }", &[("a b", Some("a && b")), ("", None)]);
    check("($($x:ident)++) => { $($x)* }", &[("a + b", Some("a b"))]);
    check(
        "($x:ident $(= $y:tt)?) => { $x $(($y))? }",
        &[("a", Some("a")), ("a = 1", Some("a(1)")), ("a = 1 = 2", None)],
    );
    check(
        "($f:ident $($k:ident [$($v:tt)*])*) => { $($($f($k, $v))*;)* }",
        &[("f a [1 2] b [] c [3]", Some("f(a, 1) f(a, 2); ; f(c, 3);"))],
    );
}

/// To rustc, `/// text` is `#[doc = "text"]`. The lexer has dropped it.
#[test]
fn a_doc_comment_meets_an_attribute() {
    check("(#[$doc:meta] $x:ident) => { $x }", &[("/// text\n a", Some("a")), ("#[inline] a", Some("a"))]);
    check("($(#[$doc:meta])+ $x:ident) => { $(#[$doc])+ $x }", &[("/// text\n a", Some("a"))]);
}

#[test]
fn a_macro_may_define_another() {
    check(
        "($name:ident) => { macro_rules! $name { ($x:expr) => { $x } } }",
        &[("inner", Some("macro_rules! inner { ($x:expr) => { $x } }"))],
    );
}

#[test]
fn only_what_the_macro_wrote_gets_its_hygiene() {
    let found = expand("($x:ident) => { a $x $crate }", "a", 100, &Symbols::default()).unwrap().unwrap();
    let found: Vec<_> = found.iter().map(|token| (token.kind, token.hygiene, token.extent)).collect();
    assert_eq!(
        found,
        [(TokenKind::Ident, OWN, 0), (TokenKind::Ident, Hygiene::default(), 0), (TokenKind::MacroCrate, OWN, 7)]
    );
}

#[test]
fn matching_and_writing_both_spend_the_budget() {
    let length = |rules, budget| Ok(expand(rules, &"a ".repeat(20), budget, &Symbols::default())?.map(|all| all.len()));
    assert_eq!(length("($($x:tt)*) => {}", 10), Err(Refusal::Macro));
    assert_eq!(length("($($x:tt)*) => {}", 50), Ok(Some(0)));
    assert_eq!(length("($($x:tt)*) => { $($x $x)* }", 50), Err(Refusal::Macro));
    assert_eq!(length("($($x:tt)*) => { $($x $x)* }", 100), Ok(Some(40)));
}
