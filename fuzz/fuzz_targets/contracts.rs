//! Any text as the body of `[contracts]`. Each contract must read back as it is printed, and is then used to lint
//! calls of its function.
#![no_main]

mod lint;

use std::collections::BTreeMap;

use finalint_analyzer::Settings;
use finalint_rules::contract::{Contract, Contracts, Param};

/// How many of the contracts are called. Two are enough for one to make a value and the other to release it.
const CALLED: usize = 2;

/// A contract may mention a later parameter, which the function then lacks.
const MAX_PARAMETERS: usize = 6;

/// What is passed for the parameters, in turn. The input's length says which comes first.
const ARGUMENTS: [(&str, &str); 6] = [
    ("*mut u8", "owner.0"),
    ("*mut *mut u8", "&mut owner.0"),
    ("*mut u8", "raw"),
    ("*mut Pair", "&mut pair"),
    ("i32", "0"),
    ("unsafe extern \"C\" fn(*mut u8)", "free"),
];

const PRELUDE: &str = "
    extern \"C\" { fn malloc(size: usize) -> *mut u8; fn free(block: *mut u8); }
    #[repr(C)] struct Pair { message: *mut u8, data: *mut u8 }
    pub struct Owner(*mut u8);
    impl Drop for Owner { fn drop(&mut self) { unsafe { free(self.0) } } }";

libfuzzer_sys::fuzz_target!(|text: &str| {
    let contracts = match toml::from_str::<Contracts>(text) {
        Ok(contracts) => contracts,
        Err(error) => {
            return assert!(!error.message().is_empty() && error.span().is_none_or(|it| it.end <= text.len()));
        }
    };
    let mut called = Vec::new();
    for (key, contract) in contracts.iter() {
        reads_back(key, contract);
        let symbol = key.replace('*', "x");
        let merged = contracts.get(&symbol).expect("a key matches what it stands for");
        assert!(!merged.describe().iter().any(String::is_empty), "{merged:?}");
        called.push((symbol, merged));
    }
    called.truncate(CALLED);
    if !called.is_empty() {
        let mut settings = Settings::default();
        settings.contracts = contracts;
        lint::lint(&program(&called, text.len() % ARGUMENTS.len()), "", settings);
    }
});

fn reads_back(key: &str, contract: &Contract) {
    let printed = contract.to_toml(key);
    let read: BTreeMap<String, Contracts> = toml::from_str(&printed).expect(&printed);
    assert_eq!(Vec::from_iter(read["contracts"].iter()), [(key, contract)], "{printed}");
}

/// Declares the functions, and calls each twice. The second call may get the result of the first.
fn program(called: &[(String, Contract)], turn: usize) -> String {
    let (mut declarations, mut calls) = (String::new(), String::new());
    for (number, (symbol, contract)) in called.iter().enumerate() {
        let (mut parameters, mut arguments) = (String::new(), String::new());
        for (name, (kind, argument)) in parameter_names(contract).iter().zip(ARGUMENTS.iter().cycle().skip(turn)) {
            parameters += &format!("{name}: {kind}, ");
            arguments += &format!("{argument}, ");
        }
        declarations += &format!("#[link_name = {symbol:?}] fn c{number}({parameters}) -> *mut u8;");
        calls += &format!("raw = c{number}({arguments}); if raw.is_null() {{ return owner; }}");
    }
    format!(
        "{PRELUDE}
        extern \"C\" {{ {declarations} }}
        pub unsafe fn run() -> Owner {{
            let (mut owner, mut raw) = (Owner(malloc(1)), malloc(2));
            let mut pair = Pair {{ message: raw, data: std::ptr::null_mut() }};
            {calls} {calls}
            free(pair.message);
            Owner(raw)
        }}"
    )
}

fn parameter_names(contract: &Contract) -> Vec<String> {
    let mut names = vec!["first".to_owned()];
    for param in contract.mentioned() {
        match param {
            Param::Index(index) => names.extend((names.len()..=index.min(MAX_PARAMETERS)).map(|at| format!("p{at}"))),
            Param::Named(name) => names.push(name.to_string()),
            _ => names.push("last".to_owned()),
        }
    }
    names.truncate(MAX_PARAMETERS);
    names
}
