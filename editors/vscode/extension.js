// Starts `finalint server`. Everything else happens there.

const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

/** @type {LanguageClient | undefined} */
let client;

/** @returns {Promise<void>} */
async function deactivate() {
  const old = client;
  client = undefined;
  if (old?.isRunning()) {
    await old.dispose();
  }
}

/** @returns {Promise<void>} */
async function restart() {
  await deactivate();
  const command = vscode.workspace.getConfiguration("finalint").get("path") || "finalint";
  const documentSelector = ["**/*.rs", "**/*.{c,h}", "**/finalint.toml"].map((pattern) => ({
    scheme: "file",
    pattern,
  }));
  client = new LanguageClient("finalint", { command, args: ["server"] }, { documentSelector });
  try {
    await client.start();
  } catch {
    vscode.window.showErrorMessage(`Cannot run "${command}". Install finalint, or set finalint.path.`);
  }
}

/**
 * @param {vscode.ExtensionContext} context
 * @returns {Promise<void>}
 */
async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("finalint.restart", restart),
    vscode.workspace.onDidChangeConfiguration(
      (change) => change.affectsConfiguration("finalint.path") && restart(),
    ),
  );
  await restart();
}

module.exports = { activate, deactivate };
