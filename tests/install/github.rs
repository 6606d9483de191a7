//! actionlint on the release workflow, the action, and the guide's workflow. None of them can be run here.

use crate::sandbox::*;
use crate::{blocks_after, read, shell};

#[test]
#[ignore = "needs git, actionlint and shellcheck"]
fn the_workflows_and_the_action_pass_actionlint() {
    let (action, guide) = (read("action.yml"), read("docs/guide.md"));
    // Of an action, actionlint checks only what a workflow needs to call it. So its steps get a workflow of their own.
    let inputs = blocks_after(&action, "inputs:").remove(0).replace("    default:", "    type: string\n    default:");
    let steps = blocks_after(&action, "steps:").remove(0);
    let inputs = textwrap::indent(&inputs, "    ");
    let wrapped = format!(
        "on:\n  workflow_call:\n    inputs:\n{inputs}jobs:\n  a:\n    runs-on: ubuntu-latest\n    steps:\n{steps}"
    );
    let guided = guide.split("```").find_map(|block| block.strip_prefix("yaml\non:")).unwrap();
    let sandbox = Sandbox::new(&[
        ("action.yml", &action),
        (".github/workflows/release.yml", &read(".github/workflows/release.yml")),
        (".github/workflows/action.yml", &wrapped),
        (".github/workflows/guide.yml", &format!("on:{}", guided.replace("OWNER/finalint@COMMIT", "./"))),
    ]);
    shell(&sandbox, "git init -q; command -v shellcheck; actionlint").ends(0, "");
    sandbox.write(".github/workflows/action.yml", wrapped.replace("inputs.wheel", "inputs.weel"));
    shell(&sandbox, "actionlint").ends(1, "");
}
