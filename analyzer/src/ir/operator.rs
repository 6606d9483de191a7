//! The binary operators that Rust and C share.

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Operator {
    Eq,
    Ne,
    Lt,
    Le,
    Gt,
    Ge,
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    And,
    Or,
    Xor,
    Shl,
    Shr,
    /// `!` and `-`, of the left operand. The right one is 0.
    Not,
    Neg,
}

impl Operator {
    /// The method of `std::ops` that the operator stands for.
    pub(crate) fn method(self) -> &'static str {
        match self {
            Operator::Eq => "eq",
            Operator::Ne => "ne",
            Operator::Lt => "lt",
            Operator::Le => "le",
            Operator::Gt => "gt",
            Operator::Ge => "ge",
            Operator::Add => "add",
            Operator::Sub => "sub",
            Operator::Mul => "mul",
            Operator::Div => "div",
            Operator::Rem => "rem",
            Operator::And => "bitand",
            Operator::Or => "bitor",
            Operator::Xor => "bitxor",
            Operator::Shl => "shl",
            Operator::Shr => "shr",
            Operator::Not => "not",
            Operator::Neg => "neg",
        }
    }

    /// The same for `+=` and its like.
    pub(crate) fn assigning_method(self) -> String {
        format!("{}_assign", self.method())
    }

    pub(crate) fn from_text(text: &[u8]) -> Option<Operator> {
        Some(match text {
            b"==" => Operator::Eq,
            b"!=" => Operator::Ne,
            b"<" => Operator::Lt,
            b"<=" => Operator::Le,
            b">" => Operator::Gt,
            b">=" => Operator::Ge,
            b"+" | b"+=" | b"++" => Operator::Add,
            b"-" | b"-=" | b"--" => Operator::Sub,
            b"*" | b"*=" => Operator::Mul,
            b"/" | b"/=" => Operator::Div,
            b"%" | b"%=" => Operator::Rem,
            b"&" | b"&=" => Operator::And,
            b"|" | b"|=" => Operator::Or,
            b"^" | b"^=" => Operator::Xor,
            b"<<" | b"<<=" => Operator::Shl,
            b">>" | b">>=" => Operator::Shr,
            _ => return None,
        })
    }
}
