//! The grammar: templates of Rust with typed holes, read from `forms/*.txt`.
//!
//! A line `[Sort]` starts the forms of that [`Sort`]. The first of them is its least form, which
//! ends a recursion. `[T]` starts the forms that give an owner of any sort.
//! A form is `name flags: text`, and goes on over indented lines.
//!
//! | Flag | Meaning |
//! |---|---|
//! | `2018`, `2024` | The oldest edition that has the form |
//! | `tries` | It needs to be in a function that returns `Option<Buf>` |
//! | `leaks` | It may leave a block unfreed, on purpose |
//! | `wider` | It needs more of `std` than the rest, and is drawn only with `--wider` |
//!
//! | In the text | Becomes |
//! |---|---|
//! | `$Buf`, `$Stmt`, ... | A form of that sort. A probe follows each `$Stmt` |
//! | `$T`, `$ty` | A form of one sort of owner, the same all through this form, and its Rust type |
//! | `$in` | One of the inputs `a`, `b` and `c` |
//! | `$exit` | A `return`, `break` or `continue` that an enclosing form has offered |
//! | `$p` | A probe: a statement at which a run records what is alive, and where a use may go |
//! | `$spy` | A value whose `Drop` is a probe, which shows the order of drops in one scope |
//! | `$cell` | A new slot, which keeps a raw pointer to a block for the probes |
//! | `$params`, `$args` | The slots and the inputs, for a function's signature and for a call |
//! | `$field` | The field of `Buf` that holds its pointer |
//! | `#`, `$$` | A number that is unique to this use of the form, and `$` |
//! | `@{ ... }@` | Items, which go to the top level |
//!
//! Braces straight after a hole say what it may do, as in `$Stmt{again, x#: Buf, break 'l#}`.
//!
//! | In the braces | The hole |
//! |---|---|
//! | `closure` | Cannot take the exits of enclosing forms |
//! | `again` | May run twice, so it cannot move their variables |
//! | `x#: Sort` | May move, change or borrow this `mut` variable, once |
//! | `return`, `break 'l#`, `continue 'l#` | May take this exit. A sort after it is that of its value |

use std::sync::LazyLock;

const FILES: [&str; 5] = [
    include_str!("forms/values.txt"),
    include_str!("forms/bindings.txt"),
    include_str!("forms/scopes.txt"),
    include_str!("forms/closures.txt"),
    include_str!("forms/library.txt"),
];

pub(super) static FORMS: LazyLock<Vec<Form>> = LazyLock::new(|| FILES.into_iter().flat_map(parse_file).collect());

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Edition {
    E2015 = 2015,
    E2018 = 2018,
    E2021 = 2021,
    E2024 = 2024,
}

impl Edition {
    pub(super) const ALL: [Edition; 4] = [Edition::E2015, Edition::E2018, Edition::E2021, Edition::E2024];

    pub(super) fn year(self) -> u16 {
        self as u16
    }
}

/// What a form gives: a statement, a condition, a `&Buf`, or one of the types that own blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Stmt,
    Bool,
    Ref,
    Buf,
    Two,
    Pair,
    Duo,
    Arr,
    Opt,
    Res,
    Either,
    Box,
    Vec,
    Rc,
}

impl Sort {
    /// The sorts that `$T` stands for. `Rc` is not one, as all its forms are `wider`.
    pub(super) const OWNERS: [Sort; 10] = {
        use Sort::*;
        [Buf, Two, Pair, Duo, Arr, Opt, Res, Either, Box, Vec]
    };

    pub(super) fn rust_type(self) -> &'static str {
        match self {
            Sort::Stmt => "()",
            Sort::Bool => "bool",
            Sort::Ref => "&Buf",
            Sort::Buf => "Buf",
            Sort::Two => "(Buf, Buf)",
            Sort::Pair => "Pair",
            Sort::Duo => "Duo",
            Sort::Arr => "[Buf; 3]",
            Sort::Opt => "Option<Buf>",
            Sort::Res => "Result<Buf, Buf>",
            Sort::Either => "Either",
            Sort::Box => "Box<Buf>",
            Sort::Vec => "Vec<Buf>",
            Sort::Rc => "Rc<Buf>",
        }
    }

    pub(super) fn least_form(self) -> &'static Form {
        FORMS.iter().find(|form| form.gives == Typed::Fixed(self)).expect("each sort has a form")
    }
}

/// A sort as a form names it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Typed {
    Fixed(Sort),
    /// `T`
    Generic,
}

impl Typed {
    fn parse(name: &str) -> Typed {
        if name == "T" {
            return Typed::Generic;
        }
        let mut sorts = Sort::OWNERS.into_iter().chain([Sort::Stmt, Sort::Bool, Sort::Ref, Sort::Rc]);
        Typed::Fixed(sorts.find(|sort| format!("{sort:?}") == name).unwrap_or_else(|| panic!("no sort `{name}`")))
    }

    pub(super) fn sort(self, generic: Sort) -> Sort {
        match self {
            Typed::Fixed(sort) => sort,
            Typed::Generic => generic,
        }
    }
}

#[derive(Debug)]
pub(super) struct Form {
    pub(super) name: &'static str,
    pub(super) gives: Typed,
    pub(super) since: Edition,
    pub(super) tries: bool,
    pub(super) leaks: bool,
    pub(super) wider: bool,
    pub(super) pieces: Vec<Piece>,
}

#[derive(Debug)]
pub(super) enum Piece {
    Text(String),
    Hole(Hole),
    Input,
    Exit,
    Probe,
    Spy,
    Cell,
    Type,
    Field,
    /// All that follows is items.
    Items,
}

#[derive(Debug)]
pub(super) struct Hole {
    pub(super) wants: Typed,
    /// Whether any expression can stand here without parentheses.
    pub(super) delimited: bool,
    pub(super) hides_exits: bool,
    pub(super) hides_variables: bool,
    pub(super) variables: Vec<(String, Typed)>,
    /// Each one's keyword and label, and the sort of its value.
    pub(super) exits: Vec<(String, Option<Typed>)>,
}

impl Form {
    pub(super) fn named(name: &str) -> &'static Form {
        FORMS.iter().find(|form| form.name == name).unwrap_or_else(|| panic!("no form `{name}`"))
    }

    pub(super) fn can_give(&self, sort: Sort) -> bool {
        match self.gives {
            Typed::Fixed(own) => own == sort,
            Typed::Generic => Sort::OWNERS.contains(&sort),
        }
    }

    pub(super) fn needs_an_exit(&self) -> bool {
        self.pieces.iter().any(|piece| matches!(piece, Piece::Exit))
    }

    /// The pieces that have something to choose.
    pub(super) fn choices(&self) -> impl Iterator<Item = &Piece> {
        self.pieces.iter().filter(|piece| matches!(piece, Piece::Hole(_) | Piece::Input | Piece::Exit))
    }
}

fn parse_file(file: &'static str) -> Vec<Form> {
    let mut forms = Vec::new();
    let mut gives = Typed::Generic;
    let mut lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with('#')).peekable();
    while let Some(line) = lines.next() {
        if let Some(name) = line.strip_prefix('[') {
            gives = Typed::parse(name.trim_end_matches(']'));
            continue;
        }
        let (head, text) = line.split_once(':').unwrap_or_else(|| panic!("no colon in `{line}`"));
        let mut text = text.trim().to_owned();
        while let Some(more) = lines.next_if(|line| line.starts_with(' ')) {
            text = format!("{text} {}", more.trim());
        }
        let mut words = head.split(' ');
        let name = words.next().unwrap_or_default();
        let pieces = parse_text(&text);
        let mut form = Form { name, gives, since: Edition::E2015, tries: false, leaks: false, wider: false, pieces };
        for flag in words {
            match flag {
                "2018" => form.since = Edition::E2018,
                "2024" => form.since = Edition::E2024,
                "tries" => form.tries = true,
                "leaks" => form.leaks = true,
                "wider" => form.wider = true,
                _ => panic!("`{name}` has the unknown flag `{flag}`"),
            }
        }
        forms.push(form);
    }
    forms
}

fn parse_text(text: &str) -> Vec<Piece> {
    let Some((code, items)) = text.split_once("@{") else { return parse_code(text) };
    let mut pieces = parse_code(code.trim());
    pieces.push(Piece::Items);
    pieces.extend(parse_code(items.trim_end_matches("}@").trim()));
    pieces
}

fn parse_code(code: &str) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut rest = code;
    while let Some((text, after)) = rest.split_once('$') {
        pieces.push(Piece::Text(text.to_owned()));
        let before = &code[..code.len() - after.len() - 1];
        let length = if after.starts_with('$') { Some(1) } else { after.find(|it: char| !it.is_alphabetic()) };
        let name;
        (name, rest) = after.split_at(length.unwrap_or(after.len()));
        pieces.push(match name {
            "$" => Piece::Text("$".to_owned()),
            "params" => Piece::Text("s: &Seen, a: bool, b: bool, c: bool".to_owned()),
            "args" => Piece::Text("s, a, b, c".to_owned()),
            "in" => Piece::Input,
            "exit" => Piece::Exit,
            "p" => Piece::Probe,
            "spy" => Piece::Spy,
            "cell" => Piece::Cell,
            "ty" => Piece::Type,
            "field" => Piece::Field,
            _ => {
                let options;
                (options, rest) = rest.strip_prefix('{').and_then(|it| it.split_once('}')).unwrap_or(("", rest));
                Piece::Hole(parse_hole(Typed::parse(name), options, is_delimited(before, rest)))
            }
        });
    }
    pieces.push(Piece::Text(rest.to_owned()));
    pieces
}

fn is_delimited(before: &str, after: &str) -> bool {
    let (before, after) = (before.trim_end(), after.trim_start());
    let openers = ["(", "[", "{", "}", ",", ";", ":", " =", "+=", "=>", "|", "$p", "$Stmt", "break", "'l#"];
    openers.iter().any(|opener| before.ends_with(opener)) && after.starts_with([')', ']', '}', ',', ';'])
}

fn parse_hole(wants: Typed, options: &str, delimited: bool) -> Hole {
    let mut hole =
        Hole { wants, delimited, hides_exits: false, hides_variables: false, variables: Vec::new(), exits: Vec::new() };
    for option in options.split(", ").filter(|option| !option.is_empty()) {
        if option == "closure" {
            hole.hides_exits = true;
        } else if option == "again" {
            hole.hides_variables = true;
        } else if let Some((name, sort)) = option.split_once(": ") {
            hole.variables.push((name.to_owned(), Typed::parse(sort)));
        } else {
            hole.exits.push(match option.rsplit_once(' ') {
                Some((exit, sort)) if sort.starts_with(char::is_uppercase) => {
                    (exit.to_owned(), Some(Typed::parse(sort)))
                }
                _ => (option.to_owned(), None),
            });
        }
    }
    hole
}
