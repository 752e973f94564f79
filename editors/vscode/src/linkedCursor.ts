import * as vscode from "vscode";
import { isStale, type Listings, type View } from "./listings";
import { linkFromListing, linkFromSource } from "./sourceMap";

const wholeLine = (line: number) => new vscode.Range(line, 0, line, 0);

function reveal(editor: vscode.TextEditor, lines: number[]): void {
  const isVisible = (line: number) =>
    editor.visibleRanges.some(({ start, end }) => start.line <= line && line < end.line);
  if (lines[0] !== undefined && !lines.some(isVisible))
    editor.revealRange(wholeLine(lines[0]), vscode.TextEditorRevealType.InCenter);
}

/** Highlights what the cursor's line made, or was made from, and dims listings that are out of date. */
export function linkCursors(listings: Listings): vscode.Disposable {
  const linked = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor("tilescope.linkedLine"),
    overviewRulerColor: new vscode.ThemeColor("editorOverviewRuler.rangeHighlightForeground"),
    overviewRulerLane: vscode.OverviewRulerLane.Full,
  });
  const dimmed = vscode.window.createTextEditorDecorationType({ opacity: "0.5" });
  const status = vscode.window.createStatusBarItem(vscode.StatusBarAlignment.Left);

  function linkedLines(shown: { editor: vscode.TextEditor; view: View }[]): Map<vscode.TextDocument, number[]> {
    const lines = new Map<vscode.TextDocument, number[]>();
    const active = vscode.window.activeTextEditor;
    if (!active) return lines;
    const activeView = listings.viewOf(active.document);
    if (activeView && isStale(activeView)) return lines;
    const source = activeView?.source ?? active.document;
    const cursor = active.selection.active.line;
    const line = activeView ? linkFromListing(activeView.listing, cursor).source[0] : cursor;
    for (const { editor, view } of shown) {
      if (line === undefined || view.source !== source || isStale(view)) continue;
      const link = linkFromSource(view.listing, line);
      lines.set(editor.document, link.listing);
      if (link.source.length > 0) lines.set(source, link.source);
    }
    return lines;
  }

  function update(): void {
    const editors = vscode.window.visibleTextEditors;
    const shown = editors.flatMap((editor) => {
      const view = listings.viewOf(editor.document);
      return view ? [{ editor, view }] : [];
    });
    const lines = linkedLines(shown);
    for (const editor of editors) {
      const own = lines.get(editor.document) ?? [];
      editor.setDecorations(linked, own.map(wholeLine));
      if (editor.document !== vscode.window.activeTextEditor?.document) reveal(editor, own);
    }
    for (const { editor, view } of shown)
      editor.setDecorations(dimmed, isStale(view) ? [new vscode.Range(0, 0, editor.document.lineCount, 0)] : []);

    const stale = shown.find(({ view }) => isStale(view))?.view;
    if (stale) {
      status.text = `$(${stale.problem ? "warning" : "sync~spin"}) ${stale.listing.title} is out of date`;
      status.tooltip = stale.problem ?? "Compiling";
      status.show();
    } else {
      status.hide();
    }
  }

  return vscode.Disposable.from(
    linked,
    dimmed,
    status,
    listings.onDidChange(update),
    vscode.window.onDidChangeTextEditorSelection(update),
    vscode.window.onDidChangeActiveTextEditor(update),
    vscode.window.onDidChangeVisibleTextEditors(update),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (vscode.window.visibleTextEditors.some((editor) => editor.document === document)) update();
    }),
  );
}
