//! Interned names.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::{Arc, Mutex};

use rustc_hash::FxHashMap;

use crate::base::sync::lock;

/// An identifier, or the text of a literal.
///
/// Its number depends on which thread met the text first. So it has no order, and a hash table with
/// such keys must not be iterated where the order can reach the output.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Sym(u32);

/// The first symbols are the numerals, so the field in `pair.1` is `Sym(1)` with no lookup. All of a tuple's
/// fields from the last numeral on share one name.
const NUMERALS: u32 = 64;

/// The bit of a symbol that says whether its text starts with a capital. The others are its number.
const CAPITALISED: u32 = 1 << 31;

impl Sym {
    const fn new(number: u32, is_capitalised: bool) -> Sym {
        Sym(if is_capitalised { number | CAPITALISED } else { number })
    }

    fn number(self) -> usize {
        (self.0 & !CAPITALISED) as usize
    }

    /// The text of one of the names in [`sym`].
    pub(crate) fn known_text(self) -> Option<&'static str> {
        KNOWN.get(self.number().checked_sub(NUMERALS as usize)?).copied()
    }

    pub(crate) fn position(index: usize) -> Sym {
        Sym((index as u32).min(NUMERALS - 1))
    }

    pub(crate) fn as_position(self) -> Option<usize> {
        (self.0 < NUMERALS).then_some(self.0 as usize)
    }

    /// Whether Rust reserves the word in every edition.
    pub(crate) fn is_keyword(self) -> bool {
        (sym::AS.0..=sym::UNDERSCORE.0).contains(&self.0)
    }
}

macro_rules! known {
    ($($name:ident $text:literal)*) => {
        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Known { $($name),* }

        const KNOWN: &[&str] = &[$($text),*];

        /// The names that the analyzer itself mentions.
        #[allow(dead_code, reason = "some keywords are only ever tested as keywords")]
        pub(crate) mod sym {
            use super::{Known, NUMERALS, Sym};
            $(pub(crate) const $name: Sym =
                Sym::new(NUMERALS + Known::$name as u32, matches!($text.as_bytes(), [b'A'..=b'Z', ..]));)*
        }
    };
}

known! {
    AS "as" BREAK "break" CONST "const" CONTINUE "continue" CRATE "crate" ELSE "else" ENUM "enum"
    EXTERN "extern" FALSE "false" FN "fn" FOR "for" IF "if" IMPL "impl" IN "in" LET "let"
    LOOP "loop" MATCH "match" MOD "mod" MOVE "move" MUT "mut" PUB "pub" REF "ref" RETURN "return"
    SELF "self" STATIC "static" STRUCT "struct" SUPER "super" TRAIT "trait" TRUE "true" TYPE "type"
    UNSAFE "unsafe" USE "use" WHERE "where" WHILE "while" UNDERSCORE "_"

    EMPTY "" SELF_TYPE "Self" ASYNC "async" AWAIT "await" DYN "dyn" RAW "raw" SAFE "safe" C_VOID "c_void"
    WEAK "Weak" I16 "i16" I32 "i32" C_SHORT "c_short" C_INT "c_int" RAW_FD "RawFd"
    UNION "union" DEFAULT "default" AUTO "auto" MACRO_RULES "macro_rules"

    CFG "cfg" CFG_ATTR "cfg_attr" CFG_IF "cfg_if" ALL "all" ANY "any" NOT "not" UNIX "unix"
    WINDOWS "windows" FEATURE "feature" TARGET_FEATURE "target_feature" PATH "path"
    LINK_NAME "link_name" DERIVE "derive" REPR "repr" C "C" INCLUDE "include" MAIN "main" TEST "test" AUTOMOCK "automock"

    CFG_SELECT "cfg_select" PASTE "paste" FORMAT_ARGS "format_args" CONCAT "concat" ENV "env" MACRO_USE "macro_use"

    STD "std" CORE "core" ALLOC "alloc" PRELUDE "prelude" BOOL "bool"
    CLONE_TRAIT "Clone" DEFAULT_TRAIT "Default" DROP_TRAIT "Drop" DEREF_TRAIT "Deref"
    FOREIGN_TYPE_REF "ForeignTypeRef"
    WINDOWS_SYS "windows_sys"
    CLONE "clone" DROP "drop" DEREF "deref" FROM "from" INDEX "index" INTO "into" INTO_ITER "into_iter"
    COPY_TRAIT "Copy" INTO_TRAIT "Into" FN_ONCE "FnOnce" NEG "neg" FROM_ELEM "from_elem"
    IS_NULL "is_null" CAST "cast" NEXT "next" START "start" END "end" ITER "iter"
    TRY_INTO "try_into" TRY_FROM "try_from" UNWRAP "unwrap" EXPECT "expect" EQ "eq" MAP "map" COLLECT "collect"
    FROM_RAW "from_raw" FD "fd" FN_TRAIT "Fn" FN_MUT "FnMut"
    COUNT "_count" AT "_at" ID "_id" KEY "_key" BLOCK "_block" VALUE "_value"
}

/// The numbering of names that all who exchange tokens agree on. A clone is the same table.
#[derive(Clone)]
pub(crate) struct SymbolTable(Arc<Mutex<Entries>>);

#[derive(Default)]
struct Entries {
    texts: Vec<Arc<str>>,
    ids: FxHashMap<Arc<str>, Sym>,
}

impl Default for SymbolTable {
    fn default() -> SymbolTable {
        let table = SymbolTable(Arc::default());
        for numeral in 0..NUMERALS {
            table.intern(&numeral.to_string());
        }
        for text in KNOWN {
            table.intern(text);
        }
        table
    }
}

impl SymbolTable {
    pub(crate) fn len(&self) -> usize {
        lock(&self.0).texts.len()
    }

    fn intern(&self, text: &str) -> (Arc<str>, Sym) {
        let mut entries = lock(&self.0);
        if let Some((text, &sym)) = entries.ids.get_key_value(text) {
            return (text.clone(), sym);
        }
        let sym = Sym::new(entries.texts.len() as u32, text.starts_with(char::is_uppercase));
        let text = Arc::<str>::from(text);
        entries.texts.push(text.clone());
        entries.ids.insert(text.clone(), sym);
        (text, sym)
    }
}

/// One thread's way into a [`SymbolTable`]. It remembers each answer, so that the lexer takes the lock
/// once for each distinct word and not once for each token.
#[derive(Default)]
pub(crate) struct Symbols {
    table: SymbolTable,
    ids: RefCell<FxHashMap<Arc<str>, Sym>>,
    texts: RefCell<FxHashMap<Sym, Rc<str>>>,
}

impl Symbols {
    pub(crate) fn of(table: &SymbolTable) -> Symbols {
        Symbols { table: table.clone(), ids: RefCell::default(), texts: RefCell::default() }
    }

    pub(crate) fn intern(&self, text: &str) -> Sym {
        let mut ids = self.ids.borrow_mut();
        if let Some(&sym) = ids.get(text) {
            return sym;
        }
        let (text, sym) = self.table.intern(text);
        ids.insert(text, sym);
        sym
    }

    pub(crate) fn text(&self, sym: Sym) -> Rc<str> {
        let copy = || Rc::from(&*lock(&self.table.0).texts[sym.number()]);
        self.texts.borrow_mut().entry(sym).or_insert_with(copy).clone()
    }

    /// Whether the name is spelt as types, variants and constants are.
    pub(crate) fn is_capitalised(&self, sym: Sym) -> bool {
        sym.0 & CAPITALISED != 0
    }
}
