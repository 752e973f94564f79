// Tilescope's additions to the Language Server Protocol; see docs/lsp.md.
import { NotificationType, RequestType, type Position } from "vscode-languageclient/node";
import type { SourceMap } from "./sourceMap";

export interface ListingChoice {
  position?: Position;
  kernel?: string;
  kind?: string;
}

export interface Listing extends SourceMap {
  kernel: string;
  kind: string;
  title: string;
  language: string;
  text: string;
  kinds: { kind: string; title: string }[];
}

/** The one argument of each command of the server. */
export interface CommandArgument {
  uri: string;
  kernel?: string;
  kind?: string;
  position?: Position;
}

export const listingRequest = new RequestType<ListingChoice & { textDocument: { uri: string } }, Listing, void>(
  "tilescope/listing",
);

/** The part of a launch configuration that runs the test at a position. */
export const testLaunchRequest = new RequestType<
  { textDocument: { uri: string }; position: Position },
  { module: string; args: string[]; cwd: string },
  void
>("tilescope/testLaunch");

export const listingsChanged = new NotificationType<{ uri: string }>("tilescope/listingsChanged");

export const runOutput = new NotificationType<{ text: string; first: boolean }>("tilescope/runOutput");
