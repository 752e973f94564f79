import * as vscode from "vscode";
import { listingLanguage } from "./languages";
import { messageOf, requireTrust } from "./messages";
import { listingRequest, type Listing, type ListingChoice } from "./protocol";
import type { Server } from "./server";

const scheme = "tilescope-listing";

/** One listing of one kernel, as it was last received. */
export interface View {
  uri: vscode.Uri;
  source: vscode.TextDocument;
  /** The source's version when the listing was asked for. */
  version: number;
  listing: Listing;
  /** Why the last refresh failed. */
  problem?: string;
  pending?: vscode.CancellationTokenSource;
}

export function isStale(view: View): boolean {
  return view.problem !== undefined || view.version !== view.source.version;
}

/** The query says all that is needed to fill the document again, as when VS Code restores its tab. */
function uriOf(source: vscode.Uri, { kernel, kind, language }: Listing): vscode.Uri {
  const { suffix } = listingLanguage(language);
  const name = kind === language ? `${kernel}.${suffix}` : `${kernel}.${kind}.${suffix}`;
  const query = new URLSearchParams({ source: source.toString(), kernel, kind }).toString();
  return vscode.Uri.from({ scheme, path: `/${name}`, query });
}

/** Read-only documents that hold listings, and follow their kernels. */
export class Listings implements vscode.TextDocumentContentProvider, vscode.Disposable {
  private readonly changed = new vscode.EventEmitter<vscode.Uri>();
  readonly onDidChange = this.changed.event;
  private readonly views = new Map<string, View>();
  private readonly subscriptions: vscode.Disposable;

  constructor(private readonly server: Server) {
    this.subscriptions = vscode.Disposable.from(
      this.changed,
      vscode.workspace.registerTextDocumentContentProvider(scheme, this),
      server.onDidChangeListings((uri) => this.refreshAll(vscode.Uri.parse(uri))),
      server.onDidStart(() => this.refreshAll()),
      vscode.workspace.onDidOpenTextDocument((document) => this.opened(document)),
      vscode.workspace.onDidCloseTextDocument(({ uri }) => {
        // A change of language closes a document and opens it again at once.
        setTimeout(() => this.forgetIfClosed(uri));
      }),
    );
  }

  viewOf(document: vscode.TextDocument): View | undefined {
    return this.views.get(document.uri.toString());
  }

  /** Waits for the compile. Undefined if the user cancels. */
  async load(uri: vscode.Uri, choice: ListingChoice): Promise<View | undefined> {
    requireTrust("Compiling a kernel");
    const source = await vscode.workspace.openTextDocument(uri);
    const options = { location: vscode.ProgressLocation.Notification, title: "Compiling", cancellable: true };
    return vscode.window.withProgress(options, async (_, token) => {
      try {
        const version = source.version;
        const listing = await this.request(source, choice, token);
        return { uri: uriOf(uri, listing), source, version, listing };
      } catch (error) {
        if (token.isCancellationRequested) return undefined;
        throw error;
      }
    });
  }

  async open(uri: vscode.Uri, choice: ListingChoice): Promise<void> {
    const view = await this.load(uri, choice);
    if (!view) return;
    this.keep(view);
    const editors = vscode.window.visibleTextEditors;
    const viewColumn = editors.find(({ document }) => this.viewOf(document))?.viewColumn ?? vscode.ViewColumn.Beside;
    await vscode.window.showTextDocument(view.uri, { viewColumn, preserveFocus: true, preview: false });
  }

  async provideTextDocumentContent(uri: vscode.Uri, token: vscode.CancellationToken): Promise<string> {
    const known = this.views.get(uri.toString());
    if (known) return known.listing.text;
    const { source: file = "", kernel, kind } = Object.fromEntries(new URLSearchParams(uri.query));
    const source = await vscode.workspace.openTextDocument(vscode.Uri.parse(file));
    const version = source.version;
    const listing = await this.request(source, { kernel, kind }, token);
    this.keep({ uri, source, version, listing });
    return listing.text;
  }

  dispose(): void {
    this.subscriptions.dispose();
  }

  private async request(source: vscode.TextDocument, choice: ListingChoice, token: vscode.CancellationToken) {
    const client = await this.server.client();
    const textDocument = client.code2ProtocolConverter.asTextDocumentIdentifier(source);
    return client.sendRequest(listingRequest, { textDocument, ...choice }, token);
  }

  private keep(view: View): void {
    this.views.get(view.uri.toString())?.pending?.cancel();
    this.views.set(view.uri.toString(), view);
    this.changed.fire(view.uri);
    if (isStale(view)) void this.refresh(view);
  }

  private opened(document: vscode.TextDocument): void {
    const view = this.viewOf(document);
    const language = view && listingLanguage(view.listing.language).id;
    if (language && language !== document.languageId) void vscode.languages.setTextDocumentLanguage(document, language);
    for (const other of this.views.values()) {
      if (other.source.uri.toString() === document.uri.toString()) {
        Object.assign(other, { source: document, version: -1 });
        void this.refresh(other);
      }
    }
  }

  private forgetIfClosed(uri: vscode.Uri): void {
    const key = uri.toString();
    if (vscode.workspace.textDocuments.some((document) => document.uri.toString() === key)) return;
    this.views.get(key)?.pending?.cancel();
    this.views.delete(key);
  }

  private refreshAll(source?: vscode.Uri): void {
    for (const view of this.views.values()) {
      const isAffected = !source || source.toString() === view.source.uri.toString();
      if (isAffected && !view.source.isClosed) void this.refresh(view);
    }
  }

  private async refresh(view: View): Promise<void> {
    view.pending?.cancel();
    const { token } = (view.pending = new vscode.CancellationTokenSource());
    const { kernel, kind } = view.listing;
    const version = view.source.version;
    const outcome = await this.request(view.source, { kernel, kind }, token).then(
      (listing) => ({ listing, version, problem: undefined }),
      (error: unknown) => ({ problem: messageOf(error) }),
    );
    if (token.isCancellationRequested) return;
    Object.assign(view, outcome);
    this.changed.fire(view.uri);
  }
}
