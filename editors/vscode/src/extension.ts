import type * as vscode from "vscode";
import { lensMiddleware, registerCommands } from "./commands";
import { registerDebugger } from "./debugging";
import { Environment } from "./environment";
import { linkCursors } from "./linkedCursor";
import { Listings } from "./listings";
import { paintScopes, semanticTokenMiddleware } from "./scopeColors";
import { Server } from "./server";

let server: Server | undefined;

export async function activate(extension: vscode.ExtensionContext): Promise<void> {
  const environment = new Environment();
  await environment.followPython();
  const lenses = lensMiddleware(
    () => created,
    () => listings,
  );
  const created: Server = new Server(environment, { ...lenses, ...semanticTokenMiddleware(environment) });
  server = created;
  const listings: Listings = new Listings(server);
  extension.subscriptions.push(
    environment,
    listings,
    linkCursors(listings),
    paintScopes(server, environment),
    registerCommands(server, listings),
    registerDebugger(environment),
  );
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.shutDown();
}
