//! Sorts the lines of the contract packs, so that a lookup can bisect them and parse only one.

use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=contracts");
    let (mut exact, mut patterns, mut constants) = (Vec::new(), Vec::new(), Vec::new());
    for entry in fs::read_dir("contracts")? {
        let path = entry?.path();
        if path.extension().is_none_or(|extension| extension != "toml") {
            continue;
        }
        let text = fs::read_to_string(&path)?;
        let mut table = "";
        for (index, line) in text.lines().enumerate() {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            if line.starts_with('[') {
                table = line;
                continue;
            }
            let (lines, key, value) = match (table, line.split_once(" = ")) {
                ("[constants]", Some((key, value))) => (&mut constants, key, value),
                ("[contracts]", Some((key, value))) if key.contains('*') => {
                    (&mut patterns, key.trim_matches('"'), value)
                }
                ("[contracts]", Some((key, value))) => (&mut exact, key, value),
                _ => {
                    return Err(io::Error::other(format!(
                        "{}:{}: expected `name = value` under [contracts] or [constants]",
                        path.display(),
                        index + 1
                    )));
                }
            };
            lines.push(format!("{key} {value}\n"));
        }
    }
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    write_sorted(&folder.join("exact"), exact)?;
    write_sorted(&folder.join("patterns"), patterns)?;
    write_sorted(&folder.join("constants"), constants)
}

/// A space sorts before every character of a name, so sorting the lines sorts the names.
fn write_sorted(path: &Path, mut lines: Vec<String>) -> io::Result<()> {
    lines.sort_unstable();
    fs::write(path, lines.concat())
}
