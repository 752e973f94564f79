import * as vscode from "vscode";
import { MissingBinary } from "./binary";

export class NeedsTrust extends Error {}

export function requireTrust(action: string): void {
  if (!vscode.workspace.isTrusted)
    throw new NeedsTrust(`${action} runs this workspace's code, which Restricted Mode does not allow.`);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

function remedyFor(error: unknown) {
  if (error instanceof MissingBinary)
    return { title: "Open Setting", command: "workbench.action.openSettings", argument: "@id:tilescope.path" };
  return error instanceof NeedsTrust ? { title: "Manage Trust", command: "workbench.trust.manage" } : undefined;
}

export function showError(error: unknown): void {
  const remedy = remedyFor(error);
  // A notification turns [text](command:...) into a link, and a compiler's message can quote the user's file.
  const text = messageOf(error).replaceAll("](", "] (");
  void vscode.window
    .showErrorMessage(text, ...(remedy ? [remedy] : []))
    .then((chosen) => chosen && vscode.commands.executeCommand(chosen.command, chosen.argument));
}
