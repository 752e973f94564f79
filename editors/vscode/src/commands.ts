import * as vscode from "vscode";
import { ExecuteCommandRequest, type Middleware } from "vscode-languageclient/node";
import { debugFile, debugTest } from "./debugging";
import { documentSelector } from "./languages";
import type { Listings } from "./listings";
import { requireTrust, showError } from "./messages";
import type { CommandArgument, ListingChoice } from "./protocol";
import type { Server } from "./server";

/** A run reads the files on disk. */
async function saveAndRun(run: () => unknown): Promise<void> {
  requireTrust("A run");
  if (await vscode.workspace.saveAll(false)) await run();
}

/** Takes over those commands of the server's code lenses that the editor does better. */
export function lensMiddleware(server: () => Server, listings: () => Listings): Middleware {
  return {
    async executeCommand(command, args, next) {
      const { uri = "", kernel, kind, position } = (args[0] ?? {}) as Partial<CommandArgument>;
      try {
        if (command === "tilescope.openListing") await listings().open(vscode.Uri.parse(uri), { kernel, kind });
        else if (command === "tilescope.debug") await debugFile(vscode.Uri.parse(uri));
        else if (command === "tilescope.debugTest" && position)
          await debugTest(await server().client(), vscode.Uri.parse(uri), position);
        else if (command === "tilescope.trust" && !vscode.workspace.isTrusted)
          await vscode.commands.executeCommand("workbench.trust.manage");
        else if (command.startsWith("tilescope.run")) await saveAndRun(() => next(command, args));
        else await next(command, args);
      } catch (error) {
        showError(error);
      }
    },
  };
}

export function registerCommands(server: Server, listings: Listings): vscode.Disposable {
  /** The kernel at the cursor, or the one whose listing has the focus. */
  function activeKernel(): { uri: vscode.Uri; choice: ListingChoice } {
    const editor = vscode.window.activeTextEditor;
    const view = editor && listings.viewOf(editor.document);
    if (view) return { uri: view.source.uri, choice: { kernel: view.listing.kernel } };
    if (!editor || !vscode.languages.match(documentSelector, editor.document))
      throw new Error("Open a saved file that has a kernel first.");
    const { line, character } = editor.selection.active;
    return { uri: editor.document.uri, choice: { position: { line, character } } };
  }

  async function askServer(command: string): Promise<void> {
    const { uri, choice } = activeKernel();
    const client = await server.client();
    const argument: CommandArgument = { uri: client.code2ProtocolConverter.asUri(uri), ...choice };
    await client.sendRequest(ExecuteCommandRequest.type, { command, arguments: [argument] });
  }

  const commands: Record<string, () => Promise<void>> = {
    async openGeneratedSource() {
      const { uri, choice } = activeKernel();
      await listings.open(uri, choice);
    },
    async chooseListing() {
      const { uri, choice } = activeKernel();
      const listing = (await listings.load(uri, choice))?.listing;
      if (!listing) return;
      const items = listing.kinds.map(({ kind, title }) => ({ label: title, listingKind: kind }));
      const chosen = await vscode.window.showQuickPick(items, { placeHolder: `A listing of ${listing.kernel}` });
      if (chosen) await listings.open(uri, { kernel: listing.kernel, kind: chosen.listingKind });
    },
    debugKernel: () => debugFile(activeKernel().uri),
    async debugThisTest() {
      const { uri, choice } = activeKernel();
      if (!choice.position) throw new Error("Put the cursor in a test first.");
      await debugTest(await server.client(), uri, choice.position);
    },
    async dryRunScript() {
      requireTrust("A dry run");
      await askServer("tilescope.dryRun");
    },
    simulate: () => saveAndRun(() => askServer("tilescope.run")),
    simulateTests: () => saveAndRun(() => askServer("tilescope.runTests")),
    async stopSimulation() {
      await (await server.client()).sendRequest(ExecuteCommandRequest.type, { command: "tilescope.stopRun" });
    },
    openInWindow: () => askServer("tilescope.openWindow"),
    restartServer: () => server.restart(),
  };

  return vscode.Disposable.from(
    ...Object.entries(commands).map(([name, run]) =>
      vscode.commands.registerCommand(`tilescope.${name}`, () => Promise.resolve().then(run).catch(showError)),
    ),
  );
}
