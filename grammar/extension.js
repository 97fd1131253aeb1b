// Starts `sdl lsp` for VS Code.

const { workspace } = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

exports.activate = () => {
  // Both settings are the machine's, so that opening a stranger's folder cannot choose what runs.
  const settings = workspace.getConfiguration("sdl");
  const args = settings.get("allowLibraries") ? ["lsp", "--allow-libraries"] : ["lsp"];
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "sdl" }));
  client = new LanguageClient("sdl", "SDL", { command: settings.get("path"), args }, { documentSelector });
  return client.start();
};

exports.deactivate = () => client?.stop();
