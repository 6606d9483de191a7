//! Reads cases from `tests/cases`, whose README gives the format, and from the rules' pages.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use finalint_rules::Rule;
use walkdir::WalkDir;

/// The subfolder whose sources are linked but not linted.
pub(crate) const HIDDEN: &str = "hidden";

const MANIFEST: &str = "[package]\nname = \"case\"\nversion = \"0.0.0\"\nedition = \"2024\"\n\n[dependencies]\ncvol = \"0.1\"\nlibc = \"0.2\"\n";

/// Source texts by relative path.
pub(crate) type Files = BTreeMap<PathBuf, String>;

/// A whole program with a known answer.
#[derive(Clone)]
pub(crate) struct Case {
    pub(crate) name: String,
    /// The file that holds `main`.
    pub(crate) root: PathBuf,
    pub(crate) files: Files,
}

/// The primary location of a finding.
pub(crate) struct Marker {
    pub(crate) path: PathBuf,
    pub(crate) line: usize,
    /// `None` for `FAULT`, where two rules describe the fault equally well.
    pub(crate) rule: Option<Rule>,
    pub(crate) confidence: &'static str,
    /// Written `//~?`: the finding is allowed, not required.
    pub(crate) optional: bool,
    /// Written `#tag`: what the markers of steps call it, when the case has several for one rule.
    tag: Option<String>,
    /// Written `//~|`: the lines that this finding's trace must go through.
    pub(crate) steps: Vec<(PathBuf, usize)>,
}

impl Marker {
    pub(crate) fn name(&self) -> &'static str {
        self.rule.map_or("a fault", Rule::name)
    }
}

impl Case {
    /// A program of one file, beside these other files.
    pub(crate) fn single(name: String, source: String, mut files: Files) -> Case {
        let root = PathBuf::from("case.rs");
        files.insert(root.clone(), source);
        Case { name, root, files }
    }

    pub(crate) fn markers(&self) -> Vec<Marker> {
        let (mut markers, mut steps) = (Vec::new(), Vec::new());
        for (path, text) in &self.files {
            for (line, text) in (1..).zip(text.lines()) {
                for words in text.split("//~").skip(1) {
                    match words.strip_prefix('|') {
                        Some(words) => steps.push(self.marker(path, line, words)),
                        None => markers.push(self.marker(path, line, words)),
                    }
                }
            }
        }
        for step in steps {
            let mut owners = markers.iter_mut().filter(|marker| (marker.rule, &marker.tag) == (step.rule, &step.tag));
            let (Some(owner), None) = (owners.next(), owners.next()) else {
                panic!("{}:{}: a step needs exactly one `//~` with its rule and tag", self.name, step.line);
            };
            owner.steps.push((step.path, step.line));
        }
        markers
    }

    /// Reads `[?] RULE [possible] [#tag]`.
    fn marker(&self, path: &Path, line: usize, text: &str) -> Marker {
        let mut words = text.trim_start_matches('?').split_whitespace().peekable();
        let name = words.next().unwrap_or_default();
        let rule = Rule::from_name(name);
        assert!(rule.is_some() || name == "FAULT", "{}:{line}: no rule is called `{name}`", self.name);
        let confidence = if words.next_if_eq(&"possible").is_some() { "possible" } else { "certain" };
        let tag = words.next_if(|word| word.starts_with('#')).map(str::to_owned);
        assert_eq!(words.next(), None, "{}:{line}: the marker has a word too many", self.name);
        Marker {
            path: path.to_owned(),
            line,
            rule,
            confidence,
            optional: text.starts_with('?'),
            tag,
            steps: Vec::new(),
        }
    }

    pub(crate) fn edition(&self) -> String {
        let Some(manifest) = self.root.ancestors().find_map(|folder| self.files.get(&folder.join("Cargo.toml"))) else {
            return "2024".to_owned();
        };
        let manifest: toml::Table = manifest.parse().unwrap();
        let edition = manifest["package"].get("edition").and_then(toml::Value::as_str);
        edition.unwrap_or("2015").to_owned()
    }

    /// Whether it links a library that a machine with only Rust and a C compiler may lack.
    pub(crate) fn links_system_library(&self) -> bool {
        self.files.values().any(|text| text.contains("#[link(name"))
    }

    /// Whether the sanitizer would misjudge it, as by missing an access that it does not intercept.
    pub(crate) fn needs_valgrind(&self) -> bool {
        self.files[&self.root].contains("//! Only valgrind can judge this.")
    }

    /// Whether it is about a dead variable, which only an optimised build reuses.
    pub(crate) fn is_also_run_optimised(&self) -> bool {
        self.files[&self.root].contains("//! Also run optimised.")
    }

    /// Writes what the lint may see: nothing hidden, and no comment that gives the answer away.
    pub(crate) fn write_for_lint(&self, folder: &Path) {
        for (path, text) in &self.files {
            if !path.starts_with(HIDDEN) && path.extension().is_none_or(|end| end != "inc") {
                write(&folder.join(path), &text.lines().map(without_label).collect::<String>());
            }
        }
    }

    /// The same case with the sources that are now in `folder`, as after `--fix`.
    pub(crate) fn reread(&self, folder: &Path) -> Case {
        let mut case = self.clone();
        case.files.extend(read_tree(folder));
        case
    }
}

fn without_label(line: &str) -> String {
    let start = ["//~", "//!"].iter().filter_map(|label| line.find(label)).min();
    format!("{}\n", line[..start.unwrap_or(line.len())].trim_end())
}

pub(crate) fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

fn read_tree(folder: &Path) -> Files {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    entries
        .filter(|entry| entry.file_type().is_file())
        .map(|entry| {
            let path = entry.path();
            (path.strip_prefix(folder).unwrap().to_owned(), fs::read_to_string(path).unwrap())
        })
        .collect()
}

fn children(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

/// Every case under `tests/cases`.
pub(crate) fn all() -> Vec<Case> {
    let top = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/cases");
    let folders = children(&top).into_iter().filter(|path| path.is_dir());
    folders.flat_map(|folder| in_folder(&top, &folder)).collect()
}

fn in_folder(top: &Path, folder: &Path) -> Vec<Case> {
    let mut common = read_tree(folder);
    common.retain(|path, _| {
        let beside = path.components().count() == 1;
        let is_one_case_s = [".bad.toml", ".good.toml"].iter().any(|end| path.to_str().unwrap().ends_with(end));
        path.starts_with(HIDDEN) || (beside && !is_one_case_s && path.extension().is_some_and(|end| end != "rs"))
    });
    let mut cases = Vec::new();
    for path in children(folder) {
        let name = path.strip_prefix(top).unwrap().display().to_string();
        let case = if name.ends_with(".rs") {
            let mut files = common.clone();
            if let Ok(settings) = fs::read_to_string(path.with_extension("toml")) {
                files.insert("finalint.toml".into(), settings);
            }
            Case::single(name, fs::read_to_string(&path).unwrap(), files)
        } else if path.is_dir() && !path.ends_with(HIDDEN) {
            let mut files = common.clone();
            files.insert("Cargo.toml".into(), MANIFEST.to_owned());
            for (path, text) in read_tree(&path) {
                // Under its real name, cargo would take a manifest for a package of this repository.
                let is_manifest = path.ends_with("Cargo.toml.in");
                files.insert(if is_manifest { path.with_extension("") } else { path }, text);
            }
            // In a workspace, the program is one of the members.
            let programs = files.keys().filter(|path| path.ends_with("src/main.rs"));
            let root = programs.min_by_key(|path| path.components().count()).expect("no src/main.rs").clone();
            Case { name, root, files }
        } else {
            continue;
        };
        let flagged = case.markers().iter().any(|marker| !marker.optional);
        let label = if flagged { ".bad" } else { ".good" };
        assert!(case.name.trim_end_matches(".rs").ends_with(label), "{}: by its markers it is {label}", case.name);
        cases.push(case);
    }
    cases
}

/// The programs on the rules' pages, where each flagged one is followed by its correction.
pub(crate) fn examples() -> Vec<Case> {
    let mut cases = Vec::new();
    for &rule in Rule::ALL {
        let blocks: Vec<_> = rule.page().split("```rust\n").skip(1).collect();
        assert!(!blocks.is_empty() && blocks.len().is_multiple_of(2), "{rule}: examples come in pairs");
        for (block, name) in blocks.iter().zip(["volatile.bad", "volatile.good", "drop.bad", "drop.good"]) {
            let (source, _) = block.split_once("```").unwrap();
            let case = Case::single(format!("{rule}/{name}"), source.to_owned(), Files::new());
            let flagged = case.markers().iter().any(|marker| marker.rule == Some(rule));
            assert_eq!(flagged, name.ends_with(".bad"), "{}", case.name);
            cases.push(case);
        }
    }
    cases
}
