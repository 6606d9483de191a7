//! The set-ups in `editors/`, in the real editors.

#[path = "../cli/sandbox.rs"]
mod sandbox;

use sandbox::*;

#[test]
#[ignore = "needs npm"]
fn the_vs_code_extension_packs() {
    let sandbox = Sandbox::new(&[]);
    for name in ["package.json", "package-lock.json", "extension.js", "README.md"] {
        let text = std::fs::read(format!("{REPOSITORY}/editors/vscode/{name}"));
        sandbox.write(name, text.unwrap());
    }
    Run::of(sandbox.command("npm").arg("ci")).ends(0, "");
    Run::of(sandbox.command("npm").args(["run", "package"])).ends(0, "");
    let archive = std::fs::read(sandbox.path("finalint.vsix")).unwrap();
    assert!(String::from_utf8_lossy(&archive).contains("extension/dist/extension.js"));
}

/// Runs an editor that is scripted to fix the example and save it.
fn check_editor(program: &str, arguments: &[&str]) {
    let sandbox = Sandbox::example();
    let mut editor = sandbox.command(program);
    for name in ["XDG_CACHE_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME"] {
        editor.env(name, sandbox.path(".home"));
    }
    Run::of(editor.args(arguments)).ends(0, "");
    assert!(!sandbox.read("src/main.rs").contains("finalint: allow"));
    sandbox.run("check --strict").ends(0, "no findings");
}

#[test]
#[ignore = "needs neovim"]
fn neovim_shows_the_diagnostic_and_applies_the_fix() {
    let set_up = format!("{REPOSITORY}/editors/neovim/finalint.lua");
    let script = format!("{REPOSITORY}/tests/editors/neovim.lua");
    // The last command is reached only if the script breaks.
    check_editor("nvim", &["--headless", "-n", "-u", &set_up, "src/main.rs", "-S", &script, "+cquit"]);
}

#[test]
#[ignore = "needs emacs with eglot and rust-mode"]
fn emacs_shows_the_diagnostic_and_applies_the_fix() {
    let set_up = format!("{REPOSITORY}/editors/emacs/finalint.el");
    let script = format!("{REPOSITORY}/tests/editors/emacs.el");
    check_editor("emacs", &["--batch", "-l", &set_up, "-l", &script]);
}
