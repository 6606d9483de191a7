use super::{Language, Lexer, balance, lex, literal_value};
use crate::base::files::Files;
use crate::base::symbol::Symbols;
use crate::syntax::token::{Token, TokenKind};

/// The tokens of a whole file, and the offset of its first error.
fn read(text: &str, language: Language, symbols: &Symbols) -> (Vec<Token>, Option<usize>) {
    let file = Files::default().add(None, text.into());
    let lexed = if language == Language::Rust {
        lex(text, 0..text.len(), file, symbols)
    } else {
        let (mut lexer, mut tokens) = (Lexer::new(text, 0..text.len(), language), Vec::new());
        while let Some(lexeme) = lexer.next() {
            tokens.push(lexer.token(lexeme, file, symbols));
        }
        balance(tokens)
    };
    (lexed.tokens.to_vec(), lexed.error.map(|span| span.start as usize))
}

/// Names and punctuation are shown as they are, other tokens as `Kind<text>`, and an error as `error@offset`.
#[track_caller]
fn check(language: Language, cases: &[(&str, &str)]) {
    for &(text, expected) in cases {
        let symbols = Symbols::default();
        let (tokens, error) = read(text, language, &symbols);
        let show = |token: &Token| match token.kind {
            TokenKind::Ident => symbols.text(token.sym).to_string(),
            TokenKind::Punct(byte) | TokenKind::Open(byte) => char::from(byte).to_string(),
            TokenKind::Close(b'(') => ")".to_owned(),
            TokenKind::Close(b'[') => "]".to_owned(),
            TokenKind::Close(_) => "}".to_owned(),
            kind => format!("{kind:?}<{}>", symbols.text(token.sym)),
        };
        let shown: Vec<_> = tokens.iter().map(show).chain(error.map(|at| format!("error@{at}"))).collect();
        assert_eq!(shown.join(" "), expected, "{text:?}");
    }
}

#[test]
fn words() {
    check(
        Language::Rust,
        &[
            ("let größe = _x", "Keyword<let> größe = _x"),
            ("r#type type", "type Keyword<type>"),
            // These are names in edition 2015, so the lowering decides what they are.
            ("async dyn await", "async dyn await"),
            ("b r c", "b r c"),
        ],
    );
    check(Language::C, &[("int type = match", "int type = match")]);
}

#[test]
fn numbers() {
    check(
        Language::Rust,
        &[
            ("1.5 2. 0xff_u8", "Number<1.5> Number<2.> Number<0xff_u8>"),
            ("0..9", "Number<0> . . Number<9>"),
            ("1.max(2)", "Number<1> . max ( Number<2> )"),
            ("pair.0.1", "pair . Number<0> . Number<1>"),
            ("0..1.5", "Number<0> . . Number<1.5>"),
        ],
    );
}

#[test]
fn strings_characters_and_lifetimes() {
    check(
        Language::Rust,
        &[
            (r#""a\"b" "\\" x"#, r#"Text<a\"b> Text<\\> x"#),
            (r#"b"a" c"b" r"c\" x"#, r"Text<a> Text<b> Text<c\> x"),
            (r###"r##"a"#b"## cr#"}"#"###, r##"Text<a"#b> Text<}>"##),
            (r#""// /*" x"#, "Text<// /*> x"),
            (r#"'a' '\'' b'(' '"'"#, r#"Char<a> Char<\'> Char<(> Char<">"#),
            ("&'a T 'r#a 'é'", "& Lifetime<'a> T Lifetime<'a> Char<é>"),
        ],
    );
    check(Language::C, &[(r#"L"a" 'ab' r"b""#, "Text<a> Char<ab> r Text<b>")]);
}

#[test]
fn comments_nest_only_in_rust() {
    check(Language::Rust, &[("a /* b /* c */ d */ e", "a e"), ("a /**/ b // \"c\n/// d\ne", "a b e")]);
    check(Language::C, &[("a /* b /* c */ d", "a d"), ("a \\\n b", "a b")]);
}

#[test]
fn what_comes_before_the_code_is_passed_over() {
    check(
        Language::Rust,
        &[
            ("\u{feff}a", "a"),
            ("#!/usr/bin/env cargo\na", "a"),
            ("#![no_std] a", "# ! [ no_std ] a"),
            ("#!/usr/bin/env cargo\n---\n[package]\n---\na", "a"),
        ],
    );
}

#[test]
fn brackets_always_balance() {
    check(Language::Rust, &[("f(a", "f ( a ) error@1"), ("{ f(a }", "{ f ( a ) } error@3")]);
    check(Language::C, &[("a ) b", "a b error@2"), ("{ f(a[ }", "{ f ( a [ ] ) } error@5"), ("( }", "( ) error@0")]);
}

#[test]
fn an_unclosed_literal_spoils_only_its_line() {
    check(
        Language::Rust,
        &[
            ("a \"b\nfn c() {}", "a Text<> Keyword<fn> c ( ) { } error@2"),
            ("a /* b\nfn c() {}", "a Keyword<fn> c ( ) { } error@2"),
        ],
    );
    check(Language::C, &[("a don't\nb", "a don Char<t> b")]);
}

#[test]
fn spans_count_bytes_and_brackets_know_their_partners() {
    let (tokens, _) = read("é(\"a\", [b])", Language::Rust, &Symbols::default());
    let found: Vec<_> = tokens.iter().map(|token| (token.span.start..token.span.end, token.width())).collect();
    assert_eq!(found, [(0..2, 1), (2..3, 7), (3..6, 1), (6..7, 1), (8..9, 3), (9..10, 1), (10..11, 1), (11..12, 1)]);
}

#[test]
fn punctuation_is_joint_only_without_a_space() {
    let (tokens, _) = read("a >= b > = c", Language::Rust, &Symbols::default());
    let joint: Vec<_> = tokens.iter().filter(|token| token.is_punct(b'>')).map(|token| token.joint).collect();
    assert_eq!(joint, [true, false]);
}

#[test]
fn values_of_literals() {
    for (text, language, expected) in [
        ("1_000usize", Language::Rust, Some(1000)),
        ("0xFFi32", Language::Rust, Some(255)),
        ("0o17", Language::Rust, Some(15)),
        ("0b101", Language::Rust, Some(5)),
        ("017", Language::Rust, Some(17)),
        ("017", Language::C, Some(15)),
        ("10UL", Language::C, Some(10)),
        ("b'a'", Language::Rust, Some(97)),
        (r"'\0'", Language::C, Some(0)),
        ("1.5", Language::Rust, None),
        ("0xffff_ffff_ffff_ffff", Language::Rust, None),
    ] {
        let symbols = Symbols::default();
        assert_eq!(literal_value(&read(text, language, &symbols).0[0], language, &symbols), expected, "{text}");
    }
}
