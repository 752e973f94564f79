import os from "node:os";
import path from "node:path";
import * as vscode from "vscode";
import type { Context } from "./settings";

/** The part of the Python extension's API that we use. */
interface PythonApi {
  environments: {
    getActiveEnvironmentPath(resource?: vscode.Uri): { path: string };
    onDidChangeActiveEnvironmentPath: vscode.Event<unknown>;
  };
}

/** What VS Code knows that bears on Tilescope: settings, trust, folders and the Python extension's interpreter. */
export class Environment implements vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.changed.event;
  private python: PythonApi | undefined;
  private readonly subscriptions = [
    this.changed,
    vscode.workspace.onDidChangeConfiguration((event) => {
      if (event.affectsConfiguration("tilescope") || event.affectsConfiguration("tilelang")) this.changed.fire();
    }),
    vscode.workspace.onDidChangeWorkspaceFolders(() => this.changed.fire()),
    vscode.workspace.onDidGrantWorkspaceTrust(() => this.followPython()),
    vscode.extensions.onDidChange(() => this.followPython()),
  ];

  /** Connects to the Python extension, if it is there, and then announces a change. */
  async followPython(): Promise<void> {
    if (!this.python && vscode.workspace.isTrusted) {
      try {
        const python = await vscode.extensions.getExtension<PythonApi>("ms-python.python")?.activate();
        if (python) {
          this.subscriptions.push(python.environments.onDidChangeActiveEnvironmentPath(() => this.changed.fire()));
          this.python = python;
        }
      } catch (error) {
        console.warn("Tilescope cannot use the Python extension, and will look for an interpreter itself", error);
      }
    }
    this.changed.fire();
  }

  context(folder = vscode.workspace.workspaceFolders?.[0]): Context {
    const configuration = vscode.workspace.getConfiguration(undefined, folder?.uri);
    const chosen = this.python?.environments.getActiveEnvironmentPath(folder?.uri).path;
    return {
      inspect: (key) => configuration.inspect(key),
      isTrusted: vscode.workspace.isTrusted,
      folder: folder?.uri.fsPath,
      home: os.homedir(),
      // With nothing chosen it says "python", and the server's own search is better than that.
      interpreter: chosen && path.isAbsolute(chosen) ? chosen : undefined,
    };
  }

  dispose(): void {
    vscode.Disposable.from(...this.subscriptions).dispose();
  }
}
