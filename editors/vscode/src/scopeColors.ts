// VS Code takes a document's semantic tokens from one provider, so ours would displace the Python server's.
// By default they are therefore withheld from VS Code, and painted as decorations.
import * as vscode from "vscode";
import { SemanticTokensRequest, type Middleware } from "vscode-languageclient/node";
import type { Environment } from "./environment";
import { documentSelector } from "./languages";
import type { Server } from "./server";
import { scopeColors } from "./settings";

const scopes = ["globalMemory", "sharedMemory", "fragment", "localMemory", "barrier", "tensorMemory"];
const typingPauseMs = 100;

export function semanticTokenMiddleware(environment: Environment): Middleware {
  async function ifWanted<T extends object>(ask: () => vscode.ProviderResult<T>): Promise<T | null> {
    const tokens = scopeColors(environment.context()) === "semanticTokens" ? await ask() : null;
    // An empty answer would still win over another server's.
    return !tokens || (tokens instanceof vscode.SemanticTokens && tokens.data.length === 0) ? null : tokens;
  }
  return {
    provideDocumentSemanticTokens: (document, token, next) => ifWanted(() => next(document, token)),
    provideDocumentSemanticTokensEdits: (document, id, token, next) => ifWanted(() => next(document, id, token)),
    provideDocumentRangeSemanticTokens: (document, range, token, next) => ifWanted(() => next(document, range, token)),
  };
}

/** The ranges of the tokens that have the modifier of this bit. */
function rangesWith(data: number[], bit: number): vscode.Range[] {
  const ranges = [];
  let line = 0;
  let column = 0;
  for (let index = 0; index < data.length; index += 5) {
    const [lines = 0, columns = 0, length = 0, , modifiers = 0] = data.slice(index, index + 5);
    line += lines;
    column = lines > 0 ? columns : column + columns;
    if (modifiers & (1 << bit)) ranges.push(new vscode.Range(line, column, line, column + length));
  }
  return ranges;
}

export function paintScopes(server: Server, environment: Environment): vscode.Disposable {
  const styles = scopes.map((scope) => ({
    scope,
    decoration: vscode.window.createTextEditorDecorationType({
      color: new vscode.ThemeColor(`tilescope.${scope}`),
      rangeBehavior: vscode.DecorationRangeBehavior.ClosedClosed,
    }),
  }));

  async function paint(editor: vscode.TextEditor): Promise<void> {
    const client = server.runningClient;
    if (!client || !vscode.languages.match(documentSelector, editor.document)) return;
    const version = editor.document.version;
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(editor.document);
    const tokens =
      scopeColors(environment.context()) === "overlay"
        ? await client.sendRequest(SemanticTokensRequest.type, { textDocument }).catch(() => null)
        : null;
    if (version !== editor.document.version) return;
    const legend = client.initializeResult?.capabilities.semanticTokensProvider?.legend.tokenModifiers ?? [];
    for (const { scope, decoration } of styles)
      editor.setDecorations(
        decoration,
        tokens && legend.includes(scope) ? rangesWith(tokens.data, legend.indexOf(scope)) : [],
      );
  }

  let timer: NodeJS.Timeout | undefined;
  function schedule(): void {
    clearTimeout(timer);
    timer = setTimeout(() => void Promise.all(vscode.window.visibleTextEditors.map(paint)), typingPauseMs);
  }

  return vscode.Disposable.from(
    ...styles.map(({ decoration }) => decoration),
    { dispose: () => clearTimeout(timer) },
    server.onDidStart(schedule),
    environment.onDidChange(schedule),
    vscode.window.onDidChangeVisibleTextEditors(schedule),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (vscode.languages.match(documentSelector, document)) schedule();
    }),
  );
}
