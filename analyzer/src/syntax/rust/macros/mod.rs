//! `macro_rules!` expansion, and the reading of a few other macros' arguments.

pub(crate) mod arguments;
mod matcher;
pub(crate) mod paste;
pub(crate) mod select;

use crate::base::limits::{NESTING, Refusal, with_stack};
use crate::base::symbol::{Sym, Symbols, sym};
use crate::syntax::rust::cfg::CfgId;
use crate::syntax::token::{Cursor, Hygiene, Token, TokenKind, Tokens};
use matcher::{Binding, Matcher, Specifier};

/// One part of a rule's pattern or template.
enum Part {
    Token(Token),
    Group(Token, Vec<Part>, Token),
    /// In a template there is no specifier.
    Variable(Token, Option<Specifier>),
    Repeat {
        parts: Vec<Part>,
        separator: Vec<Token>,
        times: Times,
    },
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Times {
    Any,
    AtMostOnce,
    AtLeastOnce,
}

pub(crate) struct Macro {
    rules: Vec<Rule>,
}

struct Rule {
    pattern: Vec<Part>,
    template: Vec<Part>,
    /// The tokens of the template as it is written.
    size: usize,
}

/// What an invocation stands for.
pub(crate) enum Expanded {
    /// Code, and the hygiene of the tokens in it that the macro wrote.
    Code(Tokens, Hygiene),
    /// The first branch whose predicate holds, as with `cfg_if!`.
    Branches(Vec<select::Branch>),
    /// `cfg!`
    Predicate(CfgId),
    /// `include!`
    File,
    /// `asm!`
    Assembly,
    /// The macro is not known, or none of its rules matches.
    Unread,
}

/// What one expansion needs beyond its arguments.
pub(crate) struct Expansion<'a> {
    pub(crate) symbols: &'a Symbols,
    pub(crate) hygiene: Hygiene,
    /// The number of the crate that `$crate` names.
    pub(crate) home: u32,
    /// The tokens that may still be matched or written. It is shared with nested expansions.
    pub(crate) budget: &'a mut usize,
}

impl Macro {
    pub(crate) fn parse(rules: &Tokens, symbols: &Symbols) -> Macro {
        let mut cursor = rules.cursor();
        let mut rules = Vec::new();
        while let Some(pattern) = cursor.any_group() {
            cursor.eat_operator(b"=>");
            let Some(template) = cursor.any_group() else { break };
            let size = template.len();
            rules.push(Rule { pattern: parts(&pattern, Some(symbols), 0), template: parts(&template, None, 0), size });
            cursor.eat_operator(b";");
        }
        Macro { rules }
    }

    /// The expansion by the first rule that matches, if any does.
    pub(crate) fn expand(&self, arguments: &Tokens, mut how: Expansion<'_>) -> Result<Option<Tokens>, Refusal> {
        let attempts = [false, true].into_iter().flat_map(|docs| self.rules.iter().map(move |rule| (docs, rule)));
        for (assumes_docs, Rule { pattern, template, size }) in attempts {
            let matched = Matcher { budget: how.budget, assumes_docs }.whole(pattern, arguments);
            if *how.budget == 0 {
                return Err(Refusal::Macro);
            }
            if let Some(bindings) = matched {
                let mut output = Vec::with_capacity(size + arguments.len());
                how.transcribe(template, &bindings, &mut Vec::new(), &mut output)?;
                return Ok(Some(Tokens::new(output)));
            }
        }
        Ok(None)
    }
}

/// Reads a template, or a pattern if there are `specifiers` to read.
fn parts(tokens: &Tokens, specifiers: Option<&Symbols>, depth: usize) -> Vec<Part> {
    let mut list = Vec::new();
    let mut cursor = tokens.cursor();
    let nested = |inside: &Tokens| with_stack(|| parts(inside, specifiers, depth + 1));
    while let Some(&token) = cursor.peek().filter(|_| depth < NESTING) {
        let next = cursor.ahead(1).filter(|_| token.is_punct(b'$'));
        list.push(if let Some(inside) = cursor.any_group() {
            Part::Group(token, nested(&inside), tokens[cursor.at - 1])
        } else if let Some(&name) = next.filter(|next| next.is_word()) {
            cursor.at += 2;
            let symbols = specifiers.filter(|_| cursor.eat_operator(b":"));
            Part::Variable(name, symbols.and_then(|symbols| Some(Specifier::named(&symbols.text(cursor.bump()?.sym)))))
        } else if next.is_some_and(|next| next.opens(b'(')) {
            cursor.bump();
            let parts = nested(&cursor.any_group().unwrap_or_default());
            let ends = |cursor: &Cursor<'_>| b"*+?".iter().any(|&punct| cursor.at_punct(punct));
            let separator = cursor.capture(|cursor| {
                // In `$(…)+*` and `$(…)++` the first sign is the separator.
                if cursor.at_operator(b"+*") || cursor.at_operator(b"++") {
                    cursor.bump();
                }
                cursor.skip_until(ends);
            });
            let mut separator: Vec<Token> = separator.iter().filter(|t| t.extent == 0).copied().collect();
            if let Some(last) = separator.last_mut() {
                last.joint = false;
            }
            let times = match cursor.bump().map(|sign| sign.kind) {
                Some(TokenKind::Punct(b'?')) => Times::AtMostOnce,
                Some(TokenKind::Punct(b'+')) => Times::AtLeastOnce,
                _ => Times::Any,
            };
            Part::Repeat { parts, separator, times }
        } else {
            cursor.bump();
            Part::Token(token)
        });
    }
    list
}

/// In the order of the pattern. A rule has few variables, so a search costs less than a table.
type Bindings = Vec<(Sym, Binding)>;

/// The binding at the current turn of each repetition around it.
fn bound<'b>(bindings: &'b Bindings, name: Sym, turns: &[usize]) -> Option<&'b Binding> {
    let (_, whole) = bindings.iter().rfind(|binding| binding.0 == name)?;
    turns.iter().try_fold(whole, |binding, &turn| match binding {
        Binding::Repeated(list) => list.get(turn),
        Binding::One(..) => Some(binding),
    })
}

/// How often the variables in a repetition were matched.
fn repetitions(parts: &[Part], bindings: &Bindings, turns: &[usize]) -> Option<usize> {
    parts.iter().find_map(|part| match part {
        Part::Token(_) => None,
        Part::Group(_, parts, _) | Part::Repeat { parts, .. } => repetitions(parts, bindings, turns),
        Part::Variable(name, _) => match bound(bindings, name.sym, turns)? {
            Binding::Repeated(list) => Some(list.len()),
            Binding::One(..) => None,
        },
    })
}

impl Expansion<'_> {
    fn own(&self, token: Token) -> Token {
        Token { hygiene: self.hygiene, ..token }
    }

    fn transcribe(
        &mut self,
        parts: &[Part],
        bindings: &Bindings,
        turns: &mut Vec<usize>,
        output: &mut Vec<Token>,
    ) -> Result<(), Refusal> {
        for part in parts {
            let before = output.len();
            match part {
                Part::Token(token) => output.push(self.own(*token)),
                Part::Variable(name, _) => self.substitute(*name, bound(bindings, name.sym, turns), output),
                Part::Group(open, parts, close) => {
                    output.push(self.own(*open));
                    self.transcribe(parts, bindings, turns, output)?;
                    output.push(self.own(*close));
                    continue;
                }
                Part::Repeat { parts, separator, .. } => {
                    for turn in 0..repetitions(parts, bindings, turns).unwrap_or(0) {
                        if turn > 0 {
                            output.extend(separator.iter().map(|&token| self.own(token)));
                        }
                        turns.push(turn);
                        self.transcribe(parts, bindings, turns, output)?;
                        turns.pop();
                    }
                    continue;
                }
            }
            *self.budget = self.budget.checked_sub(output.len() - before).ok_or(Refusal::Macro)?;
        }
        Ok(())
    }

    fn substitute(&self, name: Token, binding: Option<&Binding>, output: &mut Vec<Token>) {
        let bracket = |kind, like: &Token| Token { kind, joint: false, sym: sym::EMPTY, ..*like };
        match binding {
            Some(Binding::One(tokens, specifier)) => match (tokens.first(), tokens.last()) {
                // With `a + b` for `$e`, `$e * 2` is `(a + b) * 2`.
                (Some(first), Some(last)) if *specifier == Specifier::Expression && has_operator(tokens) => {
                    output.push(bracket(TokenKind::Open(b'('), first));
                    output.extend_from_slice(tokens);
                    output.push(bracket(TokenKind::Close(b'('), last));
                }
                (_, Some(last)) => {
                    output.extend_from_slice(&tokens[..tokens.len() - 1]);
                    output.push(Token { joint: false, ..*last });
                }
                _ => {}
            },
            // In `#[$meta:meta]`, the variable may have matched a `///` comment, which the lexer drops.
            Some(Binding::Repeated(_)) => {}
            None if name.is(sym::CRATE) => {
                output.push(self.own(Token { kind: TokenKind::MacroCrate, extent: self.home, ..name }));
            }
            // A variable of a macro that this one defines.
            None => output.extend([self.own(bracket(TokenKind::Punct(b'$'), &name)), self.own(name)]),
        }
    }
}

fn has_operator(expression: &Tokens) -> bool {
    let mut cursor = expression.cursor();
    std::iter::from_fn(|| cursor.bump()).any(|token| match token.kind {
        TokenKind::Punct(punct) => !b":.".contains(&punct),
        TokenKind::Keyword => !matches!(token.sym, sym::SELF | sym::CRATE | sym::SUPER | sym::TRUE | sym::FALSE),
        TokenKind::Open(bracket) => bracket == b'{' && expression.len() > token.width(),
        _ => false,
    })
}

#[cfg(test)]
mod tests;
