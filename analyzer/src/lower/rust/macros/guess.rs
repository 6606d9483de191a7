//! What the name and the place of an unread macro suggest about where control goes after it.

use crate::base::files::Span;
use crate::base::symbol::sym;
use crate::syntax::rust::item::ends_statement;
use crate::syntax::token::{Token, TokenKind};
use crate::syntax::tree::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Suggests {
    /// `bail!`
    Returning,
    /// `fatal!`
    Aborting,
    /// `try_ffi!` or `bail_if!`, which go on when all is well.
    Checking,
    /// `debug!`, which goes on and only looks at its arguments.
    Logging,
    /// Also `error!`, which logs in one crate and raises in another.
    Nothing,
}

const CHECKING: &[&str] =
    &["assert", "check", "ensure", "expect", "if", "on", "or", "require", "try", "unless", "unwrap", "verify", "when"];
const RETURNING: &[&str] = &["bail", "fail", "raise", "ret", "return", "throw", "yeet"];
const ABORTING: &[&str] = &["abort", "bug", "die", "exit", "fatal", "panic", "todo", "unimplemented", "unreachable"];
const LOGGING: &[&str] =
    &["debug", "eprint", "eprintln", "info", "log", "print", "println", "trace", "warn", "warning"];

pub(super) fn suggests(name: &str) -> Suggests {
    let lists = [
        (CHECKING, Suggests::Checking),
        (RETURNING, Suggests::Returning),
        (ABORTING, Suggests::Aborting),
        (LOGGING, Suggests::Logging),
    ];
    let found = lists.into_iter().find(|(words, _)| name.split('_').any(|word| words.contains(&word)));
    found.map_or(Suggests::Nothing, |(_, meaning)| meaning)
}

/// What an invocation is the last thing in. A macro that always leaves has no code after it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Ends {
    Nothing,
    /// A block that is no branch, such as a function's or a loop's.
    Block,
    /// A side of an `if`, or an arm of a `match`.
    Branch,
}

/// What the invocation is the last thing in. `None` if nothing follows it in its tree, which is then a
/// function's body or another macro's expansion.
pub(super) fn ends(node: Node<'_>) -> Option<Ends> {
    let (before, after) = node.surroundings();
    ends_between(before, node.token_list().len(), after)
}

/// The same for the invocation that is written at `span` in a function's body.
pub(super) fn ends_in(body: &[Token], span: Span) -> Option<Ends> {
    let first = body.iter().position(|token| span.contains(token.span))?;
    let length = body[first..].iter().take_while(|token| span.contains(token.span)).count();
    ends_between(&body[..first], length, &body[first + length..])
}

fn ends_between(all_before: &[Token], own: usize, all_after: &[Token]) -> Option<Ends> {
    let length = all_before.len() + own + all_after.len();
    let (mut before, mut after, mut found) = (all_before, all_after, Ends::Nothing);
    loop {
        after = &after[after.iter().take_while(|token| token.is_punct(b';')).count()..];
        let next = after.first()?;
        let closes = next.kind == TokenKind::Close(b'{');
        if is_arm(before) && (closes || next.is_punct(b',')) {
            return Some(Ends::Branch);
        }
        let open = (length - after.len()).checked_sub(next.extent as usize);
        let Some(head) = open.and_then(|open| all_before.get(..open)).filter(|_| closes) else { return Some(found) };
        // A bare or an `unsafe` block may itself end a branch.
        before = match head {
            [rest @ .., word] if word.is(sym::UNSAFE) => rest,
            [.., last] if !is_arm(head) && !ends_statement(last) => {
                return Some(if is_condition(head) { Ends::Branch } else { Ends::Block });
            }
            [.., last] if last.kind == TokenKind::Close(b'{') && is_condition(head) => return Some(Ends::Branch),
            _ => head,
        };
        (after, found) = (&after[1..], Ends::Block);
    }
}

fn is_arm(before: &[Token]) -> bool {
    matches!(before, [.., equals, greater] if equals.is_punct(b'=') && equals.joint && greater.is_punct(b'>'))
}

/// Whether the tokens end in `if …` or `else`.
fn is_condition(mut head: &[Token]) -> bool {
    if head.last().is_some_and(|last| last.is_punct(b'|')) {
        return false;
    }
    while let [rest @ .., last] = head {
        head = match last.kind {
            TokenKind::Keyword if matches!(last.sym, sym::IF | sym::ELSE) => return true,
            TokenKind::Keyword if matches!(last.sym, sym::FOR | sym::WHILE | sym::LOOP) => return false,
            TokenKind::Open(_) | TokenKind::Punct(b';' | b',') => return false,
            TokenKind::Close(bracket) => {
                let rest = &rest[..rest.len().saturating_sub(last.extent as usize)];
                // The braces in a condition are those of `unsafe`. Any others end an earlier statement.
                if bracket == b'{' && !rest.last().is_some_and(|word| word.is(sym::UNSAFE)) {
                    return false;
                }
                rest
            }
            _ => rest,
        };
    }
    false
}
