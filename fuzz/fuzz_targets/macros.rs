//! Any rules for a macro, invoked with any arguments as an item, a statement and an expression.
#![no_main]

mod lint;

/// Each byte picks one of these, so that most inputs are made of tokens.
const WORDS: &str = "$ $ $( )* )+ )? ),* ( ) [ ] { } , ; : => = # ! . & * < > - | $a $b $crate $a:tt $b:tt $a:expr \
    $b:ident $a:ty $b:pat $a:item $b:block $a:stmt $b:path $a:literal $b:vis $a:meta $b:lifetime m! x y 1 \"\" 'a \
    :: fn let struct impl Drop for self mut pub unsafe if match";

libfuzzer_sys::fuzz_target!(|parts: (Vec<(Vec<u8>, Vec<u8>)>, Vec<u8>)| {
    let words: Vec<_> = WORDS.split_whitespace().collect();
    let text =
        |bytes: &[u8]| bytes.iter().map(|&byte| words[usize::from(byte) % words.len()]).collect::<Vec<_>>().join(" ");
    let rules: String = parts.0.iter().map(|(from, to)| format!("({}) => {{ {} }};", text(from), text(to))).collect();
    let call = format!("m!({})", text(&parts.1));
    let rust = format!("macro_rules! m {{ {rules} }} {call}; pub fn f(x: u8) -> u8 {{ {call}; {call} }}");
    lint::lint(&rust, "", Default::default());
});
