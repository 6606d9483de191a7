//! The set-ups in `editors/`, in the real editors.

#[path = "../cli/sandbox.rs"]
mod sandbox;

use sandbox::*;

#[test]
#[ignore = "needs npm"]
fn the_vs_code_extension_packs() {
    let sandbox = Sandbox::new(&[]);
    for name in [
        "package.json",
        "package-lock.json",
        "extension.js",
        "README.md",
    ] {
        let text = std::fs::read(format!("{REPOSITORY}/editors/vscode/{name}"));
        sandbox.write(name, text.unwrap());
    }
    Run::of(sandbox.command("npm").arg("ci")).ends(0, "");
    Run::of(sandbox.command("npm").args(["run", "package"])).ends(0, "");
    let archive = std::fs::read(sandbox.path("finalint.vsix")).unwrap();
    assert!(String::from_utf8_lossy(&archive).contains("extension/dist/extension.js"));
}
